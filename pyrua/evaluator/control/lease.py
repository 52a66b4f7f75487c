"""Which client may move the robot, and the path of a run through the gate to the control process."""

import threading
from collections.abc import Callable
from typing import cast

import numpy as np

from pyrua.contract import Run
from pyrua.errors import Refused, Stopped
from pyrua.evaluator.control.process import ControlProcess
from pyrua.evaluator.control.status import RECOVER, LoopStatus, require_armed
from pyrua.evaluator.gate.gate import CheckedRun, Gate
from pyrua.evaluator.gate.held import HeldThings
from pyrua.evaluator.gate.planner import SENT
from pyrua.protocol import Request

LEAD = 0.1  # seconds of a running motion that a new run leaves unchanged, on a real-time clock
OPERATOR = Request(0, "", "operator", "the operator", 0.0, "run")


def check_run(gate: Gate, held: HeldThings, run: Run, status: LoopStatus, lead: int = 0) -> CheckedRun:
    """Every check of a run: the gate's, then that of what the hands hold. `lead` is in periods."""
    plan = gate.plan(run, status.commands, status.observation, lead, status.unsent)
    commands = np.vstack([status.commands[SENT - 1 : SENT + plan.keep], plan.rows])
    held.check(gate, commands, status.observation, status.unsent)
    return plan


class MotionLease:
    """One client moves the robot at a time: the `owner`, from its first run until it releases at rest.

    `absent` says why a client counts as gone, or returns None while it is there.
    """

    def __init__(self, control: ControlProcess, gate: Gate, held: HeldThings) -> None:
        self.control = control
        self.gate = gate
        self.held = held
        self.absent: Callable[[str], str | None] = lambda client: None
        self.owner: Request | None = None
        self.busy = False
        self._stops_heard: dict[str, int] = {}
        self._owning = threading.RLock()
        self._planning = threading.Lock()

    def status(self, *cameras: str) -> LoopStatus:
        return cast(LoopStatus, self.control.call("status", cameras))

    def register(self, client: str, status: LoopStatus) -> None:
        """Makes any later stop fail this client's next run, since the client may be in mid-task."""
        self._stops_heard.setdefault(client, status.stops)

    def forget(self, client: str) -> None:
        self._stops_heard.pop(client, None)

    def acknowledge(self, client: str, status: LoopStatus) -> None:
        """Notes that `status` is on its way to the client, with the reason why its run ended early."""
        if client in status.trips and status.observation.stopped_by:
            self.control.call("acknowledge_trip", client)

    def require_ready(self, client: str, status: LoopStatus) -> None:
        """Raises if the robot is disarmed, or if a stop or a trip has happened that the client has missed."""
        trip = status.trips.get(client)
        if trip:
            self.control.call("acknowledge_trip", client)
        if status.fault or not status.armed_for:
            self._stops_heard[client] = status.stops
            require_armed(status.fault, False, status.disarmed_by)
        self._raise_if_stopped(client, status)
        if trip:
            raise Refused(
                f"the previous run ended early (stopped_by: {trip}), so this one was not started. "
                "The robot holds; look before you go on"
            )

    def check(self, run: Run, status: LoopStatus, lead: float = LEAD) -> CheckedRun:
        periods = 0 if self.control.timing.waits else round(lead / self.control.timing.period)
        return check_run(self.gate, self.held, run, status, periods)

    def start(self, caller: Request, run: Run, admit: Callable[[int], None]) -> None:
        """Checks a run, and loads it. `admit` is told the steps that the episode would then have used."""
        self._acquire(caller)
        with self._planning:
            lead = LEAD
            while True:
                status = self.status()
                self.require_ready(caller.client, status)
                plan = self.check(run, status, lead)
                admit(status.steps + plan.keep + len(plan.rows))
                load = status.epoch, status.cursor + plan.keep, plan.rows, plan.strain, run.grip, plan.guards
                with self._owning:
                    if self.owner is None or self.owner.client != caller.client:
                        raise Stopped("the robot was taken from this client before the run began")
                    origin = {"client": caller.client, "planned": status.ticks, "lead": lead}
                    origin |= {"run": run} if caller is OPERATOR else {}  # no request has logged it
                    if self.control.call("load", *load, run.mode == "replace", origin):
                        return
                lead *= 2

    def wait(self, client: str, periods: int | None, settle: bool) -> LoopStatus:
        status = cast(LoopStatus, self.control.call("wait", periods, settle))
        self.acknowledge(client, status)
        if status.fault:
            self._stops_heard[client] = status.stops
            raise Stopped(f"{status.fault}; {RECOVER}")
        self._raise_if_stopped(client, status)
        return status

    def stop(self, client: str | None = None) -> LoopStatus:
        """Halts the robot without disarming it. Returns once it is at rest, or has had time to be."""
        self.control.call("stop")
        status = cast(LoopStatus, self.control.call("wait", None, True))
        if client:
            self._stops_heard[client] = status.stops
            self.acknowledge(client, status)
        return status

    def release(self, client: str) -> None:
        with self._owning:
            if self.owner and self.owner.client == client:
                self.busy = False
                if not self.status().observation.moving:
                    self.owner = None

    def watch(self) -> None:
        """Takes the lease from an owner that has died or gone silent, and halts its motion."""
        with self._owning:
            if self.owner and self.owner is not OPERATOR and (why := self.absent(self.owner.client)):
                reason = f"{self.owner.sender} {why}"
                self.owner = None
                self.busy = False
                if self.status().observation.moving:
                    self.control.call("trip", reason)

    def _acquire(self, caller: Request) -> None:
        with self._owning:
            self.watch()
            other = self.owner and self.owner.client != caller.client
            if self.owner and other and (self.busy or self.status().observation.moving):
                raise Refused(f"{self.owner.sender} is moving the robot; wait for it, or stop it with hold")
            self.owner = caller
            self.busy = True

    def _raise_if_stopped(self, client: str, status: LoopStatus) -> None:
        if self._stops_heard.setdefault(client, status.stops) == status.stops:
            return
        self._stops_heard[client] = status.stops
        why = status.observation.stopped_by
        cause = "it was told to stop" if why in (None, "stop") else why
        advice = (
            "Look before you go on" if status.armed_for else "It stays disarmed until the operator arms it"
        )
        raise Stopped(f"the robot holds where it is: {cause}. {advice}")
