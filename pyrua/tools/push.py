"""Slide an object that stands on a surface to another place.

Two fingers, held apart, push square on one side of its box, so that it does not swing. That takes up to two
strokes, along the box and across it, and one for a round thing. Nothing watches the object meanwhile:
`locate` it afterwards, and push again for the rest. The hand keeps clear of what depth shows, but the
object's way is not checked.
"""

import itertools
import math

import numpy as np
from attrs import evolve, frozen

from pyrua.errors import ToolError
from pyrua.motion.paths import Space, Visit
from pyrua.motion.solids import local
from pyrua.motion.transforms import Array, rotation, transform, vec3
from pyrua.results import Box, Motion
from pyrua.specs import Arm, Vec3
from pyrua.tools.gripper import gripper
from pyrua.tools.util.approach import back_away, free_arms, go_in, way_to_work
from pyrua.tools.util.guarded import GuardedArm
from pyrua.tools.util.moving import check_finite
from pyrua.tools.util.objects import object_points, recall_object
from pyrua.tools.util.obstacles import check_boxes, obstacle_points
from pyrua.tools.util.robot import Robot
from pyrua.vision.grasps import UP, Jaws, box_points, box_pose

NEEDS = ("hand",)
FARTHEST = 1.0
NEAR = 0.005  # a stroke that is shorter is left out
GAP = 0.02  # between the fingers and the object, before a stroke
LOWEST, DEEPEST = 0.012, 0.03  # the fingertips' least height, and their most depth under the object's top
SPREAD = 0.6  # the share of a side that lies between the fingers
LEANS = (0.0, 0.3, -0.3, 0.6, -0.6)  # radians by which the fingers point along the stroke
TILTS = (0.0, 0.3, -0.3)  # and across it
ROUND = 1.1  # a round thing reaches no further from its middle than this many times its least half width
STEP = 0.01
SPEED = 0.08


@frozen
class Pushed:
    done: bool
    position: Vec3
    note: str | None = None


@frozen(eq=False)
class Stroke:
    """With fingers `opening` apart, the tool takes its `way` in, and goes `gap` and then `shift` more."""

    arm: Arm
    opening: float
    way: Visit
    gap: Array
    shift: Array


def push(robot: Robot, box: Box, to: Vec3, arm: str | None = None) -> Motion[Pushed]:
    """Slide a box's centre to `to`, open loop."""
    check_boxes([box])
    check_finite("to", to)
    rest = np.subtract(to, box.center) * (1, 1, 0)
    if np.linalg.norm(rest) > FARTHEST:
        raise ValueError(f"to {list(to)} must be within {FARTHEST:g} m of the box")
    is_round = _is_round(box, object_points(robot, box) if recall_object(robot, box) else np.zeros((0, 3)))
    points = obstacle_points(robot, robot.look(), (), [box])
    start = box
    while shifts := _shifts(box, rest, is_round):
        arms = free_arms(robot, arm, box.center)
        strokes = (_plan(robot, each, box, is_round, shift, points) for each in arms for shift in shifts)
        if (stroke := next(filter(None, strokes), None)) is None:
            note = "no arm can get behind it and push that way; push it another way, or pick it up"
            if box is start:
                raise ToolError(note)
            return Pushed(False, box.center, note)
        made, problem = yield from _carry_out(robot, stroke)
        box = evolve(box, center=vec3(box.center + made))
        if problem:
            return Pushed(False, box.center, problem)
        rest = rest - stroke.shift
    return Pushed(True, box.center)


def _shifts(box: Box, rest: Array, is_round: bool) -> list[Array]:
    """The strokes that could come next, best first."""
    axes = box_pose(box)[:3, :2].T
    shifts = [rest] if is_round else sorted((axes @ rest)[:, None] * axes, key=lambda shift: -(shift @ shift))
    return [shift for shift in shifts if np.linalg.norm(shift) > NEAR]


def _is_round(box: Box, own: Array) -> bool:
    """Seen from above, by the points (n, 3) on it."""
    radii = np.linalg.norm((own - box.center)[:, :2], axis=1)
    return len(own) > 0 and bool(np.quantile(radii, 0.99) < ROUND * min(box.size[:2]) / 2)


def _surface(box: Box, is_round: bool, spacing: float) -> Array:
    """Points (n, 3) on a box, or on the upright cylinder in it."""
    offsets = box_points(box, spacing) - box.center
    if is_round:
        radius = max(box.size[:2]) / 2
        offsets[:, :2] *= radius / np.linalg.norm(offsets[:, :2], axis=1, keepdims=True).clip(radius)
    return np.asarray(box.center + offsets)


def _plan(robot: Robot, arm: Arm, box: Box, is_round: bool, shift: Array, points: Array) -> Stroke | None:
    length = float(np.linalg.norm(shift))
    ahead = shift / length
    across = np.cross(UP, ahead)
    if is_round:
        box = evolve(box, yaw=math.atan2(ahead[1], ahead[0]))
    depth, width = np.abs([ahead, across] @ box_pose(box)[:3, :3]) @ box.size
    jaws = Jaws(robot.kinematics, arm, robot.hand(arm))
    opening = float(np.clip(SPREAD * width, jaws.hand.openings[0], jaws.hand.openings[-1]))
    surface = _surface(box, is_round, 0.004)
    height = max(min(LOWEST, box.size[2] / 2), box.size[2] - DEEPEST) - box.size[2] / 2
    poses, costs = [], []
    for lean, tilt, sign in itertools.product(LEANS, TILTS, (1, -1)):
        turn = rotation(tilt * ahead - lean * across) @ np.column_stack([-sign * ahead, sign * across, -UP])
        tip = turn @ (0, jaws.middle(opening), jaws.tip(opening))
        pose = transform(box.center + height * UP - (depth / 2 + 3 * GAP) * ahead - tip, turn)
        for _ in range(3):
            room = jaws.solids(opening)[:, None].distance(local(pose, surface)).min()
            pose = transform((room - GAP) * ahead) @ pose
        poses.append(pose)
        costs.append(abs(lean) + 2 * abs(tilt))
    q = robot.kinematics.with_opening(robot.setpoint, jaws.hand, opening)
    space = Space.among(robot.collider, arm, np.vstack([points, _surface(box, is_round, 0.008)]), q)
    around = Space.among(robot.collider, arm, points, q).tight()
    moves = transform(np.linspace(0, shift + GAP * ahead, int(length / STEP) + 3)[1:])
    found = way_to_work(space, q, np.array(poses), np.array(costs), moves, around.clear)
    return found and Stroke(arm, opening, found[0], GAP * ahead, shift)


def _carry_out(robot: Robot, stroke: Stroke) -> Motion[tuple[Array, str | None]]:
    """Returns how far the object was pushed, and what went wrong."""
    yield from gripper(robot, stroke.opening, stroke.arm.name)
    if problem := (yield from go_in(robot, stroke.arm, stroke.way)):
        return np.zeros(3), problem
    guarded = GuardedArm(robot, stroke.arm)
    start = guarded.commanded
    arrived = yield from guarded.move(transform(stroke.gap + stroke.shift) @ start, SPEED)
    made = guarded.position - start[:3, 3] - stroke.gap
    share = float(made @ stroke.shift / (stroke.shift @ stroke.shift))
    problem = None if arrived else f"it is stuck, or too heavy ({robot.state.stopped_by})"
    yield from guarded.move(transform(-stroke.gap / 2) @ guarded.commanded, SPEED)
    yield from back_away(robot, stroke.arm)
    return max(share, 0.0) * stroke.shift, problem
