"""Press the green button: find it, close the hand above it, push until it stops, and back away."""

import math
from typing import Any

from pyrua.errors import ToolError
from pyrua.results import Box

FORCE = 14.0  # well over what moves the button, so it is met only at the end of its travel
ABOVE, PUSH = 0.04, 0.065
LEANS = (0.0, 0.3, 0.6)  # radians, for an arm that cannot point straight down so far out


def run(robo: Any) -> None:
    seen = robo.locate(color="green")
    if seen.box is None:
        raise ToolError("no camera sees the green button")
    arm = hover(robo, seen.box, seen.sequence)
    pressed = robo.press(force=FORCE, max_travel=PUSH, speed=0.02, arm=arm)
    robo.adjust_eef(shift=(0, 0, pressed.travel), arm=arm)
    if not pressed.contact:
        raise ToolError("the hand met nothing where the button was seen")


def hover(robo: Any, button: Box, sequence: int) -> str:
    """Brings the closed fingertips of some arm over the button, and returns that arm."""
    x, y, z = button.center
    position = x, y, z + button.size[2] / 2 + ABOVE
    for lean in LEANS:
        s, c = math.sin(lean / 2), math.cos(lean / 2)
        for arm in robo.body.arms if y > 0 else robo.body.arms[::-1]:
            for quat in (c, 0, s, 0), (0, c, 0, -s):
                if plan := robo.plan_path(position, quat, arm.name, sequence=sequence).plan:
                    robo.execute_plan(plan)
                    if arm.hand:
                        robo.gripper(0.0, arm.name)
                    return str(arm.name)
    raise ToolError("no arm can get above the green button")
