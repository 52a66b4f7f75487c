"""Times a run: one command for each period, joined to the motion that is under way.

A *path* is commands with a base's velocities integrated into distances and with efforts at 0, so that one
timing rule ramps joints and base alike.
"""

from enum import Enum, auto

import numpy as np
from attrs import evolve, frozen

from pyrua.contract import Grip
from pyrua.evaluator.gate.model import Model
from pyrua.evaluator.gate.request import ParsedRun
from pyrua.motion import timing
from pyrua.motion.balance import Sway
from pyrua.motion.transforms import Array, unit

SENT = 2  # the commands at the head of the queue that have gone out, which give the present velocity
GENTLEST = 100  # the most by which accelerations are divided to keep a mobile robot's balance
TURNING_SHARE = 0.5  # of the balance, for a curve that has to be slowed
ONWARD = 0.5  # the least cosine between a motion and a run that carries it on


class Joining(Enum):
    """How a run follows the motion under way."""

    CARRIED = auto()
    """As `BLENDED`, but a replaced motion slows no faster than a run that carries it on speeds up."""
    BLENDED = auto()
    """A replaced motion brakes in a straight line. The run starts while the motion slows."""
    ON_PATH = auto()
    """The motion comes to rest on its own, checked path first."""


@frozen(eq=False)
class Queue:
    """The `commands` that were last sent and those to come. It is too late to change the first `fixed`.

    The share `unsent` of the step to the last one that was sent is still to come.
    """

    commands: Array
    fixed: int
    unsent: float
    measured: Array


@frozen(eq=False)
class Targets:
    """A run's `rows` for every channel, after one for where it starts, and the same as a `path`.

    `running` is the path that it follows on from, and `seconds` the least that the two take.
    """

    rows: Array
    path: Array
    running: Array
    seconds: float


@frozen(eq=False)
class Candidate:
    """The whole queue as it would be, in `rows`. Those from `start` on are new.

    `path` is the new part, with the two rows before it and one of rest after it. `centres` (n, arms, 3) and
    `sway` are for that path. The run's `grip` settings apply from `start`.
    """

    queue: Queue
    rows: Array
    start: int
    grip: Grip
    path: Array
    centres: Array
    sway: Sway | None


