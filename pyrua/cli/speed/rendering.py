"""Three 640 x 480 RGB-D frames, sensor noise included, beside PyBullet's `getCameraImage`.

Both draw the same triangles from the same places. They take turns, and the times are CPU time, so other
load on the machine bears on both alike.
"""

import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from statistics import median
from typing import Any

from pyrua.hookspecs import BackendConfig
from pyrua.registry import RobotAdapter, get_adapter, registry
from pyrua.sim.backend import SimBackend

TASK, SIZE, FRAMES = "brick-in-tray", (640, 480), 3
MOST = 0.5


def measure(robots: Sequence[str] = (), rounds: int = 9) -> list[dict[str, Any]]:
    """A row for each robot that has three such cameras. Default: all that are installed."""
    adapters = [get_adapter(name) for name in robots or sorted(registry().robots)]
    return [
        _row(adapter, rounds)
        for adapter in adapters
        if TASK in adapter.tasks and [(c.size, c.depth) for c in adapter.cameras] == [(SIZE, True)] * FRAMES
    ]


def _row(adapter: RobotAdapter, rounds: int) -> dict[str, Any]:
    from pyrua.sim.engines.pybullet.stock import StockRenderer

    config = BackendConfig(adapter.body, adapter.visuals, adapter.cameras, adapter.cell, adapter.task(TASK))
    with ExitStack() as stack:
        sim = stack.enter_context(closing(SimBackend(config)))
        sim.connect()
        views = []
        for camera in adapter.cameras:
            parts, pose = sim.renderer.stage(camera, sim.snapshot())
            views.append((stack.enter_context(closing(StockRenderer(parts))), camera, pose))

        def ours() -> object:
            return list(sim.observe([camera.name for camera in adapter.cameras]).images.values())

        def stock() -> object:
            return [renderer.picture(camera, pose) for renderer, camera, pose in views]

        _, *times = [(_seconds(ours), _seconds(stock)) for _ in range(rounds + 1)]
    figure, baseline = (1000 * median(column) for column in zip(*times, strict=True))
    return {
        "what": f"Three 640 x 480 RGB-D frames, {adapter.name}",
        "figure": f"{figure:.0f} ms",
        "baseline": f"{baseline:.0f} ms for three getCameraImage calls",
        "target": "at most half",
        "holds": figure <= MOST * baseline,
    }


def _seconds(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began
