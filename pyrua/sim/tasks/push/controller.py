"""Push the red box on to the green mark, look, and push the rest of the way."""

import math
from typing import Any

from pyrua.errors import ToolError

ATTEMPTS = 4
NEAR = 0.012


def run(robo: Any) -> None:
    mark = robo.locate(color="green").box
    if mark is None:
        raise ToolError("no camera sees the green mark")
    for _ in range(ATTEMPTS):
        box = robo.locate(color="red").box
        if box is None:
            raise ToolError("no camera sees the red box")
        if math.dist(box.center[:2], mark.center[:2]) < NEAR:
            return
        print(robo.push(box, mark.center).note)
        robo.home()
