"""Places an object that has no depth: by where several cameras' rays meet, or on the work surface."""

from collections.abc import Sequence

import cv2
import numpy as np

from pyrua.motion.transforms import Array, unit
from pyrua.vision.depth import tolerance
from pyrua.vision.objects.outlines import BALL, BOTTOM, CYLINDER, OutlineFit, Outlines, vertices
from pyrua.vision.rays import crossing
from pyrua.vision.segment.regions import Region, evenly

STANDING = 0.015  # an object whose bottom seems this near the work surface stands on it
LOOSE = np.array([0.02, 0.02, 0.03, 0.03, 0.03, 0.03, 1.0])  # how far the first guess at an extent may be off
NOT_A_BOX = 1.0  # pixels of misfit, past which round shapes are tried


def extent_from_outlines(regions: Sequence[Region], surface: float) -> Array:
    """An extent on the work surface, unless several cameras show it to be higher up."""
    outlines = Outlines(regions)
    views = list({region.frame: region for region in reversed(regions)}.values())
    crossed = any(_apart(views[0], other) for other in views[1:])
    x, y, z = place = _meeting(views)[0] if crossed else _place(regions[0], surface)
    side = 0.75 * max(apparent_size(region, surface, place) for region in regions)

    def best(bottom: float, top: float, doubt: Array) -> OutlineFit:
        guesses = [np.array([x, y, 1.2 * side, side, bottom, top, yaw]) for yaw in np.radians([0, 30, 60])]
        box = min((outlines.fit(guess, doubt) for guess in guesses), key=lambda fit: fit.cost)
        if box.misfit < NOT_A_BOX:
            return box
        guess = np.array([x, y, 1.4 * side, 1.4 * side, bottom, bottom + 1.4 * side, 0])
        round_ = min(
            (outlines.fit(guess, doubt, shape) for shape in (CYLINDER, BALL)), key=lambda fit: fit.cost
        )
        return round_ if round_.misfit < box.misfit / 2 else box

    height = min(side, 0.04)
    if crossed and z > surface + 0.02:
        extent = best(z - height / 2, z + height / 2, LOOSE).extent
        if extent[BOTTOM] > surface + STANDING:
            return extent
    return best(surface, surface + height, LOOSE * (1, 1, 1, 1, 0.005, 1, 1)).extent


def apparent_size(region: Region, surface: float, place: Array | None = None) -> float:
    """The side of a square that would look as large at a place, in metres."""
    depth = region.frame.project(_place(region, surface) if place is None else place)[1]
    return float(np.sqrt(len(region.pixels)) * depth / region.frame.camera.focal[0])


def partner(region: Region, others: Sequence[Region], surface: float) -> Region | None:
    """The region from another camera whose ray passes nearest to this one's, if it may be the same object."""
    misses = {}
    for other in others:
        if _apart(region, other) and _may_match(region, other):
            point, off = _meeting([region, other])
            small, large = sorted(apparent_size(each, surface, point) for each in (region, other))
            if small > large / 4 and off.max() < 0.008 + large / 3 and point[2] > surface - 0.01 - large / 2:
                misses[other] = off.max() + (large - small) / 4
    return min(misses, key=misses.__getitem__, default=None)


def shows(region: Region, extent: Array, known: Region) -> bool:
    """Whether most of a region lies on the object at an extent, of which `known` is another region."""
    pixels, depths = region.frame.project(vertices(extent))
    if depths.min() < 0.02 or not _may_match(region, known):
        return False
    hull = cv2.convexHull(pixels.astype(np.float32))
    slack = 0.6 * float(tolerance(depths.mean())) * region.frame.camera.focal[0] / depths.mean()
    inside = [
        cv2.pointPolygonTest(hull, pixel, True) > -slack for pixel in evenly(region.pixels, 30).tolist()
    ]
    return bool(np.mean(inside) > 0.5)


def _may_match(region: Region, other: Region) -> bool:
    dull = (None, "white", "grey", "black")
    return (
        region.color == other.color
        or None in (region.color, other.color)
        or {region.color, other.color} <= set(dull)
    )


def _place(region: Region, surface: float) -> Array:
    """Roughly where a region is: just above the work surface."""
    ray = region.frame.rays(region.center)
    depth = (surface + 0.02 - region.frame.pose[2, 3]) / min(ray[2], -0.05)
    return region.frame.unproject(region.center, max(depth, 0.1))


def _meeting(regions: Sequence[Region]) -> tuple[Array, Array]:
    return crossing([region.frame for region in regions], [region.center for region in regions])


def _apart(region: Region, other: Region) -> bool:
    """Whether two regions are seen from directions that differ enough to give a range."""
    rays = unit([each.frame.rays(each.center) for each in (region, other)])
    return other.frame is not region.frame and bool(abs(rays[0] @ rays[1]) < 0.98)
