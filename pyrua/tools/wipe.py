"""Slide the tool, or what it holds, over a surface at a set force.

Start up to 10 cm from the surface, facing it. The tool keeps its rotation, goes level with the surface to
the first point, and presses. Only the points' places on the surface count: their height is felt, and felt
again every centimetre. At the end it lifts off by 2 cm. A robot that reports no efforts presses until it
falls behind its command.
"""

import math

import numpy as np
from attrs import frozen

from pyrua.errors import Refused
from pyrua.motion.transforms import Array, apply, rotation, transform, unit
from pyrua.results import Box, Motion
from pyrua.specs import Vec3
from pyrua.tools.util.guarded import CREEP, TOUCH, GuardedArm, check_force
from pyrua.tools.util.moving import check_direction, check_finite
from pyrua.tools.util.obstacles import check_boxes
from pyrua.tools.util.robot import Robot

STEP, NEAR = 0.01, 0.001
LANE = 0.03  # metres between the strokes over an area
LONGEST = 5.0
APPROACH, DIP, LIFT = 0.1, 0.005, 0.02  # metres: to the surface, after it in each step, and off it
SPEED, PRESS_SPEED = 0.05, 0.02


@frozen
class Wiped:
    done: bool
    note: str | None = None


def wipe(
    robot: Robot,
    path: list[Vec3] | Box,
    force: float = 5.0,
    direction: Vec3 = (0.0, 0.0, -1.0),
    arm: str | None = None,
) -> Motion[Wiped]:
    """Press on a near surface, and slide through points or over a box."""
    chosen = robot.body.arm(arm)
    check_force(robot, force)
    check_direction("direction", direction)
    points = _lanes(path) if isinstance(path, Box) else np.array(path, float).reshape(-1, 3)
    check_finite("path", points)
    length = np.linalg.norm(np.diff(points, axis=0), axis=1).sum()
    if len(points) < 2 or length > LONGEST:
        raise ValueError(f"path needs 2 or more points, and at most {LONGEST:g} m between them in all")
    guarded = GuardedArm(robot, chosen)
    along = unit(direction)

    start = transform(_level(points[0] - guarded.commanded[:3, 3], along)) @ guarded.commanded
    if not (yield from guarded.move(start, SPEED)):
        return Wiped(False, f"on the way to the first point: {robot.state.stopped_by}")
    note: str | None = "it met no surface"
    try:
        if (yield from guarded.press(along, force, APPROACH, PRESS_SPEED)):
            note = yield from _slide(guarded, points[1:], along, force)
    except Refused as refusal:
        note = str(refusal)
    yield from guarded.move(transform(-along * LIFT) @ guarded.commanded, SPEED)
    return Wiped(note is None, note)


def _slide(guarded: GuardedArm, points: Array, along: Array, force: float) -> Motion[str | None]:
    """Each step follows the slope that the steps before it have felt. Returns what went wrong."""
    slope = np.zeros(3)
    for point in points:
        steps = 2 * math.ceil(math.dist(point, guarded.position) / STEP) + 20
        while True:
            before = guarded.commanded
            way = _level(point - before[:3, 3], along)
            if (left := float(np.linalg.norm(way))) < NEAR:
                break
            way *= min(STEP / left, 1)
            goal = transform(way + (slope @ way) * along) @ before
            yield from guarded.move(goal, SPEED, guarded.stops(along, SPEED, max(force / 2, TOUCH)))
            steps -= 1
            if guarded.overloaded or steps < 0:
                return "something is in the way"
            if not (yield from guarded.press(along, force, DIP, CREEP)):
                return "the surface falls away"
            made = (guarded.commanded - before)[:3, 3]
            way = _level(made, along)
            slope += (made @ along - slope @ way) * way / (way @ way + (STEP / 2) ** 2)
    return None


def _level(shift: Array, along: Array) -> Array:
    return np.asarray(shift - (shift @ along) * along)


def _lanes(box: Box) -> Array:
    """To and fro along a box's length."""
    check_boxes([box])
    length, width, height = box.size
    lanes = np.linspace(-width / 2, width / 2, math.ceil(width / LANE) + 1)
    ends = [
        (end * (-1) ** lane * length / 2, y, height / 2) for lane, y in enumerate(lanes) for end in (-1, 1)
    ]
    return apply(transform(box.center, rotation((0, 0, box.yaw))), ends)
