"""Drive to a place, round obstacles.

It plans a route for the whole robot in its present posture, 5 cm clear of what the depth cameras see or
have seen, and prefers to drive forwards, where they look. After every metre or so it stops, looks, and
plans again if it must. Where the goal itself is taken, it stops up to half a metre short. Anything lower
than 8 cm is taken for floor. Odometry drifts, so look again before reaching for something.
"""

import math

import numpy as np

from pyrua.errors import ToolError
from pyrua.motion.driving import STEP, Surroundings, along, extent, offset, route, sidesteps, step_between
from pyrua.motion.transforms import Array
from pyrua.results import Motion
from pyrua.specs import Vec3
from pyrua.tools.util.base_motion import (
    LEG,
    Drove,
    arrive,
    base_limits,
    drive_leg,
    drove,
    survey,
    whereabouts,
)
from pyrua.tools.util.moving import check_finite, shown
from pyrua.tools.util.robot import Robot

NEEDS = ("base",)
FARTHEST = 20.0
RAISED = 0.2  # a point this far above the floor is one to reach for, not to stand on
SHORT = np.arange(0, 0.51, 0.025)


def drive_to_point(
    robot: Robot,
    point: Vec3,
    standoff: float | None = None,
    yaw: float | None = None,
    speed: float | None = None,
) -> Motion[Drove]:
    """Drive round what cameras see, to face a point from `standoff` before it.

    Args:
        standoff: Default: 0 on the floor, else arm's reach.
        yaw: The final heading. Default: toward the point from here.
    """
    if standoff is None:
        raised = point[2] > robot.cell.table_z + RAISED
        standoff = math.hypot(*robot.cell.work_area.center[:2]) if raised else 0.0
    limits, wanted = base_limits(robot, speed), _goal(whereabouts(robot), point, standoff, yaw)
    way: list[Array] = []
    for _ in range(20 + int(4 * extent(wanted - whereabouts(robot)) / LEG)):
        surroundings, here = survey(robot), whereabouts(robot)
        if not (way and surroundings.allows([here, *way])):
            way = _plan(surroundings, here, wanted)
        places = along(here, step_between(here, way[0]), sidesteps(robot.body))
        legs = math.ceil(len(places) * STEP / LEG)
        if held_back := (yield from drive_leg(robot, np.array_split(places, legs)[0], limits)):
            return held_back
        if legs == 1 and len(way) == 1:
            arrived = yield from arrive(robot, way[0], limits)
            short = math.dist(way[0][:2], wanted[:2])
            return drove(robot, f"stopped {short:.2f} m short, as something is there") if short else arrived
        way = way[1:] if legs == 1 else way
    return drove(robot, "new obstacles kept turning it away; drive to a nearer point")


def _goal(here: Array, point: Vec3, standoff: float, yaw: float | None) -> Array:
    check_finite("point", point)
    check_finite("yaw", yaw or 0.0, 100)
    if not 0 <= standoff <= FARTHEST:
        raise ValueError(f"standoff {standoff} must be from 0 to {FARTHEST:g} m")
    x, y = point[:2] - here[:2]
    if math.hypot(x, y) > FARTHEST:
        raise ValueError(f"point {list(point)} is over {FARTHEST:g} m away; go by way of a nearer one")
    heading = math.atan2(y, x) if math.hypot(x, y) > 0.05 else here[2]
    return offset(np.array([*point[:2], heading if yaw is None else yaw]), -standoff)


def _plan(surroundings: Surroundings, here: Array, wanted: Array) -> list[Array]:
    goals = np.array([offset(wanted, -short) for short in SHORT])
    free = goals[~surroundings.blocked(goals)]
    if len(free) == 0:
        raise ToolError(f"there is no room at {shown(wanted[:2])}; give a larger standoff, or another yaw")
    if (way := route(surroundings, here, free[0])) is None:
        raise ToolError(
            f"no route leads from {shown(here[:2])} to {shown(free[0, :2])}; draw the arms in, or go by way "
            "of another point"
        )
    return way
