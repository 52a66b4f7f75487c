"""Read the robot's state, without moving it or taking a picture.

Everything is measured, not commanded. A base's three channels read as its odometry: x, y and yaw. A finger
that takes a force reads as its distance from closed.
"""

from attrs import frozen

from pyrua.motion.transforms import to_quat, vec3
from pyrua.protocol import Episode
from pyrua.specs import Quat, Vec3
from pyrua.tools.util.robot import Robot
from pyrua.tools.util.skills import active_skills


@frozen
class ArmState:
    """`grasped` is the hand's own flag, if it has one."""

    position: Vec3
    quat_xyzw: Quat
    opening: float | None
    grasped: bool | None


@frozen
class Status:
    """`poses` are joint positions that the operator has named."""

    joints: dict[str, float]
    arms: dict[str, ArmState]
    moving: bool
    time: float
    episode: Episode
    instruction: str | None
    skills: tuple[str, ...]
    poses: dict[str, dict[str, float]]


def status(robot: Robot) -> Status:
    """Measured joints, tool poses and openings, and the task."""
    state = robot.state
    arms = {}
    for arm in robot.body.arms:
        pose = robot.tool_pose(arm)
        opening = robot.kinematics.opening(robot.q, arm.hand) if arm.hand else None
        arms[arm.name] = ArmState(vec3(pose[:3, 3]), to_quat(pose), opening, state.grasped.get(arm.name))
    joints = dict(zip(robot.body.space.names, state.positions, strict=True))
    instruction = robot.link.published.instruction
    skills = active_skills(robot.root)
    poses = robot.link.call("poses")
    return Status(joints, arms, state.moving, state.time, robot.episode, instruction, skills, poses)
