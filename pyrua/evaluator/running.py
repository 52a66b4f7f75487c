"""Finds every evaluator that runs under PYRUA_HOME. It imports little, since a stop waits for it."""

import os
from contextlib import suppress
from pathlib import Path

import msgspec

from pyrua._util.paths import home
from pyrua.evaluator import sockets
from pyrua.evaluator.launch import LAST_RUN


def running_workspaces() -> list[Path]:
    """Also the temporary workspaces of evaluations. An evaluator that is still starting is left out."""
    roots = []
    for state in filter(sockets.is_locked, home().glob("evaluators/*")):
        with suppress(OSError, ValueError):
            run = Path(os.fsdecode((state / LAST_RUN).read_bytes()))
            roots.append(Path(msgspec.json.decode((run / "run.json").read_bytes())["settings"]["root"]))
    return roots
