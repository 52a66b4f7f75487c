"""Plan to put the held object down. Nothing moves.

The object keeps the side up that it had when it was gripped, and is let go 3 mm above its rest. On a box
or a point it is centred. In a container it goes where it and the opening fingers have the most room, and
if the hand does not fit in, it is dropped from as low as can be. The plan stands off, goes straight down,
opens the fingers a little, and backs away.
"""

import itertools

import numpy as np
from attrs import evolve

from pyrua.motion.paths import Space, visit
from pyrua.motion.solids import Solids
from pyrua.motion.transforms import Array, inverse, rotation, to_matrix, to_quat, transform, vec3
from pyrua.results import Box
from pyrua.specs import Arm, Shape, Vec3
from pyrua.tools.util.held import Held, held_pose, loaded_collider, recall_held
from pyrua.tools.util.moving import check_finite
from pyrua.tools.util.obstacles import BLUR, blindness, check_boxes, obstacle_points, preview
from pyrua.tools.util.plans import CAREFUL, Planned, Step, along, keep, outward, reaches
from pyrua.tools.util.robot import Robot
from pyrua.vision.grasps import AMPLE, LEAST_ROOM, UP, Jaws, box_points, box_pose, room

NEEDS = ("hand",)
DROP = 0.003
WALL = 0.005  # how thick a container's walls and bottom are taken to be
RELEASE = 0.016  # how much the fingers open
LEANS = ((0.0,), (0.25, -0.25, 0.5, -0.5))  # radians by which the object may lean in a container, in rounds


def plan_place(
    robot: Robot,
    target: Box | Vec3,
    into: bool = False,
    yaw: float | None = None,
    arm: str | None = None,
    obstacles: tuple[Box, ...] = (),
    sequence: int | None = None,
) -> Planned:
    """Plan to put what is held on a box or a surface point, or `into` a box.

    Args:
        yaw: Of its long side. Default: any that fits.
    """
    if into and not isinstance(target, Box):
        raise ValueError("into needs the container's box as target; locate gives it")
    check_boxes([*obstacles, target] if isinstance(target, Box) else obstacles)
    check_finite("target and yaw", [*(target.center if isinstance(target, Box) else target), yaw or 0])
    holders = [
        each for each in ([robot.body.arm(arm)] if arm else robot.body.arms) if recall_held(robot, each)
    ]
    chosen = robot.body.arm() if len(holders) > 1 else next(iter(holders), None)
    if chosen is None or (held := recall_held(robot, chosen)) is None:
        return Planned(False, note="nothing is held; pick something up first")

    box = target if isinstance(target, Box) else Box(target, (0.0, 0.0, 0.0))
    floor = box.center[2] + (WALL - box.size[2] / 2 if into else box.size[2] / 2)
    frames = robot.look(sequence=sequence)
    points = obstacle_points(robot, frames, obstacles, floor=floor)
    points = _with_container(points, box) if into else points
    jaws = Jaws(robot.kinematics, chosen, robot.hand(chosen))
    opening = min(held.width + RELEASE, jaws.hand.openings[-1])
    collider, cleared = loaded_collider(robot), False
    close = points[(np.linalg.norm(points - box.center, axis=1) < 0.3) & (points[:, 2] > floor)]
    load = Solids.of([Shape("box", held.size, held.pose)])

    for leans, chosen in itertools.product(LEANS[: 2 if into else 1], reaches(robot, holders)):
        space = Space.among(collider, chosen, points, robot.setpoint)
        rests, costs = _rests(
            robot, chosen, held, box, floor, into, _yaws(robot, chosen, held, box, yaw), leans
        )
        poses = rests @ inverse(to_matrix(held.pose))
        rooms = np.minimum(jaws.room(poses, opening, close), room(load, poses, close))
        rooms[jaws.lowest(poses, opening) < floor] = 0
        costs += 3 * (1 - rooms / AMPLE) ** 2
        best = [index for index in np.argsort(costs) if rooms[index] >= LEAST_ROOM][:48]
        ways = np.stack([np.tile(UP, (len(best), 1)), -poses[best, :3, 2]], axis=1)
        cleared |= bool(best)
        if best and (way := visit(space, robot.setpoint, poses[best], costs[best], ways)):
            steps = [
                along(robot, chosen, way.transit),
                along(robot, chosen, way.inward, CAREFUL),
                Step(opening=opening),
                along(robot, chosen, way.outward),
            ]
            name, end = keep(robot, "place", chosen, steps), way.inward[-1]
            thing = held_pose(robot, chosen, held, end), np.array(held.size)
            path, pose = np.vstack([way.transit, way.inward]), robot.kinematics.tool_pose(end, chosen)
            images = preview(robot, frames, name, chosen, path, jaws.solids(opening, True), thing)
            return Planned(
                True, name, chosen.name, vec3(pose[:3, 3]), to_quat(pose), images, blindness(frames)
            )
    if cleared:
        return Planned(
            False, note="the arm cannot get there with this grip; put it down nearer, or change arms"
        )
    return Planned(False, note="the object or the hand would meet something there; choose a freer place")


