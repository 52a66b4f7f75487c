"""Nudge a tool from where it is, on a straight line.

In the "tool" frame z is the approach and y runs along the jaws. In a camera's frame x is right in the
picture, y is down and z is away, so what is seen to be off can be put right without converting. The turn
is about the tool centre. Nudges start from the pose last commanded, so a hundred of them do not drift.
"""

import numpy as np

from pyrua.errors import unknown
from pyrua.motion.transforms import Array, rotation, to_matrix, to_quat, vec3
from pyrua.results import Motion, Moved
from pyrua.specs import Vec3
from pyrua.tools.move_pose import move_pose
from pyrua.tools.util.moving import check_angle, check_finite, commanded_pose
from pyrua.tools.util.robot import Robot


def adjust_eef(
    robot: Robot,
    shift: Vec3 = (0.0, 0.0, 0.0),
    turn: Vec3 = (0.0, 0.0, 0.0),
    frame: str = "world",
    arm: str | None = None,
    speed: float | None = None,
) -> Motion[Moved]:
    """Shift and turn the tool from where it is.

    Args:
        turn: Axis times angle.
        frame: world, base, tool or a camera's name.
    """
    check_finite("shift", shift)
    check_angle("turn", turn)
    if np.linalg.norm(turn) >= np.pi:
        raise ValueError(f"turn {list(turn)} must be under half a turn, 3.14 radians; make it in two calls")
    pose = commanded_pose(robot, robot.body.arm(arm))
    axes = _frame(robot, frame, pose)[:3, :3]
    quat = to_quat(rotation(axes @ turn) @ pose[:3, :3]) if any(turn) else None
    return (yield from move_pose(robot, vec3(pose[:3, 3] + axes @ shift), quat, "line", arm, speed))


def _frame(robot: Robot, name: str, tool: Array) -> Array:
    kinematics = robot.kinematics
    frames = {"world": np.eye(4), "base": kinematics.base_pose(robot.q), "tool": tool}
    if name in frames:
        return frames[name]
    if name not in robot.cameras:
        raise unknown("frame", name, [*frames, *robot.cameras])
    camera = robot.cameras[name]
    mount = kinematics.link_poses(robot.q)[kinematics.links[camera.link]] if camera.link else np.eye(4)
    return np.asarray(mount @ to_matrix(camera.pose))
