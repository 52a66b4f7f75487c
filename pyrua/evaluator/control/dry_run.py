"""A backend wrapper that passes observations through, and sends no command."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np
from attrs import evolve

from pyrua.capabilities import BackendWrapper, Guidable, Parkable, Powered, Unramped
from pyrua.contract import Backend, JointCommand, Observation, Timing
from pyrua.specs import Body

T = TypeVar("T")


class DryRun(BackendWrapper):
    """Joints read as if every command had been followed, with no efforts. Pictures come with the true pose.

    It has the capabilities of the real backend, but for those that would power or move the robot.
    """

    def __init__(self, backend: Backend, body: Body) -> None:
        self.backend = backend
        self._positions = np.array([channel.kind == "position" for channel in body.space.channels])
        self._base = body.space.indices(body.base.channels if body.base else ())

    def connect(self) -> Timing:
        self._timing = self.backend.connect()
        self.restart()
        return self._timing

    def forward(self, kind: Callable[..., T]) -> T | None:
        return None if kind in (Powered, Guidable, Parkable, Unramped) else super().forward(kind)

    def restart(self) -> None:
        self._predicted = np.array(self.backend.observe().positions)
        self._time = 0.0

    def observe(self, cameras: Sequence[str] = ()) -> Observation:
        seen = self.backend.observe(cameras)
        if cameras:
            return seen
        time = self._time if self._timing.waits else seen.time
        still = (0.0,) * len(seen.positions)
        return evolve(
            seen, time=time, positions=tuple(self._predicted.tolist()), velocities=still, efforts=None
        )

    def command(self, command: JointCommand) -> None:
        values = np.array(command.values)
        period = self._timing.period
        self._predicted = np.where(self._positions, values, self._predicted)
        self._time += period
        if self._base:
            forward, left, turn = values[self._base] * period
            shift = complex(forward, left) * np.exp(1j * self._predicted[self._base[2]])
            self._predicted[self._base] += shift.real, shift.imag, turn

    def hold(self) -> None:
        """The robot has not moved."""

    def close(self) -> None:
        self.backend.close()
