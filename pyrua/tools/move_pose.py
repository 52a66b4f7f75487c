"""Move a tool to a pose.

The tool frame sits between the fingertips, with z along the approach and y along the jaws, so
quat_xyzw [1, 0, 0, 0] points it straight down. A "line" keeps the tool on a straight line and turns it
the shortest way: use it near objects. A "joint" path goes straight in joint space, so the tool bows
out, but it passes where a line cannot. Neither flips the wrist, and neither knows of objects:
plan_path does.
"""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from pyrua.errors import Refused
from pyrua.motion.ik import solutions
from pyrua.motion.lines import flips, line
from pyrua.motion.paths import Space
from pyrua.motion.transforms import Array, to_quat
from pyrua.results import Motion, Moved
from pyrua.specs import Arm, Quat, Vec3
from pyrua.tools.util.moving import check_speed, moved, run_through, shown, target_pose
from pyrua.tools.util.robot import Robot

AT_LIMIT = 0.03  # radians


def move_pose(
    robot: Robot,
    position: Vec3,
    quat_xyzw: Quat | None = None,
    path: Literal["line", "joint"] = "line",
    arm: str | None = None,
    speed: float | None = None,
) -> Motion[Moved]:
    """Move the tool to a pose, blind to objects.

    Args:
        quat_xyzw: Default: as now. [1,0,0,0] points down.
        speed: m/s. Default: the limit.
    """
    chosen = robot.body.arm(arm)
    check_speed(speed)
    target, refusals = target_pose(robot, chosen, position, quat_xyzw), []
    for rows in _ways(robot, chosen, target, path):
        run = run_through(robot, rows, chosen.joints, speed)
        try:
            yield run
        except Refused as refusal:
            if robot.refusal(run) is None:
                raise  # the path is not at fault, so no other would do
            refusals.append(str(refusal))
        else:
            return moved(robot, chosen, target)
    kind = "straight line" if path == "line" else "joint path without a flip"
    reason = refusals[0] if refusals else f"no {kind} leads to {shown(position)} with that rotation"
    if not refusals and path == "line":
        reason += _limit_met(robot, chosen, target)
    advice = _advice(robot, chosen, target, path) if robot.episode.armed else ["the robot is also not armed"]
    raise Refused("; ".join([reason, *advice]))


def _ways(robot: Robot, arm: Arm, target: Array, path: str) -> Iterator[Array]:
    """The rows of each way to the target, best first."""
    if path == "line":
        rows, whole = line(robot.kinematics, arm, target, robot.setpoint)
        if whole:
            yield rows
    else:
        for solution in solutions(robot.kinematics, arm, target, robot.setpoint)[:3]:
            if solution.reached and not flips(robot.kinematics, arm, robot.setpoint, solution.q):
                yield solution.q[None]


def _limit_met(robot: Robot, arm: Arm, target: Array) -> str:
    """Names the joints that are at a limit where the line to the target ends."""
    kinematics = robot.kinematics
    q = np.vstack([robot.setpoint, line(kinematics, arm, target, robot.setpoint)[0]])[-1]
    spare = np.minimum(q - kinematics.lower, kinematics.upper - q)[robot.body.space.indices(arm.joints)]
    joints = [joint for joint, room in zip(arm.joints, spare, strict=True) if room < AT_LIMIT]
    return f" (at its limit: {', '.join(joints)})" if joints else ""


def _advice(robot: Robot, arm: Arm, target: Array, path: str) -> list[str]:
    """What would work instead. Each suggestion of a move has been put to the gate."""

    def works(pose: Array, kind: str) -> bool:
        ways = _ways(robot, arm, pose, kind)
        return any(robot.refusal(run_through(robot, rows, arm.joints)) is None for rows in ways)

    other, turned = "joint" if path == "line" else "line", target @ np.diag([-1.0, -1, 1, 1])
    if works(target, other):
        return [f"path={other!r} would work"]
    for kind in (path, other):
        if works(turned, kind):
            return [
                f"the same grip with the jaws swapped would work: {shown(to_quat(turned))}, path={kind!r}"
            ]
    best = solutions(robot.kinematics, arm, target, robot.setpoint)[0]
    if not best.reached:
        nearest = robot.kinematics.tool_pose(best.q, arm)
        for kind in path, other:
            if works(nearest, kind):
                pose = f"{shown(nearest[:3, 3])}, {shown(to_quat(nearest))}, path={kind!r}"
                return [f"it is out of reach, and the nearest pose is {pose}"]
        box = f"{list(robot.cell.box_min)} to {list(robot.cell.box_max)}"
        return [f"it is out of reach; positions are in metres, and the tool stays within {box}"]
    free = Space.empty(robot.collider, arm).fault(best.q) is None
    return ["the pose itself is in reach, so try plan_path"] if free else []
