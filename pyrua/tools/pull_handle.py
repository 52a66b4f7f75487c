"""Open or close a drawer or a door by its bar handle, and let go.

The way in which the handle faces is measured from the bar and from the face behind it. Grips across the
bar are tried from head on round to either side, and one is taken only if the arm can follow the whole
pull from it; if there is none, nothing moves. The arm is stiff, so a door's hinge must be right to about
2 cm. Stand clear of a door's swing, a door's width and 0.35 m from it. `travel` is a straight distance, and
None if the handle slipped: then locate it again.
"""

import math

import numpy as np
from attrs import frozen

from pyrua.contract import Run
from pyrua.errors import ToolError
from pyrua.motion.chain import solve_each
from pyrua.motion.lines import follow
from pyrua.motion.paths import LEAST_STANDOFF, STANDOFF, Space, Visit, straight, visit
from pyrua.motion.transforms import Array, apply, rotation, transform, vec3
from pyrua.results import Box, Motion
from pyrua.specs import Arm, Vec3
from pyrua.tools.follow_arc import until_blocked
from pyrua.tools.gripper import gripper
from pyrua.tools.util.held import recall_held
from pyrua.tools.util.moving import check_angle, check_finite, commanded_pose, moved, run_through
from pyrua.tools.util.obstacles import check_boxes, obstacle_points
from pyrua.tools.util.plans import CAREFUL, reaches
from pyrua.tools.util.robot import Robot
from pyrua.vision.grasps import UP, Jaws, box_points
from pyrua.vision.handles import as_bar, door_points, facing, handle_grips

NEEDS = ("hand",)
FARTHEST, WIDEST = 0.6, 2.0
STEP = 0.01
BLOCKED = 0.01  # a tool that ends this far from its goal has met something
TRIES = 6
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


@frozen(eq=False)
class Course:
    """The `way` to a grip, and the paths of the `pull` and of backing `away` after it."""

    opening: float
    way: Visit
    pull: Array
    away: Array


def pull_handle(
    robot: Robot,
    handle: Box,
    distance: float = 0.1,
    hinge: Vec3 | None = None,
    angle: float = 1.2,
    arm: str | None = None,
) -> Motion[Pulled]:
    """Grip a bar handle from locate, pull it out by `distance`, and let go. Negative pushes.

    Args:
        hinge: A point on a door's upright hinge, to swing it open by `angle` instead.
    """
    check_boxes([handle])
    check_finite("distance", distance, FARTHEST)
    check_angle("angle", angle, WIDEST)
    check_finite("hinge", hinge or 0)
    if hinge is not None and not 0.05 < math.dist(hinge[:2], handle.center[:2]) < WIDEST:
        raise ValueError(f"hinge {list(hinge)} must be 0.05 to {WIDEST:g} m from the handle, seen from above")
    handle = as_bar(handle)
    arms = [robot.body.arm(arm)] if arm else [each for each in robot.body.arms if each.hand]
    arms = [each for each in arms if not recall_held(robot, each)]
    if not arms:
        raise ToolError("the hand already holds something; place it, or open the gripper")
    arms.sort(key=lambda each: math.dist(robot.tool_pose(each)[:3, 3], handle.center))
    points = obstacle_points(robot, robot.look(), (), [handle])
    outward = facing(handle, points, robot.kinematics.base_pose(robot.q)[:3, 3])
    if outward is None:
        raise ToolError("no depth shows a door behind that upright bar; aim a camera at it from nearer")
    moves, door = _slide(outward * distance), np.zeros((0, 3))
    if hinge is not None:
        pivot = np.array(hinge)
        moves, door = _swing(handle, outward, pivot, angle), door_points(handle, outward, pivot)
    for chosen in reaches(robot, arms):
        if course := _course(robot, chosen, handle, outward, points, moves, door):
            travel, note = yield from _carry_out(robot, chosen, course)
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


