"""Return to the home pose, from which the cameras see the work area.

The joints go there in a straight line if that is clear of the robot itself and of what the depth cameras
see. If not, the arms and the torso go one after the other, each on a planned path. The fingers and the base
stay as they are.
"""

import itertools

import numpy as np
from attrs import evolve

from pyrua.errors import Refused
from pyrua.motion.paths import Space, connect
from pyrua.motion.transforms import Array
from pyrua.results import JointsMoved, Motion
from pyrua.specs import Arm
from pyrua.tools.util.held import loaded_collider
from pyrua.tools.util.moving import JOINT_NEAR, joints_moved, run_through
from pyrua.tools.util.obstacles import obstacle_points
from pyrua.tools.util.robot import Robot


def home(robot: Robot, arm: str | None = None, look: bool = True) -> Motion[JointsMoved]:
    """Move one arm, or all arms and the torso, to the home pose. The grip stays.

    Args:
        look: Avoid what depth shows.
    """
    body = robot.body
    parts = [body.arm(arm)] if arm else list(body.arms)
    joints = [*(() if arm else body.torso), *(joint for part in parts for joint in part.joints)]
    if body.torso and parts and not arm:
        parts.append(evolve(parts[0], joints=body.torso))
    targets = {
        joint: body.home[index] for joint, index in zip(joints, body.space.indices(joints), strict=True)
    }
    goal = robot.kinematics.with_values(robot.setpoint, targets)
    there = np.abs(goal - robot.setpoint).max() < JOINT_NEAR
    yield run_through(robot, goal[None] if there else _way(robot, parts, goal, look), joints)
    return joints_moved(robot, targets)


def _way(robot: Robot, parts: list[Arm], goal: Array, look: bool) -> Array:
    """The rows that lead to the goal."""
    cameras = [name for name, camera in robot.cameras.items() if camera.depth]
    points = obstacle_points(robot, robot.look(cameras) if cameras else {}, ()) if look else np.zeros((0, 3))
    q, collider = robot.setpoint, loaded_collider(robot)
    spaces = [Space.among(collider, part, points, q) for part in parts]
    if all(space.eased(q, goal).clear(q, goal) for space in spaces):
        return goal[None]
    for search, order in itertools.product((False, True), itertools.permutations(spaces)):
        if (path := _in_turn(order, q, goal, search)) is not None:
            return path[1:]
    other = "if what the cameras see is harmless, give look=false" if look else "use move_joints"
    raise Refused(f"no clear way home was found; move the hand into the open first, or, {other}")


def _in_turn(spaces: tuple[Space, ...], q: Array, goal: Array, search: bool) -> Array | None:
    """The path on which the joints of each space go to the goal, one space after the other."""
    path = q[None]
    for space in spaces:
        columns, end = space.kinematics.body.space.indices(space.arm.joints), path[-1].copy()
        end[columns] = goal[columns]
        leg = None if space.fault(end) else connect(space, path[-1], end, search)
        if leg is None:
            return None
        path = np.vstack([path, leg[1:]])
    return path
