"""Grip the outer bar of each of the pot's handles, and lift with both arms in step."""

import math
from typing import Any

import cv2
import numpy as np

from pyrua.errors import ToolError
from pyrua.motion.transforms import Array, from_quat, to_quat

ARMS = ("left", "right")
ATTEMPTS = 3
LOOKOUTS = ((0.0, 0.2, 0.3), (0.0, -0.2, 0.3))  # from where the wrist cameras see all of the pot
BAR = 0.02  # its thickness
OPENING = 0.06  # the inner finger must fit into the handle
HOVER = 0.06
LIFT = 0.16
UP = np.array([0.0, 0.0, 1.0])


def run(robo: Any) -> None:
    for _ in range(ATTEMPTS):
        for arm in ARMS:
            robo.gripper(OPENING, arm)
        robo.move_both(*LOOKOUTS)
        bars = find_bars(robo)
        robo.move_both(*(bars + HOVER * UP), *(jaws_along(robo, arm, bars[0] - bars[1]) for arm in ARMS))
        lowered = robo.move_both(*bars)
        if lowered.left.reached and lowered.right.reached:
            grips = [robo.gripper(0.0, arm) for arm in ARMS]
            if all(grip.holding for grip in grips):
                robo.move_both(*(bars + LIFT * UP), speed=0.15)
                return
    raise ToolError(f"the hands missed the handles {ATTEMPTS} times")


def find_bars(robo: Any) -> Array:
    """The middles (2, 3) of the bars at the two ends of the pot's outline, the left one first."""
    sequence = robo.observe().sequence
    parts = [robo.locate(color=color, sequence=sequence).boxes for color in ("red", "green", "blue")]
    if not all(parts):
        raise ToolError("the cameras do not see the pot and both its handles")
    points = np.vstack([robo.points(box) for boxes in parts for box in boxes])
    center, sides, degrees = cv2.minAreaRect(points[:, :2].astype(np.float32))
    heading = math.radians(degrees + 90 * (sides[1] > sides[0])) % math.pi
    reach = (max(sides) - BAR) / 2 * np.array([math.cos(heading), math.sin(heading), 0.0])
    middle = np.array([*center, np.percentile(points[:, 2], 95) - BAR / 2])
    return np.array([middle + reach, middle - reach])


def jaws_along(robo: Any, arm: str, axis: Array) -> Any:
    """Of the two rotations that point the tool down with its jaws along a level axis, the nearer one."""
    now = from_quat(robo.status().arms[arm].quat_xyzw)[:3, 1]
    jaws = axis / math.copysign(np.linalg.norm(axis), now @ axis)
    return to_quat(np.column_stack([np.cross(jaws, -UP), jaws, -UP]))
