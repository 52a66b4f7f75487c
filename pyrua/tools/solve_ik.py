"""Find the joint positions that put a tool at a pose. Nothing moves.

Of the solutions in which the robot meets neither itself nor its cell, it gives the one nearest to the
present posture. The torso and the base stay as they are. Objects, and the way there, are not looked at.
"""

from attrs import frozen

from pyrua.motion.ik import solutions
from pyrua.motion.lines import flips
from pyrua.motion.paths import Space
from pyrua.motion.transforms import Array
from pyrua.specs import Arm, Quat, Vec3
from pyrua.tools.render_posture import render_posture
from pyrua.tools.util.moving import target_pose, turned_less
from pyrua.tools.util.robot import Robot

NEAR_LIMIT = 0.01  # of a joint's range


@frozen
class Solved:
    """`joints` are for move_joints. Unless `found`, they are the nearest miss."""

    found: bool
    joints: dict[str, float]
    position_error: float
    rotation_error: float
    images: tuple[str, ...]
    note: str | None = None


def solve_ik(robot: Robot, position: Vec3, quat_xyzw: Quat | None = None, arm: str | None = None) -> Solved:
    """The nearest joint positions for a tool pose."""
    chosen, q = robot.body.arm(arm), robot.setpoint
    found = solutions(robot.kinematics, chosen, target_pose(robot, chosen, position, quat_xyzw), q)
    space = Space.empty(robot.collider, chosen)
    best = next((solution for solution in found if space.fault(solution.q) is None), found[0])
    fault = space.fault(best.q) if best.reached else "the pose is out of reach"
    given_up = turned_less(chosen, best.position_error, best.rotation_error)
    flipped = flips(robot.kinematics, chosen, q, best.q)
    warning = "the arm folds over on the way there; use plan_path" if flipped else None
    note = "; ".join(filter(None, (fault or warning or _at_a_limit(robot, chosen, best.q), given_up))) or None
    joints = dict(zip(chosen.joints, best.q[robot.body.space.indices(chosen.joints)].tolist(), strict=True))
    images = render_posture(robot, joints).images
    return Solved(fault is None, joints, best.position_error, best.rotation_error, images, note)


def _at_a_limit(robot: Robot, arm: Arm, q: Array) -> str | None:
    for name, index in zip(arm.joints, robot.body.space.indices(arm.joints), strict=True):
        low = robot.kinematics.lower[index]
        high = robot.kinematics.upper[index]
        if min(q[index] - low, high - q[index]) < NEAR_LIMIT * (high - low):
            return f"{name} is at its limit; the jaws turned by 180 degrees may leave more room"
    return None
