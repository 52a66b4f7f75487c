"""Open the green door: find it, stand clear of its swing, and pull the yellow handle round the hinge."""

import math
from typing import Any

import numpy as np

from pyrua.errors import ToolError
from pyrua.results import Box

SWING = math.radians(70)
STANCES = (0.78, 0.0), (0.72, 0.25), (0.85, -0.15)  # metres from the handle, and radians toward the hinge


def run(robo: Any) -> None:
    for distance, angle in STANCES:
        handle, hinge, heading = measure(robo)
        robo.drive_to_point(handle.center, distance, heading + angle * side(handle, hinge, heading))
        handle, hinge, _ = measure(robo)
        try:
            pulled = robo.pull_handle(handle, hinge=hinge, angle=SWING)
        except ToolError as error:
            print(error)
            continue
        if pulled.done:
            return
        print(pulled.note)
        robo.home()
    raise ToolError("the door did not open")


def measure(robo: Any) -> tuple[Box, tuple[float, ...], float]:
    """The handle, a point on the hinge, and the heading that faces the door."""
    seen = robo.locate(color="green")
    door, handle = seen.box, robo.locate(color="yellow", sequence=seen.sequence).box
    if not (door and handle):
        raise ToolError("no camera sees the door and its handle")
    along, to_door = (
        np.array([math.cos(door.yaw), math.sin(door.yaw), 0]),
        np.subtract(door.center, handle.center),
    )
    hinge = door.center + np.sign(to_door @ along) * along * door.size[0] / 2
    inward = to_door - (to_door @ along) * along
    return handle, tuple(hinge.tolist()), math.atan2(inward[1], inward[0])


def side(handle: Box, hinge: tuple[float, ...], heading: float) -> float:
    """-1 if the hinge is left of the handle, else 1."""
    x, y, _ = np.subtract(hinge, handle.center)
    return -math.copysign(1, y * math.cos(heading) - x * math.sin(heading))
