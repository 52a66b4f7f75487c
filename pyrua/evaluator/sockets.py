"""Finds a workspace's evaluator under any PYRUA_HOME, and reaches its sockets.

Its state folder has two: `operator`, served by the evaluator, and `stop`, served by the control process.
While it runs, a link in a fixed place leads to that folder. Nothing in the workspace is trusted for this.
"""

import fcntl
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pyrua._util.paths import runtime_dir
from pyrua.evaluator.settings import state_dir

MAX_ADDRESS = 100  # bytes in a Unix socket's path


def locate(root: Path) -> Path:
    """The state folder of the workspace's running evaluator, or else the one under this PYRUA_HOME."""
    own = state_dir(root)
    if not is_locked(own):
        with suppress(OSError):
            if is_locked(other := _link(own).readlink()):
                return other
    return own


def is_locked(folder: Path) -> bool:
    """Whether an evaluator or its control process still lives in that state folder."""
    try:
        with (folder / "lock").open("rb") as lock:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


@contextmanager
def advertised(folder: Path) -> Iterator[None]:
    """Lets `locate` find a state folder. If the link cannot be made, a stop still halts the robot."""
    with suppress(OSError):
        _link(folder).unlink(missing_ok=True)
        _link(folder).symlink_to(folder)
    try:
        yield
    finally:
        with suppress(OSError):
            _link(folder).unlink()


def listen(path: Path) -> socket.socket:
    listener = socket.socket(socket.AF_UNIX)
    path.unlink(missing_ok=True)
    with _address(path) as address:
        listener.bind(address)
    listener.listen()
    return listener


def exchange(path: Path, request: bytes, timeout: float | None) -> bytes:
    """Sends a request and returns the whole reply, which is empty if no one listens."""
    with suppress(FileNotFoundError, ConnectionError), socket.socket(socket.AF_UNIX) as connection:
        if timeout is not None:
            connection.settimeout(timeout)
        with _address(path) as address:
            connection.connect(address)
        if request:
            connection.sendall(request)
        with connection.makefile("rb") as reply:
            return reply.read()
    return b""


def _link(folder: Path) -> Path:
    return runtime_dir() / folder.name


@contextmanager
def _address(path: Path) -> Iterator[str]:
    """A name for a socket that is short enough, however deep its folder is."""
    descriptor = os.open(path.parent, os.O_RDONLY | os.O_DIRECTORY)
    try:
        short = len(os.fsencode(path)) <= MAX_ADDRESS
        yield str(path) if short else f"/proc/self/fd/{descriptor}/{path.name}"
    finally:
        os.close(descriptor)
