"""Open the green door: find it, stand clear of its swing, and pull the yellow handle round the hinge."""

import math
from typing import Any

import numpy as np

from pyrua.errors import ToolError
from pyrua.results import Box

SWING = math.radians(70)
STANDOFFS = (0.78, 0.7, 0.86)  # metres from the handle, for each try


def run(robo: Any) -> None:
    handle, hinge, square = measure(robo)
    place = handle.center
    for standoff in STANDOFFS:
        robo.drive_to_point(place, standoff, square)
        handle, hinge, heading = measure(robo)
        try:
            pulled = robo.pull_handle(handle, hinge=hinge, angle=SWING - abs(heading - square))
        except ToolError as error:
            print(error)
            continue
        if pulled.done:
            return
        print(pulled.note)
        robo.move_base(forward=-0.3)
        robo.home()
    raise ToolError("the door did not open")


def measure(robo: Any) -> tuple[Box, list[float], float]:
    """The handle, a point on the hinge, and the heading that faces the door."""
    seen = robo.locate(color="green")
    door, handle = seen.box, robo.locate(color="yellow", sequence=seen.sequence).box
    if not (door and handle):
        raise ToolError("no camera sees the door and its handle")
    along = np.array([math.cos(door.yaw), math.sin(door.yaw), 0])
    to_door = np.subtract(door.center, handle.center)
    hinge = door.center + np.sign(to_door @ along) * along * door.size[0] / 2
    inward = to_door - (to_door @ along) * along
    return handle, hinge.tolist(), math.atan2(inward[1], inward[0])
