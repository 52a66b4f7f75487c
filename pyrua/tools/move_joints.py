"""Move joints to positions.

All start and arrive together, on a straight line in joint space, so the tool swings on a curve. Joints
that are not named stay where they are. robot_config/joints.md shows what each one does.
"""

import numpy as np

from pyrua.contract import Run
from pyrua.results import JointsMoved, Motion
from pyrua.tools.util.moving import check_angle, check_finite, check_speed, joints_moved
from pyrua.tools.util.robot import Robot


def move_joints(
    robot: Robot, targets: dict[str, float] | list[float], arm: str | None = None, speed: float | None = None
) -> Motion[JointsMoved]:
    """Move joints, blind to objects.

    Args:
        targets: By name, or a list of all of an arm's.
        speed: rad/s. Default: the limit.
    """
    space = robot.body.space
    if not isinstance(targets, dict):
        joints = robot.body.arm(arm).joints
        if len(targets) != len(joints):
            raise ValueError(f"targets has {len(targets)} values; give one for each of: {', '.join(joints)}")
        targets = dict(zip(joints, targets, strict=True))
    elif arm is not None:
        robot.body.arm(arm)
    columns, values = space.indices(list(targets)), tuple(targets.values())
    if not columns or any(space.channels[column].kind != "position" for column in columns):
        choices = ", ".join(channel.name for channel in space.channels if channel.kind == "position")
        raise ValueError(f"targets {list(targets)} must name joints that take a position: {choices}")
    check_finite("targets", values)
    for column, value in zip(columns, values, strict=True):
        channel = space.channels[column]
        if channel.unit == "rad" and channel.max is None and abs(value - robot.setpoint[column]) > 2 * np.pi:
            check_angle(channel.name, value)  # an endless joint has no limit that would catch degrees
    check_speed(speed)
    seconds = float(np.abs(robot.setpoint[columns] - values).max()) / speed if speed else 0.0
    yield Run((seconds,), (values,), tuple(targets))
    return joints_moved(robot, targets)
