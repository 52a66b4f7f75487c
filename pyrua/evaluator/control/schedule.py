"""The commands to come, and the pace at which they are sent."""

import numpy as np

from pyrua.contract import CommandSpace, Grip
from pyrua.motion.transforms import Array

RAMP = 2.0  # how much the pace may change in a second


class Schedule:
    """`rows` are the last two that were reached, then those to come, of which the first is number `cursor`.

    At a `pace` below 1 a row takes more than a period, and the path stays the same.
    """

    def __init__(self, space: CommandSpace, period: float, unramped: list[int]) -> None:
        self.kinds, self.period = np.array([channel.kind for channel in space.channels]), period
        self.cursor, self.pace, self._unramped = 0, 1.0, unramped
        self.hold(np.zeros(space.size))

    @property
    def moving(self) -> bool:
        return len(self.rows) > 2

    @property
    def resting(self) -> Array:
        """The command in force, with no velocity."""
        return np.where(self.kinds == "velocity", 0.0, self.sent)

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
        """Drops every row to come."""
        self.rows, self.sent = np.array([command, command]), command
        self._grips: dict[int, Grip] = {}
        self._rate, self._phase = self.pace, 0.0

    def load(self, at: int, rows: Array, grip: Grip) -> None:
        """Puts rows in place of those from number `at` on."""
        self._rate = self._rate if self.moving else self.pace
        self._grips = {number: each for number, each in self._grips.items() if number < at} | {at: grip}
        self.rows = np.concatenate([self.rows[: 2 + at - self.cursor], rows])

    def advance(self) -> Grip:
        """Sets `sent` to the next period's command, and returns the grip settings that go with it."""
        grip = self._grips.pop(self.cursor, Grip())
        if not self.moving:
            self.rows, self.sent, self._phase = np.array([self.rows[1], self.resting]), self.resting, 0.0
            return grip
        most = RAMP * self.period
        self._rate += min(max(self.pace - self._rate, -most), most)
        self._phase += self._rate
        if self._phase >= 1:
            self.rows, self.cursor, self._phase = self.rows[1:], self.cursor + 1, self._phase - 1
        self.sent = now = self.rows[1]
        if self._phase or self._rate < 1:
            ahead = self.rows[2] if self.moving else now
            velocities = np.where(self.kinds == "velocity", self._rate * ahead, now)
            self.sent = np.where(self.kinds == "position", now + self._phase * (ahead - now), velocities)
        return grip
