"""Take the package out of the shelf, and stand it on the table."""

import itertools
import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from pyrua.errors import Stopped, ToolError
from pyrua.motion.transforms import rotation, to_quat
from pyrua.results import Box

ATTEMPTS = 3
RAISED = 0.05  # what stands this far above the table is in the shelf
WIDEST = 0.11  # anything longer is a part of the shelf
BOARD = 0.02
VIEWS = ((0.16, 0.2), (0.12, 0.35), (0.08, 0.1))  # metres before the opening, and radians below level
# Places on the table, as shares of the work area from its middle, best first.
PLACES = ((0.0, 0.6), (0.0, -0.6), (0.0, 0.0), (-0.25, 0.5), (-0.25, -0.5), (0.2, 0.75), (0.2, -0.75))


def run(robo: Any) -> None:
    area = robo.cell.work_area
    x, y, z = area.center
    spots = [(x + dx * area.size[0], y + dy * area.size[1], z) for dx, dy in PLACES]
    shelf = largest(robo.locate())
    for attempt in range(ATTEMPTS):
        try:
            carry_out(robo, (robo.plan_path(*view, [roof(shelf)]) for view in views(robo, shelf, attempt)))
            seen = robo.locate()
            shelved = [
                b for b in boxes(seen) if b.center[2] - b.size[2] / 2 > z + RAISED and b.size[0] < WIDEST
            ]
            if not shelved:
                raise ToolError("no camera sees anything in the shelf")
            package = max(shelved, key=lambda box: box.size[1] * box.size[2])
            given = {"obstacles": [roof(largest(seen))], "sequence": seen.sequence}
            carry_out(robo, (robo.plan_grasp(package, to=spot, **given) for spot in spots))
            given["sequence"] = robo.observe().sequence
            return carry_out(robo, (robo.plan_place(spot, **given) for spot in spots))
        except Stopped:
            raise
        except ToolError as error:
            problem = str(error)
            print(problem)
    raise ToolError(problem)


def views(robo: Any, shelf: Box, skip: int) -> Iterable[tuple[Any, Any, str]]:
    """Positions, rotations and arms that point a hand, and so its camera, into the shelf."""
    inward = rotation((0, 0, shelf.yaw))[:, 1]
    inward *= np.sign(inward @ shelf.center)
    across = np.array([-inward[1], inward[0], 0])
    opening = shelf.center - inward * shelf.size[1] / 2 + (0, 0, shelf.size[2] / 5)
    for (distance, dip), sign, arm in itertools.product(VIEWS[skip:] + VIEWS[:skip], (1, -1), robo.body.arms):
        approach = math.cos(dip) * inward - (0, 0, math.sin(dip))
        turn = np.column_stack([np.cross(sign * across, approach), sign * across, approach])
        yield opening - distance * approach, to_quat(turn), arm.name


def carry_out(robo: Any, plans: Iterable[Any]) -> None:
    """Carries out the first plan that is found."""
    for planned in plans:
        if planned.found:
            if not (executed := robo.execute_plan(planned.plan)).done:
                raise ToolError(executed.note)
            return
    raise ToolError(planned.note)


def roof(shelf: Box) -> Box:
    """The top board. No camera sees all of it, so plans are told of it."""
    x, y, z = shelf.center
    return Box((x, y, z + (shelf.size[2] - BOARD) / 2), (shelf.size[0], shelf.size[1], BOARD), shelf.yaw)


def largest(located: Any) -> Box:
    return max(boxes(located), key=lambda box: math.prod(box.size))


def boxes(located: Any) -> list[Box]:
    if not located.found:
        raise ToolError(located.note)
    return [located.box, *located.others]
