"""Put whatever lies on the table in the blue bin, on any robot: the tallest first, looking before each."""

from contextlib import suppress
from typing import Any

from pyrua.errors import Refused, Stopped, ToolError
from pyrua.motion.transforms import rotation
from pyrua.results import Box

PICKS, SETBACKS = 24, 5  # in all, and how many in a row may fail
CRUMB = 0.025  # metres


def run(robo: Any) -> None:
    x, y, z = middle = robo.cell.work_area.center  # a stop on the way, if no arm reaches both ends
    table = Box(middle, (robo.cell.work_area.size[0], robo.cell.work_area.size[1], 0))
    blue = [box for box in robo.locate(color="blue").boxes if within(box, table, 0.2)]
    tub: Any = max(blue, key=lambda box: box.size[0] * box.size[1], default=None)
    goals = [(tub, True), *(((x + shift, y, z), False) for shift in (0, 0.08, -0.08))]
    setbacks, last = 0, None
    for _ in range(PICKS if tub else 0):
        try:
            if not (last and last.holding and robo.check_grasp(arm=last.arm).holding):
                seen = robo.locate()
                boxes = [box for box in seen.boxes if box.size[0] > CRUMB and box.size[2] > CRUMB / 5]
                boxes = [box for box in boxes if within(box, table, 0.2) and not within(box, tub, 0.015)]
                if not (boxes := sorted(boxes, key=lambda box: -box.size[2])):
                    return
                if setbacks % 2 and (close := robo.locate_closely(boxes[0])).found:
                    seen, boxes[0] = close, close.box
                ends = (tub.center, middle)
                grips = (robo.plan_grasp(box, sequence=seen.sequence, to=to) for to in ends for box in boxes)
                if not (last := carry_out(robo, grips)).holding:
                    raise ToolError(last.note)
            if (last := carry_out(robo, (robo.plan_place(*goal) for goal in goals))).holding:
                raise ToolError(last.note)
            setbacks = 0
        except ToolError as error:
            if isinstance(error, Stopped) or (setbacks := setbacks + 1) == SETBACKS:
                raise
            print(error)
        with suppress(Refused):
            if last and last.holding:  # it met something: lift it clear, and look at it from home
                robo.adjust_eef((0, 0, 0.1), arm=last.arm)
            robo.home()
    raise ToolError("things are still on the table" if tub else "no camera sees the bin")


def carry_out(robo: Any, plans: Any) -> Any:
    first = next(plans)
    if planned := (first if first.found else next((each for each in plans if each.found), None)):
        return robo.execute_plan(planned.plan)
    raise ToolError(first.note)


def within(box: Box, other: Box, margin: float) -> bool:
    x, y, z = rotation((0, 0, -other.yaw)) @ [a - b for a, b in zip(box.center, other.center, strict=True)]
    raised = max(z + (other.size[2] - box.size[2]) / 2 - CRUMB, 0)  # as is a part that leans over the rim
    beyond = max(abs(x) - other.size[0] / 2, abs(y) - other.size[1] / 2)
    return bool(beyond < margin + 2 * raised and z > -other.size[2] / 2 - 0.02)
