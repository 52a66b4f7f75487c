"""Turn a knob or a cap, and let go.

The fingers come in along the axis and grip across the box's thinnest side. The arm gives way sideways as it
turns, so the axis need only be right to a few millimetres, and a cap may rise on its thread. If the wrist
cannot make the whole turn from any grip, nothing moves: turn it in two calls.
"""

import itertools
import math

import numpy as np
from attrs import frozen

from pyrua.errors import Refused, ToolError
from pyrua.motion.paths import Space, Visit
from pyrua.motion.transforms import Array, rotation, rotation_vector, transform, unit
from pyrua.results import Box, Motion
from pyrua.specs import Arm, Vec3
from pyrua.tools.gripper import gripper
from pyrua.tools.util.approach import back_away, free_arms, go_in, way_to_work
from pyrua.tools.util.guarded import GuardedArm
from pyrua.tools.util.held import report_held_box
from pyrua.tools.util.moving import check_angle, check_direction
from pyrua.tools.util.obstacles import check_boxes, obstacle_points
from pyrua.tools.util.robot import Robot
from pyrua.vision.grasps import Jaws, box_points, box_pose

NEEDS = ("hand",)
STEP = 0.12  # radians after which the arm gives way
BITE = 0.018  # how far the fingertips reach down its sides, at most
SPARE = 0.03  # by which the fingers are wider than it
ROUND = 1.25  # a knob whose sides differ by less than this factor is gripped any way round
LEANS = (0.0, 0.25, -0.25, 0.5, -0.5)  # radians between the approach and the axis
AT_LIMIT = 0.03  # radians
SPEED = 0.06


@frozen
class Turned:
    done: bool
    angle: float
    note: str | None = None


def turn(
    robot: Robot, knob: Box, angle: float, axis: Vec3 = (0.0, 0.0, 1.0), arm: str | None = None
) -> Motion[Turned]:
    """Grip a knob or cap, turn it right-handed about its outward `axis`, let go."""
    check_boxes([knob])
    check_angle("angle", angle)
    check_direction("axis", axis)
    outward = unit(axis)
    points = obstacle_points(robot, robot.look(), (), [knob])
    for chosen in free_arms(robot, arm, knob.center):
        if found := _plan(robot, chosen, knob, outward, angle, points):
            return (yield from _carry_out(robot, chosen, knob, outward, angle, *found))
    raise ToolError("no clear grip on it lets an arm turn that far; turn less, or check its box and the axis")


def _plan(
    robot: Robot, arm: Arm, knob: Box, outward: Array, angle: float, points: Array
) -> tuple[float, Visit] | None:
    """The fingers' opening, and the way to the grip."""
    jaws = Jaws(robot.kinematics, arm, robot.hand(arm))
    sides = box_pose(knob)[:3, :3].T
    upright = int(np.abs(sides @ outward).argmax())
    thin, wide = sorted({0, 1, 2} - {upright}, key=lambda side: knob.size[side])
    width = knob.size[thin]
    opening = min(width + SPARE, jaws.hand.openings[-1])
    height = knob.size[upright]
    tips = knob.center + (height / 2 - min(BITE, 0.7 * height)) * outward
    count = 8 if knob.size[wide] < ROUND * width else 2
    poses, costs = [], []
    for spin, lean in itertools.product(np.arange(count) * math.tau / count, LEANS):
        across = rotation(spin * outward) @ unit(sides[thin] - (sides[thin] @ outward) * outward)
        approach = rotation(lean * across) @ -outward
        axes = np.column_stack([np.cross(across, approach), across, approach])
        poses.append(transform(tips - axes @ (0, jaws.middle(opening), jaws.tip(width)), axes))
        costs.append(2 * abs(lean))
    turns = rotation(np.linspace(0, angle * outward, int(abs(angle) / 0.05) + 2)[1:])
    moves = transform(knob.center - turns @ knob.center, turns)
    q = robot.kinematics.with_opening(robot.setpoint, jaws.hand, opening)
    space = Space.among(robot.collider, arm, np.vstack([points, box_points(knob)]), q)
    around = Space.among(robot.collider, arm, points, q).tight()
    joints = robot.body.space.indices(arm.joints)

    def is_easy(rows: Array) -> bool:
        """With the wrist at its limit the whole arm would swing, and not precisely enough."""
        spare = np.minimum(rows - robot.kinematics.lower, robot.kinematics.upper - rows)[:, joints]
        return bool(spare.min() > AT_LIMIT) and around.clear(rows)

    found = way_to_work(space, q, np.array(poses), np.array(costs), moves, is_easy)
    return found and (opening, found[0])


def _carry_out(
    robot: Robot, arm: Arm, knob: Box, outward: Array, angle: float, opening: float, way: Visit
) -> Motion[Turned]:
    yield from gripper(robot, opening, arm.name)
    if problem := (yield from go_in(robot, arm, way)):
        return Turned(False, 0.0, problem)
    guarded = GuardedArm(robot, arm)
    start = guarded.commanded
    pivot = start[:3, :3].T @ (knob.center - start[:3, 3])  # in the tool frame
    if not (yield from gripper(robot, 0.0, arm.name)).holding:
        problem = "the fingers closed on nothing; locate it again, from nearer"
    report_held_box(robot, arm, knob)
    count = math.ceil(abs(angle) / STEP)
    turned = 0.0
    try:
        for step in range(0 if problem else count + 1):  # the first only centres the hand
            before = robot.tool_pose(arm)[:3, :3]
            axes = rotation(angle * step / max(count, 1) * outward) @ start[:3, :3]
            centre = guarded.position + guarded.commanded[:3, :3] @ pivot
            arrived = yield from guarded.move(transform(centre - axes @ pivot, axes), SPEED)
            turned += float(rotation_vector(robot.tool_pose(arm)[:3, :3] @ before.T) @ outward)
            if not arrived:
                problem = "it stuck on the way: it is at its end, or it turns the other way"
                break
    except Refused as refusal:
        problem = str(refusal)
    yield from gripper(robot, opening, arm.name)
    yield from back_away(robot, arm)
    return Turned(problem is None, turned, problem)
