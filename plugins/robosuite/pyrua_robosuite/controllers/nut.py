"""Take the square nut by its handle, and lower it over the square peg."""

import math
from typing import Any

import numpy as np

from pyrua.errors import ToolError
from pyrua.motion.transforms import Array, from_quat, to_quat
from pyrua.results import Box

ATTEMPTS = 3
HANDLE = (0.034, 0.032, 0.02)
HOVER = 0.04  # of the tool over the peg's top
DEPTH = 0.08  # and under it; any lower, the wrist would meet the peg
DOWN = (0.0, 0.0, -1.0)


def run(robo: Any) -> None:
    for _ in range(ATTEMPTS):
        seen = robo.locate(color="orange")
        if not seen.others:
            raise ToolError("the cameras do not see both the nut and the square peg")
        nut = max(seen.boxes, key=lambda box: box.size[0])
        peg = max(seen.boxes, key=lambda box: box.size[2])
        to_handle = handle_direction(robo, nut)
        x, y, z = nut.center + to_handle * (nut.size[0] - HANDLE[0]) / 2
        hole = nut.center - to_handle * (nut.size[0] - nut.size[1]) / 2
        picked = robo.pick(Box((x, y, z), HANDLE, nut.yaw), approach=DOWN, sequence=seen.sequence)
        if picked.holding:
            thread(robo, picked, hole, to_handle, peg)
            return
        robo.gripper(0.08)
        robo.home()
    raise ToolError(f"the nut slipped {ATTEMPTS} times")


def handle_direction(robo: Any, nut: Box) -> Array:
    """The handle is at the narrow end of the nut's box."""
    along = np.array([math.cos(nut.yaw), math.sin(nut.yaw), 0.0])
    offsets = robo.points(nut) - nut.center
    aside = np.abs(np.cross(offsets, along)[:, 2]) > nut.size[1] / 3
    return np.asarray(-along * np.sign(offsets[aside].mean(axis=0) @ along))


def thread(robo: Any, picked: Any, hole: Array, to_handle: Array, peg: Box) -> None:
    """Turns the handle toward the robot, since the peg is at the end of its reach."""
    angle = math.pi - math.atan2(to_handle[1], to_handle[0])
    turn = from_quat((0, 0, math.sin(angle / 2), math.cos(angle / 2)))
    x, y, _ = peg.center + turn @ (picked.position - hole)
    top = peg.center[2] + peg.size[2] / 2
    planned = robo.plan_path((x, y, top + HOVER), to_quat(turn @ from_quat(picked.quat_xyzw)))
    if not planned.found:
        raise ToolError(planned.note)
    robo.execute_plan(planned.plan)
    robo.move_pose((x, y, top - DEPTH), speed=0.1)
    robo.gripper(0.06)
    robo.adjust_eef((-0.04, 0, 0.08))
