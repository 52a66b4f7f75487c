"""The control loop: sends one command each period, and handles arming, faults and stops."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from attrs import evolve

from pyrua.capabilities import BackendWrapper, Guidable, Parkable, Powered, Recoverable, Unramped, capability
from pyrua.contract import Backend, Grip, JointCommand, Observation
from pyrua.errors import EpisodeFinished, PyruaError, Refused
from pyrua.evaluator.control.arming import OPERATOR_STOP, Arming
from pyrua.evaluator.control.episodes import EpisodeControl
from pyrua.evaluator.control.rest import RestDetector
from pyrua.evaluator.control.schedule import Schedule
from pyrua.evaluator.control.status import RECOVER, LoopStatus, MotionState, require_armed
from pyrua.evaluator.guards import CONTACT, Guards, RunGuards
from pyrua.motion.transforms import Array
from pyrua.specs import Body

FRAMES_PER_SECOND = 10
MAX_DEFLECTION = 0.01  # rad or m by which a press may leave a joint's command ahead of the joint


class ControlLoop(EpisodeControl):
    """Drives a connected backend. `emit` receives each "state", "audit" entry and video "frame".

    A disarmed robot gets no commands once it is at rest, except in lock-step, where commands advance time.
    """

    def __init__(self, backend: Backend, body: Body, emit: Callable[[str, Any], None]) -> None:
        self.backend = backend
        self.body = body
        self.emit = emit
        self.timing = backend.connect()
        channels = body.space.channels
        hands = {name for arm in body.arms if arm.hand for name in arm.hand.channels}
        hands |= {name for arm in body.arms for name in arm.digits}
        limbs = [index for index, each in enumerate(channels) if each.name not in hands]
        self.joints = [index for index in limbs if channels[index].kind == "position"]
        direct = capability(backend, Unramped)
        unramped = body.space.indices(direct.unramped if direct else ())
        self.schedule = Schedule(body.space, self.timing.period, unramped)
        self.guards = Guards(body, self.timing, self.joints)
        self.rest = RestDetector(body.space, self.timing.period, limbs)
        self.arming = Arming()
        self.epoch = 0
        self.stops = 0
        self.camera: str | None = None
        self.frame_steps = 1
        self.sampling: tuple[tuple[str, ...], int] | None = None  # cameras, and periods in a frame
        self.driving = False  # commands are being sent
        self.guided = False
        self.confirming = False  # a stop has yet to be confirmed by measurement
        self._begin_episode()

    def _begin_episode(self) -> None:
        if isinstance(self.backend, BackendWrapper):
            self.backend.restart()
        self._measure()
        self.schedule.hold(np.where(self.schedule.kinds == "position", self.seen.positions, 0.0))
        self.guards.reset(self.schedule.sent, self.seen)
        self.rest.restart(at_rest=True)
        self.fault: str | None = None
        self.finished: str | None = None
        self.stopped_by: str | None = None
        self.client: str | None = None  # whose run was loaded last
        self.in_contact = False  # a guard ended the last run
        self.trips: dict[str, str] = {}
        self.ticks = 0
        self.steps = 0

    @property
    def settled(self) -> bool:
        """No motion is queued, and waiting longer would tell nothing more."""
        settling = self.rest.settling and self.measured and self.finished is None
        return not self.schedule.moving and not settling

    @property
    def motion(self) -> MotionState:
        if not self.measured:
            return "unknown"
        if self.schedule.moving:
            return "moving"
        if self.rest.limbs_at_rest or (self.timing.waits and self.finished):
            return "at rest"
        return "paused" if self.timing.waits else "moving"

    def tick(self) -> None:
        """Runs one control period. A backend that fails leaves the loop holding, until `recover`."""
        self._expire()
        busy = not self.settled
        commanded = self.schedule.moving
        self.driving = self.arming.armed or (self.driving and busy)
        self.ticks += 1
        if not self._exchange(self.schedule.advance()):
            return
        self.rest.update(self.seen, commanded)
        if not (self.driving or self.timing.waits):
            self.schedule.hold(self._holding_command())
        reason = self.guards.update(self.schedule.cursor, self.schedule.sent, self.seen)
        if busy:
            self.steps += 1
            if reason:
                self._trip_guard(reason)
            self._record_step()
        if self.confirming and self.settled:
            self._confirm_stop()

    def _exchange(self, grip: Grip) -> bool:
        """Sends the command and measures. Returns False if the backend failed or ended the episode."""
        try:
            if self.fault is None and self.finished is None and (self.driving or self.timing.waits):
                self.backend.command(JointCommand(tuple(self.schedule.outgoing.tolist()), grip=grip))
            self._measure()
        except EpisodeFinished as end:
            self.finished = str(end) or "the backend ended it"
            self.schedule.hold(self.schedule.resting)
            return False
        except Exception as error:
            with suppress(Exception):
                self._measure()
            self._fail(str(error) if isinstance(error, PyruaError) else f"the backend failed: {error!r}")
            return False
        return True

    def _measure(self) -> None:
        """If the backend fails, `seen` keeps its old value and `measured` is false."""
        self.measured = False
        self.seen = self.backend.observe()
        self.measured = True

    def _trip_guard(self, reason: str) -> None:
        """Halts and, after contact, backs off. A robot that has been told to stop only holds."""
        may_move = self.arming.armed and not self.confirming
        if self.stopped_by and not may_move:
            return
        self.in_contact = True
        self.trip(reason, guard=True)
        if reason.startswith(CONTACT) and may_move and self.fault is None:
            rows = self.guards.back_off(self.schedule.cursor, self.schedule.resting, self.seen)
            self.schedule.load(self.schedule.cursor, rows, np.tile((1.0, 0.0), (len(rows), 1)), Grip())

    def _record_step(self) -> None:
        self.emit("state", self._with_command(self.seen))
        if self.camera and self.steps % self.frame_steps == 0:
            self.emit("frame", self.backend.observe([self.camera]))
        if self.sampling and (self.steps - 1) % self.sampling[1] == 0:
            with suppress(PyruaError):  # the frame is dropped
                seen = self._with_command(self.backend.observe(self.sampling[0]))
                self.emit("sample", ((self.steps - 1) // self.sampling[1], seen))

    def _confirm_stop(self) -> None:
        self.confirming = False
        if self.motion == "moving":
            self._fail(f"the stop is not confirmed: {self.rest.fastest_limb(self.seen)} still moves")

    def _fail(self, fault: str) -> None:
        if self.fault is None:
            self.fault = fault
            self.halt(fault)

    def _expire(self) -> None:
        if self.arming.expired:
            self.disarm("the arming expired")

    def _holding_command(self) -> Array:
        """The command that keeps the joints where they are measured, and the hands' grip."""
        command = self.schedule.resting
        command[self.joints] = np.array(self.seen.positions)[self.joints]
        return command

    def _pressing_command(self) -> Array:
        """Keeps the force that a slow press has reached. A faster motion's lag would push further in."""
        pressing = self.schedule.resting
        holding = self._holding_command()
        return pressing if np.abs(pressing - holding).max() <= MAX_DEFLECTION else holding

    def _with_command(self, seen: Observation) -> Observation:
        moving = self.schedule.moving
        command = self.schedule.sent if moving else self.schedule.resting
        forces = self.guards.forces(seen)
        return evolve(
            seen, command=tuple(command.tolist()), moving=moving, stopped_by=self.stopped_by, forces=forces
        )

    def _log(self, event: str, **details: Any) -> None:
        self.emit("audit", {"event": event, "tick": self.ticks, **details})

    # Motion.

    def status(self, cameras: Sequence[str] = ()) -> LoopStatus:
        self._expire()
        return LoopStatus(
            observation=self._with_command(self.backend.observe(cameras) if cameras else self.seen),
            commands=self.schedule.rows,
            unsent=self.schedule.unsent,
            cursor=self.schedule.cursor,
            epoch=self.epoch,
            stops=self.stops,
            trips=dict(self.trips),
            steps=self.steps,
            ticks=self.ticks,
            motion=self.motion,
            fault=self.fault,
            armed_for=self.arming.seconds_left,
            disarmed_by=self.arming.reason,
            guided=self.guided,
            pace=self.schedule.pace,
            finished=self.finished,
        )

    def load(
        self,
        epoch: int,
        at: int,
        rows: Array,
        strain: Array,
        grip: Grip,
        guards: RunGuards,
        replace: bool,
        origin: dict[str, Any],
    ) -> bool:
        """Replaces the commands from number `at` on with checked rows. Returns False if it is too late.

        `origin` goes to the audit log, and names the "client".
        """
        self._expire()
        require_armed(self.fault, self.arming.armed, self.arming.reason)
        if epoch != self.epoch or at < self.schedule.cursor:
            return False
        if replace or not self.schedule.moving:
            self.guards.end(at if self.schedule.moving else -1)
        self.guards.add(guards, at, at + len(rows))
        self.schedule.load(at, rows, strain, grip)
        self.client = origin.get("client")
        self.stopped_by = None
        self.in_contact = False
        self.confirming = False
        self._log("load", **origin)
        return True

    def set_pace(self, pace: float) -> None:
        self.schedule.pace = pace
        self._log("paced", pace=pace)

    # Stops, from the weakest to the strongest.

    def halt(self, reason: str, guard: bool = False) -> None:
        """Drops every queued command. Joints keep their measured pose, hands their grip; the base stops.

        The audit log says if it is by a `guard`, since a replay makes those halts by itself.
        """
        try:
            self.backend.hold()
            self.guide(False)
        except EpisodeFinished:
            pass
        except Exception as error:
            self.fault = self.fault or f"the backend failed to hold: {error}"
        self._log("held", reason=reason, guard=guard)
        self.schedule.hold(self._pressing_command() if reason == "effort" else self._holding_command())
        self.guards.end(-1)
        self.rest.restart()
        self.epoch += 1
        self.stopped_by = reason

    def trip(self, reason: str, guard: bool = False) -> None:
        """A halt that the moving client must hear of before its next run."""
        if self.client:
            self.trips[self.client] = reason
        self.halt(reason, guard)

    def acknowledge_trip(self, client: str) -> None:
        self.trips.pop(client, None)

    def stop(self, reason: str = "stop") -> None:
        """A halt that every client hears of, and that must be confirmed by measurement."""
        self.stops += 1
        self.halt(reason)
        self.confirming = self.driving

    def operator_stop(self) -> None:
        """A stop that also disarms."""
        self.stop(OPERATOR_STOP)
        self.disarm(OPERATOR_STOP)
        self._log("operator", sender="operator", op="stop", arguments={})

    # Arming.

    def arm(self, seconds: float = math.inf, asked_at: float = math.inf) -> None:
        """`asked_at` is when the operator sent the request, by `time.monotonic`."""
        self.arming.check_order(asked_at)
        if self.fault:
            raise Refused(f"{self.fault}; {RECOVER}")
        if not self.driving:
            self.guide(False)
            if powered := capability(self.backend, Powered):
                powered.enable()
            self._measure()
            self.schedule.hold(self._holding_command())
            self.guards.reset(self.schedule.sent, self.seen)
            self.epoch += 1
        self.arming.arm(seconds)
        self.driving = True
        self._log("armed", on=True)

    def disarm(self, reason: str) -> None:
        self._log("armed", on=False, reason=reason)
        self.arming.disarm(reason)
        if self.schedule.moving:
            self.stop(reason)

    def guide(self, on: bool) -> None:
        """Begins or ends hand guiding. Beginning it disarms the robot."""
        guidable = capability(self.backend, Guidable)
        if on and guidable is None:
            raise PyruaError("this backend has no hand guiding; use `pyrua operator jog`")
        if on:
            self.disarm("hand guiding")
            self.driving = False
        if guidable and (on or self.guided):
            guidable.guide(on)
            self.guided = on

    def recover(self) -> None:
        """Clears a fault, and leaves the robot disarmed. No interrupted motion resumes."""
        self.arming.disarm("a fault was cleared")
        self.driving = False
        if recoverable := capability(self.backend, Recoverable):
            recoverable.recover()
        self._measure()
        self.fault = None
        self.halt("recover")

    def shut_down(self, stopped: Callable[[], bool] = lambda: False) -> None:
        """Halts, and parks where that is safe. `stopped` interrupts parking."""
        self.halt("shutdown")
        parkable = capability(self.backend, Parkable)
        if not (parkable and parkable.parks and self.schedule.cursor):
            return
        try:
            if self.arming.reason == OPERATOR_STOP:
                raise Refused("the operator had stopped it")
            if self.in_contact:
                raise Refused("its last run ended in contact")
            parkable.park(stopped)
        except PyruaError as error:
            self._log("notice", unparked=True, message=f"the robot was not parked: {error}")

    def film(self, camera: str | None, speedup: int = 1) -> None:
        self.camera = camera
        self.frame_steps = speedup * max(round(1 / FRAMES_PER_SECOND / self.timing.period), 1)

    def sample(self, sampling: tuple[tuple[str, ...], int] | None) -> None:
        self.sampling = sampling
