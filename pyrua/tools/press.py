"""Push along a straight line until something pushes back.

It goes at `speed` until it touches, then steps up to the force by the stiffness that it measures. A light
press goes slower, since a fast touch would overshoot. The tool stays where it stopped, still pressing. A
robot that reports no efforts stops when the tool falls behind its command, and its `force` is None.
It goes less than `max_travel` where the table, a keep-out or the arm's reach comes first. `contact` is
false if it went all the way.
"""

from attrs import frozen

from pyrua.errors import Refused
from pyrua.motion.transforms import unit, vec3
from pyrua.results import Motion
from pyrua.specs import Vec3
from pyrua.tools.util.guarded import GuardedArm, check_force
from pyrua.tools.util.moving import check_direction
from pyrua.tools.util.robot import Robot

FARTHEST, SLOWEST, FASTEST = 0.2, 0.001, 0.05
BY_LAG = "this robot measures no force: the tool fell behind its command, at an unknown force"
UNFELT = (
    "this robot measures no force, and feels only what holds the arm back. It misses a light touch, "
    "as of a thing that slides away or slips in the grip: look"
)
LEAST = 0.001  # metres of travel that are worth going


@frozen
class Pressed:
    contact: bool
    force: float | None
    travel: float
    position: Vec3
    note: str | None = None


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
    free, refusal = guarded.free_travel(along, max_travel)
    if refusal and free < LEAST:
        raise Refused(refusal)
    contact = yield from guarded.press(along, force, free, speed)
    position = robot.tool_pose(chosen)[:3, 3]
    notes = [] if contact or refusal is None else [f"it could go no further: {refusal}"]
    if (felt := guarded.force(along)) is None:
        notes.append(BY_LAG if contact else UNFELT)
    travel = float((position - start[:3, 3]) @ along)
    return Pressed(contact, felt, travel, vec3(position), "; ".join(notes) or None)
