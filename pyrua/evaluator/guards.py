"""What ends a run early: its own stop conditions, and contact."""

import math

import numpy as np
from attrs import define, evolve, frozen

from pyrua.contract import Observation, Timing, Values
from pyrua.evaluator.contact.forces import TOUCH, ForceGuard
from pyrua.evaluator.contact.lag import BaseGuard, LagGuard
from pyrua.evaluator.contact.retreat import Retreat
from pyrua.motion.transforms import Array
from pyrua.specs import Body, Cell

CONTACT = "contact"  # the reason for every halt by contact begins with this
SETTLING = 0.1  # seconds beyond the backend's delay in which a limb's last command still adds force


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


@frozen(eq=False)
class RunGuards:
    """A run's stop conditions, the `force` of the contact that it declares, and the cell that it runs in."""

    conditions: list[Guard]
    force: float | None
    cell: Cell


class Guards:
    """`joints` are the channels that are expected to follow their command, which fingers are not."""

    def __init__(self, body: Body, timing: Timing, joints: list[int]) -> None:
        space = body.space
        self._joints = joints
        self._positions = np.array([channel.kind == "position" for channel in space.channels])
        self._wheels = space.indices(body.base.channels if body.base else ())
        self._force = ForceGuard(body, timing)
        self._lag = LagGuard(body, timing, joints)
        self._base = BaseGuard(self._wheels, timing.period) if body.base else None
        self._retreat = Retreat(body, timing.period, joints)
        self._settling = math.ceil((timing.delay + SETTLING) / timing.period)

    def reset(self, command: Array, seen: Observation) -> None:
        """Forgets everything. Until the next run, nothing is taken to touch the robot."""
        self._active: list[Guard] = []
        self._runs: list[tuple[int, RunGuards]] = []  # by their first row; the first is in force
        self._command = command
        self._still_for = self._settling
        self._retreat_ends: int | None = None
        for part in self._force, self._lag, self._base, self._retreat:
            if part:
                part.reset()
        self._contact(0, command, seen)

    def forces(self, seen: Observation) -> dict[str, Values]:
        return self._force.forces(seen)

    def end(self, at: int) -> None:
        """Drops the guards of the rows from number `at` on."""
        self._active = [evolve(guard, end=min(guard.end, at)) for guard in self._active]
        self._runs = self._runs[:1] + [(start, run) for start, run in self._runs[1:] if start < at]
        self._retreat_ends = None

    def add(self, run: RunGuards, start: int, end: int) -> None:
        self._active += [evolve(guard, start=start, end=end) for guard in run.conditions]
        self._runs.append((start, run))
        if self._retreat_ends is not None:
            self._retreat_ends = min(self._retreat_ends, start)
        self._force.begin(run.cell)

    def update(self, cursor: int, command: Array, seen: Observation) -> str | None:
        """Takes every period's measurement, and says why a motion must stop now, if it must."""
        while len(self._runs) > 1 and self._runs[1][0] < cursor:
            del self._runs[0]
        contact = self._contact(cursor, command, seen)
        lag = np.where(self._positions, command - seen.positions, 0.0)
        self._active = [guard for guard in self._active if guard.end >= cursor]
        tripped = (
            guard.signal for guard in self._active if guard.start < cursor and guard.tripped(lag, seen)
        )
        return contact or next(tripped, None)

    def back_off(self, cursor: int, holding: Array, seen: Observation) -> Array:
        """The rows that take the load off, from number `cursor` on. Contact does not end them."""
        if not self._runs:
            return holding[None]
        rows = self._retreat.rows(holding, self._command, seen, self._runs[0][1].cell)
        self._retreat_ends = cursor + len(rows)
        return rows

    def _contact(self, cursor: int, command: Array, seen: Observation) -> str | None:
        moved = (command != self._command)[self._joints].any() or command[self._wheels].any()
        self._command = command
        self._still_for = 0 if moved else self._still_for + 1
        still = self._still_for >= self._settling
        declared = self._runs[0][1].force if self._runs else None
        felt = self._force.update(command, seen, declared, still)
        blocked = self._lag.update(command, seen, (declared or TOUCH) / TOUCH)
        if self._base and self._base.blocked(command, seen):
            blocked = f"{CONTACT}: the base is blocked"
        if self._retreat_ends is not None and cursor <= self._retreat_ends:
            if cursor == self._retreat_ends:
                self._force.accept()
            return None
        contact = felt or blocked
        clear = self._force.clear
        self._retreat.update(seen, not contact and (self._lag.clear if clear is None else clear))
        return contact
