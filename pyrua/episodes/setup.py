"""Sets up every episode: its workspace and its evaluator."""

import shutil
import tempfile
import threading
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Literal

from attrs import evolve

from pyrua.errors import PyruaError
from pyrua.evaluator.launch import operate, running
from pyrua.evaluator.record import audit
from pyrua.evaluator.settings import Settings, state_dir
from pyrua.registry import RobotAdapter, get_adapter
from pyrua.workspace.generator import create_workspace

Contents = Literal["empty", "tools", "all"]
"""Of a temporary workspace: nothing, as a frozen controller brings its tools; no joint manual; or all."""

_GENERATING = threading.Lock()  # the generator parses and imports tools, which two threads cannot do at once


@contextmanager
def set_up(
    settings: Settings,
    contents: Contents = "tools",
    skills: Collection[str] | None = None,
    adapter: RobotAdapter | None = None,
) -> Iterator[Path]:
    """An evaluator with its first episode begun, for the length of a `with` block. Gives the workspace.

    With no `settings.root` the workspace is a temporary one, with those `contents` and only those `skills`.
    """
    with ExitStack() as stack:
        if settings.root:
            root = Path(settings.root)
        else:
            scratch = tempfile.TemporaryDirectory(prefix="pyrua-", ignore_cleanup_errors=True)
            root = Path(stack.enter_context(scratch)).resolve()
            stack.callback(shutil.rmtree, state_dir(root), ignore_errors=True)
            if contents != "empty":
                adapter = adapter or get_adapter(settings.robot, settings.variant)
                with _GENERATING:
                    create_workspace(root, adapter, manual=contents == "all", skills=skills)
        stack.enter_context(running(evolve(settings, root=str(root))))
        yield root


def settings_in_force(root: Path) -> Settings:
    """Those of a workspace's running evaluator, but for the root and the seed."""
    recorded = audit.settings_of(Path(operate(root, "status")["run_dir"]))
    return evolve(recorded, root="", seed=0)


def workspace_task(adapter: RobotAdapter, backend: str, remembered: str | None) -> str | None:
    """The task to start with when none is named: the workspace's last one, if this backend has it."""
    own = adapter.backend_tasks(backend)
    if remembered is None or remembered in (own or adapter.tasks):
        return remembered
    owner = adapter.backend_of(remembered)
    if owner and remembered not in adapter.tasks:
        raise PyruaError(
            f"the workspace's task {remembered} is another backend's; give --backend {owner}, or a --task"
        )
    return None
