"""The control process, and the evaluator's handle on it.

Rendering and checking never delay it, and it holds the robot and exits if the evaluator dies.
"""

import itertools
import multiprocessing
import os
import select
import signal
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import closing, suppress
from multiprocessing.connection import Connection
from queue import SimpleQueue
from typing import Any

from pyrua import protocol
from pyrua._util import rpc
from pyrua.contract import Backend, Timing
from pyrua.errors import EpisodeFinished, NotRunning
from pyrua.evaluator.control.loop import ControlLoop
from pyrua.specs import Body

BATCH = 50  # events that are sent together
CLOSING = 60  # seconds in which a backend may park and close


class ControlProcess:
    """Forks the process, so make it before any thread. Any byte on the pipe `stop` halts the robot."""

    def __init__(self, backend: Backend, body: Body, stop: int) -> None:
        self._pipe, theirs = multiprocessing.Pipe()
        self.process = multiprocessing.get_context("fork").Process(
            target=_serve, args=(backend, body, theirs, self._pipe, stop)
        )
        self.process.start()
        theirs.close()
        self.on_event: Callable[[str, Any], None] = lambda kind, value: None
        self._lock, self._numbers = threading.Lock(), itertools.count(1)
        connected: Future[rpc.Reply] = Future()
        self._pending = {0: connected}
        self.alive = True
        threading.Thread(target=self._receive, daemon=True).start()
        self.timing: Timing = connected.result().unwrap()

    def call(self, method: str, *arguments: Any) -> Any:
        """Calls a `ControlLoop` method. "wait" takes a number of commands or None, and whether to settle."""
        future: Future[rpc.Reply] = Future()
        with self._lock:
            if not self.alive:
                raise NotRunning(_ENDED)
            self._pending[number := next(self._numbers)] = future
            self._pipe.send((number, method, arguments))
        return future.result().unwrap()

    def close(self) -> None:
        with suppress(NotRunning, OSError):
            self.call("close")
        self.process.join(CLOSING)

    def _receive(self) -> None:
        with suppress(EOFError, OSError):
            while True:
                for key, value in self._pipe.recv():
                    if isinstance(key, int):
                        self._pending.pop(key).set_result(value)
                    else:
                        self.on_event(key, value)
        with self._lock:
            self.alive = False
        for future in self._pending.values():
            future.set_result(rpc.Reply(error=NotRunning(_ENDED)))


_ENDED = "the control process has ended; start again with `pyrua up`"


class _Outbox:
    """Sends from a thread, so that an evaluator that is slow to read never stalls the loop.

    A loop whose clock waits can afford to stall, and its replies arrive sooner `direct`.
    """

    def __init__(self, pipe: Connection) -> None:
        self.direct, self._pipe = False, pipe
        self._batch: list[tuple[Any, Any]] = []
        self._queue: SimpleQueue[list[tuple[Any, Any]] | None] = SimpleQueue()
        self._thread = threading.Thread(target=self._send, daemon=True)
        self._thread.start()

    def put(self, key: int | str, value: Any) -> None:
        self._batch.append((key, value))
        if key not in ("state", "frame") or len(self._batch) >= BATCH:
            with suppress(OSError):
                (self._pipe.send if self.direct else self._queue.put)(self._batch)
            self._batch = []

    def close(self) -> None:
        self._queue.put(None)
        self._thread.join(5)

    def _send(self) -> None:
        with suppress(OSError):
            for batch in iter(self._queue.get, None):
                self._pipe.send(batch)


def _serve(backend: Backend, body: Body, pipe: Connection, other: Connection, stop: int) -> None:
    other.close()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with closing(_Outbox(pipe)) as outbox, closing(backend):
        try:
            loop = ControlLoop(backend, body, outbox.put)
        except (Exception, EpisodeFinished) as error:
            outbox.put(0, rpc.Reply(error=protocol.portable_error(error)))
            return
        outbox.direct = loop.timing.waits
        outbox.put(0, rpc.Reply(loop.timing))
        try:
            with suppress(EOFError, ConnectionError):
                _run(loop, pipe, stop, outbox)
        finally:
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
            loop.shut_down()


def _portable(method: str, error: BaseException) -> BaseException:
    return protocol.portable_error(error)


def _run(loop: ControlLoop, pipe: Connection, stop: int, outbox: _Outbox) -> None:
    """A clock that waits advances only while someone waits for the robot; any other keeps time."""
    waiters: dict[int, tuple[float, bool]] = {}
    due, sources = time.monotonic(), [stop, pipe.fileno()]
    while True:
        timeout = (0.0 if waiters else None) if loop.timing.waits else max(due - time.monotonic(), 0)
        ready = select.select(sources, [], [], timeout)[0]
        if stop in ready:
            os.read(stop, 65536)
            loop.stop()
        if pipe.fileno() in ready:
            number, method, arguments = pipe.recv()
            if method == "close":
                return
            if method == "wait":
                count, settle = arguments
                waiters[number] = loop.schedule.cursor + (float("inf") if count is None else count), settle
            else:
                outbox.put(number, rpc.invoke(loop, method, arguments, _portable))
        for number, (until, settle) in list(waiters.items()):
            if loop.schedule.cursor >= until or (loop.settled if settle else not loop.schedule.moving):
                del waiters[number]
                outbox.put(number, rpc.Reply(loop.status()))
        if waiters if loop.timing.waits else time.monotonic() >= due:
            loop.tick()
            due = max(due + loop.timing.period, time.monotonic())
