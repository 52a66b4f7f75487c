"""Pass what one hand holds to the other, in the air.

The object is held level between the arms, at whichever height and heading lets both arms at it. The other
hand grips it across its width, as far along as it must to keep clear, leaning away if need be. The first
lets go only once the second has hold, and then backs away. All of it is planned before anything moves.
The object must be long enough for two hands.
"""

import itertools
import math
from collections.abc import Iterator

import numpy as np
from attrs import evolve

from pyrua.errors import ToolError
from pyrua.motion.chain import solve_each
from pyrua.motion.paths import STANDOFF, Space, Visit, connect, straight, visit
from pyrua.motion.transforms import (
    Array,
    apply,
    inverse,
    rotation,
    to_matrix,
    to_pose,
    to_quat,
    transform,
    unit,
    vec3,
)
from pyrua.results import Box, Motion
from pyrua.specs import Arm, Vec3
from pyrua.tools.execute_plan import Executed
from pyrua.tools.gripper import gripper
from pyrua.tools.util.held import Held, held_pose, loaded_collider, recall_held, remember_held
from pyrua.tools.util.moving import run_through
from pyrua.tools.util.obstacles import check_boxes, obstacle_points
from pyrua.tools.util.plans import CAREFUL, outward
from pyrua.tools.util.robot import Robot
from pyrua.vision.grasps import UP, Jaws, box_points, leanings

NEEDS = ("two_arms", "hand")
HEIGHTS = (0.09, 0.14)  # of the object's centre over the work surface
TILTS = (0, 20, 40, 55)
SPARE = 0.024  # how much wider than the object a hand opens
END, BITE = 0.016, 0.02  # how near the object's end a grip may be, and how deep it is
MEETINGS = 10  # how many places are tried


def hand_over(robot: Robot, obstacles: tuple[Box, ...] = ()) -> Motion[Executed]:
    """Pass a long object from the hand that holds it to the other, in the air."""
    check_boxes(obstacles)
    holds = [(arm, recall_held(robot, arm)) for arm in robot.body.arms if arm.hand][:2]
    (giver, held), (taker, busy) = sorted(holds, key=lambda each: each[1] is None)
    if held is None or busy is not None:
        raise ToolError("one hand must hold something and the other be free; pick or place first")
    present, take, leave = _plan(robot, giver, taker, held, obstacle_points(robot, robot.look(), obstacles))

    yield from gripper(robot, _opening(robot, taker, held), taker.name)
    yield run_through(robot, present[1:], giver.joints)
    yield run_through(robot, take.transit[1:], taker.joints)
    yield run_through(robot, take.inward[1:], taker.joints, CAREFUL)
    grip, pose = (yield from gripper(robot, 0.0, taker.name)), robot.tool_pose(taker)
    if not grip.holding:
        note = f"{taker.name} closed on nothing, so {giver.name} has not let go"
        return Executed(False, taker.name, False, None, vec3(pose[:3, 3]), to_quat(pose), note)
    within = inverse(pose) @ held_pose(robot, giver, held, robot.q)
    remember_held(robot, taker, evolve(held, pose=to_pose(within), width=grip.width))
    yield from gripper(robot, _opening(robot, giver, held), giver.name)
    yield run_through(robot, leave[1:], giver.joints)
    holding = recall_held(robot, taker) is not None
    slipped = None if holding else "the object slipped out of the hand; look for it again"
    width = grip.width if holding else None
    return Executed(holding, taker.name, holding, width, vec3(pose[:3, 3]), to_quat(pose), slipped)


def _opening(robot: Robot, arm: Arm, held: Held) -> float:
    return min(held.size[1] + SPARE, robot.hand(arm).openings[-1])


