"""An object's top, and its bottom, which cameras seldom see: that is the height of what it stands on."""

from collections.abc import Sequence

import numpy as np

from pyrua.motion.transforms import Array, apply, inverse, planar
from pyrua.vision.depth import depth_at
from pyrua.vision.objects.outlines import BOTTOM, LENGTH, SHIFT, SHIFT_A_METRE, WIDTH, YAW, X, Y, vertices
from pyrua.vision.segment.regions import Region, evenly

STEP = 0.008  # heights that differ by less are of one surface
MOST_UNSEEN = 0.4  # what lies further below is the floor, seen past the edge of a table
BESIDE = 0.006  # how far outside an object's footprint a point may be what it stands on


def top_height(regions: Sequence[Region]) -> float:
    """The middle of the noise at the top, by the views that reach it. Nearer ones count for more."""
    tops, weights = [], []
    for region in regions:
        heights = region.points[:, 2]
        top = np.percentile(heights, 99.5, method="nearest")
        for _ in range(3):
            top = np.median(heights[heights >= top - 1.5 * region.noise])
        tops.append(top)
        weights.append(len(heights) ** 0.5 / (SHIFT + SHIFT_A_METRE * region.range) ** 2)
    return float(np.average(tops, weights=np.multiply(weights, np.greater(tops, max(tops) - STEP))))


def bottom_height(regions: Sequence[Region], extent: Array) -> tuple[float, float]:
    """The heights of an object's bottom and of the surface below. `extent` ends at its lowest point."""
    lowest = float(extent[BOTTOM])
    around = np.vstack([_surroundings(region) for region in regions])
    around = around[(around[:, 2] < lowest + STEP / 2) & (around[:, 2] > lowest - MOST_UNSEEN)]
    if len(around) < 10:
        return lowest, lowest
    level = float(np.median(around[:, 2]))
    local = apply(inverse(planar(extent[[X, Y, YAW]])), around)
    outside = (np.abs(local[:, :2]) - extent[[LENGTH, WIDTH]] / 2).max(axis=1)
    raised = around[:, 2] > level + STEP
    beneath = around[raised & (outside < -BESIDE), 2]
    beside = around[raised & (outside < BESIDE), 2]
    if (
        len(beneath) >= 20
        and np.ptp(np.percentile(beneath, (20, 80))) < STEP / 4
        and np.median(beneath) < lowest - STEP / 8
    ):
        level = min(lowest, float(np.median(beneath)))  # the top of another object
    elif len(beside) >= max(6, len(around) / 50, np.count_nonzero(outside < BESIDE) / 4):
        level = lowest if np.percentile(beside, 80) > lowest - 3 * STEP else float(np.median(beside))
    if lowest > level + STEP and _is_clear_below(regions, extent, level):
        return lowest, level
    return min(level, lowest + STEP / 2), level


def is_covered(regions: Sequence[Region], extent: Array) -> bool:
    """Whether no camera with depth sees past the place just over an object."""
    corners = vertices(extent * (1, 1, 0.5, 0.5, 1, 1, 1))[1::2]
    corners[:, 2] += STEP + 0.002
    places = (corners[:, None] + corners).reshape(-1, 3) / 2
    return _seen_through(regions, places) < 0.5


def _surroundings(region: Region) -> Array:
    u, v = (ring := evenly(region.ring(2, 10), 800)).T
    depths = depth_at(region.frame, ring) * ~region.scene.robot[v, u]
    return region.frame.unproject(ring[depths > 0], depths[depths > 0])


def _is_clear_below(regions: Sequence[Region], extent: Array, level: float) -> bool:
    """Whether the cameras see right through the space under an object, at some height, all along it."""
    ends = vertices(extent * (1, 1, 0.8, 0.8, 1, 1, 1))[::2]
    places = (ends[:, None] + ends).reshape(-1, 3) / 2
    for height in np.linspace(level + STEP / 2, extent[BOTTOM] - STEP / 2, 6):
        places[:, 2] = height
        if _seen_through(regions, places) > 0.85:
            return True
    return False


def _seen_through(regions: Sequence[Region], places: Array) -> float:
    """The share of some places that a camera sees past. It is a half if few of them have depth."""
    known = np.zeros(len(places), bool)
    passed = np.zeros(len(places), bool)
    for frame in {region.frame for region in regions}:
        pixels, depths = frame.project(places)
        measured = depth_at(frame, pixels)
        known |= measured > 0
        passed |= measured > depths + 0.003
    return float(passed[known].mean()) if known.mean() > 0.3 else 0.5
