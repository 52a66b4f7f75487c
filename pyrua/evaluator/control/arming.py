"""Whether the operator allows the robot to move, and for how long."""

import math
import time

from pyrua.errors import Refused

OPERATOR_STOP = "it was told to stop by the operator"


class Arming:
    """`reason` says why the robot was last disarmed. It is None while armed, and before the first arming."""

    def __init__(self) -> None:
        self.reason: str | None = None
        self._until: float | None = None
        self._stopped_at = -math.inf

    @property
    def armed(self) -> bool:
        return self._until is not None

    @property
    def expired(self) -> bool:
        return self._until is not None and time.monotonic() > self._until

    @property
    def seconds_left(self) -> float:
        """0 when disarmed, and infinite when the arming has no end."""
        return 0.0 if self._until is None else max(self._until - time.monotonic(), 1e-9)

    def check_order(self, asked_at: float) -> None:
        """Refuses a request to arm that was sent before the latest stop, and delayed past it."""
        if asked_at < self._stopped_at:
            raise Refused("the robot was stopped after this request to arm it was sent; arm it again")

    def arm(self, seconds: float) -> None:
        self._until = time.monotonic() + seconds
        self.reason = None

    def disarm(self, reason: str) -> None:
        self._until = None
        if reason == OPERATOR_STOP:
            self._stopped_at = time.monotonic()
        if self.reason != OPERATOR_STOP:
            self.reason = reason
