"""What ends a run early: its own stop conditions, and a joint or a base that has run into something."""

import math

import numpy as np
from attrs import define, evolve

from pyrua.contract import Observation, Timing
from pyrua.motion.transforms import Array
from pyrua.specs import Body

BLOCKED = {"rad": 0.2, "m": 0.05}  # a joint that is this far from its command is blocked
BASE_BLOCKED = (0.05, 0.1)  # metres and radians, beside what the base's delay explains
BASE_DELAY = 0.25  # seconds that a base may take to follow its command
BASE_SLIP = 1.5  # a base that makes 1 / this of its commanded way is not falling behind


@define(eq=False)
class Guard:
    """A stop condition, as weights on every channel, in force for the rows from `start` to `end`."""

    signal: str
    weights: Array
    limit: float
    start: int = 0
    end: int = 0
    baseline: Array | None = None

    def tripped(self, lag: Array, seen: Observation) -> bool:
        signal = lag
        if self.signal == "effort":
            efforts = np.nan_to_num(np.array(seen.efforts, float))  # an unknown one has no weight
            if self.baseline is None:
                self.baseline = efforts
            signal = efforts - self.baseline
        return bool(abs(self.weights @ signal) > self.limit)


class BaseGuard:
    """Adds up the driving and the turning that were commanded and that odometry did not show.

    The sum carries over from run to run, so short or slow pushes trip it too.
    """

    def __init__(self, columns: list[int], period: float) -> None:
        self._columns = columns
        self._period = period
        self.reset()

    def reset(self) -> None:
        self._place: Array | None = None
        self._shortfall = np.zeros(2)

    def blocked(self, command: Array, seen: Observation) -> bool:
        before = self._place
        self._place = np.array(seen.positions)[self._columns]
        if before is None:
            return False
        forward, left, turn = command[self._columns]
        x, y, yaw = self._place - before
        speeds = np.array([math.hypot(forward, left), abs(turn)])
        made = np.array([math.hypot(x, y), abs(math.remainder(yaw, math.tau))])
        self._shortfall = np.maximum(self._shortfall + speeds * self._period - BASE_SLIP * made, 0)
        if ((self._shortfall > BASE_BLOCKED + BASE_DELAY * speeds) & (speeds > 0)).any():
            self.reset()
            return True
        return False


class Guards:
    """`joints` are the channels that are expected to follow their command, which fingers are not."""

    def __init__(self, body: Body, timing: Timing, joints: list[int]) -> None:
        space = body.space
        self._space = space
        self._joints = joints
        self._positions = np.array([channel.kind == "position" for channel in space.channels])
        self._blocked = np.array([BLOCKED[space.channels[index].unit] for index in joints])
        self._base = BaseGuard(space.indices(body.base.channels), timing.period) if body.base else None
        self._active: list[Guard] = []

    def reset(self) -> None:
        """Forgets everything, for a new episode."""
        self._active = []
        if self._base:
            self._base.reset()

    def end(self, at: int) -> None:
        self._active = [evolve(guard, end=min(guard.end, at)) for guard in self._active]

    def add(self, guards: list[Guard], start: int, end: int) -> None:
        self._active += [evolve(guard, start=start, end=end) for guard in guards]

    def tripped(self, cursor: int, command: Array, seen: Observation) -> str | None:
        """Why the motion must stop now, if it must."""
        lag = np.where(self._positions, command - seen.positions, 0.0)
        self._active = [guard for guard in self._active if guard.end >= cursor]
        for guard in self._active:
            if guard.start < cursor and guard.tripped(lag, seen):
                return guard.signal
        excess = np.abs(lag[self._joints]) / self._blocked
        if excess.max(initial=0) > 1:
            return f"{self._space.names[self._joints[excess.argmax()]]} is blocked"
        if self._base and self._base.blocked(command, seen):
            return "the base is blocked"
        return None