def _course(
    robot: Robot, arm: Arm, handle: Box, outward: Array, points: Array, moves: Array, door: Array
) -> Course | None:
    """The best grip from which an arm can follow `moves`, clear of the points of a `door`, and back away."""
    kinematics, jaws = robot.kinematics, Jaws(robot.kinematics, arm, robot.hand(arm))
    space = Space.among(robot.collider, arm, np.vstack([points, box_points(handle)]), robot.setpoint)
    # What is at the handle's height and behind it may come out with it, and is no obstacle then.
    fixed = points[((points - handle.center) @ outward > 0.02) | (points[:, 2] < handle.center[2] - 0.05)]
    afterwards = Space.among(robot.collider, arm, fixed, robot.setpoint).tight()
    for grips in handle_grips(jaws, handle, outward, points):
        q = kinematics.with_opening(robot.setpoint, jaws.hand, grips.opening)
        left = np.unique(solve_each(kinematics, arm, moves[-1] @ grips.poses, q)[0])
        for _ in range(TRIES):
            poses = grips.poses[left]
            ways = np.repeat(-poses[:, None, :3, 2], 2, axis=1)
            if len(left) == 0 or (way := visit(space, q, poses, grips.costs[left], ways)) is None:
                break
            start, targets = way.inward[-1], moves @ poses[way.index]
            pull = np.vstack([start, follow(kinematics, arm, targets, start)])
            if len(pull) > len(moves) and not _struck(robot, arm, pull[1:], moves, door):
                away = straight(afterwards, pull[-1], -STANDOFF * targets[-1, :3, 2])
                if len(away) > LEAST_STANDOFF / STEP and afterwards.clear(pull, away):
                    return Course(grips.opening, way, pull, away)
            left = np.delete(left, way.index)
    return None


def _struck(robot: Robot, arm: Arm, rows: Array, moves: Array, door: Array) -> bool:
    """Whether a door, as it swings, meets any part of the robot but the hand on it."""
    hand = robot.kinematics.carried_by(arm.joints[-1])
    links = [link.name for index, link in enumerate(robot.body.links) if index not in hand]
    return len(door) > 0 and any(
        robot.collider.touches(q[None], apply(move, door), DOOR_ROOM, links)[0]
        for q, move in zip(rows[::-5], moves[::-5], strict=True)
    )


def _carry_out(robot: Robot, arm: Arm, course: Course) -> Motion[tuple[float | None, str | None]]:
    """Grips, pulls, lets go and backs away. Says how far the handle went, if known, and what went wrong."""

    def run(rows: Array, speed: float | None = CAREFUL) -> Run:
        return until_blocked(run_through(robot, rows, arm.joints, speed))

    def stuck() -> bool:
        return (
            bool(robot.state.stopped_by)
            or moved(robot, arm, commanded_pose(robot, arm)).position_error > BLOCKED
        )

    yield from gripper(robot, course.opening, arm.name)
    yield run_through(robot, course.way.transit, arm.joints)
    yield run(course.way.inward)
    problem, away, start = None, course.way.outward, robot.tool_pose(arm)[:3, 3]
    travel: float | None = 0.0
    if stuck():
        problem = "the hand met something on its way in; locate the handle again, from nearer"
    elif not (gripped := (yield from gripper(robot, 0.0, arm.name))).holding:
        problem = "the fingers closed on nothing; locate the handle again, from nearer"
    else:
        yield run(course.pull)
        away, travel = course.away, math.dist(robot.tool_pose(arm)[:3, 3], start)
        closed = gripped.width - robot.kinematics.opening(robot.q, robot.hand(arm))
        if stuck():
            problem = "it stuck on the way: it is at its end, or it moves another way"
            space = Space.empty(robot.collider, arm)
            away = straight(space, robot.setpoint, -STANDOFF * commanded_pose(robot, arm)[:3, 2])
        elif closed > min(SLIPPED, gripped.width / 2):
            travel, problem = None, "the handle slipped out of the fingers; it may be at its end"
    yield from gripper(robot, course.opening, arm.name)
    yield run_through(robot, away[1:] if len(away) > 1 else away, arm.joints, CAREFUL)
    return travel, problem
