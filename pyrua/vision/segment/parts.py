"""A convex patch as a sample of points, and the signs that two patches are parts of one object."""

from functools import cached_property

import cv2
import numpy as np
from attrs import frozen

from pyrua.motion.transforms import Array, unit
from pyrua.vision.colors import histogram
from pyrua.vision.frame import Pixels
from pyrua.vision.segment.surface import Floats, Labels, least_distance

FRAGMENT = 0.022  # a patch that shows less than this, squared, is no object if it touches a larger one
SLENDER = 0.045  # the width of a handle or a blade
TOUCHING = 0.01
LEVEL = 0.006  # heights or planes that differ by less are the same
SAME_TONE = 0.05  # difference in the share of red, green or blue
SHADING = 2.0  # the ratio of brightness between two sides of one object
SIMILAR_COLOR = 0.7  # overlap of two histograms, from 0 to 1
SAMPLES = 300


@frozen(eq=False, slots=False)
class Patch:
    """A sample of a patch's pixels (n, 2), points (n, 3) and colours (n, 3). `area` is in square metres."""

    pixels: np.ndarray
    points: Array
    colors: Pixels
    area: float
    noise: float

    @cached_property
    def histogram(self) -> Array:
        return histogram(self.colors)

    @cached_property
    def tone(self) -> Array | None:
        """Its shares of red, green and blue and their sum, if it is of one colour with no print."""
        shifted = self.colors + 8.0
        total = shifted.sum(axis=1, keepdims=True)
        tones = np.hstack([shifted / total, total])
        tone = np.sort(tones, axis=0)[len(tones) // 2]
        return tone if (np.abs(tones - tone)[:, :3].max(axis=1) < SAME_TONE).mean() > 0.75 else None

    @cached_property
    def vivid(self) -> bool:
        """Whether it has a hue, which tells it from others in light and in shade."""
        return self.tone is not None and bool(np.ptp(self.tone[:3]) > 4 * SAME_TONE)

    @cached_property
    def heights(self) -> Array:
        """Its bottom and top."""
        return np.sort(self.points[:, 2])[[len(self.points) // 50, -1 - len(self.points) // 50]]

    @cached_property
    def flat(self) -> bool:
        """Whether much of it is a level top."""
        return bool((self.points[:, 2] > self.heights[1] - LEVEL).mean() > 0.4)

    @cached_property
    def footprint(self) -> np.ndarray:
        return np.asarray(cv2.convexHull(self.points[:, :2].astype(np.float32)))

    @cached_property
    def extent(self) -> float:
        return float((self.high - self.low).max())

    @cached_property
    def low(self) -> Array:
        return np.array([column.min() for column in self.points.T])

    @cached_property
    def high(self) -> Array:
        return np.array([column.max() for column in self.points.T])


def sample_patches(
    labels: Labels, rgb: Pixels, xyz: Floats, depth: Floats, focal: float, roughness: float
) -> dict[int, Patch]:
    """A patch for each label that has depth."""
    at = np.flatnonzero((labels > 0) & (depth > 0))
    numbers = labels.ravel()[at]
    at = at[np.argsort(numbers.astype(np.uint16), kind="stable")]
    patches = {}
    for number, own in enumerate(np.split(at, np.cumsum(np.bincount(numbers)))):
        if len(own):
            rows, columns = np.divmod(own[:: -(-len(own) // SAMPLES)], labels.shape[1])
            distance = float(depth[rows, columns].mean())
            area = len(own) * (distance / focal) ** 2
            points = xyz[:, rows, columns].T.astype(float)
            patches[number] = Patch(
                np.column_stack([columns, rows]), points, rgb[rows, columns], area, roughness * distance**2
            )
    return patches


def likeness(a: Patch, b: Patch) -> float:
    """How far their colours agree, from 0 to 1."""
    return float(a.histogram @ b.histogram)


def same_tone(a: Patch, b: Patch) -> bool:
    """Whether both are plain, and of one colour but for shading."""
    if a.tone is None or b.tone is None:
        return False
    dim, bright = sorted((a.tone[3], b.tone[3]))
    close = np.abs(a.tone - b.tone)[:3].max() < SAME_TONE * (1.5 if a.vivid else 0.6)
    return bool(close and (a.vivid or bright < SHADING * dim))


def stands_on(upper: Patch, lower: Patch) -> bool:
    """Whether a tall patch begins at the top of a flat one, or of a shallow one such as a plate."""
    bottom, top = upper.heights
    shallow = np.ptp(lower.heights) < min(FRAGMENT, lower.extent / 6) and lower.area > SLENDER**2
    return bool((lower.flat or shallow) and top - bottom > FRAGMENT and bottom > lower.heights[1] - 2 * LEVEL)


def is_floor(floor: list[Patch], walls: list[Patch]) -> bool:
    """Whether patches are inside the walls that stand on them, or those are too thin to stand alone."""
    outline = cv2.convexHull(np.vstack([each.footprint for each in walls]))
    places = max(floor, key=lambda each: each.area).points[::8, :2]
    depths = [cv2.pointPolygonTest(outline, place, True) for place in places.tolist()]
    return bool(min(cv2.minAreaRect(outline)[1]) < FRAGMENT or np.percentile(depths, 15) > -LEVEL)


def gap(a: Patch, b: Patch) -> float:
    """The least distance between two patches, less the spacing and the noise of their samples."""
    spacing = np.sqrt(max(a.area, b.area) / SAMPLES)
    around = b.points[((b.points > a.low - 4 * TOUCHING) & (b.points < a.high + 4 * TOUCHING)).all(axis=1)]
    return float(least_distance(a.points, around) - spacing / 2 - 2 * a.noise) if len(around) else np.inf


def ends_at(handle: Patch, head: Patch) -> bool:
    """Whether a slender patch that lies flat runs into another at much the same height, as in a tool."""
    center, sides, angle = cv2.minAreaRect(handle.footprint)
    width, length = sorted(sides)
    if width > SLENDER or length < 2 * width or np.ptp([*handle.heights, *head.heights]) > SLENDER:
        return False
    heading = np.radians(angle + 90 * (sides[1] > sides[0]))
    axes = np.array([(np.cos(heading), np.sin(heading)), (-np.sin(heading), np.cos(heading))])
    along, across = axes @ (head.points[:, :2] - center).T
    beyond = np.abs(np.median(along)) > 0.4 * length and (np.abs(along) < 0.25 * length).mean() < 0.1
    if not beyond or abs(np.median(across)) > width / 2 + LEVEL:
        return False
    # Depth may miss a thin shaft between two parts that are in line.
    in_line = np.percentile(np.abs(across), 90) < width / 2 + LEVEL
    return gap(handle, head) < TOUCHING * (3 if in_line else 1)


def share_a_rim(a: Patch, b: Patch, eye: Array) -> bool:
    """Whether two patches are the outside of a vessel's near wall, and the hollow inside of its far wall."""
    if abs(a.heights[1] - b.heights[1]) > 3 * LEVEL or a.flat or b.flat:
        return False
    ahead = unit((a.low + a.high)[:2] / 2 - eye[:2])
    axes = np.array([ahead, (-ahead[1], ahead[0])])
    near, far = sorted((axes @ each.points[:, :2].T for each in (a, b)), key=lambda places: places[0].mean())
    spans = np.percentile(near[1], (2, 98)), np.percentile(far[1], (2, 98))
    width = np.ptp(spans)
    shared = min(spans[0][1], spans[1][1]) - max(spans[0][0], spans[1][0])
    if shared < 0.6 * width or np.percentile(far[0], 2) - np.percentile(near[0], 98) > 0.4 * width:
        return False
    aside = np.abs(far[1] - spans[1].mean()) / np.ptp(spans[1])
    middle, ends = far[0, aside < 0.15], far[0, aside > 0.35]
    return bool(
        len(middle) and len(ends) and np.percentile(middle, 80) - np.percentile(ends, 80) > 0.05 * width
    )


def continues(a: Patch, b: Patch, depth: Floats) -> bool:
    """Whether two patches of like colours lie in one plane, with something nearer between them."""
    if likeness(a, b) < SIMILAR_COLOR:
        return False
    gaps = np.linalg.norm(a.points[::8, None] - b.points[::8], axis=2)
    if gaps.min() > min(a.extent, b.extent):
        return False
    i, j = np.multiply(np.unravel_index(gaps.argmin(), gaps.shape), 8)
    columns, rows = np.linspace(a.pixels[i], b.pixels[j], 16).round().astype(int).T
    between = depth[rows, columns]
    behind = between - np.linspace(between[0], between[-1], 16)
    if behind.max() > LEVEL or (behind[between > 0] < -2 * LEVEL).mean() < 0.3:
        return False
    points = np.vstack([a.points, b.points])
    on = np.ones(len(points), bool)
    for _ in range(4):
        center = points[on].mean(axis=0)
        errors = np.abs((points - center) @ np.linalg.eigh(np.cov(points[on].T))[1][:, 0])
        on = errors <= np.percentile(errors, 60)
    flat = errors < LEVEL / 2
    return bool(min(flat[: len(a.points)].mean(), flat[len(a.points) :].mean()) > 0.5)
