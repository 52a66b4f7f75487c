"""The guarded move that every contact tool is made of: slow, smooth, and ended by force or by lag."""

import math

import numpy as np

from pyrua.contract import Run, StopCondition
from pyrua.errors import Refused
from pyrua.motion.chain import Chain
from pyrua.motion.lines import follow, line, line_steps
from pyrua.motion.timing import resample
from pyrua.motion.transforms import Array, angle_between, interpolate, inverse, rotation_vector, transform
from pyrua.results import Motion
from pyrua.specs import Arm
from pyrua.tools.util.moving import commanded_pose, run_through, shown
from pyrua.tools.util.robot import Robot

STRETCH = 0.015  # metres of a press after which the force is read again
SHORTEST = 0.1  # seconds for a move
RADIUS = 0.05  # metres: a turn is as slow as a point at this radius would be
TOUCH = 4.0  # newtons that count as a touch
NOISE = 1.5  # and that stand out from noise
CREEP = 0.004  # m/s, once it has touched
SPEED_PER_NEWTON = 0.002  # m/s before it has: a faster touch on something hard overshoots the force
STIFFEST = 50_000.0  # N/m that a contact is taken to have, until it is measured
HEADROOM = 0.85  # the share of the cell's max_force that a press aims at, at most
LAG, DELAY = 0.002, 0.1  # the tool is blocked when it is behind by this, on top of this many seconds
FINE = 0.0005  # metres to which the free travel is found
# With no efforts, a touch is a lag at rest of this many metres for each radian of the tracking error.
RESTING_LAG = 0.025
LIGHT_STRETCH = 0.006  # in place of STRETCH, when only that lag can show a light touch
MOST_STEPS = 60


def check_force(robot: Robot, force: float) -> None:
    if not 0 < force <= robot.cell.max_force:
        raise ValueError(f"force {force} must be above 0 and at most {robot.cell.max_force:g} N")


