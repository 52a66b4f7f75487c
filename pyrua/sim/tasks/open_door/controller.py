"""Open the green door: find it, stand clear of its swing, and pull the yellow handle round the hinge."""

import math
from typing import Any

import numpy as np

from pyrua.errors import Stopped, ToolError
from pyrua.results import Box

SWING = math.radians(70)
STANDOFFS = (0.78, 0.7, 0.86)  # metres from the handle, for each try


def run(robo: Any) -> None:
    shut, _, square = measure(robo)
    closed = None
    for standoff in STANDOFFS:
        robo.drive_to_point(shut.center, standoff, square)
        handle, hinge, heading = measure(robo)
        closed = heading if closed is None else closed
        try:
            pulled = robo.pull_handle(handle, hinge=hinge, angle=SWING - abs(heading - closed))
        except Stopped:
            raise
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
    camera = seen.cameras[0]
    pixel = robo.segment(camera, "green", sequence=seen.sequence).regions[0].pixel
    if not (face := robo.fit_plane(camera, pixel, seen.sequence, radius=40)).found:
        raise ToolError(face.note)
    x, y, _ = face.normal
    along = np.array([-y, x, 0])
    hinge = door.center + np.sign(np.subtract(door.center, handle.center) @ along) * along * door.size[0] / 2
    return handle, hinge.tolist(), math.atan2(-y, -x)
