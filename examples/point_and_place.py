"""Move the object at one pixel to the place at another, as a model that points would have it done.

from point_and_place import move
move(robo, "agentview", robo.observe().sequence, (387, 295), (375, 368))
"""

import math
from functools import partial
from typing import Any

from pyrua.errors import Stopped, ToolError
from pyrua.results import Box

TRIES = 3
DEEP = 0.035  # a goal that is higher than this, and wider than the object, is a container


def move(
    robo: Any, camera: str, sequence: int, pixel: tuple[float, float], goal: tuple[float, float]
) -> None:
    thing, target = (
        found(robo.locate(camera=camera, pixel=each, sequence=sequence)) for each in (pixel, goal)
    )
    into = target.size[2] > DEEP and target.size[1] > thing.size[1]
    problem = "it is not at its goal"
    for _ in range(TRIES):
        try:
            result = robo.pick(thing, sequence=sequence, to=target.center)
            if result.holding:
                result = robo.place(target, into=into)
                if result.done:
                    return
            problem = result.note
        except Stopped:
            raise
        except ToolError as error:
            problem = str(error)
        robo.home()
        seen = robo.locate(near=thing.center)
        thing = min([found(seen), *seen.others], key=partial(unlikeness, thing))
        sequence = seen.sequence
    raise ToolError(problem)


def unlikeness(before: Box, box: Box) -> float:
    """How unlikely a box is to be the object that was dropped or pushed."""
    return math.dist(before.center, box.center) + 3 * math.dist(before.size, box.size)


def found(located: Any) -> Box:
    if not located.found:
        raise ToolError(located.note)
    box: Box = located.box
    return box
