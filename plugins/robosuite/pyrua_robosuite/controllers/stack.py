"""Put the red cube on the green one. If the green one stands on the red, put it aside first."""

import math
from typing import Any

from pyrua.errors import ToolError
from pyrua.results import Box

PICKS = 4
CLEARANCE = 0.12  # between the cubes' centres, so that the open hand fits around either


def run(robo: Any) -> None:
    for _ in range(PICKS):
        robo.home()  # a low hand hides the cubes from one camera, and shows the other too little
        red, green, sequence = find_cubes(robo)
        if stands_on(green, red):
            x, y, z = red.center
            if robo.pick(green, sequence=sequence).holding:
                robo.place((x, y - math.copysign(CLEARANCE, y), z - red.size[2] / 2), sequence=sequence)
        elif robo.pick(red, sequence=sequence, to=green.center).holding:
            robo.place(green, sequence=sequence)
            return
    raise ToolError(f"the red cube is not on the green one after {PICKS} picks")


def find_cubes(robo: Any) -> tuple[Box, Box, int]:
    """The red cube, the green one, and the observation that shows them."""
    red = robo.locate(color="red")
    green = robo.locate(color="green", sequence=red.sequence)
    if red.box is None or green.box is None:
        raise ToolError(f"no camera sees the {'green' if red.box else 'red'} cube")
    return red.box, green.box, red.sequence


def stands_on(upper: Box, lower: Box) -> bool:
    overlaps = math.dist(upper.center[:2], lower.center[:2]) < (upper.size[1] + lower.size[1]) / 2
    return overlaps and upper.center[2] > lower.center[2]
