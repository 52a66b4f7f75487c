"""An object in a process of its own, called under deadlines.

Vendors' SDKs print, change global state, crash and block for good; here none of that reaches the caller.
"""

import os
import signal
import subprocess
import sys
import traceback
from contextlib import suppress
from functools import partial
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from typing import Any, Literal

from attrs import frozen

from pyrua._util import rpc
from pyrua.errors import PyruaError

MAIN = "import sys; sys.path[:] = sys.argv[2:]; import pyrua.hardware.process as p; p.serve(int(sys.argv[1]))"


@frozen
class Diagnosis:
    """A line of `pyrua doctor`. Whatever is not ok comes with its `fix`."""

    check: str
    status: Literal["ok", "warning", "failed"]
    detail: str
    fix: str | None = None


class ChildProcess:
    """`served` is pickled to a new process. That outlives this one just long enough to call its `close`.

    `served` has a `label` for messages, and `install`, which says how to get what it imports.
    """

    def __init__(self, served: Any) -> None:
        self.label: str = served.label
        self._stuck: str = getattr(served, "stuck", "Check its link")
        self._pipe, theirs = Pipe()
        command = [sys.executable, "-c", MAIN, str(theirs.fileno()), *filter(None, sys.path)]
        self.process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=2, pass_fds=[theirs.fileno()], start_new_session=True
        )
        theirs.close()
        self._pipe.send(served)
        self._owed: list[str] = []
        self.lost: str | None = None

    def call(self, method: str, *arguments: Any, within: float) -> Any:
        self.ask(method, *arguments)
        return self.answer(within)

    def ask(self, method: str, *arguments: Any) -> None:
        """Starts a call, for `answer` to end, so that several children can work at once."""
        if not self.lost:
            self._owed.append(method)
            with suppress(OSError):  # `answer` says that the process has ended
                self._pipe.send((method, arguments))

    @property
    def answered(self) -> bool:
        return self.lost is not None or self._pipe.poll()

    def answer(self, within: float) -> Any:
        """The result of the last call. A child that misses the deadline is lost: it takes no more calls."""
        while self._owed and not self.lost:
            method = self._owed.pop(0)
            try:
                if not self._pipe.poll(within):
                    self.lost = f"{self.label} did not answer `{method}` within {within:g} s. {self._stuck}"
                    self._pipe.close()
                    break
                reply: rpc.Reply = self._pipe.recv()
            except (EOFError, OSError):
                self.lost = f"the driver of {self.label} has died (exit status {self.process.wait()})"
        if self.lost:
            raise PyruaError(self.lost)
        return reply.unwrap()

    def hang_up(self) -> None:
        self.lost = self.lost or f"{self.label} is disconnected"
        self._pipe.close()

    def close(self, within: float) -> None:
        self.hang_up()
        try:
            self.process.wait(within)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()


def serve(descriptor: int) -> None:
    pipe = Connection(descriptor)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    served = pipe.recv()
    translate = partial(_in_words, served)
    try:
        rpc.serve(pipe, served, translate)
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        rpc.invoke(served, "close", (), translate)
        sys.stdout.flush()
        os._exit(0)  # an SDK's threads may never end


def _in_words(served: Any, method: str, error: BaseException) -> PyruaError:
    if isinstance(error, PyruaError):
        return PyruaError(str(error))
    if isinstance(error, ImportError):
        return PyruaError(f"{served.label} needs an SDK that does not load ({error}): {served.install}")
    traceback.print_exception(error)
    return PyruaError(f"{served.label} failed in `{method}`: {type(error).__name__}: {error}")
