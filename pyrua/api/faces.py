"""The three sets of tools that a host offers a model: the workspace's own, cells, and a shell."""

import os
import select
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec
from attrs import evolve

from pyrua import protocol
from pyrua._util.folder import Folder
from pyrua.api.cells.answers import Answer, CallMonitor, Output, ToolSpec, argument_error, described
from pyrua.api.cells.worker import TICK, SandboxWorker, WorkerLimits
from pyrua.api.prompt.primitives import PRIMITIVES
from pyrua.api.sandbox.process import confined
from pyrua.errors import PyruaError, unknown

IMAGES = ("on-demand", "on-motion")
MAX_CALLS = 8  # at once
MAX_TEXT = 50_000  # characters of a tool's result; Claude Code takes 25,000 tokens
UNPREFIXED = "request_operator"

PYTHON = ToolSpec(
    "python",
    *described(
        "Run a cell of Python that drives the robot through `robo`. Variables last from cell to cell. "
        "You get what it prints, and the pictures that it passes to display(). If you have not been given "
        "the API of `robo`, first run the cell `guide()`.",
        ("code",),
        code="The cell.",
    ),
)
FINISH = ToolSpec(
    "finish",
    *described(
        "End the episode, once a fresh look shows the task done or you give up. Nothing moves after it.",
        summary="What was done.",
    ),
)
SHELL = ToolSpec(
    "shell", *described("Run a shell command in the workspace.", ("command",), command="For /bin/sh.")
)
VIEW = ToolSpec(
    "view_image", *described("Look at a picture.", ("path",), path="From the workspace's root."), True
)


class ToolsFace:
    """Every tool of a workspace. Each running call has a process of its own, so `hold` waits for none."""

    def __init__(self, root: Path, limits: WorkerLimits, primitives: str = "all", prefix: str = "") -> None:
        check_choices(primitives)
        self._root = root
        self._limits = limits
        self._primitives = primitives
        self._prefix = prefix
        self._idle: list[SandboxWorker] = []
        self._busy: list[SandboxWorker] = []
        self._lock = threading.Lock()

    def offers(self) -> list[ToolSpec]:
        with self._worker() as worker:
            answer = _succeeded(*worker.ask("tools", CallMonitor(), primitives=self._primitives))
        offers = msgspec.json.decode(answer, type=list[ToolSpec])
        return [
            each if each.name == UNPREFIXED else evolve(each, name=self._prefix + each.name)
            for each in offers
        ]

    def call(self, name: str, arguments: dict[str, Any], watch: CallMonitor) -> Answer:
        if name != UNPREFIXED and not name.startswith(self._prefix):
            return _unknown(name, self.offers())
        name = name if name == UNPREFIXED else name.removeprefix(self._prefix)
        if name == "hold":  # now, and not when a process has started; the tool then confirms it
            with Folder(self._root) as folder:
                folder.poke(f"{protocol.LINK}/stop", b".")
        elif len(self._busy) >= MAX_CALLS:
            return Answer(f"{MAX_CALLS} calls are still running; wait for one", failed=True)
        with self._worker() as worker:
            request = {"name": name, "arguments": arguments, "sender": "mcp", "primitives": self._primitives}
            answer, printed = worker.ask("call", watch, **request)
        return _joined(answer, answer.text, printed and f"It printed:\n{printed}")

    def close(self) -> None:
        for worker in [*self._busy, *self._idle]:
            worker.close()

    @contextmanager
    def _worker(self) -> Iterator[SandboxWorker]:
        with self._lock:
            self._busy.append(
                worker := self._idle.pop() if self._idle else SandboxWorker(self._root, self._limits)
            )
        try:
            yield worker
        finally:
            with self._lock:
                self._busy.remove(worker)
                self._idle.append(worker)


