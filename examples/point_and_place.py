"""Move the object at one pixel to the place at another, as a model that points would have it done.

move(robo, "agentview", robo.observe().sequence, (387, 295), (375, 368))
"""

import math
from typing import Any

from pyrua.errors import Stopped, ToolError
from pyrua.results import Box

Pixel = tuple[float, float]

TRIES = 3
DEEP = 0.035  # a goal that is higher than this, and wider than the object, is a container


def move(robo: Any, camera: str, sequence: int, pixel: Pixel, goal: Pixel) -> None:
    thing = boxes(robo.locate(camera=camera, pixel=pixel, sequence=sequence))[0]
    target = boxes(robo.locate(camera=camera, pixel=goal, sequence=sequence))[0]
    into = target.size[2] > DEEP and target.size[1] > thing.size[1]
    size = thing.size
    for _ in range(TRIES):
        try:
            result = robo.pick(thing, sequence=sequence, to=target.center)
            if result.holding and (result := robo.place(target, into=into)).done:
                return
            problem = result.note
        except Stopped:
            raise
        except ToolError as error:
            problem = str(error)
        robo.home()
        was, seen = thing.center, robo.locate(near=thing.center)
        thing = min(boxes(seen), key=lambda box: math.dist(box.center, was) + math.dist(box.size, size))
        sequence = seen.sequence
    raise ToolError(problem)


def boxes(located: Any) -> list[Box]:
    if not located.found:
        raise ToolError(located.note)
    return list(located.boxes)
