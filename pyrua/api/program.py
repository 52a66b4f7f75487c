"""Runs a controller, a file with `def run(robo)`, in a process of its own."""

import os
import runpy
import subprocess
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from threading import Thread
from typing import IO

import msgspec
from attrs import frozen

from pyrua.errors import EpisodeFinished, PyruaError, exit_status


@frozen
class Outcome:
    """How a controller ended. `status` is an exit status, and says nothing of the task."""

    status: int
    error: str | None = None


def run_program(
    root: Path, file: Path, seconds: float | None = None, on_line: Callable[[str], None] | None = None
) -> Outcome:
    """`on_line` gets what the controller prints. Past `seconds` it is killed, and the robot holds."""
    if not file.is_file():
        raise ValueError(f"the controller {file} is not a file")
    command = [sys.executable, "-P", "-u", "-m", "pyrua.api.program", str(root), str(file.resolve())]
    environment, pipe = {"OPENBLAS_NUM_THREADS": "1", **os.environ}, subprocess.PIPE
    with subprocess.Popen(command, stdout=pipe, stderr=pipe, cwd=root, env=environment) as process:
        assert process.stdout and process.stderr
        (relay := Thread(target=_relay, args=(process.stderr, on_line))).start()
        try:
            process.wait(seconds)
        except subprocess.TimeoutExpired:
            return Outcome(1, f"the controller ran past its limit of {seconds:g} s")
        finally:
            process.kill()
            relay.join()
        answer = process.stdout.read()
    if not answer:
        return Outcome(1, f"the controller's process died with status {process.returncode}")
    return msgspec.json.decode(answer, type=Outcome)


def _relay(stream: IO[bytes], on_line: Callable[[str], None] | None) -> None:
    for line in stream:
        if on_line:
            on_line(line.decode(errors="replace").rstrip("\n"))


def _main(root: Path, file: Path) -> Outcome:
    from pyrua.api.robot import connect

    try:
        robo = connect(root, f"run:{file.name}")
        robo._session.toolbox.module("util.robot")  # so that the controller can import from `tools`
        sys.path.append(str(file.parent))
        run = runpy.run_path(str(file)).get("run")
        if not callable(run):
            raise ValueError(f"{file.name} is not a controller: it has no `def run(robo)`")
        run(robo)
    except (PyruaError, ValueError, EpisodeFinished) as error:
        return Outcome(exit_status(error), f"{error}{_line(error, file)}"[:4000])
    except Exception as error:
        traceback.print_exc()
        return Outcome(1, f"{type(error).__name__}: {error}{_line(error, file)}"[:4000])
    return Outcome(0)


def _line(error: BaseException, file: Path) -> str:
    lines = [
        frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(file)
    ]
    return f" ({file.name}, line {lines[-1]})" if lines else ""


if __name__ == "__main__":
    _answer = os.dup(1)
    os.dup2(2, 1)
    os.write(_answer, msgspec.json.encode(_main(Path(sys.argv[1]), Path(sys.argv[2]))))
