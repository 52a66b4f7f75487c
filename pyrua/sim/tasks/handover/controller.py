"""Pick up the red bar, pass it to the other hand, and lay it in the blue tray."""

import math
from typing import Any

from pyrua.errors import Stopped, ToolError
from pyrua.results import Box

ATTEMPTS = 3
SKEWS = (0.0, 0.25, -0.25)  # radians by which the bar may lie askew in the tray, best first


def run(robo: Any) -> None:
    handed, problem = False, "it never ended up there"
    for attempt in range(ATTEMPTS + 1):
        seen = robo.locate(color="blue")
        tray, bar = seen.box, robo.locate(color="red", sequence=seen.sequence).box
        if not (tray and bar):
            raise ToolError("no camera sees the bar and the tray")
        if handed and math.dist(bar.center, tray.center) < tray.size[1] / 2 and bar.center[2] < top(tray):
            return
        if attempt == ATTEMPTS:
            break
        try:
            arm = holder(robo.pick(bar, obstacles=[tray], sequence=seen.sequence))
            if not handed:
                giver, arm = arm, holder(robo.hand_over(obstacles=[tray]))
                handed = True
                robo.home(giver)
            lay(robo, tray, arm)
        except Stopped:
            raise
        except ToolError as error:
            problem = str(error)
            print(problem)
        robo.home()
    raise ToolError(f"the bar is not in the tray: {problem}")


def lay(robo: Any, tray: Box, arm: str) -> None:
    """Puts the bar in the tray, as nearly along it as the arm can."""
    for skew in SKEWS:
        planned = robo.plan_place(tray, into=True, yaw=tray.yaw + skew, arm=arm)
        if planned.found:
            robo.execute_plan(planned.plan)
            return
    raise ToolError(planned.note)


def holder(result: Any) -> str:
    if not result.holding:
        raise ToolError(result.note)
    return str(result.arm)


def top(box: Box) -> float:
    return box.center[2] + box.size[2] / 2
