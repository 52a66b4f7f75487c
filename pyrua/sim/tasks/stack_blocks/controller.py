"""Stack green on red and blue on green, with or without depth, and end at home.

It looks while the arms are out of the way, and builds from what it saw: one camera without depth cannot tell
how high a stacked block is.
"""

import itertools
import math
from typing import Any

from attrs import evolve

from pyrua.errors import Stopped, ToolError
from pyrua.results import Box
from pyrua.specs import Vec3

ORDER = ("red", "green", "blue")
MISSES = 2  # how many grips may fail


def run(robo: Any) -> None:
    sequence, blocks, others = survey(robo, ORDER)
    homes, last = {arm: state.position for arm, state in robo.status().arms.items()}, None
    if "no depth" in str([robo.locate(color=color, sequence=sequence).note for color in ORDER]):
        obstacles = [blocks["red"], blocks["blue"], *others]
        last = robo.plan_grasp(
            blocks["green"], obstacles=obstacles, sequence=sequence, to=top(blocks["red"])
        ).arm
        last = look_closely(robo, blocks, sorted(homes, key=lambda arm: arm != last), others)
        sequence, blocks, others = survey(robo, ORDER, sequence)
    tower, waiting, misses = blocks.pop("red"), list(ORDER[1:]), 0
    while waiting:
        block = blocks.pop(waiting[0])
        obstacles = [tower, *blocks.values(), *others]
        picked = robo.execute_plan(grip(robo, homes, block, tower, obstacles, sequence).plan)
        if not picked.holding:
            if (misses := misses + 1) > MISSES:
                raise ToolError(picked.note)
            robo.home()
            sequence, blocks, _ = survey(robo, tuple(waiting))
            continue
        if last not in (None, picked.arm):
            robo.home(last)
        robo.place(top(tower), obstacles=obstacles, sequence=sequence)
        tower, last = raised(tower, block.size[2]), picked.arm
        waiting.pop(0)
    robo.home()


def look_closely(robo: Any, blocks: dict[str, Box], arms: list[str], others: list[Box]) -> str | None:
    """Corrects the fixed cameras by a close look at any block that a wrist can get over. Returns that arm."""
    for color, arm in itertools.product(("green", "red", "blue"), arms):
        obstacles = [*(box for name, box in blocks.items() if name != color), *others]
        try:
            robo.locate_closely(blocks[color], color, arm, obstacles, turn=False)
        except Stopped:
            raise
        except ToolError as error:
            print(error)
        else:
            return arm
    return None


def grip(
    robo: Any, homes: dict[str, Vec3], block: Box, tower: Box, obstacles: list[Box], sequence: int
) -> Any:
    """A plan to pick a block up, with the arm that has least far to stretch for it and for the tower."""
    for arm in sorted(
        homes, key=lambda arm: max(math.dist(homes[arm], box.center) for box in (block, tower))
    ):
        planned = robo.plan_grasp(block, arm=arm, obstacles=obstacles, sequence=sequence, to=top(tower))
        if planned.found:
            return planned
    raise ToolError(f"cannot pick it up: {planned.note}")


def survey(
    robo: Any, colors: tuple[str, ...], sequence: int | None = None
) -> tuple[int, dict[str, Box], list[Box]]:
    """An observation's number, the blocks of some colours, and all else on the table."""
    seen = robo.locate(sequence=sequence)
    blocks = {color: robo.locate(color=color, sequence=seen.sequence).box for color in colors}
    for color in colors:
        if blocks[color] is None:
            raise ToolError(f"no camera sees the {color} block")
        blocks[color] = cube(blocks[color])
    others = [
        thing
        for thing in (seen.box, *seen.others)
        if thing and all(math.dist(thing.center, each.center) > each.size[1] for each in blocks.values())
    ]
    return seen.sequence, blocks, others


def cube(box: Box) -> Box:
    """The blocks are cubes, and without depth a width is measured better than a height."""
    return raised(box, box.size[1] - box.size[2])


def top(box: Box) -> Vec3:
    x, y, z = box.center
    return x, y, z + box.size[2] / 2


def raised(box: Box, height: float) -> Box:
    (x, y, z), (length, width, before) = box.center, box.size
    return evolve(box, center=(x, y, z + height / 2), size=(length, width, before + height))
