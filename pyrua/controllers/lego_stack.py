"""Seat the red toy brick on the blue one: measure both closely, line them up, press, and check."""

from typing import Any

from pyrua.errors import ToolError
from pyrua.results import Box

ATTEMPTS = 3
ABOVE = 0.008  # where the press begins
FORCE = 18.0
SUNK = 0.002  # a brick that is seated has sunk over the studs by more than this


def run(robo: Any) -> None:
    blue = measure(robo, "blue")
    red = measure(robo, "red")
    height, problem = red.size[2], "it lies on the studs"
    for _ in range(ATTEMPTS):
        try:
            seat(robo, red, blue)
        except ToolError as error:
            problem = str(error)
            print(problem)
        robo.home()
        seen = robo.locate(color="red").box
        if seen and height / 2 < top(seen) - top(blue) < height - SUNK:
            return
        red = measure(robo, "red")
    raise ToolError(f"the red brick is not seated: {problem}")


def measure(robo: Any, color: str) -> Box:
    rough = robo.locate(color=color)
    close = robo.locate_closely(rough.box, color) if rough.found else rough
    if not close.found:
        raise ToolError(f"the {color} brick was not found: {close.note}")
    box: Box = close.box
    return box


def seat(robo: Any, red: Box, blue: Box) -> None:
    picked = robo.pick(red, obstacles=[blue])
    if not picked.holding:
        raise ToolError(picked.note)
    arm = picked.arm
    x, y, z = (rest := found(robo.plan_place(blue, yaw=blue.yaw))).position
    robo.execute_plan(found(robo.plan_path((x, y, z + ABOVE), rest.quat_xyzw, arm=arm)).plan)
    robo.press(force=FORCE, max_travel=ABOVE + 0.015, arm=arm)
    robo.hold(0.2)
    robo.gripper(picked.width + 0.02, arm=arm)
    robo.adjust_eef((0.0, 0.0, 0.06), arm=arm)


def found(planned: Any) -> Any:
    if not planned.found:
        raise ToolError(planned.note)
    return planned


def top(box: Box) -> float:
    return box.center[2] + box.size[2] / 2
