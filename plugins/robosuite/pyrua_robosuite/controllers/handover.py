"""Grip the hammer next to its head, so that the other hand can take the end of its handle."""

import math
from typing import Any

import numpy as np

from pyrua.errors import ToolError
from pyrua.motion.transforms import Array
from pyrua.results import Box

ATTEMPTS = 3
BALANCE = 0.2  # the share of the handle between the head and the centre of mass
HEIGHT = 0.4  # over the table: the benchmark takes the hammer's length off its height
LOOKOUT = 0.35  # from there the wrist camera sees all of the hammer
DOWN = (0.0, 0.0, -1.0)


def run(robo: Any) -> None:
    pick_hammer(robo)
    taken = robo.hand_over()
    if not taken.holding:
        raise ToolError(taken.note)
    x, y, _ = taken.position
    robo.move_pose((x, y + 0.15, robo.cell.table_z + HEIGHT), arm="left")


def pick_hammer(robo: Any) -> None:
    x, y, z = robo.cell.work_area.center
    for _ in range(ATTEMPTS):
        robo.move_pose((x, y - 0.05, z + LOOKOUT), arm="right")
        seen = robo.locate(color="orange", near=(x, y, z))
        if seen.box is None:
            raise ToolError("no camera sees the hammer's handle")
        hammer = robo.locate(near=seen.box.center, sequence=seen.sequence).box
        grip = next_to_head(seen.box, hammer)
        if robo.pick(seen.box, "right", point=tuple(grip), approach=DOWN, sequence=seen.sequence).holding:
            return
        robo.gripper(0.08, "right")
    raise ToolError(f"the hammer slipped {ATTEMPTS} times")


def next_to_head(handle: Box, hammer: Box) -> Array:
    along = np.array([math.cos(handle.yaw), math.sin(handle.yaw), 0.0])
    side = np.sign(np.subtract(hammer.center, handle.center) @ along)
    return np.asarray(handle.center + side * along * handle.size[0] * (0.5 - BALANCE))
