"""Push along a straight line until something pushes back.

It goes at `speed` until it touches, then steps up to the force by the stiffness that it measures. A light
press goes slower, since a fast touch would overshoot. The tool stays where it stopped, still pressing. A
robot that reports no efforts stops when the tool falls behind its command, and its `force` is None.
"""

from attrs import frozen

from pyrua.errors import Refused
from pyrua.motion.lines import line
from pyrua.motion.transforms import transform, unit, vec3
from pyrua.results import Motion
from pyrua.specs import Vec3
from pyrua.tools.util.guarded import GuardedArm, check_force
from pyrua.tools.util.moving import check_direction, run_through, shown
from pyrua.tools.util.robot import Robot

FARTHEST, SLOWEST, FASTEST = 0.2, 0.001, 0.05


@frozen
class Pressed:
    """`contact`: it met the force before `max_travel`."""

    contact: bool
    force: float | None
    travel: float
    position: Vec3


def press(
    robot: Robot,
    direction: Vec3 = (0.0, 0.0, -1.0),
    force: float = 10.0,
    max_travel: float = 0.03,
    speed: float = 0.01,
    arm: str | None = None,
) -> Motion[Pressed]:
    """Push the tool along a direction until it feels `force` (N), and stay there."""
    chosen = robot.body.arm(arm)
    check_direction("direction", direction)
    check_force(robot, force)
    if not 0 < max_travel <= FARTHEST:
        raise ValueError(f"max_travel {max_travel} must be above 0 and at most {FARTHEST} m")
    if not SLOWEST <= speed <= FASTEST:
        raise ValueError(f"speed {speed} must be from {SLOWEST} to {FASTEST} m/s")
    guarded = GuardedArm(robot, chosen)
    along = unit(direction)
    start = guarded.commanded
    rows, whole = line(robot.kinematics, chosen, transform(along * max_travel) @ start, robot.setpoint)
    if not whole:
        raise Refused(f"the arm cannot go {max_travel} m along {shown(along)}; give a smaller max_travel")
    if refusal := robot.refusal(run_through(robot, rows, chosen.joints, speed)):
        raise Refused(f"{refusal}; give a smaller max_travel")

    contact = yield from guarded.press(along, force, max_travel, speed)
    position = robot.tool_pose(chosen)[:3, 3]
    return Pressed(contact, guarded.force(along), float((position - start[:3, 3]) @ along), vec3(position))
