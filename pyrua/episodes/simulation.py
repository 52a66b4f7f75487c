"""A simulated robot for the length of a `with` block, for scripts and notebooks."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from pyrua.api.notebook import NotebookSession
from pyrua.api.robot import RobotBase, bind
from pyrua.client.manifest import read_manifest
from pyrua.contract import Verdict
from pyrua.episodes.setup import set_up
from pyrua.errors import PyruaError
from pyrua.evaluator.launch import operate
from pyrua.evaluator.settings import Settings

__all__ = ["simulate"]


class Operator:
    """What the person at the robot may do. Give a controller `robo` alone, and it cannot see the verdict."""

    def __init__(self, workspace: Path) -> None:
        self.workspace = workspace

    @property
    def run_dir(self) -> Path:
        """The run folder, which outlives the simulation."""
        return Path(operate(self.workspace, "status")["run_dir"])

    def reset(self, seed: int | None = None) -> None:
        """Ends this episode, and lays out the scene of `seed` or a random one."""
        operate(self.workspace, "reset", seed=seed)

    def verdict(self) -> Verdict:
        """Judges the scene as it is."""
        verdict = operate(self.workspace, "verdict")
        if verdict is None:
            raise PyruaError("this backend does not judge its scenes")
        return Verdict(**verdict)


@contextmanager
def simulate(
    robot: str, task: str | None = None, *, workspace: Path | str | None = None, **settings: Any
) -> Iterator[tuple[RobotBase, Operator]]:
    """Starts an evaluator, and gives `(robo, operator)`. It ends with the block.

    Args:
        workspace: One whose tools `robo` is to have. Default: a temporary one.
        settings: `variant`, `backend`, `seed`, `sensors`, `engine`, `scene`, `objects` or `options`.
    """
    allowed = "variant", "backend", "seed", "sensors", "engine", "scene", "objects", "options"
    if others := settings.keys() - allowed:
        raise TypeError(f"simulate has no argument {min(others)!r}; its settings are {', '.join(allowed)}")
    for key in settings.keys() & {"scene", "objects"}:
        settings[key] = settings[key] and str(Path(settings[key]).resolve())
    folder = Path(workspace).resolve() if workspace else None
    if folder and (own := read_manifest(folder).robot) != robot:
        raise ValueError(f"the workspace {folder} is for {own}, not {robot}")
    with (
        set_up(Settings(str(folder or ""), robot, task=task, live=False, **settings)) as root,
        closing(NotebookSession(root, "robo")) as session,
    ):
        yield bind(session), Operator(root)
