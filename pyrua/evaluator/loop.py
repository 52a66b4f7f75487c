"""The control loop: one command each period, stop conditions and the stop itself."""

from collections.abc import Callable, Sequence
from typing import Any, cast

import numpy as np
from attrs import define, evolve, frozen

from pyrua.contract import Backend, Episodic, Grip, JointCommand, Observation, Verdict
from pyrua.errors import PyruaError, Refused
from pyrua.motion.transforms import Array
from pyrua.specs import Body

STILL_TURN, STILL_SLIDE = 0.01, 0.002  # the speeds (rad/s, m/s) below which a channel is at rest
STILL_PERIODS = 3
SETTLE_SECONDS = 1.5
BLOCKED = {"rad": 0.2, "m": 0.05}  # a joint that is this far from its command has run into something
FRAMES_PER_SECOND = 10


@define(eq=False)
class Guard:
    """A stop condition, as weights on every channel."""

    signal: str
    weights: Array
    limit: float
    start: int = 0
    end: int = 0
    baseline: Array | None = None


@frozen(eq=False)
class Status:
    """`commands` are the last two that were sent, then those to come, of which the first is number `cursor`.

    `epoch` changes whenever those are thrown away. `stops` counts the stops that someone asked for, and
    `steps` the periods of this episode that were spent moving or settling.
    """

    observation: Observation
    commands: Array
    cursor: int
    epoch: int
    stops: int
    steps: int
    at_rest: bool
    fault: str | None


class Loop:
    """Drives a connected backend. `emit` takes each "state" and, from the camera `film`, each "frame"."""

    def __init__(
        self, backend: Backend, body: Body, emit: Callable[[str, Any], None], film: str | None
    ) -> None:
        self.backend, self.body, self.emit, self.film = backend, body, emit, film
        self.timing = backend.connect()
        channels = body.space.channels
        self.kinds = np.array([channel.kind for channel in channels])
        hands = {name for arm in body.arms if arm.hand for name in arm.hand.channels}
        self.joints = [
            i for i, each in enumerate(channels) if each.kind == "position" and each.name not in hands
        ]
        self.slow = np.array([STILL_TURN if "rad" in channel.unit else STILL_SLIDE for channel in channels])
        self.blocked = np.array([BLOCKED[channels[index].unit] for index in self.joints])
        self.cursor = self.epoch = self.stops = 0
        self.fault: str | None = None
        self._begin()

    def _begin(self) -> None:
        self.seen = self.backend.observe()
        self.commands = np.tile(np.where(self.kinds == "position", self.seen.positions, 0.0), (2, 1))
        self.guards: list[Guard] = []
        self.grips: dict[int, Grip] = {}
        self.stopped_by: str | None = None
        self.steps, self.still, self.idle = 0, STILL_PERIODS, 0

    @property
    def moving(self) -> bool:
        return len(self.commands) > 2

    @property
    def settled(self) -> bool:
        patient = self.still < STILL_PERIODS and self.idle * self.timing.period < SETTLE_SECONDS
        return not self.moving and not (patient and self.fault is None)

    def tick(self) -> None:
        """One control period. A backend that fails leaves the loop holding, until `recover`."""
        busy, grip = not self.settled, self.grips.pop(self.cursor, Grip())
        if self.moving:
            self.commands, self.cursor, self.still, self.idle = self.commands[1:], self.cursor + 1, -1, 0
        else:
            self.commands, self.idle = np.array([self.commands[1], self._resting()]), self.idle + 1
        try:
            if self.fault is None:
                self.backend.command(JointCommand(tuple(self.commands[1].tolist()), grip=grip))
            self.seen = self.backend.observe()
        except Exception as error:
            if self.fault is None:
                self.fault = f"the backend failed: {error}"
                self.halt(self.fault)
            return
        self.still = self.still + 1 if (np.abs(self.seen.velocities) < self.slow).all() else 0
        if busy:
            self.steps += 1
            if reason := self._tripped():
                self.halt(reason)
            self.emit("state", self._described(self.seen))
            if self.film and self.steps % max(round(1 / FRAMES_PER_SECOND / self.timing.period), 1) == 0:
                self.emit("frame", self.backend.observe([self.film]))

    def _resting(self) -> Array:
        return np.where(self.kinds == "velocity", 0.0, self.commands[1])

    def _tripped(self) -> str | None:
        lag = np.where(self.kinds == "position", self.commands[1] - self.seen.positions, 0.0)
        self.guards = [guard for guard in self.guards if guard.end >= self.cursor]
        for guard in self.guards:
            if guard.start < self.cursor:
                signal = lag
                if guard.signal == "effort":
                    efforts = np.array(self.seen.efforts)
                    guard.baseline = efforts if guard.baseline is None else guard.baseline
                    signal = efforts - guard.baseline
                if abs(guard.weights @ signal) > guard.limit:
                    return guard.signal
        excess = np.abs(lag[self.joints]) / self.blocked
        if excess.max(initial=0) > 1:
            return f"{self.body.space.names[self.joints[excess.argmax()]]} is blocked"
        return None

    def _described(self, seen: Observation) -> Observation:
        command = tuple((self.commands[1] if self.moving else self._resting()).tolist())
        return evolve(seen, command=command, moving=self.moving, stopped_by=self.stopped_by)

    # What the evaluator calls.

    def status(self, cameras: Sequence[str] = ()) -> Status:
        seen = self._described(self.backend.observe(cameras) if cameras else self.seen)
        at_rest = not self.moving and self.still >= STILL_PERIODS
        return Status(
            seen, self.commands, self.cursor, self.epoch, self.stops, self.steps, at_rest, self.fault
        )

    def load(self, epoch: int, at: int, rows: Array, grip: Grip, guards: list[Guard], replace: bool) -> bool:
        """Puts checked rows in place of the commands from number `at` on. False if it is too late."""
        if self.fault:
            raise Refused(f"{self.fault}; the operator must run `pyrua operator recover`")
        if epoch != self.epoch or at < self.cursor:
            return False
        if not self.moving:
            self.guards = []
        elif replace:
            self.guards = [evolve(guard, end=min(guard.end, at)) for guard in self.guards]
        self.guards += [evolve(guard, start=at, end=at + len(rows)) for guard in guards]
        self.grips = {number: each for number, each in self.grips.items() if number < at} | {at: grip}
        self.commands = np.concatenate([self.commands[: 2 + at - self.cursor], rows])
        self.stopped_by = None
        return True

    def halt(self, reason: str) -> None:
        """Drops every command to come. Joints keep their measured pose, hands their grip; the base stops."""
        now = self._resting()
        now[self.joints] = np.array(self.seen.positions)[self.joints]
        self.commands, self.guards, self.grips = np.array([now, now]), [], {}
        self.epoch, self.stopped_by, self.still, self.idle = self.epoch + 1, reason, 0, 0
        try:
            self.backend.hold()
        except Exception as error:
            self.fault = self.fault or f"the backend failed to hold: {error}"

    def stop(self) -> None:
        self.stops += 1
        self.halt("stop")

    def recover(self) -> None:
        self.seen, self.fault = self.backend.observe(), None
        self.halt("recover")

    def reset(self, seed: int) -> None:
        self._episodic().reset(seed)
        self.epoch, self.fault = self.epoch + 1, None
        self._begin()

    def verdict(self) -> Verdict:
        return self._episodic().verdict()

    def _episodic(self) -> Episodic:
        if not hasattr(self.backend, "verdict"):
            raise PyruaError("this backend has no scene of its own to reset or judge")
        return cast(Episodic, self.backend)
