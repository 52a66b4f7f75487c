"""Whether the cameras see something where it is expected."""

from collections.abc import Sequence

import cv2
import numpy as np

from pyrua.motion.collision import Collider
from pyrua.motion.transforms import Array, apply
from pyrua.specs import Vec3
from pyrua.vision.depth import depth_at, tolerance
from pyrua.vision.frame import Frame
from pyrua.vision.outlines import SIGNS
from pyrua.vision.paint import Paint
from pyrua.vision.silhouette import NEAR, robot_mask

CLEAR_VIEW = 0.15  # the share of a box's outline that a camera must have in sight to speak of it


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
    frames: Sequence[Frame], collider: Collider, paint: Paint, pose: Array, size: Vec3
) -> bool | None:
    """Whether something of a colour fills a box at `pose` (4, 4). None if the cameras cannot settle it."""
    corners, votes = apply(pose, (SIGNS - (0, 0, 0.5)) * size), 0
    for frame in frames:
        pixels, depths = frame.project(corners)
        if depths.min() < NEAR:
            continue
        hull, inside = cv2.convexHull(pixels.astype(np.int32)), np.zeros(frame.rgb.shape[:2], np.uint8)
        cv2.fillConvexPoly(inside, hull, 255)
        rows, columns = np.nonzero(inside & ~robot_mask(frame, collider, depths.mean()))
        measured, slack = depth_at(frame, np.column_stack([columns, rows])), tolerance(depths.max())
        clear = (measured == 0) | (measured > depths.min() - slack)
        if clear.sum() > CLEAR_VIEW * cv2.contourArea(hull):
            there = (paint.mask(frame.rgb)[rows, columns] > 0) & (measured < depths.max() + slack)
            votes += 1 if there[clear].mean() > 0.25 else -1
    return None if votes == 0 else votes > 0