class CellsFace:
    """`python` and `finish`. Cells run one after another, in one process."""

    def __init__(
        self, root: Path, limits: WorkerLimits, primitives: str = "all", images: str = "on-demand"
    ) -> None:
        check_choices(primitives, images)
        self._worker = SandboxWorker(root, limits)
        self._primitives = primitives
        self._images = images

    def offers(self) -> list[ToolSpec]:
        return [PYTHON, FINISH]

    def reference(self) -> str:
        """The API reference, from the workspace's tools as they are now."""
        return _succeeded(*self._worker.ask("reference", CallMonitor(), primitives=self._primitives))

    def call(self, name: str, arguments: dict[str, Any], watch: CallMonitor) -> Answer:
        if refusal := _refusal(name, arguments, self.offers()):
            return refusal
        if name == FINISH.name:
            request = {"name": name, "arguments": arguments, "sender": "cell", "primitives": "all"}
            return self._worker.ask("call", watch, **request)[0]
        answer, printed = self._worker.ask(
            "cell", watch, primitives=self._primitives, images=self._images, **arguments
        )
        return _joined(answer, printed, answer.text)

    def close(self) -> None:
        self._worker.close()


class ShellFace:
    """What a coding agent has in a workspace, for a model that comes with no tools of its own."""

    def __init__(self, root: Path, limits: WorkerLimits) -> None:
        self._root = root
        self._limits = limits
        self._viewer = SandboxWorker(root, limits)

    def offers(self) -> list[ToolSpec]:
        return [SHELL, VIEW]

    def call(self, name: str, arguments: dict[str, Any], watch: CallMonitor) -> Answer:
        if refusal := _refusal(name, arguments, self.offers()):
            return refusal
        if name == VIEW.name:
            return self._viewer.ask("view", watch, **arguments)[0]
        try:
            return self._run(arguments["command"], watch)
        except (OSError, ValueError) as error:  # such as a command that is too long
            return Answer(f"the command cannot be run: {error}", failed=True)

    def close(self) -> None:
        self._viewer.close()

    def _run(self, command: str, watch: CallMonitor) -> Answer:
        limits = self._limits
        printed = Output()
        deadline = time.monotonic() + limits.seconds
        with confined(
            self._root,
            "pyrua.api.sandbox.shell",
            [command],
            forks=True,
            memory_mb=limits.memory_mb,
            unconfined=limits.unconfined,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        ) as process:
            assert process.stdout
            while time.monotonic() < deadline and not watch.cancel.is_set():
                status = process.poll()
                chunk = b""
                if select.select([process.stdout], [], [], TICK)[0]:
                    printed.add(chunk := os.read(process.stdout.fileno(), 2**16))
                    time.sleep(0 if chunk else TICK / 10)
                if status is not None and not chunk:
                    return _joined(
                        Answer("", (), status != 0), str(printed), f"[exit status {status}]" if status else ""
                    )
        why = "cancelled" if watch.cancel.is_set() else f"past its limit of {limits.seconds:g} s"
        return _joined(Answer("", failed=True), str(printed), f"[killed: {why}; the robot holds]")


def check_choices(primitives: str, images: str = IMAGES[0]) -> None:
    if primitives not in PRIMITIVES:
        raise unknown("primitives", primitives, PRIMITIVES)
    if images not in IMAGES:
        raise unknown("images", images, IMAGES)


def _succeeded(answer: Answer, printed: str) -> str:
    if answer.failed:
        raise PyruaError(f"the workspace's tools cannot be read: {answer.text}\n{printed[-2000:]}".rstrip())
    return answer.text


def _refusal(name: str, arguments: dict[str, Any], offers: list[ToolSpec]) -> Answer | None:
    offer = next((offer for offer in offers if offer.name == name), None)
    return argument_error(offer, arguments) if offer else _unknown(name, offers)


def _unknown(name: str, offers: list[ToolSpec]) -> Answer:
    return Answer(str(unknown("tool", name, [offer.name for offer in offers])), failed=True)


def _joined(answer: Answer, *parts: str) -> Answer:
    (text := Output(MAX_TEXT)).add("\n".join(filter(None, parts)).encode())
    return evolve(answer, text=str(text) or "[nothing was printed]")
