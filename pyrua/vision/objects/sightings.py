"""Whether the cameras see something where it is expected."""

from collections.abc import Callable, Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from pyrua.motion.collision import Collider
from pyrua.motion.transforms import Array, apply, inverse
from pyrua.specs import Vec3
from pyrua.vision.depth import depth_at, tolerance
from pyrua.vision.frame import Frame, Pixels
from pyrua.vision.objects.outlines import CUBOID
from pyrua.vision.segment.regions import evenly
from pyrua.vision.silhouette import NEAR, robot_mask

CLEAR_VIEW = 0.15  # the share of a box's outline that a camera must have in sight to speak of it
FILLED, SPARSE = 0.25, 0.06  # the share of that which an object must fill, without depth and with it

Looks = Callable[[Pixels], NDArray[np.bool_]]  # which of some pixels (n, 3) could be an object's


def in_sight(frame: Frame, collider: Collider, point: Vec3, within: float = 0.0) -> bool | None:
    """Whether a camera sees a point, or a surface `within` that of it. None if it cannot tell."""
    pixel, depth = frame.project(point)
    if depth <= 0 or not frame.contains(pixel):
        return False
    around = depth_at(frame, pixel + np.indices((5, 5)).reshape(2, -1).T - 2)
    if around.any():
        return bool(around.max() > depth - tolerance(depth) - within)
    column, row = frame.index((pixel[0], pixel[1]))
    return False if robot_mask(frame, collider, float(depth))[row, column] else None


def seen_in(
    frames: Sequence[Frame], collider: Collider, looks: Looks | None, pose: Array, size: Vec3
) -> bool | None:
    """Whether an object with those looks, or any, is in a box at `pose` (4, 4). None if that is unclear."""
    corners = apply(pose, (CUBOID - (0, 0, 0.5)) * size)
    votes = 0
    for frame in frames:
        outline, depths = frame.project(corners)
        if depths.min() < NEAR or (looks is None and frame.depth is None):
            continue
        hull = cv2.convexHull(outline.astype(np.int32))
        inside = np.zeros(frame.rgb.shape[:2], np.uint8)
        cv2.fillConvexPoly(inside, hull, 255)
        pixels = np.argwhere(inside & ~robot_mask(frame, collider, depths.mean()))[:, ::-1]
        measured = depth_at(frame, pixels)
        slack = tolerance(depths.max())
        clear = (measured == 0) | (measured > depths.min() - slack)
        if clear.sum() > CLEAR_VIEW * cv2.contourArea(hull):
            pixels, measured = pixels[clear], measured[clear]
            local = apply(inverse(pose), frame.unproject(pixels, measured))
            solid = (measured > 0) & (np.abs(local) < np.divide(size, 2) + slack / 2).all(axis=1)
            solid &= (
                local[:, 2] > min(float(slack) - size[2], 0.0) / 2
            )  # and is not the surface under the box
            alike = solid if looks is None else looks(frame.rgb[pixels[:, 1], pixels[:, 0]])
            filled = (alike & (solid | (measured == 0))).mean() > FILLED
            sparse = (alike & solid).mean() > max(SPARSE, FILLED * solid.mean())
            votes += 1 if filled or sparse else -1
    return None if votes == 0 else votes > 0


def still_there(frames: Sequence[Frame], points: Array) -> bool | None:
    """Whether the cameras see surfaces at an object's points (n, 3), or see past them. None if unclear."""
    points = evenly(points, 300)
    confirmed = np.zeros(len(points), bool)
    passed = np.zeros(len(points), bool)
    for frame in frames:
        pixels, depths = frame.project(points)
        measured = depth_at(frame, pixels) * (depths > 0)
        confirmed |= (measured > 0) & (np.abs(measured - depths) < tolerance(depths) / 2)
        passed |= (measured > 0) & (measured - depths > tolerance(depths))
    known = np.count_nonzero(confirmed | passed)
    if known <= len(points) / 4:
        return None
    return True if confirmed.sum() > 0.9 * known else False if confirmed.sum() < 0.5 * known else None
