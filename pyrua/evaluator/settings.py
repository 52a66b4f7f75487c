"""What an evaluator is started with, and where it keeps its own files."""

import hashlib
import os
from pathlib import Path
from typing import Any

from attrs import field, frozen

from pyrua._util.paths import home


@frozen
class Settings:
    """They reach the evaluator through a pipe, so that the seed is in no file and no process list.

    `task` defaults to the robot's first. `link_delay` (s) is added to every request, to try a slow link.
    `max_steps` and `max_seconds` are each episode's budgets. With `live`, perception/ follows the robot
    unasked. In a `scored` episode the agent cannot have the scene reset. `video` is a WebM file to write.
    `cell` is the cell file, `options` go to the backend, and `instruction` takes the place of the task's.
    A `dry_run` draws each move and makes none. With `confirm`, each waits for the operator.
    `engine` is the simulator's physics engine, and `objects` a folder of meshes for its tasks.
    """

    root: str
    robot: str
    variant: str | None = None
    meshes: str | None = None
    backend: str = "sim"
    task: str | None = None
    scene: str | None = None
    seed: int = 0
    sensors: str = "realistic"
    fault: str | None = None
    free_clock: bool = False
    link_delay: float = 0.0
    max_steps: int | None = None
    max_seconds: float | None = None
    live: bool = True
    scored: bool = False
    record_bytes: int = 2**30
    video: str | None = None
    cell: str | None = None
    options: dict[str, Any] = field(factory=dict)
    instruction: str | None = None
    dry_run: bool = False
    confirm: bool = False
    engine: str | None = None
    objects: str | None = None


def state_dir(root: Path) -> Path:
    """The folder with the lock, the log and the operator's socket of a workspace's evaluator."""
    return home() / "evaluators" / hashlib.sha256(os.fsencode(root.resolve())).hexdigest()[:12]
