"""Swing the tool round an axis: a door's hinge, a lid, a valve or a knob.

The tool turns with the arc, as a hand on a handle does, unless `turn_tool` is off. An axis through the
tool itself twists it on the spot. The arm is stiff, so a wrong axis strains what it holds: measure the
hinge, go part of the way, and look. A joint that falls behind its command ends the move.
"""

import math

import numpy as np
from attrs import evolve

from pyrua.contract import Run, StopCondition
from pyrua.errors import Refused
from pyrua.motion.lines import follow
from pyrua.motion.transforms import rotation, transform, unit
from pyrua.results import Motion, Moved
from pyrua.specs import Vec3
from pyrua.tools.util.moving import check_angle, check_finite, check_speed, commanded_pose, moved, run_through
from pyrua.tools.util.robot import Robot

STEP = 0.01, 0.04  # metres and radians from one waypoint to the next
BEHIND = 0.06  # radians by which a joint may trail its command
FARTHEST = 5.0


def follow_arc(
    robot: Robot,
    center: Vec3,
    axis: Vec3,
    angle: float,
    turn_tool: bool = True,
    arm: str | None = None,
    speed: float = 0.1,
) -> Motion[Moved]:
    """Swing the tool by `angle` (right-handed) about the line through `center` along `axis`."""
    chosen = robot.body.arm(arm)
    check_finite("center", center)
    check_finite("axis", axis)
    check_angle("angle", angle)
    check_speed(speed)
    if np.linalg.norm(axis) < 1e-6:
        raise ValueError(f"axis {list(axis)} points nowhere; [0, 0, 1] is a door's hinge")
    start = commanded_pose(robot, chosen)
    spoke = start[:3, 3] - center
    radius = float(np.linalg.norm(np.cross(unit(axis), spoke)))
    if radius > FARTHEST:
        raise ValueError(f"the axis is {radius:.1f} m from the tool; at most {FARTHEST:g} m makes an arc")
    count = int(abs(angle) * max(radius / STEP[0], 1 / STEP[1])) + 1
    turns = rotation(np.outer(np.arange(1, count + 1) / count * angle, unit(axis)))
    poses = transform(turns @ spoke + center, turns @ start[:3, :3] if turn_tool else start[:3, :3])
    rows = follow(robot.kinematics, chosen, poses, robot.setpoint)
    if len(rows) < count:
        most = math.trunc(100 * angle * len(rows) / count) / 100
        raise Refused(f"the arm can follow this arc only to an angle of {most}; go that far, or grip anew")
    yield until_blocked(run_through(robot, rows, chosen.joints, speed))
    return moved(robot, chosen, poses[-1])


def until_blocked(run: Run) -> Run:
    """The run, ended by any of its joints that falls behind."""
    stops = tuple(StopCondition("tracking", {joint: 1.0}, BEHIND) for joint in run.channels or ())
    return evolve(run, stop_on=stops)
