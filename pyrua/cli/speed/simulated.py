"""A simulated robot to measure against."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pyrua.episodes.setup import set_up
from pyrua.evaluator.launch import operate
from pyrua.evaluator.settings import Settings
from pyrua.registry import registry


@contextmanager
def simulated() -> Iterator[tuple[Path, dict[str, Any]]]:
    """A workspace of the demo's robot, and its evaluator's status, with the defaults of `pyrua up`."""
    with set_up(Settings("", registry().demo)) as root:
        state = operate(root, "status")
        yield root, state
    shutil.rmtree(state["run_dir"])
