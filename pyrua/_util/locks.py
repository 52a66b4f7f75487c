"""Folders that have one writer at a time."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pyrua.errors import PyruaError


@contextmanager
def sole_writer(folder: Path, refusal: str) -> Iterator[None]:
    """Makes a folder and locks it for a `with` block. Raises `refusal` if another process has it."""
    folder.mkdir(parents=True, exist_ok=True)
    lock = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise PyruaError(refusal) from None
        yield
    finally:
        os.close(lock)
