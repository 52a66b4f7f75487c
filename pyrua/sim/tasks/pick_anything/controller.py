"""Put whatever lies on the table in the blue bin, on any robot: the tallest first, looking before each."""

import math
from typing import Any

from pyrua.errors import Stopped, ToolError
from pyrua.results import Box

PICKS, SETBACKS = 24, 5  # in all, and how many in a row may fail


def run(robo: Any) -> None:
    blue, area = robo.locate(color="blue"), robo.cell.work_area
    tub = max([blue.box, *blue.others], key=lambda box: box.size[0] * box.size[1] if box else 0)
    table, setbacks = Box(area.center, (area.size[0], area.size[1], 0)), 0
    for _ in range(PICKS if tub else 0):
        seen = robo.locate()
        things = [box for box in (seen.box, *seen.others) if box and within(box, table, 0.2)]
        things = [box for box in things if not (box.size[0] < 0.025 or box.size[2] < 0.005)]  # not crumbs
        things = sorted((box for box in things if not within(box, tub, 0.015)), key=lambda box: -box.size[2])
        if not things:
            return
        try:
            if setbacks % 2 and (close := robo.locate_closely(things[0])).found:
                seen, things[0] = close, close.box
            move_one(robo, things, tub, seen.sequence)
            setbacks = 0
        except Stopped:
            raise
        except ToolError as error:
            if (setbacks := setbacks + 1) == SETBACKS:
                raise
            print(error)
        robo.home()
    raise ToolError("things are still on the table" if tub else "no camera sees the bin")


def move_one(robo: Any, things: list[Box], tub: Box, sequence: int) -> None:
    """Moves the first thing that has a grip: to the bin or, if no arm reaches both, to the table's middle."""
    middle = robo.cell.work_area.center
    grips = (robo.plan_grasp(box, sequence=sequence, to=to) for to in (tub.center, middle) for box in things)
    if not (picked := carry_out(robo, grips)).holding:
        raise ToolError(picked.note)
    goals = [(tub, True), *(((middle[0] + x, middle[1], middle[2]), False) for x in (0, 0.08, -0.08))]
    if carry_out(robo, (robo.plan_place(*goal) for goal in goals)).holding:
        robo.place(tub, into=True)  # it met something on the way


def carry_out(robo: Any, plans: Any) -> Any:
    for planned in plans:
        if planned.found:
            return robo.execute_plan(planned.plan)
    raise ToolError(planned.note)


def within(box: Box, other: Box, margin: float) -> bool:
    x, y, z = (a - b for a, b in zip(box.center, other.center, strict=True))
    c, s = math.cos(other.yaw), math.sin(other.yaw)
    beyond = max(abs(x * c + y * s) - other.size[0] / 2, abs(y * c - x * s) - other.size[1] / 2)
    return beyond < margin and z > -other.size[2] / 2 - 0.02
