"""Carry out a plan from plan_path, plan_grasp or plan_place.

A plan holds only from the state that it was made in, so any motion since makes it stale. It cannot know
that something else has changed the scene. It ends early where the arm is blocked.
"""

from contextlib import suppress

import numpy as np
from attrs import evolve, frozen

from pyrua.errors import Refused
from pyrua.motion.lines import follow
from pyrua.motion.transforms import Array, to_quat, transform, vec3
from pyrua.results import Motion
from pyrua.specs import Arm, Quat, Vec3
from pyrua.tools.press import press
from pyrua.tools.util.held import SLIPPED, Held, recall_held, remember_failed_grip, remember_held
from pyrua.tools.util.moving import commanded_pose, moved, run_through
from pyrua.tools.util.plans import Lowering, Step, fresh
from pyrua.tools.util.robot import Robot

BLOCKED = 0.008  # a tool that ends a step this far from its goal has met something
STALLED, RISE = 0.015, 0.004  # fingers that stop this much too wide close again from this much higher
DOWN = (0.0, 0.0, -1.0)
LOWERING = 0.02  # m/s


@frozen
class Executed:
    """`holding`: something is between the fingers. `width` is that thing's."""

    done: bool
    arm: str
    holding: bool
    width: float | None
    position: Vec3
    quat_xyzw: Quat
    note: str | None = None


def execute_plan(robot: Robot, plan: str) -> Motion[Executed]:
    """Carry out a plan. Any motion since it was made makes it stale."""
    found = fresh(robot, plan)
    arm, failure = robot.body.arm(found.arm), None
    carries = recall_held(robot, arm) is not None
    grip = None
    early = np.zeros(3)  # how far from its goal an object was put down, having touched something
    for step in found.steps:
        if step.grips:
            grip = robot.tool_pose(arm)
        if step.lowering is not None:
            failure = yield from _lower(robot, arm, step.lowering)
        elif step.opening is None:
            rows = _rows(robot, arm, step, early)
            failure = yield from _move(robot, arm, step, rows)
            if step.may_touch:
                early = (commanded_pose(robot, arm) - robot.kinematics.tool_pose(rows[-1], arm))[:3, 3]
        else:
            failure = yield from _grip(robot, arm, step.opening, step)
            if step.grips and _stalled(robot, arm, step.grips, failure) and (yield from _rise(robot, arm)):
                failure = yield from _grip(robot, arm, step.opening, step)
            carries = recall_held(robot, arm) is not None
        if failure:
            break
    holding, pose = recall_held(robot, arm) is not None, robot.tool_pose(arm)
    if not failure and not holding:
        if carries:
            failure = SLIPPED
        elif any(step.grips for step in found.steps):
            failure = "the fingers closed on nothing; look for the object again"
    if not holding and any(step.grips for step in found.steps):
        remember_failed_grip(robot, pose if grip is None else grip)
    width = robot.kinematics.opening(robot.q, arm.hand) if arm.hand and holding else None
    return Executed(not failure, arm.name, holding, width, vec3(pose[:3, 3]), to_quat(pose), failure)


def _rows(robot: Robot, arm: Arm, step: Step, shift: Array) -> Array:
    """A step's configurations, with the tool shifted, so that it backs away from where it really is."""
    rows = np.tile(robot.setpoint, (len(step.rows), 1))
    rows[:, robot.body.space.indices(step.channels)] = step.rows
    if np.linalg.norm(shift) < BLOCKED:
        return rows
    poses = transform(shift) @ robot.kinematics.tool_pose(rows, arm)
    return np.vstack([robot.setpoint, follow(robot.kinematics, arm, poses, robot.setpoint)])


def _move(robot: Robot, arm: Arm, step: Step, rows: Array) -> Motion[str | None]:
    """Follows a step's rows, and says what stopped the arm, if anything did."""
    yield run_through(robot, rows, step.channels, step.speed)
    result = moved(robot, arm, commanded_pose(robot, arm))
    goal = robot.kinematics.tool_pose(rows[-1], arm)[:3, 3]
    short = np.linalg.norm(goal - result.position)
    blocked = short > step.may_touch if step.may_touch else robot.state.stopped_by or short > BLOCKED
    slipped = SLIPPED in (result.note or "") and not step.may_slip
    return result.note if blocked or slipped else None


def _lower(robot: Robot, arm: Arm, lowering: Lowering) -> Motion[str | None]:
    """Lowers what is held until it touches, and says so if it had to and did not.

    A robot that reports no efforts feels contact late, so it lowers only what it must not drop. Nor is an
    object lowered that has already met something.
    """
    behind = np.linalg.norm((robot.tool_pose(arm) - commanded_pose(robot, arm))[:3, 3])
    if not lowering.needed and (robot.state.efforts is None or behind > BLOCKED / 2):
        return None
    for travel in lowering.travel * np.array([1, 0.5, 0.25]):  # the cell may not allow all of it
        with suppress(Refused):
            pressed = yield from press(robot, DOWN, lowering.force, max(travel, 1e-3), LOWERING, arm.name)
            if pressed.contact or not lowering.needed:
                return None
            break
    return (
        "it was lowered and met nothing, so it is still held; locate the target again"
        if lowering.needed
        else None
    )


def _stalled(robot: Robot, arm: Arm, expected: Held, failure: str | None) -> bool:
    """Whether the fingers stopped well short of the object, as they do when their tips rub on the table."""
    return bool(failure) or robot.kinematics.opening(robot.q, robot.hand(arm)) > expected.width + STALLED


def _rise(robot: Robot, arm: Arm) -> Motion[bool]:
    """Raises the tool a little, if it can."""
    rows = follow(
        robot.kinematics, arm, transform((0, 0, RISE)) @ commanded_pose(robot, arm)[None], robot.setpoint
    )
    if len(rows):
        yield run_through(robot, rows, arm.joints)
    return len(rows) > 0


def _grip(robot: Robot, arm: Arm, opening: float, step: Step) -> Motion[str | None]:
    """Sets the opening, notes what the hand then holds, and says so if the fingers are stuck."""
    from pyrua.tools.gripper import FingersStuck, gripper  # a robot with no hand lacks this tool

    try:
        gripped = yield from gripper(robot, opening, arm.name)
    except FingersStuck as stuck:
        return str(stuck)
    remember_held(
        robot, arm, evolve(step.grips, width=gripped.width) if step.grips and gripped.holding else None
    )
    return None
