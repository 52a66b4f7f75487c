"""Push along a straight line until something pushes back.

The force is worked out from the joints' efforts, less the arm's own weight, and counts from the start
of the call: start clear of the surface. It goes at `speed` until it touches, then creeps up to the
force, and eases off if it has overshot. The first touch on something hard peaks higher the faster it is. The
tool stays where it stopped, still pressing. A robot that reports no efforts stops when the tool falls behind
its command, and its `force` is None.
"""

import math

import numpy as np
from attrs import frozen

from pyrua.contract import Run, StopCondition
from pyrua.errors import Refused
from pyrua.motion.chain import Chain
from pyrua.motion.lines import line
from pyrua.motion.timing import resample
from pyrua.motion.transforms import Array, to_matrix, transform, unit, vec3
from pyrua.results import Motion
from pyrua.specs import Arm, Vec3
from pyrua.tools.util.moving import check_direction, commanded_pose, run_through, shown
from pyrua.tools.util.robot import Robot

STRONGEST, FARTHEST, SLOWEST, FASTEST = 60.0, 0.2, 0.001, 0.05
STRETCH = 0.01  # metres after which the arm's weight is allowed for again
SHORTEST = 0.3  # seconds for a stretch
TOUCH, LEAST_STEP = 4.0, 1.0  # newtons: what counts as a touch, and the least that stands out from noise
CREEP = 0.004  # m/s, once it has touched
STIFFEST, EASINGS = 30_000.0, 5  # it eases off as if the contact had this many N/m, at most so many times
LAG, DELAY = 0.002, 0.1  # the tool is blocked when it is behind by this, on top of this many seconds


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
    _check(direction, force, max_travel, speed)
    along, start = unit(direction), commanded_pose(robot, chosen)
    rows, whole = line(robot.kinematics, chosen, transform(along * max_travel) @ start, robot.setpoint)
    if not whole:
        raise Refused(f"the arm cannot go {max_travel} m along {shown(along)}; give a smaller max_travel")
    if refusal := robot.refusal(run_through(robot, rows, chosen.joints, speed)):
        raise Refused(f"{refusal}; give a smaller max_travel")

    at_rest = _push(robot, chosen, along)
    felt = None if at_rest is None else 0.0
    travel = 0.0

    def advance(length: float, pace: float, stops: tuple[StopCondition, ...]) -> Motion[None]:
        nonlocal felt, travel
        rows = line(robot.kinematics, chosen, transform(along * (travel + length)) @ start, robot.setpoint)[0]
        yield _gently(robot, chosen, rows, max(math.pi / 2 * abs(length) / pace, SHORTEST), stops)
        travel = float((commanded_pose(robot, chosen) - start)[:3, 3] @ along)
        now = _push(robot, chosen, along)
        felt = None if now is None or at_rest is None else now - at_rest

    blocked = False
    for _ in range(round(4 * FARTHEST / STRETCH)):
        touching = felt is not None and felt > TOUCH / 2
        pace = min(speed, CREEP) if touching else speed
        more = None if felt is None else max((force if touching else min(force, TOUCH)) - felt, LEAST_STEP)
        yield from advance(min(STRETCH, max_travel - travel), pace, _stops(robot, chosen, along, pace, more))
        blocked = "tracking" in (robot.state.stopped_by or "") or (felt is not None and felt >= force)
        if blocked or travel >= max_travel - 2e-4:
            break
    for _ in range(EASINGS):
        if felt is None or felt < force + TOUCH:
            break
        yield from advance((force - felt) / STIFFEST, CREEP, ())
    position = robot.tool_pose(chosen)[:3, 3]
    return Pressed(blocked, felt, float((position - start[:3, 3]) @ along), vec3(position))


def _check(direction: Vec3, force: float, max_travel: float, speed: float) -> None:
    check_direction("direction", direction)
    if not 0 < force <= STRONGEST:
        raise ValueError(f"force {force} must be above 0 and at most {STRONGEST:g} N")
    if not 0 < max_travel <= FARTHEST:
        raise ValueError(f"max_travel {max_travel} must be above 0 and at most {FARTHEST} m")
    if not SLOWEST <= speed <= FASTEST:
        raise ValueError(f"speed {speed} must be from {SLOWEST} to {FASTEST} m/s")


def _gently(robot: Robot, arm: Arm, rows: Array, seconds: float, stops: tuple[StopCondition, ...]) -> Run:
    """A run that speeds up and slows down smoothly, since a jolt would be felt as a force."""
    path = np.vstack([robot.setpoint, rows])[:, robot.body.space.indices(arm.joints)]
    times = robot.period * np.arange(1, math.ceil(seconds / robot.period) + 1)
    values = resample((1 - np.cos(np.pi * times / times[-1])) / 2, np.linspace(0, 1, len(path)), path)
    return Run(tuple(times.tolist()), tuple(map(tuple, values.tolist())), arm.joints, stop_on=stops)


def _slopes(robot: Robot, arm: Arm, along: Array) -> tuple[Array, Array]:
    """How far each joint turns per metre of the tool's travel, and how far each moves the tool per radian."""
    chain = Chain(robot.kinematics, arm, robot.q)
    jacobian = chain.forward(chain.q[None, chain.channels])[1][0]
    return np.linalg.pinv(jacobian, 1e-3)[:, :3] @ along, along @ jacobian[:3]


def _push(robot: Robot, arm: Arm, along: Array) -> float | None:
    """The tool's force: the work of the motors per metre of travel, less the work of lifting the arm."""
    if robot.state.efforts is None:
        return None
    joints, turns = robot.body.space.indices(arm.joints), _slopes(robot, arm, along)[0]
    q, step = np.array([robot.q, robot.q]), 1e-5
    q[1, joints] += step * turns
    moments = np.array([link.mass * to_matrix(link.center_of_mass)[:, 3] for link in robot.body.links])
    before, after = 9.81 * (robot.kinematics.link_poses(q)[:, :, 2] * moments).sum(axis=(1, 2))
    return float(np.array(robot.state.efforts, float)[joints] @ turns - (after - before) / step)


def _stops(
    robot: Robot, arm: Arm, along: Array, speed: float, more: float | None
) -> tuple[StopCondition, ...]:
    """Ends a run when the tool is blocked, or its force has changed by `more` newtons."""
    turns, shifts = (dict(zip(arm.joints, each.tolist(), strict=True)) for each in _slopes(robot, arm, along))
    behind = StopCondition("tracking", shifts, LAG + DELAY * speed)
    return (behind,) if more is None else (StopCondition("effort", turns, more), behind)
