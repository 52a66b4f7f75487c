"""The control loop: one command each period, arming, faults and the stop itself."""

import math
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from attrs import evolve, frozen

from pyrua.capabilities import (
    BackendWrapper,
    Brief,
    Describing,
    Episodic,
    Guidable,
    Hosted,
    Parkable,
    Powered,
    Recoverable,
    Replayable,
    SelfCalibrated,
    Simulated,
    Unramped,
    capability,
)
from pyrua.contract import Backend, Grip, JointCommand, Observation, Verdict
from pyrua.errors import EpisodeFinished, PyruaError, Refused
from pyrua.evaluator.control.schedule import Schedule
from pyrua.evaluator.guards import Guard, Guards
from pyrua.motion.transforms import Array
from pyrua.specs import Body, Camera

STILL_TURN, STILL_SLIDE = 0.01, 0.002  # the speeds (rad/s, m/s) below which a channel is at rest
STILL_PERIODS = 3
SETTLE_SECONDS = 1.5
FRAMES_PER_SECOND = 10
RECOVER = "the operator must run `pyrua operator recover`"
DISARMED = "the robot is not armed; ask the operator to run `pyrua operator arm`"


@frozen(eq=False)
class LoopStatus:
    """`commands` are the last two that were sent, then those to come, of which the first is number `cursor`.

    `epoch` changes whenever those are thrown away. `stops` counts the stops that clients must hear of, and
    `steps` the periods of this episode that were spent moving or settling. `ticks` are all of its periods.
    `armed_for` is in seconds, and 0 when disarmed. `finished` says why the backend has ended the episode.
    """

    observation: Observation
    commands: Array
    cursor: int
    epoch: int
    stops: int
    steps: int
    ticks: int
    at_rest: bool
    fault: str | None
    armed_for: float
    pace: float
    finished: str | None


