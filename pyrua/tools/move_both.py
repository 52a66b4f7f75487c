"""Move both tools at once, on straight lines.

They start and arrive together and are equally far along at every moment, so two hands that shift by the
same amount can carry one thing between them. The arms are checked against each other, not against objects.
"""

import numpy as np
from attrs import frozen

from pyrua.errors import Refused
from pyrua.motion.lines import follow, line_steps
from pyrua.motion.transforms import interpolate
from pyrua.results import Motion, Moved
from pyrua.specs import Quat, Vec3
from pyrua.tools.util.moving import commanded_pose, moved, run_through, shown, target_pose
from pyrua.tools.util.robot import Robot

NEEDS = ("two_arms",)


@frozen
class BothMoved:
    left: Moved
    right: Moved


def move_both(
    robot: Robot,
    left: Vec3,
    right: Vec3,
    left_quat_xyzw: Quat | None = None,
    right_quat_xyzw: Quat | None = None,
    speed: float | None = None,
) -> Motion[BothMoved]:
    """Move both tools to positions, on straight lines and in step."""
    arms = robot.body.arms[:2]
    starts = [commanded_pose(robot, arm) for arm in arms]
    ends = (
        target_pose(robot, arms[0], left, left_quat_xyzw),
        target_pose(robot, arms[1], right, right_quat_xyzw),
    )
    count = max(map(line_steps, starts, ends))
    rows = np.tile(robot.setpoint, (count, 1))
    for arm, start, end in zip(arms, starts, ends, strict=True):
        poses = interpolate(start, end, np.arange(count + 1) / count)
        own, columns = (
            follow(robot.kinematics, arm, poses[1:], robot.setpoint),
            robot.body.space.indices(arm.joints),
        )
        if len(own) < count:
            raise Refused(
                f"the {arm.name} tool can follow its line only as far as {shown(poses[len(own), :3, 3])}; "
                "stop short of there, or first move that arm alone with move_pose"
            )
        rows[:, columns] = own[:, columns]
    yield run_through(robot, rows, [*arms[0].joints, *arms[1].joints], speed)
    return BothMoved(moved(robot, arms[0], ends[0]), moved(robot, arms[1], ends[1]))
