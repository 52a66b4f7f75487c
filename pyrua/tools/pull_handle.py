"""Open or close a drawer or a door by its handle, and let go.

The handle is a bar, a knob or a lip. Given a point, it is whatever stands out from the face there, which
picks one of several. Grips are tried from head on round to either side, and one is taken only if the arm can
follow the whole pull from it; if there is none, nothing moves. The arm then goes the way that the handle
gives, so `hinge` may be rough. Stand clear of a door's swing, a door's width and 0.35 m from it. `travel` is
a straight distance, and None if the handle slipped: then locate it again.
"""

import math

import numpy as np
from attrs import frozen

from pyrua.errors import Refused, ToolError
from pyrua.motion.paths import LEAST_STANDOFF, STANDOFF, Space, Visit, straight
from pyrua.motion.transforms import Array, apply, rotation, transform, unit, vec3
from pyrua.results import Box, Motion
from pyrua.specs import Arm, Vec3
from pyrua.tools.gripper import gripper
from pyrua.tools.util.approach import back_away, free_arms, go_in, way_to_work
from pyrua.tools.util.guarded import GuardedArm
from pyrua.tools.util.held import report_held_box
from pyrua.tools.util.moving import check_angle, check_finite, shown
from pyrua.tools.util.obstacles import check_boxes, obstacle_points
from pyrua.tools.util.robot import Robot
from pyrua.vision.cloud import scene_points
from pyrua.vision.grasps import UP, Jaws, box_points
from pyrua.vision.handles import door_points, facing, handle_at, handle_grips, handle_in

NEEDS = ("hand",)
FARTHEST, WIDEST = 0.6, 2.0
STEP = 0.01
FIRST_STRIDE, STRIDE = 0.006, 0.02  # metres after which the way that the handle gives is measured again
STUCK = 0.3  # a stride that makes less than this share of its way has met the end
MOST_BEND = 0.15  # radians by which the way is corrected after one stride
SPEED = 0.1
SLIPPED = 0.005  # fingers that close by this much have lost the bar; a pull that is askew only parts them
DOOR_ROOM = 0.015


@frozen
class Pulled:
    """`done`: the fingers kept hold all the way. The handle faced `outward`, and moved by `travel`."""

    done: bool
    arm: str
    travel: float | None
    outward: Vec3
    note: str | None = None


def pull_handle(
    robot: Robot,
    handle: Box | Vec3,
    distance: float = 0.1,
    hinge: Vec3 | None = None,
    angle: float = 1.2,
    arm: str | None = None,
) -> Motion[Pulled]:
    """Grip a handle's box or point, pull it out by `distance`, and let go. Negative pushes.

    Args:
        hinge: A point on a door's upright hinge, to swing it open by `angle` instead.
    """
    centre = handle.center if isinstance(handle, Box) else handle
    check_boxes([handle] if isinstance(handle, Box) else [])
    check_finite("handle", centre)
    check_finite("distance", distance, FARTHEST)
    check_angle("angle", angle, WIDEST)
    check_finite("hinge", hinge or 0)
    if hinge is not None and not 0.05 < math.dist(hinge[:2], centre[:2]) < WIDEST:
        raise ValueError(f"hinge {list(hinge)} must be 0.05 to {WIDEST:g} m from the handle, seen from above")
    arms = free_arms(robot, arm, centre)
    frames = robot.look()
    cloud = scene_points(frames.values(), robot.collider)
    bar = handle_in(handle, cloud) if isinstance(handle, Box) else handle_at(centre, cloud)
    if bar is None:
        raise ToolError(f"no depth shows a handle on an upright face at {shown(centre)}; look from nearer")
    points = obstacle_points(robot, frames, (), [bar], cloud=cloud)
    outward = facing(bar, points, robot.kinematics.base_pose(robot.q)[:3, 3])
    if outward is None:
        raise ToolError("no depth shows a door behind that upright bar; aim a camera at it from nearer")
    moves = _slide(outward * distance)
    door = np.zeros((0, 3))
    if hinge is not None:
        moves = _swing(bar, outward, np.array(hinge), angle)
        door = door_points(bar, outward, np.array(hinge))
    for chosen in arms:
        if found := _plan(robot, chosen, bar, outward, points, moves, door):
            travel, note = yield from _carry_out(robot, chosen, bar, moves, *found)
            return Pulled(note is None, chosen.name, travel, vec3(outward), note)
    raise ToolError(
        "no clear grip on it lets an arm pull that far without the robot being in the way; pull less, "
        "or from another posture or place"
    )


def _slide(shift: Array) -> Array:
    """How the handle moves, as closely spaced transforms (n, 4, 4) of the world."""
    return transform(np.linspace(0, shift, int(np.linalg.norm(shift) / STEP) + 2)[1:])


def _swing(handle: Box, outward: Array, hinge: Array, angle: float) -> Array:
    spoke = (handle.center - hinge) * (1, 1, 0)
    turn = angle * np.sign(np.cross(UP, spoke) @ outward) * UP
    turns = rotation(np.linspace(0, turn, int(abs(angle) * max(math.hypot(*spoke), 0.2) / STEP) + 2)[1:])
    return transform(hinge - turns @ hinge, turns)


