"""The tool poses in which a held object may be let go, on a surface or in a container."""

import itertools

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from pyrua.motion.solids import Solids
from pyrua.motion.transforms import Array, apply, inverse, rotation, to_matrix, transform, vec3
from pyrua.results import Box
from pyrua.specs import Arm, Shape, Vec3
from pyrua.tools.util.held import Held, held_pose
from pyrua.tools.util.moving import shown
from pyrua.tools.util.plans import outward
from pyrua.tools.util.robot import Robot
from pyrua.vision.grasps import AMPLE, LEAST_ROOM, UP, Jaws, room
from pyrua.vision.resting import Rests, rests_in, rests_on

# Where the arm cannot get to a container's best places, it tries the nearest at every heading, and then lets
# the object lean. A round has the leans (radians), and the cost of each metre further from the shoulder.
ROUNDS = (((0.0,), 0.0), ((0.0,), 25.0), ((0.25, -0.25, 0.5, -0.5), 10.0))
NEARBY = 0.35  # points further than this from the place are left out
DROPS = 6  # how many heights are tried in a container, up to its rim
DROPPING = 50.0  # the cost of each metre that the object falls
BATCH, BATCHES = 48, 8  # how many poses are tested at once, and how often


@frozen
class Release:
    """To let go of what is `held`, on or `into` a `target`, `hover` above its rest on the level `floor`.

    The fingers open to `opening`. `yaw` and `up` are as in `place`.
    """

    held: Held
    target: Box
    into: bool
    floor: float
    hover: float
    opening: float
    yaw: float | None
    up: Vec3 | None


def release_poses(
    robot: Robot, arm: Arm, jaws: Jaws, request: Release, points: Array, number: int
) -> tuple[Array, Array, Array]:
    """One round's tool poses (n, 4, 4) that meet no point, their costs, and how far the object falls."""
    held = request.held
    target = request.target
    leans, stretching = ROUNDS[number]
    spot = (target.center[0], target.center[1], request.floor)
    points = points[(np.linalg.norm(points - spot, axis=1) < NEARBY) & (points[:, 2] > request.floor)]
    turns, costs = _turns(robot, arm, request, leans)
    rests = _rests(request, points, turns, costs)
    drops = np.linspace(0, target.size[2] + 0.01, DROPS) if request.into else np.zeros(1)
    costs = rests.costs + stretching * rests.poses[:, :3, 3] @ outward(robot, arm, spot)
    if number:  # every rotation's best place comes before any rotation's second
        costs = costs + 100 * costs.reshape(len(turns), -1).argsort(axis=1).argsort(axis=1).ravel()
    cheapest = np.argsort(costs)[: BATCH * BATCHES // len(drops)]
    lifts = transform(np.outer(request.hover + drops, UP))[:, None]
    poses = (lifts @ rests.poses[cheapest] @ inverse(to_matrix(held.pose))).reshape(-1, 4, 4)
    costs = np.add.outer(DROPPING * drops, rests.costs[cheapest]).ravel()
    rooms = _rooms(jaws, request, poses, np.argsort(costs), points, 3 * BATCH if number else BATCH // 2)
    kept = rooms >= LEAST_ROOM
    costs += 3 * (1 - rooms / AMPLE) ** 2
    return poses[kept], costs[kept], drops.repeat(len(cheapest))[kept]


def release_obstruction(robot: Robot, arm: Arm, jaws: Jaws, request: Release, points: Array) -> str | None:
    """What meets which of the points (n, 3), with the object at its best place and heading."""
    spot = (request.target.center[0], request.target.center[1], request.floor)
    points = points[(np.linalg.norm(points - spot, axis=1) < NEARBY) & (points[:, 2] > request.floor)]
    rests = _rests(request, points, *_turns(robot, arm, request, (0.0,)))
    rest = transform(request.hover * UP) @ rests.poses[rests.costs.argmin()]
    pose = rest @ inverse(to_matrix(request.held.pose))
    for name, solids in ("object", _load(request)), ("hand", jaws.solids(request.opening)):
        distances = solids[:, None].distance(apply(inverse(pose), points)).min(axis=0)
        if distances.min(initial=np.inf) < LEAST_ROOM:
            return f"the {name} would meet something at {shown(points[distances.argmin()], 2)}"
    if jaws.lowest(pose[None], request.opening)[0] < request.floor:
        return "with this grip the hand would meet the surface"
    return None


def _rests(request: Release, points: Array, turns: Array, costs: Array) -> Rests:
    size = np.array(request.held.size)
    if request.into:
        return rests_in(request.target, points, size, turns, costs)
    return rests_on((request.target.center[0], request.target.center[1], request.floor), size, turns, costs)


def _load(request: Release) -> Solids:
    return Solids.of([Shape("box", request.held.size, request.held.pose)])


def _rooms(
    jaws: Jaws, request: Release, poses: Array, order: NDArray[np.intp], points: Array, enough: int
) -> Array:
    """The room of object and open hand at each pose. They are tested in order until `enough` have any."""
    load = _load(request)
    order = order[jaws.lowest(poses[order], request.opening) >= request.floor]
    rooms = np.zeros(len(poses))
    for start in range(0, len(order), BATCH):
        some = poses[order[start : start + BATCH]]
        rooms[order[start : start + BATCH]] = np.minimum(
            jaws.room(some, request.opening, points), room(load, some, points)
        )
        if (rooms >= LEAST_ROOM).sum() >= enough:
            break
    return rooms


def _turns(robot: Robot, arm: Arm, request: Release, leans: tuple[float, ...]) -> tuple[Array, Array]:
    """Rotations (n, 3, 3) in which the held box may be put down, and their costs."""
    tipped = np.eye(3) if request.up is None else _tipped(request.held, request.up)
    yaws = _yaws(robot, arm, request.held, request.target, request.yaw, tipped)
    hinge = np.cross(outward(robot, arm, request.target.center), UP)
    pairs = list(itertools.product(yaws, leans))
    turns = [rotation(lean * hinge) @ rotation(heading * UP) @ tipped for heading, lean in pairs]
    return np.array(turns), np.array([yaws[heading] + 2 * abs(lean) for heading, lean in pairs])


def _tipped(held: Held, up: Vec3) -> Array:
    """The held box's rotation with the face that was toward `up` on top, and its longer side along x."""
    local = rotation(-held.yaw * UP) @ up
    axis = int(np.argmax(np.abs(local)))
    top = np.eye(3)[axis] * np.sign(local[axis])
    long = np.eye(3)[max({0, 1, 2} - {axis}, key=lambda each: held.size[each])]
    return np.array([long, np.cross(top, long), top])


def _yaws(
    robot: Robot, arm: Arm, held: Held, box: Box, yaw: float | None, tipped: Array
) -> dict[float, float]:
    """Headings for the object's long side, with their costs: the one asked for, else square to a box.

    Failing those, it is the heading that the object comes to if the arm just swings there.
    """
    length, width, _ = np.abs(tipped) @ held.size
    if yaw is not None:
        square = length - width < 0.1 * length
        return {yaw + quarter * np.pi / 2: 0.0 for quarter in range(0, 4, 1 if square else 2)}
    now = held_pose(robot, arm, held, robot.setpoint)
    x, y, _ = np.transpose(
        [now[:3, 0], outward(robot, arm, box.center), outward(robot, arm, vec3(now[:3, 3]))]
    )
    swung = float(np.arctan2(y, x) @ (1, 1, -1))
    around = {swung + step * np.pi / 6: float(any(box.size)) for step in range(12)}
    return around | {box.yaw + quarter * np.pi / 2: 0.0 for quarter in range(4 * any(box.size))}
