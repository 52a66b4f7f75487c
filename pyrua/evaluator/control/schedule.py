"""The commands to come, and the pace at which they are sent."""

import numpy as np
from attrs import evolve

from pyrua.contract import CommandSpace, Grip
from pyrua.motion.transforms import Array

RAMP = 2.0  # the most that the pace changes in a second


class Schedule:
    """`rows` are the last two that were begun, then those to come, of which the first is number `cursor`.

    At a `pace` below 1 a row takes more than a period, and the path stays the same. `sent` then lies between
    the first two rows, short of the second by the share `unsent`. So a new run never changes a step that has
    begun.
    """

    def __init__(self, space: CommandSpace, period: float, unramped: list[int]) -> None:
        self.kinds = np.array([channel.kind for channel in space.channels])
        self.period = period
        self.cursor = 0
        self.pace = 1.0
        self._unramped = unramped
        self._positions = self.kinds == "position"
        self._velocities = self.kinds == "velocity"
        self._efforts = self.kinds == "effort"
        self.rows = np.zeros((2, space.size))
        self.hold(self.rows[1])

    @property
    def moving(self) -> bool:
        return len(self.rows) > 2 or (self.unsent > 0 and not self._ended)

    @property
    def resting(self) -> Array:
        """The command in force, with no velocity."""
        return np.where(self._velocities, 0.0, self.sent)

    @property
    def outgoing(self) -> Array:
        """`sent`, with the end of its present ramp for each channel that cannot follow one."""
        command = self.sent.copy()
        for index in self._unramped:
            ways = np.sign(np.diff(self.rows[:, index]))
            if ways[0]:
                command[index] = self.rows[np.argmax(np.append(ways, 0) != ways[0]), index]
        return command

    def hold(self, command: Array) -> None:
        """Drops every row to come. A push that opens fingers, and was to end, ends now."""
        command = np.where(self._efforts & (self.rows[-1] <= 0), np.minimum(command, 0), command)
        self.rows = np.array([command, command])
        self.sent = command
        self.unsent = 0.0
        self._strain = np.zeros((2, 2))
        self._rate = self.pace
        self._ended = True  # whether the second row is one of rest
        self._grips: dict[int, Grip] = {}
        self._grip_speed: float | None = None

    def load(self, at: int, rows: Array, strain: Array, grip: Grip) -> None:
        """Puts rows in place of those from number `at` on. `strain` is that of the gate's `CheckedRun`."""
        if not self.moving:
            self._rate = self.pace
        kept = 2 + at - self.cursor
        self.rows = np.concatenate([self.rows[:kept], rows])
        self._strain = np.concatenate([self._strain[:kept], strain])
        self._grips = {number: each for number, each in self._grips.items() if number < at} | {at: grip}

    def advance(self) -> Grip:
        """Sets `sent` to the next period's command, and returns the grip settings that go with it."""
        if not self.moving:
            self._rest()
            self.sent = self.rows[1]
            self.unsent = 0.0
            return Grip()
        change = self._rate_change()
        self._rate += change
        grip = None
        before = self.rows[1]
        share = min(self.unsent, self._rate)  # of this period's step, in the row that had begun
        self.unsent -= self._rate
        if self.unsent < -1e-9:
            grip = self._next_row()
            self.unsent += 1
        self.unsent = self.unsent if self.unsent > 1e-9 else 0.0
        self.sent = now = self.rows[1]
        if self.unsent or self._rate != 1:
            others = np.where(self._velocities, share * before + (self._rate - share) * now, now)
            self.sent = np.where(self._positions, now + self.unsent * (self.rows[0] - now), others)
        return self._paced(grip, change != 0)

    def _rate_change(self) -> float:
        """Toward the pace, with only the acceleration that the rows leave spare.

        At a rate r, rows take at most r times their `load`. A change d takes d times their `momentum` more.
        """
        if self._rate == self.pace or len(self.rows) == 2:
            return 0.0
        load, momentum = self._strain[1:3].max(axis=0).tolist()
        spare = max(1 - self._rate * load, 0) / max(load + momentum, 1e-9)
        most: float = min(spare, RAMP * self.period)
        return min(max(self.pace - self._rate, -most), most)

    def _next_row(self) -> Grip | None:
        if len(self.rows) == 2:
            self._rest()
            return None
        self.rows = self.rows[1:]
        self._strain = self._strain[1:]
        self._ended = False
        self.cursor += 1
        return self._grips.pop(self.cursor - 1, None)

    def _rest(self) -> None:
        self.rows = np.array([self.rows[1], np.where(self._velocities, 0.0, self.rows[1])])
        self._strain = np.array([(1.0, 0.0)] * 2)  # coming to rest may have taken the whole limit
        self._ended = True

    def _paced(self, grip: Grip | None, changed: bool) -> Grip:
        """Slows force-driven fingers with the pace, so that a timed push goes no farther than was checked."""
        if grip is not None:
            self._grip_speed = grip.speed
        if self._grip_speed and (changed or grip is not None) and self._efforts.any():
            return evolve(grip or Grip(), speed=self._grip_speed * self._rate)
        return grip or Grip()