class GuardedArm:
    """An arm that may touch things, with up to the cell's `max_force`.

    Make it before the contact: a small force or lag at that time is taken for the sensors' error.
    """

    def __init__(self, robot: Robot, arm: Arm) -> None:
        self.robot = robot
        self.arm = arm
        force = np.array(robot.state.forces.get(arm.name, (0.0,) * 6)[:3])
        free = np.linalg.norm(force) < TOUCH
        self._zero = force * free
        self._sag = (robot.tool_pose(arm) - self.commanded)[:3, 3] * free
        self._stiffness = STIFFEST

    @property
    def commanded(self) -> Array:
        return commanded_pose(self.robot, self.arm)

    @property
    def position(self) -> Array:
        """Where the tool is. A command to go there takes the servos' force off."""
        return np.asarray(self.robot.tool_pose(self.arm)[:3, 3] - self._sag)

    @property
    def overloaded(self) -> bool:
        """The last move met more than the cell allows, and the arm has backed off."""
        return (self.robot.state.stopped_by or "").startswith("contact")

    def force(self, along: Array) -> float | None:
        """How hard the tool pushes along a unit vector. None on a robot that reports no efforts."""
        wrench = self.robot.state.forces.get(self.arm.name)
        return None if wrench is None else float((self._zero - wrench[:3]) @ along)

    def lag(self, along: Array) -> float:
        """How far the tool is behind its command, along a unit vector."""
        return float((self.commanded[:3, 3] - self.position) @ along)

    def move(self, poses: Array, speed: float, stop_on: tuple[StopCondition, ...] = ()) -> Motion[bool]:
        """Goes through closely spaced poses (n, 4, 4), or on a line to one (4, 4). Returns if it arrived."""
        robot = self.robot
        start = self.commanded
        if poses.ndim == 2:
            count = line_steps(start, poses)
            poses = interpolate(start, poses, np.arange(1, count + 1) / count)
        path = np.vstack([robot.setpoint[robot.body.space.indices(self.arm.joints)], self._angles(poses)])
        before = np.concatenate([start[None], poses[:-1]])
        shifts = np.linalg.norm((poses - before)[:, :3, 3], axis=1)
        way = np.cumsum([0, *np.maximum(shifts, RADIUS * angle_between(poses, before)) + 1e-9])
        # It speeds up and slows down smoothly, since a jolt would be felt as a force.
        seconds = max(math.pi / 2 * way[-1] / speed, SHORTEST)
        times = robot.period * np.arange(1, math.ceil(seconds / robot.period) + 1)
        rows = resample(way[-1] * (1 - np.cos(np.pi * times / times[-1])) / 2, way, path)
        values = tuple(map(tuple, rows.tolist()))
        yield Run(tuple(times.tolist()), values, self.arm.joints, stop_on=stop_on, force=robot.cell.max_force)
        return robot.state.stopped_by is None

    def stops(self, along: Array, speed: float, change: float) -> tuple[StopCondition, ...]:
        """End a move when the force along a unit vector changes by `change`, or the tool falls behind."""
        chain = Chain(self.robot.kinematics, self.arm, self.robot.q)
        jacobian = chain.forward(chain.q[None, chain.channels])[1][0]
        turns = np.linalg.pinv(jacobian, 1e-3)[:, :3] @ along
        shifts = dict(zip(self.arm.joints, (along @ jacobian[:3]).tolist(), strict=True))
        if self.force(along) is None:
            return (StopCondition("tracking", shifts, LAG + DELAY * speed),)
        return (StopCondition("effort", dict(zip(self.arm.joints, turns.tolist(), strict=True)), change),)

    def free_travel(self, along: Array, most: float) -> tuple[float, str | None]:
        """How far along a unit vector the arm can reach and the gate allows, and why that is not `most`."""
        if (why := self._refusal(along * most)) is None:
            return most, None
        free = 0.0
        while most - free > FINE:
            middle = (free + most) / 2
            if self._refusal(along * middle):
                most = middle
            else:
                free = middle
        return max(free - FINE / 2, 0.0), why

    def _refusal(self, shift: Array) -> str | None:
        robot = self.robot
        goal = transform(shift) @ self.commanded
        rows, whole = line(robot.kinematics, self.arm, goal, robot.setpoint)
        if not whole:
            return f"the arm cannot go on to {shown(goal[:3, 3])} from this posture"
        return robot.refusal(run_through(robot, rows, self.arm.joints))

    def press(self, along: Array, force: float, max_travel: float, speed: float) -> Motion[bool]:
        """Pushes along a unit vector until it holds `force`. Returns False if it went `max_travel` first."""
        force = min(force, HEADROOM * self.robot.cell.max_force)
        start = self.commanded
        tolerance = max(0.1 * force, NOISE / 2)
        if self.force(along) is not None:
            speed = min(speed, max(force * SPEED_PER_NEWTON, CREEP))
        stretch = LIGHT_STRETCH if self.force(along) is None and force <= TOUCH else STRETCH
        for _ in range(MOST_STEPS):
            felt = self.force(along)
            travel = float((self.commanded - start)[:3, 3] @ along)
            short = force - (felt or 0.0)
            if felt is not None and abs(short) < tolerance and felt > NOISE:
                return True
            if short > 0 and travel > max_travel - 1e-4:
                return felt is None and self._held_back(along, TOUCH)
            touching = felt is not None and felt > min(TOUCH, force) / 2 + NOISE / 2
            pace = min(speed, CREEP) if touching else speed
            length = min(short / self._stiffness if touching else stretch, stretch, max_travel - travel)
            change = abs(short) + NOISE if touching else TOUCH
            goal = transform(along * (travel + length)) @ start
            arrived = yield from self.move(goal, pace, self.stops(along, pace, change))
            if self.overloaded or (felt is None and (not arrived or self._held_back(along, force))):
                return True
            if touching and arrived:
                self._measure_stiffness(length, (self.force(along) or 0.0) - (felt or 0.0))
            elif not arrived:
                self._stiffness = STIFFEST
        return (self.force(along) or 0.0) > NOISE

    def _held_back(self, along: Array, force: float) -> bool:
        touch = RESTING_LAG * self.robot.link.published.timing.tracking_error
        return self.lag(along) > touch * max(force / TOUCH, 1.0)

    def _measure_stiffness(self, length: float, change: float) -> None:
        measured = change / length if abs(change) > NOISE else self._stiffness / 2
        self._stiffness = max(measured, self._stiffness / 4, 100.0)

    def _angles(self, poses: Array) -> Array:
        """The joints at each pose. A Newton step removes IK's tolerance, which a stiff arm would feel."""
        robot = self.robot
        rows = follow(robot.kinematics, self.arm, poses, robot.setpoint)
        if len(rows) < len(poses):
            raise Refused(f"the arm cannot go on to {shown(poses[len(rows), :3, 3])} from this posture")
        chain = Chain(robot.kinematics, self.arm, robot.setpoint)
        angles = rows[:, chain.channels]
        reached, jacobians = chain.forward(angles)
        turns = np.array([rotation_vector(turn) for turn in (poses @ inverse(reached))[:, :3, :3]])
        errors = np.column_stack([(poses - reached)[:, :3, 3], turns * (not chain.short)])
        polished = angles + (np.linalg.pinv(jacobians, 1e-2) @ errors[..., None])[..., 0]
        return np.asarray(polished.clip(np.minimum(chain.lower, angles), np.maximum(chain.upper, angles)))