def _with_container(points: Array, box: Box) -> Array:
    """The points, with clean walls in place of the container's blurred ones. What lies in it stays."""
    beside = np.abs((points - box.center) @ box_pose(box)[:3, :2]) - np.divide(box.size[:2], 2)
    walls = (np.abs(beside.max(axis=1)) < BLUR + WALL) & (
        points[:, 2] < box.center[2] + box.size[2] / 2 + BLUR
    )
    inner = evolve(box, size=vec3(np.maximum(np.subtract(box.size, (2 * WALL, 2 * WALL, 0)), 0)))
    return np.vstack([points[~walls], box_points(box, hollow=True), box_points(inner, hollow=True)])


def _yaws(robot: Robot, arm: Arm, held: Held, box: Box, yaw: float | None) -> dict[float, float]:
    """Headings for the object's long side, with their costs: the one asked for, else square to a box.

    Failing those, it is the heading that the object comes to if the arm just swings there.
    """
    square = held.size[0] - held.size[1] < 0.1 * held.size[0]
    if yaw is not None:
        return {yaw + quarter * np.pi / 2: 0.0 for quarter in range(0, 4, 1 if square else 2)}
    now = held_pose(robot, arm, held, robot.setpoint)
    x, y, _ = np.transpose(
        [now[:3, 0], outward(robot, arm, box.center), outward(robot, arm, vec3(now[:3, 3]))]
    )
    swung = float(np.arctan2(y, x) @ (1, 1, -1))
    if not any(box.size):
        return {swung + step * np.pi / 6: 0.0 for step in range(12)}
    return {swung: 1.0} | {box.yaw + quarter * np.pi / 2: 0.0 for quarter in range(4)}


def _rests(
    robot: Robot,
    arm: Arm,
    held: Held,
    box: Box,
    floor: float,
    into: bool,
    yaws: dict[float, float],
    leans: tuple[float, ...],
) -> tuple[Array, Array]:
    """Poses (n, 4, 4) in which the object could be let go, and their costs."""
    axes, hinge = box_pose(box)[:3, :2], np.cross(outward(robot, arm, box.center), UP)
    shifts = [(0.0, 0.0), (0.2, 0.0), (-0.2, 0.0), (0.0, 0.17), (0.0, -0.17)] if into else [(0.0, 0.0)]
    drops = DROP + np.array([0, 0.5, 1]) * box.size[2] if into else [DROP]
    poses, costs = [], []
    for yaw, lean in itertools.product(yaws, leans):
        turn = rotation(lean * hinge) @ rotation(yaw * UP)
        height = floor + np.abs(turn[2]) @ held.size / 2
        for shift, drop in itertools.product(shifts, drops):
            center = box.center + axes @ np.multiply(shift, box.size[:2])
            poses.append(transform((center[0], center[1], height + drop), turn))
            costs.append(3 * np.hypot(*shift) + 50 * drop + 2 * abs(lean) + yaws[yaw])
    return np.array(poses), np.array(costs)
