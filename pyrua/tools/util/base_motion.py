"""What the tools that move a base or a torso share: a memory of obstacles, and the moves themselves."""

from collections.abc import Sequence
from itertools import product

import numpy as np
from attrs import frozen

from pyrua.contract import Run
from pyrua.errors import Refused
from pyrua.motion.driving import CLEARANCE, Surroundings, along, extent, step_between, velocities, wrapped
from pyrua.motion.timing import subdivide
from pyrua.motion.transforms import Array
from pyrua.results import Motion
from pyrua.specs import Base
from pyrua.tools.util.held import loaded_collider
from pyrua.tools.util.moving import check_speed, run_through
from pyrua.tools.util.robot import Robot
from pyrua.vision.cloud import scene_points, thin
from pyrua.vision.depth import depth_at, tolerance

SPACING, RANGE = 0.04, 3.0
FLOOR = 0.08  # what is lower than this cannot be told from the floor
LOW = 0.16  # below this, a point that appears at the chassis is its own outline
LEG = 1.0  # metres that any part of the robot moves between looks
IN_HAND = 0.07  # what is this near a tool centre moves with it
NEAR, OFF_COURSE = 0.005, 0.15  # a smaller miss needs no correction, and a larger one is a collision


@frozen
class Drove:
    """The base's pose by odometry."""

    reached: bool
    x: float
    y: float
    yaw: float
    note: str | None = None


def base(robot: Robot) -> Base:
    if robot.body.base is None:
        raise ValueError("this robot has no base")
    return robot.body.base


def whereabouts(robot: Robot) -> Array:
    """The base's measured place: x, y and yaw."""
    return robot.q[robot.body.space.indices(base(robot).channels)]


def survey(robot: Robot, clearance: float = CLEARANCE) -> Surroundings:
    """Looks, and adds what was seen earlier in this episode and is now out of view."""
    collider, frames = loaded_collider(robot), robot.look().values()
    earlier = np.reshape(robot.recall("surroundings", list[float]) or [], (-1, 3))
    for frame in frames:
        pixels, depths = frame.project(earlier)
        measured = depth_at(frame, pixels)
        earlier = earlier[(depths < 0) | (measured == 0) | (measured < depths - tolerance(depths) - SPACING)]
    seen = scene_points(frames, collider, SPACING)
    outline = seen[:, 2] < robot.cell.table_z + LOW
    outline &= collider.distances(robot.q, seen, within=CLEARANCE) < SPACING
    points = np.vstack([earlier, seen[~outline]])
    here = robot.kinematics.base_pose(robot.q)[:2, 3]
    kept = (points[:, 2] > robot.cell.table_z + FLOOR) & (np.hypot(*(points[:, :2] - here).T) < RANGE)
    for arm in robot.body.arms:
        kept &= np.linalg.norm(points - robot.tool_pose(arm)[:3, 3], axis=1) > IN_HAND
    points = without_specks(thin(points[kept], SPACING))
    robot.remember("surroundings", points.round(3).ravel().tolist())
    return Surroundings(collider, robot.q, points, clearance)


def without_specks(points: Array) -> Array:
    """Leaves out points with no other near, which depth gives on the floor and beside the robot's outline."""
    strides = np.array([1, 1 << 20, 1 << 40])
    cells = np.floor(points / (2 * SPACING)).astype(np.int64) @ strides
    around = cells[:, None] + np.array(list(product((-1, 0, 1), repeat=3))) @ strides
    ordered = np.sort(cells)
    counts = np.searchsorted(ordered, around, "right") - np.searchsorted(ordered, around)
    return np.asarray(points[counts.sum(axis=1) > 1])


def base_limits(robot: Robot, speed: float | None) -> Array:
    """The velocities to drive at. `speed` (m/s) slows the turn by the same share."""
    check_speed(speed)
    limits = np.array(base(robot).limits)
    return np.asarray(limits * min(2 / 3 if speed is None else speed / base(robot).limits[0], 0.999))


def drive(robot: Robot, places: Array, limits: Array) -> Motion[None]:
    """Drives through closely spaced places (n, 3), in one run."""
    times, rows = velocities(np.vstack([whereabouts(robot), places]), limits)
    yield Run(tuple(times.tolist()), tuple(map(tuple, rows.tolist())), base(robot).channels)


def drive_leg(robot: Robot, places: Array, limits: Array) -> Motion[Drove | None]:
    """Drives through places, and reports only if the base was held back."""
    yield from drive(robot, places, limits)
    if extent(step_between(whereabouts(robot), places[-1])) > OFF_COURSE:
        return drove(robot, "the base was held back: something that no camera saw is in the way")
    return None


def arrive(robot: Robot, goal: Array, limits: Array) -> Motion[Drove]:
    """Makes up what a drive to `goal` missed by, sideways too if the base can, and reports."""
    for _ in range(2):
        miss = step_between(whereabouts(robot), goal)
        if NEAR / 2 < extent(miss) < OFF_COURSE:
            yield from drive(robot, along(whereabouts(robot), miss), limits)
    if extent(step_between(whereabouts(robot), goal)) > 2 * NEAR:
        return drove(robot, "it came to rest short of the target: something that no camera saw is in the way")
    return drove(robot)


def drove(robot: Robot, shortfall: str | None = None) -> Drove:
    x, y, yaw = whereabouts(robot).tolist()
    blind = not any(camera.depth for camera in robot.cameras.values())
    note = shortfall or ("no camera gives depth, so it drove blind" if blind else None)
    return Drove(shortfall is None, x, y, float(wrapped(yaw)), note)


def take_posture(robot: Robot, q: Array, joints: Sequence[str]) -> Motion[None]:
    """Moves `joints` straight to where they are in `q`, unless the robot would meet something seen."""
    if survey(robot, SPACING / 2).hit(subdivide(np.array([robot.setpoint, q]), 0.03)[0]).any():
        raise Refused("the robot would hit something that the cameras saw; first lift the arms, or back away")
    yield run_through(robot, q[None], joints)
