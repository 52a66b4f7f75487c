"""Runs a controller, a file with `def run(robo)`, in a confined process."""

import math
import os
import runpy
import select
import signal
import subprocess
import sys
import time
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from threading import Event, Thread
from typing import IO

import msgspec
from attrs import frozen

from pyrua._util.startup import brief_process
from pyrua.api.sandbox.process import MEMORY_MB, confined, death, send
from pyrua.errors import EpisodeFinished, PyruaError, exit_status

LONGEST_LINE = 2**16
POLL = 0.1
LAST_OUTPUT = 5.0  # seconds in which a controller that has ended may flush what it printed


@frozen
class Outcome:
    """How a controller ended. `status` is an exit status, and says nothing of the task."""

    status: int
    error: str | None = None


def run_program(
    root: Path,
    file: Path,
    seconds: float | None = None,
    on_line: Callable[[str], None] | None = None,
    code: Path | None = None,
    readable: Sequence[Path] = (),
    unconfined: bool = False,
    memory_mb: int = MEMORY_MB,
    stop: Event | None = None,
) -> Outcome:
    """`on_line` gets its output. Past `seconds`, or at `stop`, it is killed, and the robot holds.

    `code` is a folder that holds the controller, and tools to use in place of the workspace's. Outside the
    workspace it can read only its own file and the `readable` ones.
    """
    if not file.is_file():
        raise ValueError(f"the controller {file} is not a file")
    paths = [str(path.resolve()) for path in (root, file, code or root)]
    pipe = subprocess.PIPE
    with confined(
        root,
        __name__,
        paths,
        readable=[file, *readable],
        memory_mb=memory_mb,
        unconfined=unconfined,
        stdout=pipe,
        stderr=pipe,
    ) as process:
        assert process.stdout and process.stderr
        (relay := Thread(target=_relay, args=(process.stderr, on_line))).start()
        try:
            deadline = math.inf if seconds is None else time.monotonic() + seconds
            while not select.select([process.stdout], [], [], POLL)[0]:  # it writes its outcome, or dies
                if time.monotonic() > deadline:
                    return Outcome(1, f"the controller ran past its limit of {seconds:g} s")
                if stop and stop.is_set():
                    return Outcome(3, "the episode is over")
            with suppress(subprocess.TimeoutExpired):
                process.wait(LAST_OUTPUT)
        finally:
            send(process, signal.SIGKILL)
            relay.join()
        try:
            return msgspec.json.decode(process.stdout.read(), type=Outcome)
        except ValueError:
            return Outcome(1, f"the controller's process {death(process.wait())}")


def _relay(stream: IO[bytes], on_line: Callable[[str], None] | None) -> None:
    while line := stream.readline(LONGEST_LINE):
        if on_line:
            on_line(line.decode(errors="replace").rstrip("\n"))


def _main(root: Path, file: Path, code: Path) -> Outcome:
    from pyrua.api.robot import bind
    from pyrua.client.session import Session
    from pyrua.client.toolbox import Toolbox

    try:
        if not file.is_file():
            raise ValueError(f"the controller {file} is not a file")
        session = Session(root, f"run:{file.name}", toolbox=Toolbox(code))
        robo = bind(session)
        session.toolbox.module("util.robot")  # so that the controller can import from `tools`
        sys.path.append(str(file.parent))
        run = runpy.run_path(str(file)).get("run")
        if not callable(run):
            raise ValueError(f"{file.name} is not a controller: it has no `def run(robo)`")
        run(robo)
    except (PyruaError, ValueError, EpisodeFinished) as error:
        return Outcome(exit_status(error), f"{error}{_line(error, file)}"[:4000])
    except SystemExit as error:
        return Outcome(1, f"the controller exited: {error.code}"[:4000]) if error.code else Outcome(0)
    except Exception as error:
        traceback.print_exc()
        return Outcome(1, f"{type(error).__name__}: {error}{_line(error, file)}"[:4000])
    return Outcome(0)


def _line(error: BaseException, file: Path) -> str:
    lines = [
        frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(file)
    ]
    return f" ({file.name}, line {lines[-1]})" if lines else ""


if __name__ == "__main__":  # ROOT FILE CODE, which is also how a workspace's tools/_run.py calls it
    brief_process()
    _answer = os.dup(1)
    _paths = [Path(word).resolve() for word in sys.argv[1:]]
    os.dup2(2, 1)
    _outcome = _main(*_paths) if len(_paths) == 3 else Outcome(2, "give the controller's file")
    os.write(_answer, msgspec.json.encode(_outcome) + b"\n")
    sys.stdout.flush()
    os._exit(_outcome.status)  # without waiting for the controller's threads
