"""The control process: keeps the loop's time, and serves the evaluator's calls and the stops."""

import math
import os
import select
import signal
import socket
import sys
import time
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial

import msgspec
from attrs import frozen

from pyrua import protocol
from pyrua._util import rpc
from pyrua.contract import Backend
from pyrua.errors import EpisodeFinished
from pyrua.evaluator.control.channel import Inbox, Outbox
from pyrua.evaluator.control.loop import ControlLoop
from pyrua.evaluator.control.status import LoopStatus
from pyrua.specs import Body


@frozen
class StopInputs:
    """The two ways to the control process that bypass the evaluator.

    Attributes:
        hold: The workspace's pipe. Any byte on it halts the robot.
        operator: A listening socket outside the workspace. Any connection halts and disarms the robot.
    """

    hold: int
    operator: socket.socket


@frozen(eq=False)
class _Waiter:
    """Is answered at command number `until`, or once the motion has ended and, with `settle`, settled."""

    until: float
    settle: bool
    answer: Callable[[LoopStatus], None]


class ControlServer:
    """A lock-step clock advances only while someone waits for the robot. Any other keeps real time."""

    def __init__(
        self, loop: ControlLoop, evaluator: socket.socket, outbox: Outbox, stops: StopInputs
    ) -> None:
        self._loop = loop
        self._evaluator = evaluator
        self._inbox = Inbox(evaluator)
        self._outbox = outbox
        self._stops = stops
        self._waiters: list[_Waiter] = []
        self._last_heartbeat = time.monotonic()

    def run(self) -> None:
        """Returns by raising EOFError, once the evaluator has closed the connection or died."""
        timing = self._loop.timing
        due = time.monotonic()
        while True:
            if timing.waits:
                self._poll(0.0 if self._waiters else None)
            else:
                self._poll(max(due - time.monotonic(), 0))
            self._answer_waiters()
            if self._waiters if timing.waits else time.monotonic() >= due:
                self._loop.tick()
                due = max(due + timing.period, time.monotonic())

    def _poll(self, timeout: float | None) -> None:
        stops = self._stops
        sources: list[socket.socket | int] = [stops.operator, stops.hold, self._evaluator]
        ready = select.select(sources, [], [], timeout)[0]
        if stops.operator in ready:
            self._loop.operator_stop()
            with suppress(OSError):
                self._waiters.append(_Waiter(math.inf, True, partial(_report, stops.operator.accept()[0])))
        if stops.hold in ready:
            os.read(stops.hold, 65536)
            self._loop.stop()
        if self._evaluator in ready:
            for number, method, arguments in self._inbox.read():
                self._call(number, method, arguments)
        else:
            self._watch_evaluator()

    def _call(self, number: int, method: str, arguments: tuple[object, ...]) -> None:
        if method in ("heartbeat", "load"):
            self._last_heartbeat = time.monotonic()
        if method == "close":
            raise EOFError
        if method == "wait":
            count, settle = arguments
            until = self._loop.schedule.cursor + count if isinstance(count, int) else math.inf
            self._waiters.append(
                _Waiter(until, bool(settle), lambda status: self._outbox.put(number, rpc.Reply(status)))
            )
        elif method != "heartbeat":
            reply = rpc.invoke(self._loop, method, arguments, lambda _, error: protocol.portable_error(error))
            self._outbox.put(number, reply)

    def _watch_evaluator(self) -> None:
        """It is the evaluator that notices a dead client, so no motion may outlast its silence."""
        silence = time.monotonic() - self._last_heartbeat
        if self._loop.schedule.moving and silence > protocol.SILENCE[self._loop.timing.waits]:
            self._loop.stop("the evaluator has gone silent")

    def _answer_waiters(self) -> None:
        loop = self._loop
        for waiter in list(self._waiters):
            ended = loop.settled if waiter.settle else not loop.schedule.moving
            if ended or loop.schedule.cursor >= waiter.until:
                self._waiters.remove(waiter)
                waiter.answer(loop.status())


def _report(operator: socket.socket, status: LoopStatus) -> None:
    with suppress(OSError), operator:
        operator.send(msgspec.json.encode({"result": status.stop_report()}), socket.MSG_DONTWAIT)


def serve(
    backend: Backend, body: Body, evaluator: socket.socket, parents_end: socket.socket, stops: StopInputs
) -> None:
    """The process's main function. Its first message, number 0, is the backend's timing or its error."""
    parents_end.close()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    stops.operator.setblocking(False)
    with closing(Outbox(evaluator)) as outbox, closing(backend):
        try:
            loop = ControlLoop(backend, body, outbox.put)
        except (Exception, EpisodeFinished) as error:
            outbox.put(0, rpc.Reply(error=protocol.portable_error(error)))
            return
        outbox.put(0, rpc.Reply(loop.timing))
        try:
            with suppress(EOFError, ConnectionError):
                ControlServer(loop, evaluator, outbox, stops).run()
        finally:
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
            loop.shut_down(lambda: bool(select.select([stops.operator], [], [], 0)[0]))