class Planner:
    """Plans one run."""

    def __init__(self, model: Model, run: ParsedRun, queue: Queue, joining: Joining) -> None:
        self._model = model
        self._run = run
        self._queue = queue
        self._joining = joining
        self._limits = model.limits
        if run.grip.speed:
            speed = model.limits.speed.copy()
            speed[model.hands] = np.minimum(speed[model.hands], run.grip.speed)
            self._limits = evolve(model.limits, speed=speed)
        self._kept = queue.commands[: queue.fixed] if run.replace else queue.commands
        self.targets = self._targets(self._limits)

    def candidate(self) -> Candidate:
        """The quickest timing that the limits and a mobile robot's balance allow."""
        limits = self._limits
        candidate = self._timed(self.targets, limits)
        while candidate.sway and candidate.sway.load.max() > 1:
            limits = self._gentler(limits, candidate.sway)
            if (limits.acceleration * GENTLEST < self._limits.acceleration).any():
                break
            candidate = self._timed(self._targets(limits), limits)
        return candidate

    def _targets(self, limits: timing.Limits) -> Targets:
        model = self._model
        run = self._run
        running = self._running(limits)
        rows = np.empty((len(run.times), model.body.space.size))
        rows[:] = np.where(model.positions, running[-1], self._kept[-1] * model.efforts)
        rows[1:, run.columns] = run.values
        path = np.where(model.efforts, 0.0, rows)
        if model.base:
            distances = rows[:, model.base] * np.diff(run.times, prepend=0)[:, None]
            path[:, model.base] = running[-1, model.base] + distances.cumsum(axis=0)
        seconds = timing.least_durations(path, run.times, limits).sum() + len(running) * model.period
        return Targets(rows, path, running, float(seconds))

    def _running(self, limits: timing.Limits) -> Array:
        """The path of the motion under way, to where it comes to rest."""
        model = self._model
        fixed = self._queue.fixed
        path = np.where(model.efforts, 0.0, self._queue.commands)
        if model.base:
            path[:, model.base] = path[:, model.base].cumsum(axis=0) * model.period
        if not self._run.replace:
            return path
        if self._joining is Joining.ON_PATH:
            braking = timing.brake_along(path[fixed - SENT :], limits)
        else:
            braking = timing.brake(path[fixed - 2], path[fixed - 1], limits)
        return np.concatenate([path[:fixed], braking])

    def _timed(self, targets: Targets, limits: timing.Limits) -> Candidate:
        model = self._model
        running = targets.running
        fixed = self._queue.fixed
        following = timing.time_path(targets.path, self._run.times, limits)
        slowing = running[fixed - SENT :]
        if self._joining is Joining.ON_PATH:
            following = evolve(following, ramp=0)
        elif self._joining is Joining.CARRIED:
            slowing, following = self._carried(targets, slowing, following, limits)
        joined = timing.blend(slowing, following, limits)
        path = np.concatenate([running[: fixed - SENT], joined])
        start = fixed if self._run.replace else min(len(path) - len(following.rows), len(running))

        own = min(len(path) - len(running), len(following.rows))  # an effort waits for the run before
        rows = self._commands(path, targets.rows[following.toward[-own:].astype(int)])

        new = np.concatenate([path[start - SENT :], path[-1:]])
        if np.array_equal(new[SENT:-1], following.rows):  # nothing was blended in
            timed = following.tools[:, : len(model.body.arms)]
            centres = np.concatenate([model.tool_centres(new[:SENT]), timed, timed[-1:]])
        else:
            centres = model.tool_centres(new)
        sway = model.balance.sway(new, model.period) if model.balance else None
        return Candidate(self._queue, rows, start, self._run.grip, new, centres, sway)

    def _carried(
        self, targets: Targets, braking: Array, following: timing.Trajectory, limits: timing.Limits
    ) -> tuple[Array, timing.Trajectory]:
        """Spreads the braking over the run's own ramp, if the run goes on the same way.

        Braking at the limit cancels all of a run's acceleration, so a stream of runs would gain no speed.
        """
        if following.ramp <= len(braking) - SENT:
            return braking, following
        before, now = braking[:SENT]
        gentle = np.concatenate([braking[:SENT], timing.brake(before, now, limits, following.ramp)])
        base = self._model.base
        waypoints = np.concatenate([gentle[-1:], targets.path[1:]])
        waypoints[1:, base] += gentle[-1, base] - braking[-1, base]  # its distances count from its rest
        scale = np.maximum(limits.speed, timing.TINY)
        if unit((now - before) / scale) @ unit((waypoints[1] - waypoints[0]) / scale) < ONWARD:
            return braking, following
        return gentle, timing.time_path(waypoints, self._run.times, limits, following.ramp)

    def _commands(self, path: Array, aims: Array) -> Array:
        """A path as commands. Its last rows take their efforts from `aims`, and the rest keep theirs."""
        model = self._model
        rows = path.copy()
        if model.base:
            rows[0, model.base] = self._kept[0, model.base]
            rows[1:, model.base] = np.diff(path[:, model.base], axis=0) / model.period
        if model.efforts.any():
            earlier = self._kept[np.minimum(np.arange(len(path) - len(aims)), len(self._kept) - 1)]
            rows[:, model.efforts] = np.concatenate([earlier, aims])[:, model.efforts]
        return rows

    def _gentler(self, limits: timing.Limits, sway: Sway) -> timing.Limits:
        """Limits under which the same run would keep its balance, if its loads fall in proportion."""
        speed = limits.speed.copy()
        turning = sway.turning.max()
        if turning > TURNING_SHARE:
            speed[self._model.base] *= 0.9 * np.sqrt(TURNING_SHARE / turning)
        return evolve(limits, speed=speed, acceleration=limits.acceleration / (1.2 * sway.load.max()))
