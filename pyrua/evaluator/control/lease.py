"""Who may move the robot, and the way from a run through the gate to the control process."""

import threading
from collections.abc import Callable
from typing import cast

from pyrua.contract import Run
from pyrua.errors import Refused, Stopped
from pyrua.evaluator.control.loop import RECOVER, LoopStatus
from pyrua.evaluator.control.process import ControlProcess
from pyrua.evaluator.gate.gate import CheckedRun, Gate
from pyrua.protocol import Request

LEAD = 0.1  # seconds of a running motion that are left alone, on a clock that does not wait
OPERATOR = Request(0, "", "operator", "the operator", 0.0, "run")


class MotionLease:
    """One client moves the robot at a time: the `owner`, from its first run until it lets go at rest.

    `absent` says why a client cannot be counted on any more, or None while it can.
    """

    def __init__(self, control: ControlProcess, gate: Gate) -> None:
        self.control, self.gate = control, gate
        self.absent: Callable[[str], str | None] = lambda client: None
        self.owner: Request | None = None
        self.busy = False
        self._stops: dict[str, int] = {}
        self._owning, self._planning = threading.RLock(), threading.Lock()

    def status(self, *cameras: str) -> LoopStatus:
        return cast(LoopStatus, self.control.call("status", cameras))

    def register(self, client: str, status: LoopStatus) -> None:
        """From now on, a stop by anyone else ends this client's next run too: it may be in mid-task."""
        self._stops.setdefault(client, status.stops)

    def forget(self, client: str) -> None:
        self._stops.pop(client, None)

    def check(self, run: Run, status: LoopStatus, lead: float = LEAD) -> CheckedRun:
        periods = 0 if self.control.timing.waits else round(lead / self.control.timing.period)
        return self.gate.plan(run, status.commands, status.observation, periods)

    def start(self, caller: Request, run: Run, admit: Callable[[int], None]) -> None:
        """Checks a run, and loads it. `admit` is told the steps that the episode would then have used."""
        self._acquire(caller)
        with self._planning:
            lead = LEAD
            while True:
                status = self.status()
                self._raise_if_stopped(caller.client, status)
                plan = self.check(run, status, lead)
                admit(status.steps + plan.keep + len(plan.rows))
                load = status.epoch, status.cursor + plan.keep, plan.rows, run.grip, plan.guards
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
        if status.fault:
            self._stops[client] = status.stops
            raise Stopped(f"{status.fault}; {RECOVER}")
        self._raise_if_stopped(client, status)
        return status

    def stop(self, client: str | None = None) -> LoopStatus:
        """Halts the robot, and returns once it is measured at rest or has had time to be."""
        self.control.call("stop")
        status = cast(LoopStatus, self.control.call("wait", None, True))
        if client:
            self._stops[client] = status.stops
        return status

    def release(self, client: str) -> None:
        with self._owning:
            if self.owner and self.owner.client == client:
                self.busy = False
                if not self.status().observation.moving:
                    self.owner = None

    def watch(self) -> None:
        """Takes the robot from a mover that has died or gone silent, and halts its motion."""
        with self._owning:
            if self.owner and self.owner is not OPERATOR and (why := self.absent(self.owner.client)):
                reason, self.owner, self.busy = f"{self.owner.sender} {why}", None, False
                if self.status().observation.moving:
                    self.control.call("halt", reason)

    def _acquire(self, caller: Request) -> None:
        with self._owning:
            self.watch()
            other = self.owner and self.owner.client != caller.client
            if self.owner and other and (self.busy or self.status().observation.moving):
                raise Refused(f"{self.owner.sender} is moving the robot; wait for it, or stop it with hold")
            self.owner, self.busy = caller, True

    def _raise_if_stopped(self, client: str, status: LoopStatus) -> None:
        if self._stops.setdefault(client, status.stops) != status.stops:
            self._stops[client] = status.stops
            why = status.observation.stopped_by
            cause = "it was told to stop" if why in (None, "stop") else why
            raise Stopped(f"the robot holds where it is: {cause}. Look before you go on")
