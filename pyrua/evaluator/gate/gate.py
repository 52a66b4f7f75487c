"""The gate: turns a run into one command for each period, or refuses it whole with the reason.

It knows the body and the cell, and nothing of the scene. Inside, a base's velocities are integrated into
distances, so that one timing rule ramps joints and base alike.
"""

from functools import lru_cache

import numpy as np
from attrs import evolve, frozen

from pyrua.contract import Grip, Observation, Run
from pyrua.errors import Refused
from pyrua.evaluator.gate import checks
from pyrua.evaluator.guards import Guard
from pyrua.motion import timing
from pyrua.motion.collision import Collider
from pyrua.motion.kinematics import Kinematics
from pyrua.motion.transforms import Array
from pyrua.specs import Body, Cell

MAX_SECONDS = 300.0
FEW = 3  # so few rows are remembered one by one: a single command meets the same ones five times


@frozen(eq=False)
class CheckedRun:
    """`rows` take the place of the commands to come, after the first `keep` of those."""

    keep: int
    rows: Array
    guards: list[Guard]


class Gate:
    def __init__(self, body: Body, cell: Cell, period: float) -> None:
        self.body, self.cell, self.period = body, cell, period
        self.kinematics = Kinematics(body)
        self.collider = Collider(self.kinematics, cell)
        self.kinds = np.array([channel.kind for channel in body.space.channels])
        self.base = body.space.indices(body.base.channels if body.base else ())
        self.hands = body.space.indices([name for hand in self.kinematics.hands for name in hand.channels])

        rated = {joint.name: joint.velocity for joint in body.joints}
        speed, acceleration = np.empty((2, body.space.size))
        for index, channel in enumerate(body.space.channels):
            share = cell.tool_speed / cell.joint_speed if channel.unit == "m" else 1.0  # a slide's limit
            speed[index] = min(cell.joint_speed * share, rated.get(channel.name) or np.inf)
            acceleration[index] = cell.joint_acceleration * share
        for hand in self.kinematics.hands:
            fingers = body.space.indices(hand.channels)
            speed[fingers], acceleration[fingers] = hand.speed, 2 * hand.speed / period
        if body.base:
            speed[self.base] = body.base.limits
            acceleration[self.base] = cell.base_acceleration * np.divide(
                body.base.limits, body.base.limits[0]
            )
        self._centre = lru_cache(16)(lambda row: self.kinematics.tool_centres(np.frombuffer(row)[None])[0])
        self.limits = timing.Limits(period, speed, acceleration, cell.tool_speed, self.tool_centres)

    def tool_centres(self, rows: Array) -> Array:
        """Each arm's tool centre (n, arms, 3), in the frame of the base."""
        if len(rows) <= FEW:
            return np.array([self._centre(row.tobytes()) for row in rows])
        return self.kinematics.tool_centres(rows)

    def plan(self, run: Run, commands: Array, seen: Observation, lead: int = 0) -> CheckedRun:
        """Checks and times a run. `commands` are the last two sent and those to come; `lead` more stay."""
        times, values, columns = checks.well_formed(run, self.body.space)
        guards = checks.stop_conditions(run.stop_on, self.body.space, seen)
        limits = self._limits_for(run.grip)

        fixed = min(2 + lead, len(commands))
        commands = commands[:fixed] if run.mode == "replace" else commands
        running = np.where(self.kinds == "effort", 0.0, commands)
        running[:, self.base] = np.cumsum(commands[:, self.base], axis=0) * self.period
        if run.mode == "replace":
            running = np.concatenate([running, timing.brake(running[-2], running[-1], self.limits)])

        targets = np.tile(np.where(self.kinds == "position", running[-1], commands[-1]), (len(times), 1))
        targets[:, self.base] = 0
        targets[1:, columns] = values
        checks.within_limits(targets, self.body.space)
        waypoints = np.where(self.kinds == "effort", 0.0, targets)
        distances = np.cumsum(targets[:, self.base] * np.diff(times, prepend=0)[:, None], axis=0)
        waypoints[:, self.base] = running[-1, self.base] + distances
        self._within_time(timing.least_durations(waypoints, times, limits).sum() + len(running) * self.period)
        checks.inside_box(self.tool_centres(waypoints[[0, -1]]), self.body, self.cell, "end")

        following = timing.time_path(waypoints, times, limits)
        path = np.concatenate([running[: fixed - 2], timing.blend(running[fixed - 2 :], following, limits)])
        self._within_time(len(path) * self.period)
        start = fixed if run.mode == "replace" else min(len(path) - len(following.rows), len(running))

        rows = path.copy()
        rows[1:, self.base] = np.diff(path[:, self.base], axis=0) / self.period
        efforts = np.concatenate([commands, np.tile(commands[-1], (len(path) - len(commands), 1))])
        own = min(len(path) - len(running), len(following.rows))  # an effort waits for the run before to end
        efforts[-own:] = targets[following.toward[-own:].astype(int)]
        rows[:, self.kinds == "effort"] = efforts[:, self.kinds == "effort"]

        checks.inside_box(self.tool_centres(path[start - 1 :]), self.body, self.cell, "pass")
        swept = self.swept(rows[1:], np.array(seen.positions))[start - 2 :]
        checks.clear(self.collider, swept, self.period)
        return CheckedRun(start - 2, rows[start:], guards)

    def _limits_for(self, grip: Grip) -> timing.Limits:
        checks.grip_settings(grip, self.kinematics.hands)
        speed = self.limits.speed.copy()
        speed[self.hands] = np.minimum(speed[self.hands], grip.speed or np.inf)
        return evolve(self.limits, speed=speed)

    def _within_time(self, seconds: float) -> None:
        if not seconds <= MAX_SECONDS:
            raise Refused(f"the motion would last {seconds:.4g} s; at most {MAX_SECONDS:.0f} s may be queued")

    def swept(self, rows: Array, measured: Array) -> Array:
        """The configurations that commands lead through, the first of which is in force now."""
        q = np.where(self.kinds == "effort", measured, rows)
        # Fingers that are not told to close further stay at least as open as what they hold.
        hands = q[:, self.hands]
        q[:, self.hands] = np.where(hands < hands[0], hands, np.maximum(hands, measured[self.hands]))
        if self.base:
            forward, left, turn = rows[1:, self.base].T * self.period
            yaw = measured[self.base[2]] + np.cumsum(turn) - turn / 2
            shift = (forward + 1j * left) * np.exp(1j * yaw)
            steps = np.vstack([measured[self.base], np.column_stack([shift.real, shift.imag, turn])])
            q[:, self.base] = np.cumsum(steps, axis=0)
        return q
