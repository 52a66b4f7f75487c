"""The evaluator's end of the file link: takes up requests, logs them, and watches the clients."""

import json
import os
import re
import select
import threading
import time
import traceback
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any

import msgspec

from pyrua import protocol
from pyrua._util.folder import Folder
from pyrua._util.signatures import validate
from pyrua.errors import EpisodeFinished, NotRunning, PyruaError, Refused, ToolError
from pyrua.evaluator.control.arming import OPERATOR_STOP
from pyrua.evaluator.record.writer import DiskFull
from pyrua.evaluator.service import Evaluator
from pyrua.protocol import LINK, Request

NAME = re.compile(r"[0-9a-f]{16}")
MAX_PENDING = 64
WATCH_INTERVAL = 0.02  # seconds between checks on a client that moves the robot
REFRESH_INTERVAL = 1.0  # seconds between observations that no one asked for
STREAM_INTERVAL = 1 / 6  # the same, on a real robot that is in use
IN_USE = 2.0  # seconds after a request for which the workspace counts as in use


def log_unexpected(error: BaseException) -> None:
    """Prints the traceback of an error that no message explains, if the log has room."""
    if not isinstance(error, protocol.ERRORS):
        with suppress(OSError):
            traceback.print_exception(error)


class LinkServer:
    """Serves until `done` is set, or the workspace or the control process is gone."""

    def __init__(self, evaluator: Evaluator, folder: Folder) -> None:
        self.evaluator = evaluator
        self.folder = folder
        self.done = threading.Event()
        self._last_request = -IN_USE
        self._heard: dict[str, float] = {}
        self._slots = threading.Semaphore(MAX_PENDING)
        self._workers = ThreadPoolExecutor(MAX_PENDING)
        evaluator.lease.absent = self._absent
        for box in "requests", "replies", "clients":  # a restart replays nothing
            for name in folder.names(f"{LINK}/{box}"):
                folder.remove(f"{LINK}/{box}/{name}")
        self._wake = folder.make_pipe(f"{LINK}/wake")

    def serve(self) -> None:
        evaluator = self.evaluator
        taken: set[str] = set()
        threading.Thread(target=self._keep_fresh, daemon=True).start()
        while not self.done.is_set() and evaluator.control.alive and not self._abandoned():
            evaluator.control.heartbeat()
            timeout = WATCH_INTERVAL if evaluator.lease.owner else protocol.HEARTBEAT
            if select.select([self._wake], [], [], timeout)[0]:
                for client in os.read(self._wake, 65536).decode("latin-1").split():
                    self._heard[client] = time.monotonic()
                with suppress(OSError, ToolError):  # the agent may have broken the folder
                    before = taken
                    taken = set(filter(NAME.fullmatch, self.folder.names(f"{LINK}/requests")))
                    for name in sorted(taken - before):  # one that cannot be removed is not taken twice
                        self._take(name)
            evaluator.lease.watch()
        self.done.set()

    def quit(self) -> None:
        self.done.set()
        os.write(self._wake, b"\n")

    def _abandoned(self) -> bool:
        """Whether the workspace is gone. After an operator's stop the robot is held on, until `down`."""
        evaluator = self.evaluator
        if not self.folder.gone:
            return False
        return not (evaluator.parks and evaluator.lease.status().disarmed_by == OPERATOR_STOP)

    def _take(self, name: str) -> None:
        self._last_request = time.monotonic()
        path = f"{LINK}/requests/{name}"
        try:
            # The standard decoder keeps NaN, so that it is the gate that names and refuses it.
            request = msgspec.convert(json.loads(self.folder.read(path, protocol.MAX_REQUEST_BYTES)), Request)
            log = self.evaluator.record.note if request.op == "stop" else self.evaluator.record.audit
            log(
                "request",
                request.sender,
                id=name,
                client=request.client,
                op=request.op,
                arguments=request.arguments,
            )
        except DiskFull as error:
            self.evaluator.control.call("stop", str(error))
            self._reply(name, request, protocol.pack_error(error))
            return
        except (OSError, ToolError, ValueError, TypeError, RecursionError, OverflowError) as error:
            self._reply(name, None, protocol.pack_error(Refused(f"the request cannot be read: {error}")))
            return
        finally:
            self.folder.remove(path)
        if request.op == "stop":
            threading.Thread(target=self._answer, args=(name, request), daemon=True).start()
        elif self._slots.acquire(blocking=False):
            self._workers.submit(self._answer, name, request).add_done_callback(Future.result)  # logs a crash
        else:
            self._reply(name, request, protocol.pack_error(Refused(f"{MAX_PENDING} requests are still open")))

    def _answer(self, name: str, request: Request) -> None:
        try:
            reply = {"result": self._perform(request)}
        except (Exception, EpisodeFinished) as error:
            log_unexpected(error)
            reply = protocol.pack_error(error)
        if request.op != "stop":
            self._slots.release()
        self._reply(name, request, reply)

    def _perform(self, request: Request) -> Any:
        evaluator = self.evaluator
        if request.op not in evaluator.OPERATIONS:
            raise Refused(
                f"the workspace link refuses {request.op!r}: operator commands go through `pyrua operator`, "
                f"outside the workspace. It takes: {', '.join(evaluator.OPERATIONS)}"
            )
        if (request.version, request.session) != (protocol.VERSION, evaluator.published.session):
            raise NotRunning("the request is for an earlier evaluator, and is not repeated; connect again")
        if not NAME.fullmatch(request.client):
            raise Refused("a client's name is 16 hexadecimal digits")
        if not time.time() <= request.expires:
            raise Refused("the request expired before it was taken up; nothing moved")
        self._heard[request.client] = time.monotonic()
        time.sleep(evaluator.settings.link_delay)
        operation = getattr(Evaluator, request.op)
        return operation(evaluator, request, **validate(operation, 2, request.arguments))

    def _reply(self, name: str, request: Request | None, reply: dict[str, Any]) -> None:
        sender = request.sender if request else "unknown"
        op = request.op if request else None
        self.evaluator.record.note(
            "refusal" if "error" in reply else "result", sender, id=name, op=op, **reply
        )
        client = request.client if request and NAME.fullmatch(request.client) else None
        try:
            self.folder.write(f"{LINK}/replies/{name}", msgspec.json.encode(reply))
        except (OSError, ToolError):
            if client:  # so that it does not wait for ever
                self.folder.remove(f"{LINK}/clients/{client}")
        if client and not self._poke(client, b"."):
            self.folder.remove(f"{LINK}/replies/{name}")

    def _poke(self, client: str, message: bytes = b"") -> bool:
        return self.folder.poke(f"{LINK}/clients/{client}", message)

    def _absent(self, client: str) -> str | None:
        if not self._poke(client):
            return "has exited"
        unread = select.select([self._wake], [], [], 0)[0]
        silent = (
            time.monotonic() - self._heard.get(client, 0)
            > protocol.SILENCE[self.evaluator.control.timing.waits]
        )
        return "has gone silent" if silent and not unread else None

    def _keep_fresh(self) -> None:
        """Keeps perception/ current, in at most half of the time, and cleans up after dead clients."""
        evaluator = self.evaluator
        pause = REFRESH_INTERVAL
        while not self.done.wait(pause):
            began = time.monotonic()
            in_use = evaluator.lease.busy or began - self._last_request < IN_USE
            with suppress(OSError, PyruaError, EpisodeFinished):
                if not (evaluator.control.timing.waits or evaluator.episodes.awaiting):
                    evaluator.live.stream(in_use)
                elif not evaluator.lease.busy:
                    evaluator.refresh()
            self._sweep()
            took = time.monotonic() - began
            interval = STREAM_INTERVAL if evaluator.physical and in_use else REFRESH_INTERVAL
            pause = max(interval - took, took)

    def _sweep(self) -> None:
        for client, heard in list(self._heard.items()):
            named = NAME.fullmatch(client)
            if time.monotonic() - heard > REFRESH_INTERVAL and not (named and self._poke(client)):
                del self._heard[client]
                self.evaluator.lease.forget(client)
                if named:
                    self.folder.remove(f"{LINK}/clients/{client}")
