"""Fetch the red brick: turn until it shows, drive to it, pick it, drive back, and put it in the blue tray."""

import math
from collections.abc import Callable
from typing import Any

from pyrua.errors import Stopped, ToolError
from pyrua.results import Box

BACK = 0.15  # metres from the table, so that the chassis has room to turn
UPRIGHT = 0.35  # a lean at which the head sees across the room
TURNS = 6
KNEE = 0.4  # what is lower is on no table
HANDFUL = 0.12  # what is longer is no brick
FLAT = 0.005  # what is thinner is a mark on the table
STANDOFF = 0.55
SIDES = (0.0, 0.4, -0.4)  # radians round a thing, from which to try it


def run(robo: Any) -> None:
    tray = find(robo, "blue")
    robo.move_base(forward=-BACK)
    robo.adjust_torso(lean=UPRIGHT)
    brick = search(robo, "red")
    heading = math.atan2(brick.center[1], brick.center[0])
    work_on(robo, "red", brick, heading, robo.pick)
    robo.home()
    work_on(robo, "blue", tray, 0.0, lambda box: robo.place(box, into=True))


def search(robo: Any, color: str) -> Box:
    """Turns on the spot until a camera sees something small of that colour on a table."""
    for _ in range(TURNS):
        robo.move_base(turn=2 * math.pi / TURNS)
        if small := [box for box in on_tables(robo, color) if max(box.size) < HANDFUL]:
            return small[0]
    raise ToolError(f"no camera sees anything small and {color} on a table")


def work_on(robo: Any, color: str, box: Box, heading: float, act: Callable[[Box], Any]) -> None:
    """Drives up to a thing and acts on it. Odometry drifts, so it measures the thing again on the way."""
    robo.drive_to_point(box.center, 1.5 * STANDOFF, heading)
    for side in SIDES:
        robo.home()
        robo.drive_to_point(find(robo, color).center, STANDOFF, heading + side)
        try:
            if (result := act(find(robo, color))).done:
                return
            print(result.note)
        except Stopped:
            raise
        except ToolError as error:
            print(error)
    raise ToolError(f"the {color} thing could not be reached from any side")


def find(robo: Any, color: str) -> Box:
    if not (boxes := on_tables(robo, color)):
        raise ToolError(f"no camera sees anything {color} on a table")
    return boxes[0]


def on_tables(robo: Any, color: str) -> list[Box]:
    return [box for box in robo.locate(color=color).boxes if box.center[2] > KNEE and min(box.size) > FLAT]
