"""Open the green door: find it, stand clear of its swing, and swing it by its yellow handle."""

import math
from typing import Any

from pyrua.errors import Stopped, ToolError
from pyrua.results import Box

SWING = math.radians(70)
STANDOFFS = (0.78, 0.7, 0.86)  # metres from the handle, for each try


def run(robo: Any) -> None:
    shut, square = measure(robo)
    closed = None
    for standoff in STANDOFFS:
        robo.drive_to_point(shut.center, standoff, square)
        handle, heading = measure(robo)
        closed = heading if closed is None else closed
        try:
            pulled = robo.pull_handle(handle, angle=SWING - abs(heading - closed))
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


def measure(robo: Any) -> tuple[Box, float]:
    """The handle, and the heading that faces the door."""
    seen = robo.locate(color="green")
    handle = robo.locate(color="yellow", sequence=seen.sequence).box
    if not (seen.box and handle):
        raise ToolError("no camera sees the door and its handle")
    camera = seen.cameras[0]
    pixel = robo.segment(camera, "green", sequence=seen.sequence).regions[0].pixel
    if not (face := robo.fit_plane(camera, pixel, seen.sequence, radius=40)).found:
        raise ToolError(face.note)
    x, y, _ = face.normal
    return handle, math.atan2(-y, -x)
