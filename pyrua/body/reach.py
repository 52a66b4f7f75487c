"""What an arm can reach, and the cell that follows from it."""

import numpy as np

from pyrua.motion.kinematics import Kinematics
from pyrua.motion.transforms import vec3
from pyrua.specs import Area, Body, Cell


def default_cell(body: Body) -> Cell:
    """A box around all that the tools reach, and a work area in front."""
    kinematics = Kinematics(body)
    low, high = np.maximum(kinematics.lower, -np.pi), np.minimum(kinematics.upper, np.pi)
    q = np.random.default_rng(0).uniform(low, high, (1000, body.space.size))
    reach = max(np.linalg.norm(kinematics.tool_pose(q, arm)[:, :3, 3], axis=1).max() for arm in body.arms)
    area = Area((0.45 * reach, 0.0, 0.0), (0.3 * reach, 0.4 * reach))
    return Cell(vec3((-reach, -reach, -0.015)), vec3((reach, reach, reach)), area)
