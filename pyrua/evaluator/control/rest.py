"""Decides from measured velocities whether the robot is at rest."""

import numpy as np

from pyrua.contract import CommandSpace, Observation

MAX_ANGULAR_SPEED = 0.01  # rad/s
MAX_LINEAR_SPEED = 0.002  # m/s
REST_PERIODS = 3
SETTLE_SECONDS = 1.5


class RestDetector:
    """Counts consecutive slow periods, for all channels and for `limbs`, which leave out the hands."""

    def __init__(self, space: CommandSpace, period: float, limbs: list[int]) -> None:
        self._names = space.names
        self._period = period
        self._limbs = limbs
        self._thresholds = np.array(
            [MAX_ANGULAR_SPEED if "rad" in channel.unit else MAX_LINEAR_SPEED for channel in space.channels]
        )
        self.restart(at_rest=True)

    @property
    def limbs_at_rest(self) -> bool:
        return self._limb_periods >= REST_PERIODS

    @property
    def settling(self) -> bool:
        """Some channel still moves, and the time allowed for settling has not run out."""
        return self._all_periods < REST_PERIODS and self._idle_periods * self._period < SETTLE_SECONDS

    def restart(self, at_rest: bool = False) -> None:
        self._all_periods = REST_PERIODS if at_rest else 0
        self._limb_periods = self._all_periods
        self._idle_periods = 0

    def update(self, seen: Observation, commanded: bool) -> None:
        """Takes one period's measurement. `commanded` is whether a motion was being sent."""
        if commanded:
            self.restart()
            return
        slow = np.abs(seen.velocities) < self._thresholds
        self._idle_periods += 1
        self._all_periods = self._all_periods + 1 if slow.all() else 0
        self._limb_periods = self._limb_periods + 1 if slow[self._limbs].all() else 0

    def fastest_limb(self, seen: Observation) -> str:
        excess = (np.abs(seen.velocities) / self._thresholds)[self._limbs]
        return self._names[self._limbs[int(excess.argmax())]]
