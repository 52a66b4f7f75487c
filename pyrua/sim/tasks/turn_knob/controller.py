"""Turn the yellow knob clockwise by a quarter of a turn."""

import math
from typing import Any

from pyrua.errors import ToolError


def run(robo: Any) -> None:
    knob = robo.locate(color="yellow").box
    if knob is None:
        raise ToolError("no camera sees the yellow knob")
    turned = robo.turn(knob, -math.pi / 2)
    if not turned.done:
        raise ToolError(turned.note)
