"""Return to the home pose, from which the cameras see the work area.

The joints go there in a straight line, blind to objects, so first lift the hand clear of them. The
fingers and the base stay as they are.
"""

from pyrua.results import JointsMoved, Motion
from pyrua.tools.move_joints import move_joints
from pyrua.tools.util.robot import Robot


def home(robot: Robot, arm: str | None = None) -> Motion[JointsMoved]:
    """Move one arm, or all arms and the torso, to the home pose. The grip stays."""
    body = robot.body
    joints = body.arm(arm).joints if arm else (*body.torso, *(j for each in body.arms for j in each.joints))
    targets = dict(zip(joints, (body.home[index] for index in body.space.indices(joints)), strict=True))
    return (yield from move_joints(robot, targets))
