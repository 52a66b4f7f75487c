"""Shape the five-fingered hand.

Each shape goes from open, at `closure` 0, to shut, at 1. To grip, take the open shape, bring the hand round
the object, and ask for 1: fingers stop on it and keep pressing, also after a stop. move_joints moves single
joints.

- tripod: thumb against index and middle finger. They meet at the tool centre, from 70 mm apart along its y.
- power: all fingers wrap round something that lies across the palm. Shut, it is a fist.
- point: a fist with the index finger straight.
- open: a flat hand.
"""

from typing import Literal

import numpy as np
from attrs import frozen

from pyrua.contract import Run
from pyrua.errors import unknown
from pyrua.results import Motion
from pyrua.tools.util.robot import Robot

FINGERS = ("thumb", "index", "middle", "ring", "pinky")
SHORT = 0.06  # radians by which a joint lags when something stops its finger
FLAT, TUCKED, CURLED = (0.0, 0.0, 0.0, 0.0), (1.3, 0.0, 1.5, 0.8), (0.3, 0.0, 0.2, 0.1)
THUMB_OVER = (0.9, -0.45, 0.5, 0.5)
SHAPES = {  # the four joints of each finger, open and then shut
    "tripod": (
        ((0.57, -0.91, 0.26, 0.43), (0.81, 0.18, 0.4, 0.54), (1.03, 0.12, 0.45, 0.2), TUCKED, TUCKED),
        ((0.76, -0.69, 0.57, -0.03), (0.92, -0.2, 0.88, 0.05), (1.43, -0.16, 0.3, -0.05), TUCKED, TUCKED),
    ),
    "power": (((0.9, 0.0, 0.0, 0.0), *[CURLED] * 4), (THUMB_OVER, *[TUCKED] * 4)),
    "point": ((FLAT,) * 5, (THUMB_OVER, FLAT, *[TUCKED] * 3)),
    "open": ((FLAT,) * 5,) * 2,
}


@frozen
class Shaped:
    """`blocked`: the fingers that stopped short, on something or on each other."""

    reached: bool
    blocked: tuple[str, ...]
    error: float


def hand_pose(
    robot: Robot, shape: Literal["tripod", "power", "point", "open"], closure: float = 1.0
) -> Motion[Shaped]:
    """Shape the fingers. tripod shuts on the tool centre, from 70 mm; power wraps.

    Args:
        closure: 0 open, 1 shut. 1 grips.
    """
    if shape not in SHAPES:
        raise unknown("shape", shape, SHAPES)
    if not 0 <= closure <= 1:
        raise ValueError(f"closure {closure} must be from 0 to 1")
    digits = robot.body.arm().digits
    opened, shut = np.array(SHAPES[shape])
    targets = (opened + closure * (shut - opened)).ravel()
    yield Run((0.0,), (tuple(targets.tolist()),), digits)
    errors = np.abs(robot.q[robot.body.space.indices(digits)] - targets).reshape(len(FINGERS), -1).max(axis=1)
    blocked = tuple(finger for finger, error in zip(FINGERS, errors, strict=True) if error > SHORT)
    return Shaped(not blocked, blocked, float(errors.max()))
