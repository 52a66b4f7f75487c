"""From an evaluator's settings to its backend."""

import fcntl
import hashlib
import os
from pathlib import Path

from attrs import evolve

from pyrua._util.paths import home
from pyrua.contract import Backend
from pyrua.errors import PyruaError, unknown
from pyrua.evaluator.control.dry_run import DryRun
from pyrua.evaluator.settings import Settings
from pyrua.hookspecs import BackendConfig
from pyrua.registry import RobotAdapter
from pyrua.sim.task import Task


def configure(settings: Settings, adapter: RobotAdapter) -> BackendConfig:
    if settings.cell:
        from pyrua.hardware.cell_file import load_cell

        config = load_cell(Path(settings.cell), adapter)
    else:
        config = BackendConfig(adapter.body, adapter.visuals, adapter.cameras, adapter.cell)
    return evolve(
        config,
        cameras=tuple(
            evolve(each, depth=each.depth and settings.sensors != "rgb") for each in config.cameras
        ),
        task=_task(settings, adapter),
        seed=settings.seed,
        sensors=settings.sensors,
        fault=settings.fault,
        free_clock=settings.free_clock,
        options={**config.options, **settings.options},
    )


def make_backend(settings: Settings, adapter: RobotAdapter, config: BackendConfig) -> Backend:
    """It is not yet connected. One that names a `device` is the only one for it, until this process ends."""
    backends = adapter.backends
    if settings.backend not in backends:
        raise unknown(f"{settings.robot} backend", settings.backend, backends)
    backend = backends[settings.backend](config)
    if device := getattr(backend, "device", None):
        (folder := home() / "devices").mkdir(parents=True, exist_ok=True)
        name = hashlib.sha256(device.encode()).hexdigest()[:12]
        claim(folder / name, f"another evaluator already drives {device}; end it with `pyrua down`")
    return DryRun(backend, config.body) if settings.dry_run else backend


def claim(lock: Path, refusal: str) -> None:
    """Locks a file until this process and its control process have both ended."""
    try:
        fcntl.flock(os.open(lock, os.O_RDWR | os.O_CREAT), fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise PyruaError(refusal) from None


def _task(settings: Settings, adapter: RobotAdapter) -> Task | None:
    if settings.scene:
        from pyrua.sim.scene_file import load_scene

        return load_scene(Path(settings.scene))
    if settings.task:
        return adapter.task(settings.task)
    return next(iter(adapter.tasks.values()), None) if settings.backend == "sim" else None
