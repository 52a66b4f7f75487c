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
FLAT = 0.02  # what is lower may be a mark on the table
NEAR, FAR = 1.2, 3.0  # nearer to the start is the first table, and farther off are the walls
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
    """Turns on the spot until a camera sees something of that colour on another table."""
    for _ in range(TURNS):
        robo.move_base(turn=2 * math.pi / TURNS)
        if far := [box for box in on_tables(robo, color) if NEAR < math.hypot(*box.center[:2]) < FAR]:
            return far[0]
    raise ToolError(f"no camera sees anything {color} on another table")


def work_on(robo: Any, color: str, box: Box, heading: float, act: Callable[[Box], Any]) -> None:
    """Drives up to a thing and acts on it. Odometry drifts, so it measures the thing again on the way."""
    try:
        robo.drive_to_point(box.center, 1.5 * STANDOFF, heading)
    except Stopped:
        raise
    except ToolError:  # there is no room so far back
        robo.drive_to_point(box.center, 1.2 * STANDOFF, heading)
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
    boxes = [box for box in robo.locate(color=color).boxes if box.center[2] > KNEE]
    return sorted(boxes, key=lambda box: box.size[2] < FLAT)
