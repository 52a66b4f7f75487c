"""What the tools that move an arm share: from a target to rows, from rows to a run, and what came of it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from pyrua.contract import Run
from pyrua.motion.lines import attainable
from pyrua.motion.timing import subdivide
from pyrua.motion.transforms import Array, angle_between, from_quat, to_quat, transform, vec3
from pyrua.results import JointsMoved, Moved
from pyrua.specs import Arm, Quat, Vec3
from pyrua.tools.util.held import lost_grip
from pyrua.tools.util.robot import Robot

NEAR, ALIGNED = 0.003, 0.03  # metres and radians within which a measured pose has reached its target
JOINT_NEAR = 0.01


def shown(values: ArrayLike, digits: int = 3) -> list[float]:
    """Numbers for a message."""
    return list((np.round(np.asarray(values, float), digits) + 0.0).tolist())


def joined(*notes: str | None) -> str | None:
    """One note from those that there are."""
    return "; ".join(filter(None, notes)) or None


def check_finite(name: str, values: ArrayLike, most: float = 1e4) -> None:
    if not (np.abs(np.asarray(values, float)) <= most).all():
        raise ValueError(f"{name} {np.asarray(values).tolist()} must be finite, and within {most:g} of 0")


def check_angle(name: str, radians: ArrayLike, most: float = 2 * np.pi) -> None:
    """Refuses an angle, or a rotation vector, of over `most`. One of over a full turn looks like degrees."""
    check_finite(name, radians)
    if np.linalg.norm(radians) > 2 * np.pi:
        converted = np.radians(radians).round(3).tolist()
        raise ValueError(
            f"{name} {np.asarray(radians).tolist()} looks like degrees; give radians ({converted})"
        )
    check_finite(name, radians, most)


def check_direction(name: str, direction: Vec3) -> None:
    check_finite(name, direction)
    if np.linalg.norm(direction) < 1e-6:
        raise ValueError(f"{name} {list(direction)} points nowhere; [0, 0, -1] is down")


def check_speed(speed: float | None) -> None:
    if speed is not None and not 0 < speed < np.inf:
        raise ValueError(f"speed {speed} must be above 0; leave it out to go as fast as the cell allows")


def commanded_pose(robot: Robot, arm: Arm) -> Array:
    """The tool frame where it was last sent. Steps that start from it add up no tracking error."""
    return robot.kinematics.tool_pose(robot.setpoint, arm)


def target_pose(robot: Robot, arm: Arm, position: Vec3, quat_xyzw: Quat | None) -> Array:
    """The pose (4, 4) that a tool's arguments ask for. With no quaternion, the rotation is kept."""
    check_finite("position", position)
    if quat_xyzw is not None:
        check_finite("quat_xyzw", quat_xyzw)
        return transform(position, from_quat(quat_xyzw))
    target = transform(position, commanded_pose(robot, arm)[:3, :3])
    return attainable(robot.kinematics, arm, target, robot.setpoint)


def run_through(robot: Robot, rows: Array, joints: Sequence[str], speed: float | None = None) -> Run:
    """The run that takes `joints` from the setpoint through configurations (n, size).

    `speed` caps that of the tool centres (m/s), and slows the joints by the same share of their limit.
    """
    check_speed(speed)
    columns, times = robot.body.space.indices(joints), np.zeros(len(rows))
    if speed is not None:
        path = np.tile(robot.setpoint, (len(rows) + 1, 1))
        path[1:, columns] = rows[:, columns]
        path = subdivide(path, 0.1)[0]
        tools = np.array([robot.kinematics.tool_pose(path, arm)[:, :3, 3] for arm in robot.body.arms])
        travel = np.linalg.norm(np.diff(tools, axis=1), axis=-1).max(axis=0)
        turning = np.abs(np.diff(path, axis=0)).max(axis=1) * robot.cell.tool_speed / robot.cell.joint_speed
        rows, times = path[1:], np.cumsum(np.maximum(travel, turning)) / speed
    return Run(tuple(times.tolist()), tuple(map(tuple, rows[:, columns].tolist())), tuple(joints))


def moved(robot: Robot, arm: Arm, target: Array) -> Moved:
    """The tool's measured pose against a target."""
    pose = robot.tool_pose(arm)
    shift, turn = float(np.linalg.norm(pose[:3, 3] - target[:3, 3])), float(angle_between(pose, target))
    reached = shift <= NEAR and turn <= ALIGNED
    given_up = None if robot.state.stopped_by else turned_less(arm, shift, turn)
    note = joined(given_up or _shortfall(robot, reached), lost_grip(robot, arm))
    return Moved(reached, vec3(pose[:3, 3]), to_quat(pose), shift, turn, note)


def turned_less(arm: Arm, shift: float, turn: float) -> str | None:
    """What to say when a short arm is at a position, but misses the rotation by `turn`."""
    if len(arm.joints) >= 6 or shift > NEAR or turn <= ALIGNED:
        return None
    return f"{len(arm.joints)} joints cannot take every rotation; this one is missed by {turn:.2f} rad"


def joints_moved(robot: Robot, targets: dict[str, float]) -> JointsMoved:
    """The measured joints against their targets."""
    measured = robot.q[robot.body.space.indices(list(targets))]
    error = float(np.abs(measured - list(targets.values())).max())
    joints = dict(zip(targets, measured.tolist(), strict=True))
    reached = error <= JOINT_NEAR
    note = joined(_shortfall(robot, reached), *(lost_grip(robot, arm) for arm in robot.body.arms))
    return JointsMoved(reached, joints, error, note)


def _shortfall(robot: Robot, reached: bool) -> str | None:
    if robot.state.stopped_by:
        return f"stopped early: {robot.state.stopped_by}"
    return None if reached else "it came to rest short of the target: something may be in the way"
