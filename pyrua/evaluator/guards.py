"""What ends a run early: its own stop conditions, and a joint that has run into something."""

import numpy as np
from attrs import define, evolve

from pyrua.contract import Observation, Timing
from pyrua.motion.transforms import Array
from pyrua.specs import Body

BLOCKED = {"rad": 0.2, "m": 0.05}  # a joint that is this far from its command is blocked


@define(eq=False)
class Guard:
    """A stop condition, as weights on every channel, in force for the rows from `start` to `end`."""

    signal: str
    weights: Array
    limit: float
    start: int = 0
    end: int = 0
    baseline: Array | None = None


class Guards:
    """`joints` are the channels that are expected to follow their command, which fingers are not."""

    def __init__(self, body: Body, timing: Timing, joints: list[int]) -> None:
        space = body.space
        self._space, self._joints = space, joints
        self._positions = np.array([channel.kind == "position" for channel in space.channels])
        self._blocked = np.array([BLOCKED[space.channels[index].unit] for index in joints])
        self._active: list[Guard] = []

    def end(self, at: int) -> None:
        self._active = [evolve(guard, end=min(guard.end, at)) for guard in self._active]

    def add(self, guards: list[Guard], start: int, end: int) -> None:
        self._active += [evolve(guard, start=start, end=end) for guard in guards]

    def tripped(self, cursor: int, command: Array, seen: Observation) -> str | None:
        """Why the motion must stop now, if it must."""
        lag = np.where(self._positions, command - seen.positions, 0.0)
        self._active = [guard for guard in self._active if guard.end >= cursor]
        for guard in self._active:
            if guard.start < cursor:
                signal = lag
                if guard.signal == "effort":
                    efforts = np.array(seen.efforts)
                    guard.baseline = efforts if guard.baseline is None else guard.baseline
                    signal = efforts - guard.baseline
                if abs(guard.weights @ signal) > guard.limit:
                    return guard.signal
        excess = np.abs(lag[self._joints]) / self._blocked
        if excess.max(initial=0) > 1:
            return f"{self._space.names[self._joints[excess.argmax()]]} is blocked"
        return None
