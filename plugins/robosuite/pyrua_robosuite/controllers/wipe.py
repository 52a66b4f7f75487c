"""Wipe what the cameras see of the spill, and look again until none is left."""

from typing import Any

from pyrua.errors import ToolError

PASSES = 6
HOVER = 0.03
STROKE = 0.07  # wider than the pad's 0.05 m, since a blot goes once its middle is covered
FLAT = (0.7071, 0.7071, 0.0, 0.0)  # the pad is level, and joint 7 far from its limits


def run(robo: Any) -> None:
    start = robo.status().arms["arm"].position
    for _ in range(PASSES):
        spill = robo.locate(color="orange").box
        if spill is None:
            return
        x, y, z = spill.center
        robo.move_pose((x, y, z + HOVER), FLAT)
        robo.wipe(spill, width=STROKE)
        robo.move_pose(start)
    raise ToolError(f"some of the spill is left after {PASSES} passes")