def _plan(robot: Robot, giver: Arm, taker: Arm, held: Held, points: Array) -> tuple[Array, Visit, Array]:
    """The giver's path to the meeting, the taker's way to its grip, and the giver's line away."""
    kinematics, opening = robot.kinematics, _opening(robot, taker, held)
    start = kinematics.with_opening(robot.setpoint, robot.hand(taker), opening)
    carrying = Space.among(loaded_collider(robot), giver, points, start)
    jaws = Jaws(kinematics, taker, robot.hand(taker))
    own = box_points(Box((0.0, 0.0, 0.0), held.size))
    for q in itertools.islice(_meetings(robot, carrying, taker, held, start), MEETINGS):
        thing = held_pose(robot, giver, held, q)
        poses, costs = _grips(jaws, held, thing, outward(robot, taker, vec3(thing[:3, 3])))
        fits = jaws.room(poses, opening, apply(thing, own)) > 0.004
        gaps = np.linalg.norm(poses[:, :3, 3] - kinematics.tool_pose(q, giver)[:3, 3], axis=1)
        poses, costs = poses[fits], (costs - 40 * gaps)[fits]
        space = Space.among(robot.collider, taker, np.vstack([points, apply(thing, own)]), q)
        back = -poses[:, None, :3, 2].repeat(2, axis=1)
        if not fits.any() or (take := visit(space, q, poses, costs, back)) is None:
            continue
        released = kinematics.with_opening(take.inward[-1], robot.hand(giver), _opening(robot, giver, held))
        away = Space.among(robot.collider, giver, points, released).tight()
        leave = straight(away, released, -STANDOFF * kinematics.tool_pose(q, giver)[:3, 2])
        ends = kinematics.tool_pose(leave[[0, -1]], giver)[:, :3, 3]
        clear = math.dist(*ends) > 2 * BITE and away.clear(leave)
        if clear and (present := connect(carrying, start, q)) is not None:
            return present, take, leave
    raise ToolError("there is no place where both hands fit on it; grip it nearer to an end, or set it down")


def _meetings(robot: Robot, space: Space, taker: Arm, held: Held, start: Array) -> Iterator[Array]:
    """Configurations that show the object to the taker; those that point its freer end there come first."""
    center = _meeting_place(robot, space.arm, taker)
    toward = outward(robot, space.arm, center) - outward(robot, taker, center)
    turns = np.arange(-5, 7) * np.pi / 6
    headings = rotation(np.outer(math.atan2(toward[1], toward[0]) + turns, UP))
    things = transform(center + np.outer(HEIGHTS, UP)[:, None], headings).reshape(-1, 4, 4)
    tools = things @ inverse(to_matrix(held.pose))
    which, goals = solve_each(robot.kinematics, space.arm, tools, start)
    crowding = (tools[:, :3, 3] - 0.1 * tools[:, :3, 2] - things[:, :3, 3]) @ toward
    costs = (np.tile(2 * np.abs(np.sin(turns)), len(HEIGHTS)) + 20 * crowding)[which]
    for q in goals[np.argsort(costs + 0.3 * np.linalg.norm(goals - start, axis=1))]:
        if space.fault(q) is None:
            yield q


def _meeting_place(robot: Robot, giver: Arm, taker: Arm) -> Vec3:
    """The work area's centre, shifted toward one arm or the other until it is as far from both."""
    kinematics = robot.kinematics
    links = [kinematics.carried_by(arm.joints[0])[0] for arm in (giver, taker)]
    shoulders = kinematics.link_poses(robot.q)[links, :3, 3]
    across = unit((shoulders[1] - shoulders[0]) * (1, 1, 0))
    center = np.array(robot.cell.work_area.center)
    return vec3(center + across * ((shoulders.mean(axis=0) - center) @ across))


def _grips(jaws: Jaws, held: Held, thing: Array, away: Array) -> tuple[Array, Array]:
    """Tool poses (n, 4, 4) across either end of the object at the pose `thing`, and their costs."""
    length, width, height = held.size
    fingertips = np.array([0, jaws.middle(width + SPARE), jaws.tip(width)])
    ends = apply(
        thing, [(side * max(length / 2 - END, 0), 0, height / 2 - min(BITE, height)) for side in (1, -1)]
    )
    turns = [each for sign in (1, -1) for each in leanings(sign * thing[:3, 1], away, TILTS)]
    poses = [transform(ends + 0.008 * turn[:, 2] * (1, 1, 0) - turn @ fingertips, turn) for turn, _ in turns]
    return np.concatenate(poses), np.repeat([tilt + 3 * abs(turn[2, 1]) for turn, tilt in turns], 2)
