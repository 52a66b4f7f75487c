"""The host's end of the confined process that runs cells and tools. It trusts nothing from there."""

import json
import os
import select
import signal
import subprocess
import threading
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import msgspec
from attrs import evolve, frozen

from pyrua.api.cells.answers import MAX_PICTURES, Answer, CallMonitor, Output
from pyrua.api.sandbox.process import MEMORY_MB, confined, death, send

INTERRUPT = signal.SIGURG  # which every other process of the group ignores
GRACE = 5.0  # seconds from an interruption to the kill
TICK = 0.05
MAX_REQUEST = 2**20
MAX_REPLY = 2**25


@frozen
class WorkerLimits:
    """For each call: wall time in `seconds`, with the robot's motion, and the process's memory."""

    seconds: float = 600.0
    memory_mb: int = MEMORY_MB
    unconfined: bool = False


class SandboxWorker:
    """Serves one request at a time. The process starts when needed, and is frozen between requests."""

    def __init__(self, root: Path, limits: WorkerLimits) -> None:
        self._root = root
        self._limits = limits
        self._process: subprocess.Popen[bytes] | None = None
        self._stack = ExitStack()
        self._turn = threading.RLock()

    def ask(self, op: str, watch: CallMonitor, **arguments: Any) -> tuple[Answer, str]:
        """The answer to one of `child.Child`'s operations, and what was printed meanwhile."""
        request = json.dumps([op, arguments]).encode() + b"\n"
        printed = Output()
        if len(request) > MAX_REQUEST:
            return Answer(f"a call may be {MAX_REQUEST // 2**20} MB at most", failed=True), ""
        with self._turn:
            if watch.cancel.is_set():
                return Answer("it was cancelled before it began", failed=True), ""
            send(process := self._process or self._start(), signal.SIGCONT)
            try:
                answer = self._exchange(process, request, watch, printed)
            except BaseException:
                self.close()
                raise
            return answer, str(printed)

    def close(self) -> None:
        if process := self._process:
            send(process, signal.SIGKILL)
        with self._turn:
            self._process = None
            self._stack.close()

    def _start(self) -> "subprocess.Popen[bytes]":
        limits = self._limits
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        terms: dict[str, Any] = {"memory_mb": limits.memory_mb, "unconfined": limits.unconfined, **pipes}
        process = self._stack.enter_context(confined(self._root, "pyrua.api.cells.child", bufsize=0, **terms))
        self._process = process
        for descriptor in _pipes(process):
            os.set_blocking(descriptor, False)
        return process

    def _exchange(
        self, process: "subprocess.Popen[bytes]", request: bytes, watch: CallMonitor, printed: Output
    ) -> Answer:
        requests, replies, prints = _pipes(process)
        reply = bytearray()
        began = time.monotonic()
        told = -1
        why = ""
        deadline = float("inf")
        while not reply.endswith(b"\n") and len(reply) < MAX_REPLY and time.monotonic() < deadline:
            readable, writable, _ = select.select([replies, prints], [requests] if request else [], [], TICK)
            if writable:
                with suppress(BrokenPipeError, BlockingIOError):
                    request = request[os.write(requests, request) :]
            if prints in readable:
                printed.add(os.read(prints, 2**16))
            if replies in readable:
                if not (chunk := os.read(replies, 2**20)):
                    break
                reply += chunk
            if (seconds := time.monotonic() - began) >= told + 1:
                watch.on_progress(told := int(seconds), printed.last_line)
            if not why and (watch.cancel.is_set() or seconds > self._limits.seconds):
                late = f"it ran past its limit of {self._limits.seconds:g} s"
                why = "it was cancelled" if watch.cancel.is_set() else late
                deadline = time.monotonic() + GRACE
            if why:
                send(process, INTERRUPT)  # again and again, as the process may not have begun to listen
        try:
            answer = msgspec.json.decode(reply, type=Answer)
        except (ValueError, RecursionError):
            answer = self._lost(process, why, printed)
        else:
            send(process, signal.SIGSTOP)
            _drain(prints, printed)
            if why and answer.failed:
                answer = evolve(answer, text=f"{answer.text}\nInterrupted: {why}. The robot holds.".lstrip())
        return evolve(answer, pictures=answer.pictures[:MAX_PICTURES])

    def _lost(self, process: "subprocess.Popen[bytes]", why: str, printed: Output) -> Answer:
        with suppress(subprocess.TimeoutExpired):
            why = why or death(process.wait(GRACE))
        _drain(_pipes(process)[2], printed)
        self.close()
        cause = f"was killed, as {why}" if why.startswith("it ") else why or "broke its protocol"
        return Answer(
            f"The process {cause}. Its variables are lost; the robot holds, and files are kept.", (), True
        )


def _pipes(process: "subprocess.Popen[bytes]") -> list[int]:
    return [pipe.fileno() for pipe in (process.stdin, process.stdout, process.stderr) if pipe]


def _drain(pipe: int, printed: Output) -> None:
    with suppress(BlockingIOError):
        printed.add(os.read(pipe, 2**20))
