"""Joins convex patches that are parts of one object: a rim and its hollow, a handle, two halves of a face."""

from collections import defaultdict
from functools import cached_property
from itertools import combinations

import cv2
import numpy as np
from attrs import frozen

from pyrua.motion.transforms import Array, unit
from pyrua.vision.colors import histogram
from pyrua.vision.frame import Pixels
from pyrua.vision.segment.surface import Floats, Labels, Mask, grown, least_distance

LARGEST = 0.6  # metres across; anything larger is furniture or a wall
FRAGMENT = 0.022  # a patch that shows less than this, squared, is no object if it touches a larger one
SAME_TONE = 0.05  # difference in the share of red, green or blue
SHADING = 2.0  # the ratio of brightness between two sides of one object
SIMILAR_COLOR = 0.7  # overlap of two histograms, from 0 to 1
TOUCHING = 0.01
UNCUT = 0.6  # patches that meet with no crease along this share of their border were parted by holes
MOST_PAIRED = 40
SLENDER = 0.045  # the width of a handle or a blade
LEVEL = 0.006  # heights or planes that differ by less are the same
SAMPLES = 400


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
    def heights(self) -> Array:
        """Its bottom and top."""
        return np.sort(self.points[:, 2])[[len(self.points) // 50, -1 - len(self.points) // 50]]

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

    def over(self, other: "Patch") -> float:
        """How far its middle is inside another's footprint, or outside if negative."""
        return float(cv2.pointPolygonTest(other.footprint, self.points[:, :2].mean(axis=0).tolist(), True))


def join_parts(patches: dict[int, Patch], labels: Labels, depth: Floats, cuts: Mask, eye: Array) -> Labels:
    """The labels, with one number for all the patches of an object. `eye` is where the camera is."""
    borders = _borders(labels)
    smooth = _borders(labels * ~grown(cuts, 2))
    owners = np.arange(labels.max() + 1, dtype=np.int32)

    def join(a: int, b: int) -> None:
        owners[owners == owners[a]] = owners[b]

    def is_free(a: int) -> bool:
        """Whether most of a patch's outline is against a support, and not against other objects."""
        return borders[a][0] > 0.6 * sum(borders[a].values())

    for a, patch in patches.items():
        larger = [b for b in borders[a] if b in patches and patches[b].area > patch.area]
        gaps = {b: _gap(patch, patches[b]) for b in larger}
        touching = [b for b in larger if gaps[b] < TOUCHING]
        if patch.area < FRAGMENT**2:
            hosts = [b for b in larger if _same_tone(patch, patches[b])] or touching
            hosts = hosts or [b for b in larger if gaps[b] < 2 * TOUCHING]
            if hosts:
                join(a, max(hosts, key=lambda b: borders[a][b] * (0.1 + _likeness(patch, patches[b]))))
        for b in touching:
            uncut = smooth[a][b] > UNCUT * borders[a][b]
            if uncut or (patches[b].extent < LARGEST and _same_tone(patch, patches[b])):
                join(a, b)

    sizable = [
        a for a, patch in patches.items() if patch.area > (FRAGMENT / 3) ** 2 and patch.extent < LARGEST
    ]
    sizable = sorted(sizable, key=lambda a: -patches[a].area)[:MOST_PAIRED]
    for a, b in combinations(sizable, 2):
        large, small = patches[a], patches[b]
        apart = np.maximum(large.low - small.high, small.low - large.high).max()
        if owners[a] == owners[b] or apart > max(small.extent, 3 * TOUCHING):
            continue
        tool = (is_free(a) and _ends_at(large, small)) or (is_free(b) and _ends_at(small, large))
        whole = small.area > FRAGMENT**2
        if tool or (whole and (_share_a_rim(large, small, eye) or _continues(large, small, depth))):
            join(a, b)
    return np.asarray(owners.take(labels))


def _likeness(a: Patch, b: Patch) -> float:
    return float(a.histogram @ b.histogram)


def _same_tone(a: Patch, b: Patch) -> bool:
    if a.tone is None or b.tone is None:
        return False
    dim, bright = sorted((a.tone[3], b.tone[3]))
    vivid = np.ptp(a.tone[:3]) > 4 * SAME_TONE  # shade turns white into grey, but leaves red red
    close = np.abs(a.tone - b.tone)[:3].max() < SAME_TONE * (1.5 if vivid else 0.6)
    return bool(close and (vivid or bright < SHADING * dim))


def _gap(a: Patch, b: Patch) -> float:
    """The least distance between two patches, less the spacing and the noise of their samples."""
    spacing = np.sqrt(max(a.area, b.area) / SAMPLES)
    around = b.points[((b.points > a.low - 4 * TOUCHING) & (b.points < a.high + 4 * TOUCHING)).all(axis=1)]
    return float(least_distance(a.points, around) - spacing / 2 - 2 * a.noise) if len(around) else np.inf


def _ends_at(handle: Patch, head: Patch) -> bool:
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
    in_line = (
        np.percentile(np.abs(across), 90) < width / 2 + LEVEL
    )  # depth may miss a thin shaft between them
    return _gap(handle, head) < TOUCHING * (3 if in_line else 1)


def _share_a_rim(a: Patch, b: Patch, eye: Array) -> bool:
    """Whether two patches are the outside of a vessel's near wall, and the hollow inside of its far wall."""
    if abs(a.heights[1] - b.heights[1]) > 3 * LEVEL:
        return False
    if any((each.points[:, 2] > each.heights[1] - LEVEL).mean() > 0.4 for each in (a, b)):
        return False  # a flat top is no wall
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


def _continues(a: Patch, b: Patch, depth: Floats) -> bool:
    """Whether two patches of like colours lie in one plane, with something nearer between them."""
    if _likeness(a, b) < SIMILAR_COLOR:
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


def sample_patches(
    labels: Labels, rgb: Pixels, xyz: Floats, depth: Floats, focal: float, roughness: float
) -> dict[int, Patch]:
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


def _borders(labels: Labels) -> dict[int, dict[int, int]]:
    """For each patch, the others that are next to it in the picture, and along how many pixels."""
    borders: dict[int, dict[int, int]] = defaultdict(lambda: defaultdict(int))
    for one, other in (labels[:, :-3], labels[:, 3:]), (labels[:-3], labels[3:]):
        meet = one != other
        pairs, counts = np.unique(one[meet].astype(int) << 16 | other[meet], return_counts=True)
        for pair, count in zip(pairs.tolist(), counts.tolist(), strict=True):
            a, b = divmod(pair, 1 << 16)
            borders[a][b] += count
            borders[b][a] += count
    return borders
