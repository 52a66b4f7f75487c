"""A simulated robot to measure against."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pyrua.evaluator.launch import running
from pyrua.evaluator.settings import Settings
from pyrua.registry import get_adapter, registry
from pyrua.workspace.generator import create_workspace


@contextmanager
def simulated() -> Iterator[tuple[Path, dict[str, Any]]]:
    """A workspace of the demo's robot, and its evaluator's status, with the defaults of `pyrua up`."""
    robot = registry().demo
    with tempfile.TemporaryDirectory(prefix="pyrua-") as scratch:
        root = create_workspace(Path(scratch), get_adapter(robot), manual=False)
        with running(Settings(str(root), robot)) as state:
            yield root, state
        shutil.rmtree(state["run_dir"])
