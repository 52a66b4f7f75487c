"""Raise, lower, lean or twist the torso.

The arms and the head ride on it, so the hands move too; it refuses to take them through what the cameras
see. What is not given stays as it is, as far as the joints allow. With no arguments it only reports.
"""

import numpy as np
from attrs import frozen

from pyrua.errors import Refused
from pyrua.motion.posture import chest, fit
from pyrua.results import Motion
from pyrua.tools.util.base_motion import take_posture
from pyrua.tools.util.moving import check_finite
from pyrua.tools.util.robot import Robot

NEEDS = ("torso",)
NAMES = ("forward", "height", "lean", "twist")
NEAR = 0.005
KEEP = np.array([0.01, 0.02, 0.02, 0.02])  # the weights of what was not asked for


@frozen
class TorsoMoved:
    reached: bool
    forward: float
    height: float
    lean: float
    twist: float


def adjust_torso(
    robot: Robot,
    height: float | None = None,
    forward: float | None = None,
    lean: float | None = None,
    twist: float | None = None,
) -> Motion[TorsoMoved]:
    """Set the shoulders' `height` and `forward` in the base's frame, the `lean` ahead, the `twist` left."""
    kinematics, given = robot.kinematics, (forward, height, lean, twist)
    asked, wanted = np.array([value is not None for value in given]), chest(kinematics, robot.setpoint)
    for index, value in enumerate(given):
        if value is not None:
            check_finite(NAMES[index], value, 10)
            wanted[index] = value
    if asked.any():
        weights, joints = np.where(asked, 1.0, KEEP), robot.body.torso
        q = fit(kinematics, robot.setpoint, joints, lambda q: (chest(kinematics, q) - wanted) * weights)
        if np.abs((nearest := chest(kinematics, q)) - wanted)[asked].max() > NEAR:
            values = ", ".join(f"{name} {value:.3f}" for name, value in zip(NAMES, nearest, strict=True))
            raise Refused(f"the torso cannot take that posture; the nearest is {values}")
        yield from take_posture(robot, q, joints)
    measured = chest(kinematics, robot.q)
    return TorsoMoved(bool((np.abs(measured - wanted)[asked] <= 2 * NEAR).all()), *measured.tolist())
