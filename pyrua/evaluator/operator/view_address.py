"""Tells the dashboard where a workspace's `pyrua view` is. The address has a token, so it is private."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pyrua.evaluator import sockets

FILE = "view"


@contextmanager
def announced(root: Path, url: str) -> Iterator[None]:
    """The file counts only while it is locked, so a viewer that was killed leaves no dead link."""
    folder = sockets.locate(root)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    (folder / FILE).unlink(missing_ok=True)
    with (folder / FILE).open("x") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        print(url, file=file, flush=True)
        yield


def view_address(root: Path) -> str | None:
    try:
        with (sockets.locate(root) / FILE).open() as file:
            url = file.read().strip()
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return url or None
    except OSError:
        return None
    return None
