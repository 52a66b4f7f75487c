"""Seat the red toy brick on the blue one: measure both closely, line them up, press, and check."""

from typing import Any

from pyrua.errors import ToolError
from pyrua.results import Box

ATTEMPTS = 3
FORCE = 18.0
SUNK = 0.002  # a brick that is seated has sunk over the studs by more than this


def run(robo: Any) -> None:
    blue, red = measure(robo, "blue"), measure(robo, "red")
    height = red.size[2]
    for _ in range(ATTEMPTS):
        if robo.pick(red, obstacles=[blue]).holding:
            robo.place(blue, yaw=blue.yaw, force=FORCE)
        robo.home()
        red = measure(robo, "red")
        if height / 2 < top(red) - top(blue) < height - SUNK:
            return
    raise ToolError("the red brick has not sunk over the studs")


def measure(robo: Any, color: str) -> Box:
    rough = robo.locate(color=color)
    close = robo.locate_closely(rough.box, color) if rough.found else rough
    if not close.found:
        raise ToolError(f"the {color} brick was not found: {close.note}")
    box: Box = close.box
    return box


def top(box: Box) -> float:
    return box.center[2] + box.size[2] / 2
