"""Drive a set distance, and turn.

The base goes straight while it turns evenly, and the arms and the torso ride along as they are. First it
looks, and refuses if any part of the robot would come within 5 cm of what the depth cameras see, or saw
on earlier drives. After every metre or so it looks again, and stops if the rest is no longer clear. What the
cameras have not seen, as is usual behind the robot, is not known. A base that cannot drive sideways turns,
goes straight, and turns again.
"""

import math

import numpy as np

from pyrua.errors import Refused
from pyrua.motion.driving import STEP, along, offset, sidesteps
from pyrua.results import Motion
from pyrua.tools.util.base_motion import (
    LEG,
    Drove,
    arrive,
    base_limits,
    drive_leg,
    drove,
    survey,
    whereabouts,
)
from pyrua.tools.util.moving import check_angle, check_finite
from pyrua.tools.util.robot import Robot

NEEDS = ("base",)
FARTHEST = 3.0


def move_base(
    robot: Robot,
    forward: float = 0.0,
    left: float = 0.0,
    turn: float = 0.0,
    speed: float | None = None,
    avoid: bool = True,
) -> Motion[Drove]:
    """Drive straight, in the base's frame, and turn left. With `avoid`, refuse to hit what cameras see."""
    check_finite("forward and left", (forward, left), FARTHEST)
    check_angle("turn", turn)
    limits, start = base_limits(robot, speed), whereabouts(robot)
    step = offset(start, forward, left, turn) - start
    places = along(start, step, sidesteps(robot.body))
    if avoid and (blocked := survey(robot).blocked(places)).any():
        clear = 100 * blocked.argmax() // len(places)
        raise Refused(f"something is in the way after {clear}% of this move; go less far, or drive_to_point")
    legs = np.array_split(places, math.ceil(len(places) * STEP / LEG))
    for done, leg in enumerate(legs):
        if avoid and done and survey(robot).blocked(np.vstack(legs[done:])).any():
            return drove(robot, "it stopped, as something came into view that is in the way")
        if held_back := (yield from drive_leg(robot, leg, limits)):
            return held_back
    return (yield from arrive(robot, start + step, limits))
