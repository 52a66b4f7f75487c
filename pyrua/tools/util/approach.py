"""A clear way to a pose from which a contact tool can do its work."""

from collections.abc import Callable

import numpy as np

from pyrua.errors import ToolError
from pyrua.motion.chain import solve_each
from pyrua.motion.lines import follow
from pyrua.motion.paths import STANDOFF, Space, Visit, straight, visit
from pyrua.motion.transforms import Array
from pyrua.results import Motion
from pyrua.specs import Arm, Vec3
from pyrua.tools.util.held import recall_held
from pyrua.tools.util.moving import commanded_pose, run_through
from pyrua.tools.util.plans import CAREFUL, reaches
from pyrua.tools.util.robot import Robot

TRIES = 8


def free_arms(robot: Robot, name: str | None, near: Vec3) -> list[Arm]:
    """The arms with an empty hand, nearest first, and then each with the waist."""
    arms = [robot.body.arm(name)] if name else [each for each in robot.body.arms if each.hand]
    arms = [each for each in arms if robot.hand(each) and not recall_held(robot, each)]
    if not arms:
        raise ToolError("the hand already holds something; place it, or open the gripper")
    arms.sort(key=lambda each: float(np.linalg.norm(robot.tool_pose(each)[:3, 3] - near)))
    return reaches(robot, arms)


def way_to_work(
    space: Space, q: Array, poses: Array, costs: Array, moves: Array, accept: Callable[[Array], bool]
) -> tuple[Visit, Array] | None:
    """The way in to the cheapest of the tool poses (n, 4, 4) from which the arm can make `moves`.

    `moves` (m, 4, 4) are closely spaced transforms of the world. Their rows, which `accept` may turn down,
    are returned too.
    """
    kinematics = space.kinematics
    left = np.unique(solve_each(kinematics, space.arm, moves[-1] @ poses, q)[0])
    for _ in range(TRIES):
        ways = np.repeat(-poses[left, None, :3, 2], 2, axis=1)
        if len(left) == 0 or (way := visit(space, q, poses[left], costs[left], ways)) is None:
            return None
        start = way.inward[-1]
        rows = np.vstack([start, follow(kinematics, space.arm, moves @ poses[left[way.index]], start)])
        if len(rows) > len(moves) and accept(rows):
            return way, rows
        left = np.delete(left, way.index)
    return None


def go_in(robot: Robot, arm: Arm, way: Visit) -> Motion[str | None]:
    """Follows a way in, and says what stopped the arm, if anything did."""
    yield run_through(robot, way.transit, arm.joints)
    if not robot.state.stopped_by:
        yield run_through(robot, way.inward, arm.joints, CAREFUL)
    return robot.state.stopped_by and f"on its way in, {robot.state.stopped_by}; locate it again, from nearer"


def back_away(robot: Robot, arm: Arm) -> Motion[None]:
    """Moves the tool back along its approach, as far as the cell and the robot itself allow."""
    space = Space.empty(robot.collider, arm)
    rows = straight(space, robot.setpoint, -STANDOFF * commanded_pose(robot, arm)[:3, 2])
    while len(rows) > 1 and not space.clear(rows):
        rows = rows[:-1]
    if len(rows) > 1:
        yield run_through(robot, rows[1:], arm.joints, CAREFUL)
