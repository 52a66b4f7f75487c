"""The built-in plugin that gives every robot the backend `sim` and its tasks."""

from collections.abc import Sequence
from pathlib import Path

from pyrua.contract import Backend
from pyrua.hookspecs import BackendConfig, BackendSpec, TaskInfo, hookimpl
from pyrua.registry import get_adapter


@hookimpl
def pyrua_backends(robot: str, variant: str | None) -> dict[str, BackendSpec]:
    def tasks() -> Sequence[TaskInfo]:
        return list(get_adapter(robot, variant).tasks.values())

    return {"sim": BackendSpec(_make, tasks, _load_scene, models_sensors=True)}


@hookimpl
def pyrua_tasks() -> Sequence[TaskInfo]:
    from pyrua.sim.tasks import TASKS

    return TASKS


def _make(config: BackendConfig) -> Backend:
    from pyrua.sim.backend import SimBackend

    return SimBackend(config)


def _load_scene(path: Path) -> TaskInfo:
    from pyrua.sim.scene_file import load_scene

    return load_scene(path)
