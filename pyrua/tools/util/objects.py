"""The points behind a box: those of the object itself, those round it, and the surface under it."""

import numpy as np

from pyrua.motion.transforms import Array, apply, inverse, planar
from pyrua.results import Box
from pyrua.tools.util.robot import Robot
from pyrua.vision.cloud import scene_points

SPACING = 0.003  # between an object's points
SLACK = 0.004  # how far outside its box an object's points may be measured


def object_points(robot: Robot, box: Box, sequence: int | None = None) -> Array:
    """World points (n, 3) on the visible surface of the object in a box. With no depth there are none."""
    points = scene_points(robot.look(None, sequence).values(), robot.collider, SPACING)
    above = points[:, 2] > box.center[2] - box.size[2] / 2 + SLACK
    return np.asarray(points[above & (_outside(box, points) < SLACK)])


def other_points(robot: Robot, box: Box, sequence: int | None = None, spacing: float = 0.01) -> Array:
    """World points (n, 3) on all that is neither the robot nor the object in a box, its support included."""
    points = scene_points(robot.look(None, sequence).values(), robot.collider, spacing)
    below = points[:, 2] < box.center[2] - box.size[2] / 2 + SLACK
    return np.asarray(points[below | (_outside(box, points) > SLACK)])


def support_height(robot: Robot, box: Box, sequence: int | None = None) -> float:
    """The height of the surface that the object in a box stands on, or is over."""
    return box.center[2] - box.size[2] / 2


def _outside(box: Box, points: Array) -> Array:
    """How far points (n, 3) are outside a box, along the axis on which that is most."""
    local = apply(inverse(planar((*box.center[:2], box.yaw))), points) - (0, 0, box.center[2])
    return np.asarray((np.abs(local) - np.divide(box.size, 2)).max(axis=1))
