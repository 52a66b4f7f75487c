"""Put the red cube on the green one."""

import math
from typing import Any

from pyrua.errors import ToolError
from pyrua.results import Box

ATTEMPTS = 3


def run(robo: Any) -> None:
    for _ in range(ATTEMPTS):
        robo.home()  # a low hand hides the cubes from one camera, and shows the other too little
        seen = robo.locate()
        red, green = (find_cube(robo, seen, color) for color in ("red", "green"))
        if robo.pick(red, obstacles=[green], sequence=seen.sequence, to=green.center).holding:
            robo.place(green, sequence=seen.sequence)
            return
    raise ToolError(f"the red cube slipped {ATTEMPTS} times")


def find_cube(robo: Any, seen: Any, color: str) -> Box:
    """The whole object that is nearest to a patch of that colour."""
    patch = robo.locate(color=color, sequence=seen.sequence).box
    if patch is None or seen.box is None:
        raise ToolError(f"no camera sees the {color} cube")
    cube: Box = min([seen.box, *seen.others], key=lambda box: math.dist(box.center, patch.center))
    return cube
