"""Three textured 640 x 480 RGB-D frames, sensor noise included, beside MuJoCo's renderer on software GL.

Both draw the same triangles and textures from the same places, with shadows. They take turns, and the times
are CPU time, so other load on the machine bears on both alike. The arm moves between turns, so that ours
builds its ray caster anew each time.
"""

import time
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

from pyrua.contract import JointCommand
from pyrua.hookspecs import BackendConfig
from pyrua.registry import RobotAdapter, get_adapter, registry
from pyrua.sim.backend import SimBackend

TASK, SIZE, FRAMES = "clear-table", (640, 480), 3
MOST = 0.25


def measure(robots: Sequence[str] = (), rounds: int = 7, objects: Path | None = None) -> list[dict[str, Any]]:
    """A row for each robot that has three such cameras. Default: all that are installed."""
    adapters = [get_adapter(name) for name in robots or sorted(registry().robots)]
    return [
        _row(adapter, rounds, objects)
        for adapter in adapters
        if TASK in adapter.tasks and [(c.size, c.depth) for c in adapter.cameras] == [(SIZE, True)] * FRAMES
    ]


def _row(adapter: RobotAdapter, rounds: int, objects: Path | None) -> dict[str, Any]:
    from pyrua.sim.engines.mujoco.stock import StockRenderer

    cameras = adapter.cameras
    config = BackendConfig(
        adapter.body, adapter.visuals, cameras, adapter.cell, adapter.task(TASK), objects=objects
    )
    with closing(SimBackend(config)) as sim:
        sim.connect()
        staged = [sim.renderer.stage(camera, sim.snapshot()) for camera in cameras]
        fewest = min((parts for parts, _ in staged), key=len)  # leaves out the links that hide a lens
        command = np.array(adapter.body.home)

        def ours() -> object:
            return list(sim.observe([camera.name for camera in cameras]).images.values())

        def stock() -> object:
            return [renderer.picture(camera, pose) for camera, (_, pose) in zip(cameras, staged, strict=True)]

        times = []
        with closing(StockRenderer(fewest, sim.renderer.light, SIZE)) as renderer:
            for _ in range(rounds + 1):
                command[adapter.body.space.indices(adapter.body.arms[0].joints)] += 0.001
                sim.command(JointCommand(tuple(command.tolist())))
                times.append((_seconds(ours), _seconds(stock)))
    figure, baseline = (1000 * median(column) for column in zip(*times[1:], strict=True))
    return {
        "what": f"Three textured 640 x 480 RGB-D frames, {adapter.name}",
        "figure": f"{figure:.0f} ms",
        "baseline": f"{baseline:.0f} ms for MuJoCo's renderer on OSMesa",
        "target": "at most a quarter",
        "holds": figure <= MOST * baseline,
    }


def _seconds(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began
