"""Finds the things of one colour, each as an upright box that all cameras agree on."""

from collections.abc import Sequence

import cv2
import numpy as np
from attrs import frozen

from pyrua.motion.collision import Collider
from pyrua.motion.transforms import Array, apply, inverse, planar, unit, vec3
from pyrua.results import Box
from pyrua.vision.blobs import Blob, find_blobs
from pyrua.vision.depth import depth_at, noise, tolerance
from pyrua.vision.frame import Frame
from pyrua.vision.outlines import SHIFT, SHIFT_A_METRE, Outlines, corners
from pyrua.vision.paint import Paint, name_of
from pyrua.vision.rays import crossing
from pyrua.vision.stacks import ends_in_view, is_covered

MOST_THINGS = 12
YAWS = np.radians(np.arange(0, 90, 3))
STANDING = 0.015  # without depth, a thing whose bottom seems this near the work surface stands on it
LOOSE = np.array([0.02, 0.02, 0.03, 0.03, 0.03, 0.03, 1.0])  # how far a box may be off, without depth
FIRM = np.array([0.01, 0.01, 0.01, 0.01, 0.0003, 0.0005, 0.5])  # and with it


@frozen(eq=False)
class Thing:
    """`cut` is whether the robot or a picture's edge hides part of it from every camera.

    `covered` is whether its top is hidden, so that the box is round its visible sides alone.
    """

    box: Box
    blobs: tuple[Blob, ...]
    cut: bool
    covered: bool

    @property
    def cameras(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(blob.frame.camera.name for blob in self.blobs))

    @property
    def color(self) -> str | None:
        blob = max(self.blobs, key=lambda blob: len(blob.pixels))
        columns, rows = blob.pixels[:: -(-len(blob.pixels) // 200)].T
        return name_of(blob.frame.rgb[rows, columns])

    @property
    def views(self) -> int:
        return len({blob.frame for blob in self.blobs})

    @property
    def has_depth(self) -> bool:
        return any(len(blob.points) for blob in self.blobs)


def find_things(frames: Sequence[Frame], collider: Collider, paint: Paint) -> list[Thing]:
    """Those that two cameras see come first, and then the larger."""
    surface = collider.cell.work_area.center[2]
    left = [blob for frame in frames for blob in find_blobs(frame, collider, paint)]
    left.sort(key=lambda blob: (len(blob.points) == 0, -_extent(blob, surface)))
    things: list[Thing] = []
    while left and len(things) < MOST_THINGS:
        blobs = [left.pop(0)]
        if len(blobs[0].points) == 0:
            blobs += _partners(blobs[0], left, surface)
        while True:
            left = [blob for blob in left if blob not in blobs]
            box, covered = _fit(blobs, surface, outlined=not paint.plain)
            more = [blob for blob in left if _belongs(blob, box)]
            if not more:
                break
            blobs += more
        cut = bool(Outlines(blobs).hidden.any(axis=1).all())
        things.append(Thing(_as_box(box), tuple(blobs), cut, covered))
    return sorted(things, key=lambda thing: (thing.views < 2, -np.linalg.norm(thing.box.size)))


def box_corners(box: Box) -> Array:
    (x, y, z), (length, width, height) = box.center, box.size
    return corners(np.array([x, y, length, width, z - height / 2, z + height / 2, box.yaw]))


def _as_box(box: Array) -> Box:
    x, y, length, width, bottom, top, yaw = box.tolist()
    if width > length:
        length, width, yaw = width, length, yaw + np.pi / 2
    size = vec3((length, width, top - bottom))
    return Box((x, y, (bottom + top) / 2), size, (yaw + np.pi / 2) % np.pi - np.pi / 2)


def _place(blob: Blob, surface: float) -> Array:
    """Roughly where a blob is: without depth, just above the work surface."""
    if len(blob.points):
        return np.asarray(blob.points.mean(axis=0))
    ray = blob.frame.rays(blob.center)
    depth = (surface + 0.02 - blob.frame.pose[2, 3]) / min(ray[2], -0.05)
    return blob.frame.unproject(blob.center, max(depth, 0.1))


def _extent(blob: Blob, surface: float, place: Array | None = None) -> float:
    """The side of a square that would look as large, in metres."""
    depth = blob.frame.project(_place(blob, surface) if place is None else place)[1]
    return float(np.sqrt(len(blob.pixels)) * depth / blob.frame.camera.focal[0])


def _meeting(blobs: Sequence[Blob]) -> tuple[Array, Array]:
    return crossing([blob.frame for blob in blobs], [blob.center for blob in blobs])


def _apart(blob: Blob, other: Blob) -> bool:
    """Whether two blobs are seen from directions that differ enough to give a range."""
    rays = unit([each.frame.rays(each.center) for each in (blob, other)])
    return other.frame is not blob.frame and bool(abs(rays[0] @ rays[1]) < 0.98)


def _partners(blob: Blob, others: Sequence[Blob], surface: float) -> list[Blob]:
    """The blob from another camera whose ray passes nearest to this one's, if it may be the same thing."""
    misses = {}
    for other in others:
        if _apart(blob, other):
            point, off = _meeting([blob, other])
            small, large = sorted(_extent(each, surface, point) for each in (blob, other))
            if small > large / 4 and off.max() < 0.008 + large / 3 and point[2] > surface - 0.01 - large / 2:
                misses[other] = off.max() + (large - small) / 4
    return [min(misses, key=misses.__getitem__)] if misses else []


def _belongs(blob: Blob, box: Array) -> bool:
    """Whether a fair share of a blob lies on a box."""
    pixels, depths = blob.frame.project(corners(box))
    slack = float(tolerance(depths.mean()))
    if len(blob.points):
        local = apply(inverse(planar(box[[0, 1, 6]])), blob.points) - (0, 0, box[4:6].mean())
        inside = (np.abs(local) < np.array([*box[2:4], box[5] - box[4]]) / 2 + 0.6 * slack).all(axis=1)
        return bool(inside.mean() > 0.2)
    if depths.min() < 0.02:
        return False
    hull, slack = (
        cv2.convexHull(pixels.astype(np.float32)),
        slack * blob.frame.camera.focal[0] / depths.mean(),
    )
    some = blob.pixels[:: -(-len(blob.pixels) // 30)].tolist()
    return bool(np.mean([cv2.pointPolygonTest(hull, pixel, True) > -0.6 * slack for pixel in some]) > 0.5)


def _fit(blobs: Sequence[Blob], surface: float, outlined: bool) -> tuple[Array, bool]:
    """A box, and whether it is covered."""
    measured = [blob for blob in blobs if len(blob.points)]
    if not measured:
        return _from_outlines(blobs, surface), False
    box, lowest = _from_depth(measured, surface, 0.008 if outlined else 0.02)
    if not outlined:
        return box, False
    if is_covered(measured, box):
        box[[0, 1, 2, 3, 6]] = _footprint(measured, sides=True)
        box[4] = lowest if lowest > box[4] + STANDING else box[4]
        return box, True
    outlines = Outlines(blobs)
    if lowest > box[4] + STANDING:  # sides that are seen at a slant give no depth, but are in the outline
        guess = np.array([*box[:4], lowest - 0.005, *box[5:]])
        raised = outlines.fit(guess, FIRM * (1, 1, 0.2, 0.2, 100, 1, 1))[0]
        if raised[4] > box[4] + STANDING and ends_in_view(blobs, raised):
            return raised, False
    return outlines.fit(box, FIRM)[0], False


def _from_outlines(blobs: Sequence[Blob], surface: float) -> Array:
    """A box on the work surface, unless several cameras show it to be higher up."""
    outlines = Outlines(blobs)
    views = list({blob.frame: blob for blob in reversed(blobs)}.values())
    crossed = any(_apart(views[0], other) for other in views[1:])
    x, y, z = place = _meeting(views)[0] if crossed else _place(blobs[0], surface)
    side = 0.75 * max(_extent(blob, surface, place) for blob in blobs)

    def best(bottom: float, top: float, doubt: Array) -> Array:
        guesses = [np.array([x, y, 1.2 * side, side, bottom, top, yaw]) for yaw in YAWS[::10]]
        return min((outlines.fit(guess, doubt) for guess in guesses), key=lambda fit: fit[1])[0]

    height = min(side, 0.04)
    if crossed and z > surface + 0.02:
        box = best(z - height / 2, z + height / 2, LOOSE)
        if box[4] > surface + STANDING:
            return box
    return best(surface, surface + height, LOOSE * (1, 1, 1, 1, 0.005, 1, 1))


def _footprint(blobs: Sequence[Blob], sides: bool = False) -> Array:
    """The x, y, length, width and yaw of a rectangle round nearly all of the points.

    It is the least one or, for points on `sides` alone, the one whose edges they lie nearest to.
    """
    points = np.vstack([blob.points for blob in blobs])
    axes = np.stack([[np.cos(YAWS), np.sin(YAWS)], [-np.sin(YAWS), np.cos(YAWS)]]).transpose(2, 0, 1)
    turned = axes @ points[:: -(-len(points) // 800), :2].T
    low, high = np.percentile(turned, (1, 99), axis=2)
    costs = (high - low).prod(axis=1)
    if sides:
        costs = np.abs([turned - low[..., None], turned - high[..., None]]).min(axis=(0, 2)).mean(axis=1)
    best = np.argmin(costs)
    return np.array(
        [*(low + high)[best] / 2 @ axes[best], *np.maximum((high - low)[best], 0.002), YAWS[best]]
    )


def _from_depth(blobs: Sequence[Blob], surface: float, gap: float) -> tuple[Array, float]:
    """A box round the points, and their least height. It stands on what is round it, unless `gap` shows."""
    points, footprint = np.vstack([blob.points for blob in blobs]), _footprint(blobs)
    tops, weights = np.array([_top(blob) for blob in blobs]).T
    weights *= tops > tops.max() - 0.008
    top, lowest = tops @ weights / weights.sum(), np.percentile(points[:, 2], 1)
    bottom = _support(blobs, lowest, surface)
    if lowest > bottom + gap and any(_ends_at(blob, lowest) for blob in blobs):
        bottom = lowest
    return np.array([*footprint[:4], min(bottom, top - 0.001), top, footprint[4]]), float(lowest)


def _top(blob: Blob) -> tuple[float, float]:
    """The height of a blob's top, in the middle of its noise, and how much to trust that."""
    heights, depth = blob.points[:, 2], float(blob.frame.project(blob.points[0])[1])
    top = np.percentile(heights, 97, method="nearest")
    for _ in range(3):
        top = np.median(heights[heights > top - 2 * noise(depth)])
    return float(top), len(heights) ** 0.5 / (SHIFT + SHIFT_A_METRE * depth) ** 2


def _support(blobs: Sequence[Blob], lowest: float, surface: float) -> float:
    """The height of what lies round a thing and below it."""
    heights = []
    for blob in blobs:
        ring = np.vstack([blob.hull + steps * unit(blob.hull - blob.center) for steps in (4, 7, 10)])
        ring = np.round(ring[depth_at(blob.frame, ring) > 0])
        heights += blob.frame.unproject(ring, depth_at(blob.frame, ring))[:, 2].tolist()
    below = [height for height in heights if height < lowest + 0.003]
    level = float(np.median(below)) if len(below) > 5 else lowest
    return surface if abs(level - surface) < 0.0025 else level


def _ends_at(blob: Blob, lowest: float) -> bool:
    """Whether the camera has a clear view of the place just under a thing's lowest points.

    A side that is seen at a slant may give no depth, so the place must also be outside the thing's outline.
    """
    under = blob.points[blob.points[:, 2] < lowest + 0.003] - (0, 0, 0.008)
    pixels, depths = blob.frame.project(under[:: -(-len(under) // 60) or 1])
    measured, hull = depth_at(blob.frame, pixels), blob.hull.astype(np.int32)
    outside = np.array([cv2.pointPolygonTest(hull, pixel, True) < -1.5 for pixel in pixels.tolist()], bool)
    clear = (outside & (measured > depths - 0.004))[measured > 0]
    return len(clear) >= 5 and bool(clear.mean() > 0.5)
