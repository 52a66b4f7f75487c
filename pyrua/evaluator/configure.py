"""From an evaluator's settings to its backend."""

import fcntl
import hashlib
import os
from pathlib import Path

from attrs import evolve

from pyrua._util.paths import runtime_dir
from pyrua.capabilities import Exclusive, capability
from pyrua.contract import Backend
from pyrua.errors import PyruaError
from pyrua.evaluator.control.dry_run import DryRun
from pyrua.evaluator.settings import Settings
from pyrua.hookspecs import BackendConfig, TaskInfo
from pyrua.registry import RobotAdapter

NETWORK = Path("/proc/self/ns/net")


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
        engine=settings.engine,
        objects=Path(settings.objects) if settings.objects else None,
        options={**config.options, **settings.options},
    )


def make_backend(settings: Settings, adapter: RobotAdapter, config: BackendConfig) -> Backend:
    """Not yet connected. An `Exclusive` one is the only one for its device, until this process ends."""
    backend = adapter.backend(settings.backend)(config)
    if exclusive := capability(backend, Exclusive):
        device = exclusive.device
        network = (
            NETWORK.stat().st_ino if NETWORK.exists() else 0
        )  # an address names a device only within one
        name = hashlib.sha256(f"{network} {device}".encode()).hexdigest()[:12]
        claim(
            runtime_dir() / f"device-{name}",
            f"another evaluator already drives {device}; end it with `pyrua down`",
        )
    return DryRun(backend, config.body) if settings.dry_run else backend


def claim(lock: Path, refusal: str) -> None:
    """Locks a file until this process and its control process have both ended."""
    try:
        fcntl.flock(os.open(lock, os.O_RDWR | os.O_CREAT), fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise PyruaError(refusal) from None


def _task(settings: Settings, adapter: RobotAdapter) -> TaskInfo | None:
    if settings.scene:
        load = adapter.backend(settings.backend).load_task
        if load is None:
            raise ValueError(f"the {settings.backend} backend takes no scene file")
        return load(Path(settings.scene))
    if settings.task:
        return adapter.task(settings.task, settings.backend)
    return next(iter(adapter.backend_tasks(settings.backend).values()), None)
