"""Upright boxes as poses and points."""

import numpy as np

from pyrua.motion.solids import local
from pyrua.motion.transforms import Array, apply, rotation, transform
from pyrua.results import Box

UP = np.array([0.0, 0.0, 1.0])


def box_pose(box: Box) -> Array:
    return transform(box.center, rotation(box.yaw * UP))


def box_points(box: Box, spacing: float = 0.008, hollow: bool = False) -> Array:
    """Points (n, 3) on a box's four walls and, unless it is `hollow`, on its top and bottom."""
    half = np.divide(box.size, 2)
    spacing = max(spacing, max(box.size) / 60)
    ticks = [np.linspace(-each, each, int(2 * each / spacing) + 2) for each in half]
    grid = np.stack(np.meshgrid(*ticks), axis=-1).reshape(-1, 3)
    return apply(box_pose(box), grid[(np.abs(grid) == half)[:, : 2 if hollow else 3].any(axis=1)])


def beyond(box: Box, points: Array) -> Array:
    """How far points (n, 3) are outside a box, along the axis on which they are most. Negative is inside."""
    return np.asarray((np.abs(local(box_pose(box), points)) - np.divide(box.size, 2)).max(axis=-1))
