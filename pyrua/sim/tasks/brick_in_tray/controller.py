"""Put the red brick in the blue tray, on any robot: look, pick, place, and look again."""

import math
from typing import Any

from pyrua.errors import Stopped, ToolError
from pyrua.results import Box

ATTEMPTS = 4


def run(robo: Any) -> None:
    holding, problem = False, "it never ended up there"
    for attempt in range(ATTEMPTS + 1):
        seen = robo.locate(color="blue")
        tray, brick = seen.box, robo.locate(color="red", sequence=seen.sequence).box
        if tray and brick and not holding and inside(brick, tray):
            return
        if attempt == ATTEMPTS:
            break
        try:
            if not (tray and (brick or holding)):
                raise ToolError("no camera sees the brick and the tray")
            if not holding:
                picked = robo.pick(brick, obstacles=[tray], sequence=seen.sequence, to=tray.center)
                if not (holding := picked.holding):
                    raise ToolError(picked.note)
            holding = robo.place(tray, into=True, sequence=seen.sequence).holding
        except Stopped:
            raise
        except ToolError as error:
            problem = str(error)
            print(problem)
            robo.home()
    raise ToolError(f"the brick is not in the tray: {problem}")


def inside(brick: Box, tray: Box) -> bool:
    """Whether the brick's centre is within the tray's walls, and too far from them to lie on one."""
    x, y = brick.center[0] - tray.center[0], brick.center[1] - tray.center[1]
    along = x * math.cos(tray.yaw) + y * math.sin(tray.yaw)
    across = y * math.cos(tray.yaw) - x * math.sin(tray.yaw)
    return min(tray.size[0] / 2 - abs(along), tray.size[1] / 2 - abs(across)) > brick.size[1] / 2
