"""Pick up the red cube."""

from typing import Any

from pyrua.errors import ToolError

ATTEMPTS = 3


def run(robo: Any) -> None:
    for _ in range(ATTEMPTS):
        red = robo.locate(color="red")
        if red.box is None:
            raise ToolError("no camera sees the red cube")
        if robo.pick(red.box, sequence=red.sequence).holding:
            return
    raise ToolError(f"the red cube slipped {ATTEMPTS} times")
