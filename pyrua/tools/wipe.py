"""Slide the tool, or what it holds, over a surface at a set force.

Start up to 10 cm from the surface, facing it. The tool keeps its rotation, goes level with the surface to
the first point, and presses. Only the points' places on the surface count: their height is felt, and felt
again every 5 mm. At the end it lifts off by 2 cm. A robot that reports no efforts presses so as to
stay 1 mm behind its command.

A box is covered in strokes that are `width` wide. For a stain from locate, they follow the stain itself.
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
from pyrua.tools.util.objects import SPACING, object_points, recall_object
from pyrua.tools.util.obstacles import check_boxes
from pyrua.tools.util.robot import Robot

STEP = 0.005
LAG_STEP = 0.03  # the step of a robot that reports no efforts
PRESSED = 0.001  # and how far behind its command the surface keeps it
NEAR = 0.001
NARROWEST = 0.005  # of a stroke
WIDEST = 0.5
FLAT = 0.005  # what is lower than this is a stain
LONGEST = 5.0
APPROACH = 0.1  # the most travel to the surface
DIP = 0.005  # and after it, in each step
LIFT = 0.02
SPEED = 0.05
PRESS_SPEED = 0.02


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
    width: float = 0.03,
) -> Motion[Wiped]:
    """Press on a near surface, and slide through points or over a box."""
    chosen = robot.body.arm(arm)
    check_force(robot, force)
    check_direction("direction", direction)
    if not NARROWEST <= width <= WIDEST:
        raise ValueError(f"width {width}, that of a stroke, must be from {NARROWEST} to {WIDEST} m")
    along = unit(direction)
    if isinstance(path, Box):
        points = _strokes(robot, path, robot.tool_pose(chosen)[:3, 3], along, width)
    else:
        points = np.array(path, float).reshape(-1, 3)
    check_finite("path", points)
    if len(points) < 2 or _length(points) > LONGEST:
        raise ValueError(f"path needs 2 or more points, and at most {LONGEST:g} m between them in all")
    guarded = GuardedArm(robot, chosen)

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
    by_lag = guarded.force(along) is None
    for point in points:
        steps = 2 * math.ceil(math.dist(point, guarded.position) / STEP) + 20
        while True:
            before = guarded.commanded
            way = _level(point - before[:3, 3], along)
            if (left := float(np.linalg.norm(way))) < NEAR:
                break
            way *= min((LAG_STEP if by_lag else STEP) / left, 1)
            sink = PRESSED - guarded.lag(along) if by_lag else slope @ way
            goal = transform(way + sink * along) @ before
            yield from guarded.move(goal, SPEED, guarded.stops(along, SPEED, max(force / 2, TOUCH)))
            steps -= 1
            if guarded.overloaded or steps < 0:
                return "something is in the way"
            if by_lag and guarded.lag(along) > PRESSED / 4:
                continue
            if not (yield from guarded.press(along, force, DIP, CREEP)):
                return "the surface falls away"
            made = (guarded.commanded - before)[:3, 3]
            way = _level(made, along)
            slope += (made @ along - slope @ way) * way / (way @ way + (STEP / 2) ** 2)
    return None


def _level(shift: Array, along: Array) -> Array:
    return np.asarray(shift - (shift @ along) * along)


def _strokes(robot: Robot, box: Box, start: Array, along: Array, width: float) -> Array:
    """The way over a box. A stain that fills little of its box is followed, if that is shorter than lanes."""
    check_boxes([box])
    ways = [_lanes(box, width)]
    flat = box.size[2] < FLAT and recall_object(robot, box)
    if flat and 0 < len(stain := object_points(robot, box)) * SPACING**2 < LONGEST * width:
        ways.append(_cover(stain - np.outer(stain @ along, along), _level(start, along), width / 2))
    return min(ways, key=_length)


def _cover(points: Array, start: Array, radius: float) -> Array:
    """A path that comes within `radius` of all points (n, 3). Outliers come first, to save going back."""
    end = points[np.linalg.norm(points - points.mean(axis=0), axis=1).argmax()]
    other_end = points[np.linalg.norm(points - end, axis=1).argmax()]
    here = min(end, other_end, key=lambda each: math.dist(each, start))
    path: list[Array] = []
    while len(points):
        outlying = np.linalg.norm(points - points.mean(axis=0), axis=1)
        chosen = points[(np.linalg.norm(points - here, axis=1) - 0.8 * outlying).argmin()]
        shift = points[np.linalg.norm(points - chosen, axis=1) < 1.5 * radius].mean(axis=0) - chosen
        goal = chosen + unit(shift) * min(float(np.linalg.norm(shift)), 0.9 * radius)
        swept = np.linspace(here, goal, 8) if path else goal[None]
        points = points[np.linalg.norm(points[:, None] - swept, axis=2).min(axis=1) > radius]
        path.append(goal)
        here = goal
    return np.array([*path, here])


def _length(points: Array) -> float:
    return float(np.linalg.norm(np.diff(points, axis=0), axis=1).sum())


def _lanes(box: Box, spacing: float) -> Array:
    """To and fro along a box's length."""
    length, width, height = box.size
    lanes = np.linspace(-width / 2, width / 2, math.ceil(width / spacing) + 1)
    ends = [
        (end * (-1) ** lane * length / 2, y, height / 2) for lane, y in enumerate(lanes) for end in (-1, 1)
    ]
    return apply(transform(box.center, rotation((0, 0, box.yaw))), ends)
