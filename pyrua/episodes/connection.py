"""`pyrua.connect`: a robot for a script or a notebook, either running already or simulated for it."""

from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, overload

from attrs import evolve

from pyrua.api import robot as running_robot
from pyrua.api.robot import RobotBase
from pyrua.client.manifest import read_manifest
from pyrua.contract import Verdict
from pyrua.episodes.setup import set_up, workspace_task
from pyrua.errors import PyruaError
from pyrua.evaluator.launch import operate
from pyrua.evaluator.settings import Settings
from pyrua.registry import get_adapter, registry

__all__ = ["connect"]

SETTINGS = "robot", "task", "variant", "backend", "seed", "sensors", "engine", "scene", "objects", "options"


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


class SimulatedRobot:
    """An evaluator that `connect` started. `with` gives `(robo, operator)`, and closes it afterwards.

    To keep it over several cells of a notebook, use its `robo` and `operator`, and call `close`.
    """

    def __init__(self, settings: Settings, sender: str) -> None:
        with ExitStack() as stack:
            root = stack.enter_context(set_up(settings))
            self.robo = running_robot.connect(root, sender)
            stack.enter_context(closing(self.robo._session))
            self.operator = Operator(root)
            self._open = stack.pop_all()

    def close(self) -> None:
        """Shuts the evaluator down, and deletes a temporary workspace."""
        self._open.close()

    def __enter__(self) -> tuple[RobotBase, Operator]:
        return self.robo, self.operator

    def __exit__(self, *error: object) -> None:
        self.close()


@overload
def connect(root: Path | str | None = None, sender: str = "robo") -> RobotBase: ...


@overload
def connect(root: Path | str | None = None, sender: str = "robo", **settings: Any) -> SimulatedRobot: ...


def connect(
    root: Path | str | None = None, sender: str = "robo", **settings: Any
) -> RobotBase | SimulatedRobot:
    """`robo` for a workspace whose evaluator is up or, given any `settings`, a new `SimulatedRobot`.

    It runs the workspace's code in this process.

    Args:
        root: The workspace. Default: a temporary one for a `robot`, and otherwise the current folder.
        sender: This client's name in the audit log.
        settings: `robot`, `task`, `variant`, `backend`, `seed`, `sensors`, `engine`, `scene`, `objects` or
            `options`, as `pyrua eval` takes them.
    """
    if others := settings.keys() - SETTINGS:
        raise TypeError(f"connect has no argument {min(others)!r}; its settings are {', '.join(SETTINGS)}")
    if isinstance(root, str) and not Path(root).exists() and root in registry().robots:
        raise ValueError(f"there is no workspace {root}; to simulate that robot, give robot={root!r}")
    if not settings:
        return running_robot.connect(root or ".", sender)
    given = {name: value for name, value in settings.items() if value is not None}
    for name in given.keys() & {"scene", "objects"}:
        given[name] = str(Path(given[name]).resolve())
    if root is None and "robot" in given:
        return SimulatedRobot(Settings("", live=False, **given), sender)
    return SimulatedRobot(_workspace_settings(Path(root or ".").resolve(), given), sender)


def _workspace_settings(root: Path, given: dict[str, Any]) -> Settings:
    manifest = read_manifest(root)
    own: dict[str, Any] = {"robot": manifest.robot, "variant": manifest.variant}
    for name, value in own.items():
        if given.get(name, value) != value:
            raise ValueError(f"the workspace {root} is for the {name} {value}, not {given[name]}")
    settings = Settings(str(root), meshes=manifest.meshes, live=False, **given | own)
    if settings.task or settings.scene:
        return settings
    adapter = get_adapter(manifest.robot, manifest.variant)
    return evolve(settings, task=workspace_task(adapter, settings.backend, manifest.task))
