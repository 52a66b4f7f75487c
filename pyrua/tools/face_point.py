"""Turn the base on the spot, the shorter way, until it faces a point.

The arms swing round with it, so like move_base it refuses to sweep through what the cameras see.
"""

import math

from pyrua.motion.driving import wrapped
from pyrua.results import Motion
from pyrua.specs import Vec3
from pyrua.tools.move_base import move_base
from pyrua.tools.util.base_motion import Drove, whereabouts
from pyrua.tools.util.moving import check_finite
from pyrua.tools.util.robot import Robot

NEEDS = ("base",)


def face_point(robot: Robot, point: Vec3) -> Motion[Drove]:
    """Turn the base to face a point."""
    check_finite("point", point)
    x, y, yaw = whereabouts(robot)
    if math.dist(point[:2], (x, y)) < 0.01:
        raise ValueError(f"point {list(point)} is where the base stands; give one that is further off")
    return (yield from move_base(robot, turn=float(wrapped(math.atan2(point[1] - y, point[0] - x) - yaw))))
