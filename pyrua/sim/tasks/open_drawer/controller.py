"""Pull out the drawer by its yellow handle, on any robot. If the hand loses it, look, and pull the rest."""

import math
from typing import Any

from pyrua.errors import ToolError

ATTEMPTS = 3
PULL, ENOUGH = 0.1, 0.09
FULL_HANDLE = 0.136  # a cabinet with a shorter handle is smaller all over


def run(robo: Any) -> None:
    closed = robo.locate(color="yellow").box
    if closed is None:
        raise ToolError("no camera sees the yellow handle")
    handle, out, scale = closed, 0.0, min(closed.size[0] / FULL_HANDLE, 1.0)
    for _ in range(ATTEMPTS):
        pulled = robo.pull_handle(handle, PULL * scale - out)
        if pulled.done:
            return
        print(pulled.note)
        handle = robo.locate(color="yellow").box or handle
        out = math.dist(handle.center[:2], closed.center[:2])
        if out > ENOUGH * scale:
            return
    raise ToolError(f"the drawer is out by only {out * 1000:.0f} mm")
