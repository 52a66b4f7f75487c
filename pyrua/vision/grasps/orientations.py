"""The rotations in which a hand may come at an object, from the most natural to the least."""

from collections.abc import Iterator

import numpy as np

from pyrua.motion.transforms import Array, rotation, skew, unit
from pyrua.vision.grasps.boxes import UP

TILTS = ((0,), (20, 40), (60, 75, 88))  # degrees from straight down, tried in rounds
WALL_TILTS = (20, 40)  # degrees by which the jaws may slope, to lie flat on a bowl's wall
SWERVES = (10, 20)  # degrees by which they may slope or skew on anything, to keep the hand off a neighbour
STEP, FINE_STEP = 15, 5  # degrees between the jaws' headings from above
OFF_AXIS = 0.1  # what it costs for the jaws not to be square to the object's box
CONE = 0.2  # radians by which a hand may miss the approach that was asked for

Turns = list[tuple[Array, float]]
"""Tool rotations (3, 3), each with its cost. Swapping the jaws gives no new one."""


def rounds(yaw: float, square: bool, outward: Array, fine: bool = False) -> Iterator[Turns]:
    """Rotations from above, then leaning, then from the side, and last a little askew.

    The jaws go across the sides of a box with the heading `yaw` and, unless the object is `square`, at the
    headings between. `outward` is the level direction from the arm's shoulder to the object. `fine`
    headings serve a grip that must be at one point.
    """
    for number, tilts in enumerate(TILTS):
        steps = range(0, 180, 90 if square else 2 * STEP if number else FINE_STEP if fine else STEP)
        headings = [(yaw + np.radians(step), OFF_AXIS * (step % 90 > 0)) for step in steps]
        if number and not square:
            headings.append((np.arctan2(outward[1], outward[0]) + np.pi / 2, OFF_AXIS))
        turns: Turns = []
        for heading, cost in headings:
            across = _level(heading)
            for turn, tilt in leanings(across, outward, tilts, not square):
                turns.append((turn, cost + tilt + 3 * abs(turn[2, 1])))
            if number == 1 and not square:
                turns += [(turn, cost + tilt) for turn, tilt in _sloped(across, WALL_TILTS)]
        yield turns
    yield _swerved(yaw, square)


def rounds_along(approach: Array, yaw: float) -> Iterator[Turns]:
    """Rotations about a given approach, and then about others within `CONE` of it."""
    approach = unit(approach)
    level = unit(np.cross(UP, approach)) if abs(approach[2]) < 0.98 else rotation(yaw * UP)[:, 1]
    level = unit(level - (level @ approach) * approach)
    first = _turn(level, approach)
    rolls = np.radians(np.arange(0, 180, 15))
    turns = [(first @ rotation(roll * UP), OFF_AXIS * abs(np.sin(2 * roll))) for roll in rolls]
    yield turns
    swings = rotation(CONE * np.vstack([first.T[:2], -first.T[:2]]))
    yield [(swing @ turn, cost + 2 * CONE) for swing in swings for turn, cost in turns[::2]]


def leanings(across: Array, outward: Array, tilts: tuple[int, ...], flat: bool = False) -> Turns:
    """Tool rotations with the jaws along `across`, each with its tilt in radians.

    The hand leans about the jaws, which keeps the pads flat on their faces. Unless they must stay `flat`,
    it also leans a little toward `outward`, the only way in which an arm of five joints can.
    """
    found = []
    along = skew(across) @ UP
    for tilt in np.radians(tilts):
        sides = [along, -along][: 2 if tilt else 1]
        if tilt and not flat and np.sin(tilt) * abs(outward @ across) < 0.45:
            sides += [outward, -outward]
        for side in sides:
            approach = np.sin(tilt) * side - np.cos(tilt) * UP
            found.append((_turn(unit(across - (across @ approach) * approach), approach), float(tilt)))
    return found


def _swerved(yaw: float, square: bool) -> Turns:
    """Rotations near those from above, in which a wide palm may clear what stands beside the object."""
    headings = yaw + np.radians(range(0, 180, 90 if square else 2 * STEP))
    turns = [turn for heading in headings for turn in _sloped(_level(heading), SWERVES[: 1 + square])]
    if square:
        skews = np.radians([*SWERVES, *np.negative(SWERVES)])
        turns += [(_turn(_level(heading + skew), -UP), abs(skew)) for heading in headings for skew in skews]
    return [(turn, 4 * angle) for turn, angle in turns]


def _level(heading: float) -> Array:
    return np.array([np.cos(heading), np.sin(heading), 0.0])


def _sloped(across: Array, degrees: tuple[int, ...]) -> Turns:
    """Rotations that lean along the jaws, either way."""
    upright = _turn(across, -UP)
    tilts = np.radians([*degrees, *np.negative(degrees)])
    return [(rotation(tilt * upright[:, 0]) @ upright, abs(float(tilt))) for tilt in tilts]


def _turn(jaws: Array, approach: Array) -> Array:
    return np.column_stack([skew(jaws) @ approach, jaws, approach])
