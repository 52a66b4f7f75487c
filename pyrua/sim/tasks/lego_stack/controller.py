"""Seat the red toy brick on the blue one: measure both closely, line them up, press, and check."""

from typing import Any

from attrs import evolve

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
    """The close look gives the place. The look from afar checks it, and gives the height if it is unsure."""
    seen = robo.locate(color=color)
    if not seen.found:
        raise ToolError(f"the {color} brick was not found: {seen.note}")
    rough: Box = seen.box
    close = robo.locate_closely(rough, color)
    if not close.found or abs(close.box.size[0] - rough.size[0]) > rough.size[0] / 2:
        return rough
    box: Box = close.box
    if close.note:
        return evolve(box, center=(*box.center[:2], rough.center[2]), size=(*box.size[:2], rough.size[2]))
    return box


def top(box: Box) -> float:
    return box.center[2] + box.size[2] / 2
