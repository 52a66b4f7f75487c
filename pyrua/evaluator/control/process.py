"""The evaluator's handle on the control process.

Rendering and planning never delay that process. It holds the robot and exits if the evaluator dies.
"""

import itertools
import multiprocessing
import socket
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

from pyrua import protocol
from pyrua._util import rpc
from pyrua.contract import Backend, Timing
from pyrua.errors import NotRunning
from pyrua.evaluator.control.channel import Inbox, encode
from pyrua.evaluator.control.server import StopInputs, serve
from pyrua.specs import Body

CLOSE_TIMEOUT = 600  # seconds in which a backend may park, at a slow cell's speed, and close
ENDED = "the control process has ended; start again with `pyrua up`"


class ControlProcess:
    """Forks the process, so make it before any thread. `on_event` receives what the loop emits."""

    def __init__(self, backend: Backend, body: Body, stops: StopInputs) -> None:
        self._connection, theirs = socket.socketpair()
        self.process = multiprocessing.get_context("fork").Process(
            target=serve, args=(backend, body, theirs, self._connection, stops)
        )
        self.process.start()
        theirs.close()
        stops.operator.close()
        self.on_event: Callable[[str, Any], None] = lambda kind, value: None
        self.alive = True
        self._lock = threading.Lock()
        self._numbers = itertools.count(1)
        self._last_heartbeat = 0.0
        connected: Future[rpc.Reply] = Future()
        self._pending = {0: connected}
        threading.Thread(target=self._receive, daemon=True).start()
        self.timing: Timing = connected.result().unwrap()

    def call(self, method: str, *arguments: Any) -> Any:
        """Calls a `ControlLoop` method. "wait" takes a number of commands or None, and whether to settle."""
        future: Future[rpc.Reply] = Future()
        with self._lock:
            if not self.alive:
                raise NotRunning(ENDED)
            number = next(self._numbers)
            self._pending[number] = future
            self._connection.sendall(encode((number, method, arguments)))
        return future.result().unwrap()

    def heartbeat(self) -> None:
        """Feeds the control process's watchdog. It never waits for a process that is busy."""
        due = time.monotonic() - self._last_heartbeat >= protocol.HEARTBEAT
        if due and self._lock.acquire(blocking=False):
            with suppress(OSError):
                self._connection.send(encode((0, "heartbeat", ())), socket.MSG_DONTWAIT)
            self._last_heartbeat = time.monotonic()
            self._lock.release()

    def close(self) -> None:
        with suppress(NotRunning, OSError):
            self.call("close")
        self.process.join(CLOSE_TIMEOUT)

    def _receive(self) -> None:
        inbox = Inbox(self._connection)
        with suppress(EOFError, OSError):
            while True:
                for key, value in itertools.chain.from_iterable(inbox.read()):
                    if isinstance(key, int):
                        self._pending.pop(key).set_result(value)
                    else:
                        self.on_event(key, value)
        with self._lock:
            self.alive = False
        for future in self._pending.values():
            future.set_result(rpc.Reply(error=NotRunning(ENDED)))
