"""Paths for one arm that keep clear of the robot, its cell and obstacles."""

import numpy as np
from numpy.typing import NDArray

from pyrua.motion.kinematics import Kinematics
from pyrua.motion.transforms import Array, inverse
from pyrua.specs import Arm, Cell


def in_box(kinematics: Kinematics, cell: Cell, arm: Arm, q: Array) -> NDArray[np.bool_]:
    """Whether the tool centre is in the cell's box, for each of q (n, size)."""
    centers = (inverse(kinematics.base_pose(q)) @ kinematics.tool_pose(q, arm))[:, :3, 3]
    return np.asarray(((centers >= cell.box_min) & (centers <= cell.box_max)).all(axis=1))
