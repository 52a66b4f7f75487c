"""Runs a coding agent's own command, and reads the events that it prints, a JSON object to a line."""

import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import tempfile
import threading
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from pyrua._util.paths import home
from pyrua.agents.job import Agent, Job
from pyrua.api.sandbox.process import send, watched
from pyrua.errors import PyruaError

ORDINARY = (
    r"HOME|PATH|USER|LOGNAME|SHELL|TERM|TMPDIR|TZ|LANG|LC_\w+|XDG_\w+|DBUS_SESSION_BUS_ADDRESS|LD_LIBRARY_PATH|"
    r"(?i:(https?|all|no)_proxy)|SSL_CERT_\w+|NODE_EXTRA_CA_CERTS|PYTHON\w+|PYRUA_\w+|DO_NOT_TRACK|DISABLE_\w+"
)
PATIENCE = 3.0  # seconds from asking an agent to end to killing it
Event = dict[str, Any]


def require(agent: Agent, package: str) -> None:
    if not shutil.which(agent.name):
        raise PyruaError(f"`{agent.name}` is not on PATH; install it with `npm install -g {package}`")
    if agent.options.keys() - {"args"}:
        raise ValueError(
            f"the only option of {agent.name} is args, for more of its own command-line arguments"
        )


def environment(own: str) -> dict[str, str]:
    """The ordinary variables, and those that match the agent's `own` pattern. No other key reaches it."""
    kept = {name: text for name, text in os.environ.items() if re.fullmatch(f"{ORDINARY}|{own}", name)}
    return kept | {"PYRUA_HOME": str(home())}


@contextmanager
def working_folder(job: Job) -> Iterator[Path]:
    """The agent's working directory. For cells it is empty, so that no AGENTS.md is loaded."""
    with tempfile.TemporaryDirectory(prefix="pyrua-") as empty:
        yield Path(empty) if job.agent.face == "cells" else job.root


def run_command(
    job: Job,
    command: Sequence[str],
    variables: Mapping[str, str],
    folder: Path,
    prompt: str,
    on_event: Callable[[Event], str | None],
    on_tick: Callable[[], None] = lambda: None,
) -> None:
    """`prompt` is the command's input. `on_event` returns the message of an event that is an error.

    `on_tick` is called ten times a second, and once more at the end.
    """
    command = [*command, *shlex.split(job.agent.options.get("args", ""))]
    complaints = deque[str](maxlen=4)
    version = subprocess.run(
        [command[0], "--version"], env=variables, cwd=folder, capture_output=True, text=True
    )
    job.record("note", f"{command[0]} {version.stdout.strip()}")

    def read(stream: IO[bytes], events: bool) -> None:
        for line in stream:
            text = line.decode(errors="replace").rstrip()
            try:
                if error := on_event(json.loads(text if events else "")):
                    job.record("note", error)
                    complaints.append(error[:500])
            except (
                ValueError,
                LookupError,
                TypeError,
                AttributeError,
            ):  # no event, or one of another version
                job.record("raw", text)
                complaints.append(text[:500])

    with tempfile.TemporaryFile() as given:
        given.write(prompt.encode())
        given.seek(0)
        streams = {"stdin": given, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        with watched(command, cwd=folder, env={**variables, "PWD": str(folder)}, **streams) as process:
            readers = [
                threading.Thread(target=read, args=(stream, stream is process.stdout), daemon=True)
                for stream in (process.stdout, process.stderr)
            ]
            for reader in readers:
                reader.start()
            while process.poll() is None and not job.stop.wait(0.1):
                on_tick()
            status = process.poll()
            _end(process)
            for reader in readers:
                reader.join(PATIENCE)
    on_tick()
    if status and not job.stop.is_set():
        said = "\n".join(complaints)
        raise PyruaError(f"{command[0]} exited with status {status}: {said}")


def _end(process: "subprocess.Popen[bytes]") -> None:
    """Asks the agent to exit before killing it, so that it can end its own process groups."""
    send(process, signal.SIGTERM)
    with suppress(subprocess.TimeoutExpired):
        process.wait(PATIENCE)
    send(process, signal.SIGKILL)


def text_of(content: str | list[Event]) -> str:
    """The text among a result's content blocks."""
    return (
        content
        if isinstance(content, str)
        else "\n".join(block.get("text", "[picture]") for block in content)
    )


class Tail:
    """The JSON lines that are added to the first file that matches a pattern, once there is one."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.pattern = ""
        self._path: Path | None = None
        self._offset = 0

    def __iter__(self) -> Iterator[Event]:
        self._path = self._path or (next(self.folder.glob(self.pattern), None) if self.pattern else None)
        if self._path:
            with self._path.open("rb") as file:
                file.seek(self._offset)
                lines = [line for line in file if line.endswith(b"\n")]
            self._offset += sum(map(len, lines))
            yield from map(json.loads, lines)