class ControlLoop:
    """Drives a connected backend. `emit` takes each "state", "audit" entry and filmed "frame".

    A robot that is not armed gets no commands once it is at rest, unless its clock waits.
    """

    def __init__(self, backend: Backend, body: Body, emit: Callable[[str, Any], None]) -> None:
        self.backend, self.body, self.emit = backend, body, emit
        self.timing = backend.connect()
        channels = body.space.channels
        hands = {name for arm in body.arms if arm.hand for name in arm.hand.channels}
        hands |= {name for arm in body.arms for name in arm.digits}
        self.limbs = [index for index, each in enumerate(channels) if each.name not in hands]
        self.joints = [index for index in self.limbs if channels[index].kind == "position"]
        self.slow = np.array([STILL_TURN if "rad" in channel.unit else STILL_SLIDE for channel in channels])
        direct = capability(backend, Unramped)
        unramped = body.space.indices(direct.unramped if direct else ())
        self.schedule = Schedule(body.space, self.timing.period, unramped)
        self.guards = Guards(body, self.timing, self.joints)
        self.epoch = self.stops = 0
        self.camera: str | None = None
        self.armed_until: float | None = None
        self.driving = self.guided = self.confirming = False
        self._begin()

    def _begin(self) -> None:
        if isinstance(self.backend, BackendWrapper):
            self.backend.restart()
        self.seen = self.backend.observe()
        self.schedule.hold(np.where(self.schedule.kinds == "position", self.seen.positions, 0.0))
        self.guards.end(-1)
        self.fault: str | None = None
        self.finished: str | None = None
        self.stopped_by: str | None = None
        self.ticks = self.steps = self.idle = 0
        self.still = self.steady = STILL_PERIODS  # periods at rest: of every channel, and of all but hands

    @property
    def settled(self) -> bool:
        patient = self.still < STILL_PERIODS and self.idle * self.timing.period < SETTLE_SECONDS
        return not self.schedule.moving and not (patient and self.fault is None and self.finished is None)

    def tick(self) -> None:
        """One control period. A backend that fails leaves the loop holding, until `recover`."""
        self._expire()
        busy, moving = not self.settled, self.schedule.moving
        self.driving = self.armed_until is not None or (self.driving and busy)
        self.ticks, self.idle = self.ticks + 1, 0 if moving else self.idle + 1
        grip = self.schedule.advance()
        if not self._exchange(grip):
            return
        slow = np.abs(self.seen.velocities) < self.slow
        self.still = self.still + 1 if slow.all() and not moving else 0
        self.steady = self.steady + 1 if slow[self.limbs].all() and not moving else 0
        if not (self.driving or self.timing.waits):
            self.schedule.hold(self._measured())
        if busy:
            self.steps += 1
            if reason := self.guards.tripped(self.schedule.cursor, self.schedule.sent, self.seen):
                self.halt(reason)
            self.emit("state", self._described(self.seen))
            if self.camera and self.steps % max(round(1 / FRAMES_PER_SECOND / self.timing.period), 1) == 0:
                self.emit("frame", self.backend.observe([self.camera]))
        if self.confirming and self.settled:
            self.confirming = False
            if self.steady < STILL_PERIODS and not self.timing.waits:
                name = self.body.space.names[self.limbs[slow[self.limbs].argmin()]]
                self._fail(f"the stop is not confirmed: {name} still moves")

    def _exchange(self, grip: Grip) -> bool:
        """Sends the command and measures. False if the backend would not."""
        try:
            if self.fault is None and self.finished is None and (self.driving or self.timing.waits):
                self.backend.command(JointCommand(tuple(self.schedule.outgoing.tolist()), grip=grip))
            self.seen = self.backend.observe()
        except EpisodeFinished as end:
            self.finished = str(end) or "the backend ended it"
            self.schedule.hold(self.schedule.resting)
            return False
        except Exception as error:
            with suppress(Exception):
                self.seen = self.backend.observe()
            self._fail(str(error) if isinstance(error, PyruaError) else f"the backend failed: {error!r}")
            return False
        return True

    def _fail(self, fault: str) -> None:
        if self.fault is None:
            self.fault = fault
            self.halt(fault)

    def _expire(self) -> None:
        if self.armed_until is not None and time.monotonic() > self.armed_until:
            self.disarm("the arming expired")

    def _measured(self) -> Array:
        """The command that keeps the joints where they are measured, and the hands' grip."""
        command = self.schedule.resting
        command[self.joints] = np.array(self.seen.positions)[self.joints]
        return command

    def _described(self, seen: Observation) -> Observation:
        moving = self.schedule.moving
        command = self.schedule.sent if moving else self.schedule.resting
        return evolve(seen, command=tuple(command.tolist()), moving=moving, stopped_by=self.stopped_by)

    def _log(self, event: str, **details: Any) -> None:
        self.emit("audit", {"event": event, "tick": self.ticks, **details})

    # What the evaluator calls.

    def status(self, cameras: Sequence[str] = ()) -> LoopStatus:
        self._expire()
        seen = self._described(self.backend.observe(cameras) if cameras else self.seen)
        armed_for = 0.0 if self.armed_until is None else max(self.armed_until - time.monotonic(), 1e-9)
        at_rest = not self.schedule.moving and self.steady >= STILL_PERIODS
        rows, counts = (
            self.schedule.rows,
            (self.schedule.cursor, self.epoch, self.stops, self.steps, self.ticks),
        )
        return LoopStatus(
            seen, rows, *counts, at_rest, self.fault, armed_for, self.schedule.pace, self.finished
        )

    def load(
        self,
        epoch: int,
        at: int,
        rows: Array,
        grip: Grip,
        guards: list[Guard],
        replace: bool,
        origin: dict[str, Any],
    ) -> bool:
        """Puts checked rows in place of the commands from number `at` on. False if it is too late.

        `origin` is for the audit log.
        """
        self._expire()
        if self.fault or self.armed_until is None:
            raise Refused(f"{self.fault}; {RECOVER}" if self.fault else DISARMED)
        if epoch != self.epoch or at < self.schedule.cursor:
            return False
        if replace or not self.schedule.moving:
            self.guards.end(at if self.schedule.moving else -1)
        self.guards.add(guards, at, at + len(rows))
        self.schedule.load(at, rows, grip)
        self.stopped_by, self.confirming = None, False
        self._log("load", **origin)
        return True

    def halt(self, reason: str) -> None:
        """Drops every command to come. Joints keep their measured pose, hands their grip; the base stops."""
        try:
            self.backend.hold()
        except EpisodeFinished:
            pass
        except Exception as error:
            self.fault = self.fault or f"the backend failed to hold: {error}"
        self._log("held", reason=reason)
        self.schedule.hold(self._measured())
        self.guards.end(-1)
        self.epoch, self.stopped_by = self.epoch + 1, reason
        self.still = self.steady = self.idle = 0

    def stop(self, reason: str = "stop") -> None:
        """A halt that every client hears of, and that must be confirmed."""
        self.stops += 1
        self.halt(reason)
        self.confirming = self.driving

    def arm(self, seconds: float = math.inf) -> None:
        if self.fault:
            raise Refused(f"{self.fault}; {RECOVER}")
        if not self.driving:
            self.guide(False)
            if powered := capability(self.backend, Powered):
                powered.enable()
            self.seen = self.backend.observe()
            self.schedule.hold(self._measured())
            self.epoch += 1
        self.armed_until, self.driving = time.monotonic() + seconds, True
        self._log("armed", on=True)

    def disarm(self, reason: str) -> None:
        self._log("armed", on=False)
        self.armed_until = None
        if self.schedule.moving:
            self.stop(reason)

    def guide(self, on: bool) -> None:
        """Lets a person move the arm by hand, which disarms it."""
        guidable = capability(self.backend, Guidable)
        if on and guidable is None:
            raise PyruaError("this backend has no hand guiding; use `pyrua operator jog`")
        if on:
            self.disarm("hand guiding")
            self.driving = False
        if guidable and (on or self.guided):
            guidable.guide(on)
            self.guided = on

    def set_pace(self, pace: float) -> None:
        self.schedule.pace = pace
        self._log("paced", pace=pace)

    def film(self, camera: str | None) -> None:
        self.camera = camera

    def recover(self) -> None:
        """Clears a fault. Nothing that was under way is taken up again."""
        self.armed_until, self.driving = None, False
        if recoverable := capability(self.backend, Recoverable):
            recoverable.recover()
        self.seen, self.fault = self.backend.observe(), None
        self.halt("recover")

    def shut_down(self) -> None:
        self.halt("shutdown")
        self.guide(False)
        parkable = capability(self.backend, Parkable)
        if parkable and self.schedule.cursor and self.fault is None:
            parkable.park()

    def reset(self, seed: int) -> None:
        """Where a person lays out the scene, only the counts start again."""
        self.ticks = self.steps = 0
        if episodic := capability(self.backend, Episodic):
            episodic.reset(seed)
            self.epoch += 1
            self._begin()

    def brief(self) -> Brief:
        """What the backend says of the present episode."""
        describing = capability(self.backend, Describing)
        return describing.brief() if describing else Brief()

    def meet(self) -> Brief:
        hosted = capability(self.backend, Hosted)
        assert hosted
        brief = hosted.meet()
        self.epoch += 1
        self._begin()
        return brief

    def ending(self) -> dict[str, Any]:
        """What is recorded of an episode's end. A benchmark's client is told of it."""
        hosted = capability(self.backend, Hosted)
        replayable = capability(self.backend, Replayable)
        return {
            "steps": self.steps,
            "tick": self.ticks,
            "positions": self.seen.positions,
            "verdict": hosted.conclude() if hosted else self.verdict(),
            "items": replayable.items() if replayable else None,
        }

    def model(self) -> tuple[Body, tuple[Camera, ...]] | None:
        """The body and the cameras as the devices themselves know them, where they do."""
        calibrated = capability(self.backend, SelfCalibrated)
        return calibrated.model() if calibrated else None

    def simulator(self) -> str | None:
        simulated = capability(self.backend, Simulated)
        return simulated.version() if simulated else None

    def verdict(self) -> Verdict | None:
        episodic = capability(self.backend, Episodic)
        return episodic.verdict() if episodic else None