def _plan(
    robot: Robot, arm: Arm, handle: Box, outward: Array, points: Array, moves: Array, door: Array
) -> tuple[float, Visit] | None:
    """The opening for, and the way to, the best grip from which an arm can follow `moves` and back away."""
    kinematics = robot.kinematics
    jaws = Jaws(kinematics, arm, robot.hand(arm))
    space = Space.among(robot.collider, arm, np.vstack([points, box_points(handle)]), robot.setpoint)
    # What is at the handle's height and behind it may come out with it, and is no obstacle then.
    fixed = points[((points - handle.center) @ outward > 0.02) | (points[:, 2] < handle.center[2] - 0.05)]
    afterwards = Space.among(robot.collider, arm, fixed, robot.setpoint).tight()

    def is_clear(pull: Array) -> bool:
        away = straight(afterwards, pull[-1], -STANDOFF * kinematics.tool_pose(pull[-1], arm)[:3, 2])
        struck = _struck(robot, arm, pull[1:], moves, door)
        return not struck and len(away) > LEAST_STANDOFF / STEP and afterwards.clear(pull, away)

    for grips in handle_grips(jaws, handle, outward, points):
        q = kinematics.with_opening(robot.setpoint, jaws.hand, grips.opening)
        if found := way_to_work(space, q, grips.poses, grips.costs, moves, is_clear):
            return grips.opening, found[0]
    return None


def _struck(robot: Robot, arm: Arm, rows: Array, moves: Array, door: Array) -> bool:
    """Whether a door, as it swings, meets any part of the robot but the hand on it."""
    hand = robot.kinematics.carried_by(arm.joints[-1])
    links = [link.name for index, link in enumerate(robot.body.links) if index not in hand]
    return len(door) > 0 and any(
        robot.collider.touches(q[None], apply(move, door), DOOR_ROOM, links)[0]
        for q, move in zip(rows[::-5], moves[::-5], strict=True)
    )


def _carry_out(
    robot: Robot, arm: Arm, handle: Box, moves: Array, opening: float, way: Visit
) -> Motion[tuple[float | None, str | None]]:
    """Grips, pulls, lets go and backs away. Says how far the handle went, if known, and what went wrong."""
    yield from gripper(robot, opening, arm.name)
    if problem := (yield from go_in(robot, arm, way)):
        return 0.0, problem
    guarded = GuardedArm(robot, arm)
    travel: float | None = 0.0
    if not (gripped := (yield from gripper(robot, 0.0, arm.name))).holding:
        problem = "the fingers closed on nothing; locate the handle again, from nearer"
    else:
        report_held_box(robot, arm, handle)
        start = guarded.position
        try:
            problem = yield from _follow(guarded, handle, moves, gripped.width)
        except Refused as refusal:
            problem = str(refusal)
        travel = math.dist(guarded.position, start)
        if _slipped(robot, arm, gripped.width):
            travel = None
            problem = "the handle slipped out of the fingers; it may be at its end"
    yield from gripper(robot, opening, arm.name)
    yield from back_away(robot, arm)
    return travel, problem


def _follow(guarded: GuardedArm, handle: Box, moves: Array, width: float) -> Motion[str | None]:
    """Pulls as far as `moves` would, each stride from where the hand is and the way that the last one went.

    The hand turns as `moves` do. A drawer that turns out to be a door is followed without turning it.
    """
    robot = guarded.robot
    course = np.vstack([handle.center, moves[:, :3, :3] @ handle.center + moves[:, :3, 3]])
    left = float(np.linalg.norm(np.diff(course, axis=0), axis=1).sum())
    heading = unit(course[1] - course[0])
    curvature = math.atan2(moves[0, 1, 0], moves[0, 0, 0]) * len(moves) / max(left, 1e-9)
    grip = guarded.commanded[:3, :3].T @ (handle.center - guarded.position)  # in the tool frame
    stride = FIRST_STRIDE
    while left > FIRST_STRIDE / 3 and not _slipped(robot, guarded.arm, width):
        length = min(stride, left)
        half_turn = rotation(curvature * length / 2 * UP)
        aim = half_turn @ heading
        axes = half_turn @ half_turn @ guarded.commanded[:3, :3]
        before = guarded.position + robot.tool_pose(guarded.arm)[:3, :3] @ grip
        yield from guarded.move(transform(before + length * aim - axes @ grip, axes), SPEED)
        made = (guarded.position + robot.tool_pose(guarded.arm)[:3, :3] @ grip - before) * (1, 1, 0)
        if guarded.overloaded or made @ aim < STUCK * length:
            return "it stuck on the way: it is at its end, or it moves another way"
        bend = np.clip(math.atan2(np.cross(aim, made)[2], aim @ made), -MOST_BEND, MOST_BEND)
        heading = rotation(bend * UP) @ half_turn @ aim
        left -= float(made @ aim)
        stride = min(1.5 * stride, STRIDE)
    return None


def _slipped(robot: Robot, arm: Arm, width: float) -> bool:
    return width - robot.kinematics.opening(robot.q, robot.hand(arm)) > min(SLIPPED, width / 2)
