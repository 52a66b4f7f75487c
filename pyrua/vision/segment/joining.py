"""Joins convex patches that are parts of one object: a rim and its hollow, a handle, two halves of a face."""

from collections import defaultdict
from functools import cached_property
from itertools import combinations

import cv2
import numpy as np
from attrs import frozen

from pyrua.motion.transforms import Array
from pyrua.vision.colors import histogram
from pyrua.vision.frame import Pixels
from pyrua.vision.segment.surface import Floats, Labels

LARGEST = 0.6  # metres across; anything larger is furniture or a wall
FRAGMENT = 0.015  # a patch that shows less than this, squared, is no object if it touches a larger one
SAME_TONE = 0.05  # difference in the share of red, green or blue
SHADING = 2.0  # the ratio of brightness between two sides of one object
SIMILAR_COLOR = 0.7  # overlap of two histograms, from 0 to 1
TOUCHING = 0.01
LEVEL = 0.006  # heights or planes that differ by less are the same
SAMPLES = 400


@frozen(eq=False, slots=False)
class Patch:
    """A sample of a patch's pixels (n, 2), points (n, 3) and colours (n, 3). `area` is in square metres."""

    pixels: np.ndarray
    points: Array
    colors: Pixels
    area: float

    @cached_property
    def histogram(self) -> Array:
        return histogram(self.colors)

    @cached_property
    def tone(self) -> Array | None:
        """Its shares of red, green and blue and their sum, if it is of one colour with no print."""
        shifted = self.colors + 4.0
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
        return float(np.ptp(self.points, axis=0).max())

    def over(self, other: "Patch") -> float:
        """How far its middle is inside another's footprint, or outside if negative."""
        return float(cv2.pointPolygonTest(other.footprint, self.points[:, :2].mean(axis=0).tolist(), True))


def join_parts(labels: Labels, rgb: Pixels, xyz: Floats, depth: Floats, focal: float) -> Labels:
    """The labels, with one number for all the patches of an object."""
    patches = _patches(labels, rgb, xyz, depth, focal)
    borders = _borders(labels)
    owners = np.arange(labels.max() + 1, dtype=np.int32)

    def join(a: int, b: int) -> None:
        owners[owners == owners[a]] = owners[b]

    for a, patch in patches.items():
        larger = [b for b in borders[a] if b in patches and patches[b].area > patch.area]
        touching = [b for b in larger if _gap(patch, patches[b]) < TOUCHING]
        if patch.area < FRAGMENT**2:
            hosts = [b for b in larger if _same_tone(patch, patches[b])] or touching
            if hosts:
                join(a, max(hosts, key=lambda b: borders[a][b] * (0.1 + _likeness(patch, patches[b]))))
        for b in touching:
            if patches[b].extent < LARGEST and _is_part(patch, patches[b]):
                join(a, b)
    whole = [a for a, patch in patches.items() if patch.area > FRAGMENT**2 and patch.extent < LARGEST]
    for a, b in combinations(sorted(whole, key=lambda a: -patches[a].area)[:40], 2):
        if owners[a] != owners[b] and (
            _share_a_rim(patches[a], patches[b]) or _continues(patches[a], patches[b], depth)
        ):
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
    """The least distance between two patches, less the spacing of their samples."""
    squares = (a.points**2).sum(axis=1)[:, None] + (b.points**2).sum(axis=1) - 2 * a.points @ b.points.T
    return float(np.sqrt(max(squares.min(), 0)) - np.sqrt(max(a.area, b.area) / SAMPLES) / 2)


def _is_part(part: Patch, whole: Patch) -> bool:
    """Whether a patch belongs to a larger one that it touches."""
    if _same_tone(part, whole):
        return True
    inside = max(part.over(whole), whole.over(part)) > 0
    level = abs(part.heights[1] - whole.heights[1]) < LEVEL
    return bool(inside and level and _likeness(part, whole) > SIMILAR_COLOR)


def _share_a_rim(a: Patch, b: Patch) -> bool:
    """Whether two patches are the near and the far wall of a vessel: their tops close a hollow ring."""
    if abs(a.heights[1] - b.heights[1]) > 2 * LEVEL:
        return False
    short, long = sorted(
        (each.points[each.points[:, 2] > each.heights[1] - 2 * LEVEL, :2] for each in (a, b)), key=len
    )
    gaps = np.linalg.norm(short[:, None] - long, axis=2).min(axis=1)
    rim = np.vstack([short, long])
    center, radius = cv2.minEnclosingCircle(rim.astype(np.float32))
    joints = short[gaps < 0.35 * radius]
    hollow = np.linalg.norm(rim - center, axis=1).min() > 0.35 * radius
    return bool(hollow and len(joints) and np.linalg.norm(np.ptp(joints, axis=0)) > radius)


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


def _patches(labels: Labels, rgb: Pixels, xyz: Floats, depth: Floats, focal: float) -> dict[int, Patch]:
    at = np.flatnonzero((labels > 0) & (depth > 0))
    numbers = labels.ravel()[at]
    at = at[np.argsort(numbers.astype(np.uint16), kind="stable")]
    patches = {}
    for number, own in enumerate(np.split(at, np.cumsum(np.bincount(numbers)))):
        if len(own):
            rows, columns = np.divmod(own[:: -(-len(own) // SAMPLES)], labels.shape[1])
            area = len(own) * float(depth[rows, columns].mean() / focal) ** 2
            points = xyz[:, rows, columns].T.astype(float)
            patches[number] = Patch(np.column_stack([columns, rows]), points, rgb[rows, columns], area)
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
