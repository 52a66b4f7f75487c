"""Put one object into the largest one: the farthest from it that can be gripped.

It does not read the instruction. It checks a set-up, and its success rate is no LIBERO score.
"""

import math
from typing import Any

from pyrua.errors import ToolError


def run(robo: Any) -> None:
    seen = robo.locate()
    if not seen.others:
        raise ToolError("the cameras see fewer than two objects")
    boxes = [seen.box, *seen.others]
    container = max(boxes, key=lambda box: box.size[0] * box.size[1])
    boxes.remove(container)
    for box in sorted(boxes, key=lambda box: -math.dist(box.center, container.center)):
        planned = robo.plan_grasp(box, sequence=seen.sequence)
        if planned.found and robo.execute_plan(planned.plan).holding:
            robo.place(container, into=True, sequence=seen.sequence)
            return
    raise ToolError("no object could be gripped")
