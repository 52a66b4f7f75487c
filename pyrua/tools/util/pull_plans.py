"""Chooses how an arm takes hold of a drawer or a door, and finds its way there."""

import itertools
import math
from typing import Literal

import numpy as np
from attrs import evolve, frozen

from pyrua.errors import ToolError
from pyrua.motion.paths import LEAST_STANDOFF, STANDOFF, Space, Visit, straight
from pyrua.motion.transforms import Array, apply, transform
from pyrua.specs import Arm
from pyrua.tools.util.approach import way_to_work
from pyrua.tools.util.mechanisms import STEP, Mechanism
from pyrua.tools.util.robot import Robot
from pyrua.vision.fingertips import GAP, hook_poses, push_poses
from pyrua.vision.grasps import Jaws, box_points
from pyrua.vision.handles import bar_axis, handle_grips

DOOR_ROOM = 0.015
MARGIN = 0.008  # from the table, whose height is never exact, and from the robot itself
HANDLE_ROOM = 0.12  # from the part of a panel between its hinge and the fingers
SHARES = (1.0, 0.8, 0.6)  # of the way to shut something that are tried, since its end may come sooner
STEEPNESS_COST = 3.0
STEEPNESS = (0.45, 0.8)  # sines that sort approaches into tiers, so that level ones do not use up the tries

Method = Literal["grip", "hook", "push"]
POSES = {"grip": handle_grips, "hook": hook_poses, "push": push_poses}


@frozen(eq=False)
class Attempt:
    """With fingers `opening` apart the arm takes its `way` in. `whole`: it can go as far as was asked."""

    arm: Arm
    mechanism: Mechanism
    method: Method
    opening: float
    way: Visit
    whole: bool


def choose_attempt(robot: Robot, arms: list[Arm], mechanisms: list[Mechanism], shuts: bool) -> Attempt:
    for share, mechanism in itertools.product(SHARES if shuts else (1.0,), mechanisms):
        part = evolve(mechanism, moves=mechanism.moves[: math.ceil(share * len(mechanism.moves))])
        for method, arm in itertools.product(_methods(part, shuts), arms):
            if found := _plan(robot, arm, part, method, shuts):
                return Attempt(arm, part, method, *found, whole=share == 1)
    raise ToolError(
        "no clear grip on it lets an arm pull that far without the robot being in the way; pull less, "
        "move what is in front of it, or try from another posture or place"
    )


def _methods(mechanism: Mechanism, shuts: bool) -> tuple[Method, ...]:
    """Best first. A grip that is clear while a drawer is out may meet the furniture as it shuts."""
    if mechanism.is_panel:
        return ("push",)
    if len(mechanism.door):
        return ("grip",)
    if not shuts:
        return ("grip", "hook")
    return ("grip", "push") if bar_axis(mechanism.handle)[2] else ("push", "hook", "grip")


def _plan(
    robot: Robot, arm: Arm, mechanism: Mechanism, method: Method, shuts: bool
) -> tuple[float, Visit] | None:
    """The opening for, and the way to, the best pose from which an arm can follow `moves` and back away."""
    kinematics = robot.kinematics
    handle = mechanism.handle
    points = mechanism.points
    moves = mechanism.moves
    jaws = Jaws(kinematics, arm, robot.hand(arm))
    space = Space.among(robot.collider, arm, np.vstack([points, box_points(handle)]), robot.setpoint)
    # What is at the handle's height and behind it may move with it, and is no obstacle then.
    ahead = (points - handle.center) @ mechanism.outward > 0.02
    fixed = points[ahead | (points[:, 2] < handle.center[2] - 0.05)]
    if mechanism.is_panel:  # its own handle swings with it
        apart = np.linalg.norm(fixed[:, None, :2] - np.unique(mechanism.door[:, :2], axis=0), axis=2)
        fixed = fixed[apart.min(axis=1) > HANDLE_ROOM]
    afterwards = Space.among(robot.collider, arm, fixed, robot.setpoint).tight()

    def is_clear(pull: Array) -> bool:
        if not space.admits(pull[::3], MARGIN).all():
            return False
        away = straight(afterwards, pull[-1], -STANDOFF * kinematics.tool_pose(pull[-1], arm)[:3, 2])
        struck = _struck(robot, arm, pull[1:], moves, mechanism.door)
        return not struck and len(away) > LEAST_STANDOFF / STEP and afterwards.clear(pull, away)

    path = moves @ transform(-GAP * mechanism.outward * (method == "push"))
    for found_grips in POSES[method](jaws, handle, mechanism.outward, points):
        lowest = jaws.lowest(found_grips.poses, found_grips.opening)
        grips = found_grips.only(lowest > robot.cell.table_z + MARGIN)
        q = kinematics.with_opening(robot.setpoint, jaws.hand, grips.opening)
        steepness = -grips.poses[:, 2, 2]
        costs = grips.costs
        if mechanism.is_panel:
            costs = costs - STEEPNESS_COST * 2 * steepness  # from above, only the wrist need turn
        elif shuts and len(mechanism.door) == 0:
            costs = costs + STEEPNESS_COST * np.abs(steepness)  # it may shut under other handles
        tiers = np.digitize(steepness, STEEPNESS)
        for tier in dict.fromkeys(tiers[np.argsort(costs)]):
            some = tiers == tier
            if found := way_to_work(space, q, grips.poses[some], costs[some], path, is_clear):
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
