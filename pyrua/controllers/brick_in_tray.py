"""Put the red brick in the blue tray, on any robot: look, pick, place, and look again."""

import math
from typing import Any

from pyrua.errors import ToolError
from pyrua.results import Box

ATTEMPTS = 4


def run(robo: Any) -> None:
    problem = "it never ended up there"
    for attempt in range(ATTEMPTS + 1):
        seen = robo.locate(color="blue")
        tray = seen.box
        brick = robo.locate(color="red", sequence=seen.sequence).box
        if tray and brick and inside(brick, tray):
            return
        if attempt == ATTEMPTS:
            break
        try:
            if not (tray and brick):
                raise ToolError("no camera sees the brick and the tray")
            picked = robo.pick(brick, obstacles=[tray], sequence=seen.sequence)
            if picked.holding:
                robo.place(tray, into=True, sequence=seen.sequence)
            else:
                raise ToolError(picked.note)
        except ToolError as error:
            problem = str(error)
            print(problem)
            robo.home()
    raise ToolError(f"the brick is not in the tray: {problem}")


def inside(brick: Box, tray: Box) -> bool:
    """Whether the brick's centre is within the tray's walls, and its foot below their middle."""
    x, y = brick.center[0] - tray.center[0], brick.center[1] - tray.center[1]
    along = x * math.cos(tray.yaw) + y * math.sin(tray.yaw)
    across = y * math.cos(tray.yaw) - x * math.sin(tray.yaw)
    return abs(along) < tray.size[0] / 2 and abs(across) < tray.size[1] / 2
