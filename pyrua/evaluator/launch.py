"""Starts a workspace's evaluator, and speaks to it as the operator."""

import fcntl
import os
import socket
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec

from pyrua import protocol
from pyrua.errors import NotRunning, PyruaError
from pyrua.evaluator.settings import Settings, state_dir

MAX_ADDRESS = 100  # bytes in a Unix socket's path


def up(settings: Settings, attached: bool = False) -> dict[str, Any]:
    """Starts an evaluator, and returns its status once ready. An `attached` one ends with this process."""
    folder = state_dir(Path(settings.root))
    folder.mkdir(parents=True, exist_ok=True)
    folder.chmod(0o700)
    # -P and the folder keep a workspace off its import path; small matrices are fastest on one thread.
    environment = {"OPENBLAS_NUM_THREADS": "1", **os.environ, "PYRUA_HOME": str(folder.parents[1])}
    paths = environment.pop("PYTHONPATH", "").split(os.pathsep)
    outside = [str(p) for path in paths if not (p := Path(path).resolve()).is_relative_to(settings.root)]
    if outside and any(paths):
        environment["PYTHONPATH"] = os.pathsep.join(outside)
    command = [sys.executable, "-P", "-m", "pyrua.evaluator"]
    with (folder / "log").open("ab") as log:
        pipe = subprocess.PIPE
        process = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=log, cwd=folder, env=environment, start_new_session=True
        )
    assert process.stdin and process.stdout
    process.stdin.write(msgspec.json.encode([settings, attached]) + b"\n")
    process.stdin.flush()
    threading.Thread(target=_reap, args=(process,), daemon=True).start()
    with process.stdout:
        answer = process.stdout.readline()
    if not answer:
        raise PyruaError(f"the evaluator crashed while starting; see {folder / 'log'}")
    return dict(protocol.unpack_reply(msgspec.json.decode(answer)))


def operate(root: Path, op: str, **arguments: Any) -> Any:
    """Sends one of `Operator.OPERATIONS`, and returns its result."""
    try:
        with socket.socket(socket.AF_UNIX) as connection:
            with socket_address(state_dir(root)) as address:
                connection.connect(address)
            connection.sendall(msgspec.json.encode([op, arguments]) + b"\n")
            with connection.makefile("rb") as lines:
                answer = lines.read()
    except (FileNotFoundError, ConnectionError):
        answer = b""
    if not answer:
        raise NotRunning(f"no evaluator is running for {root}; start one there with `pyrua up`")
    return protocol.unpack_reply(msgspec.json.decode(answer))


def down(root: Path) -> dict[str, Any]:
    """Stops the robot and shuts its evaluator down. Returns when another can start."""
    answer = dict(operate(root, "down"))
    with (state_dir(root) / "lock").open("rb") as lock:
        fcntl.flock(lock, fcntl.LOCK_SH)
    return answer


@contextmanager
def running(settings: Settings) -> Iterator[dict[str, Any]]:
    """An evaluator for the length of a `with` block."""
    status = up(settings, attached=True)
    try:
        yield status
    finally:
        with suppress(NotRunning):
            down(Path(settings.root))


@contextmanager
def socket_address(folder: Path) -> Iterator[str]:
    """The operator's socket in a folder, by a name that is short enough however deep the folder is."""
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        path = str(folder / "operator")
        yield path if len(os.fsencode(path)) <= MAX_ADDRESS else f"/proc/self/fd/{descriptor}/operator"
    finally:
        os.close(descriptor)


def _reap(process: "subprocess.Popen[bytes]") -> None:
    """Keeps the evaluator's input open for as long as this process lives, and leaves no zombie."""
    process.wait()
    if process.stdin:
        process.stdin.close()
