"""The time from the operator's stop to the wire, and the longest step on it, with every core busy."""

import os
import random
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from typing import Any

import numpy as np

from pyrua.api.robot import connect
from pyrua.client.link import Link
from pyrua.episodes.setup import set_up
from pyrua.errors import PyruaError, Stopped
from pyrua.evaluator.launch import operate
from pyrua.evaluator.settings import Settings
from pyrua.hardware.emulation.rig import Rig, emulated_driver, rehearsal
from pyrua.motion.transforms import Array
from pyrua.registry import RobotAdapter, get_adapter, registry

MOST_MILLISECONDS = 20.0
SWING = 1.0  # radians to either side of home, for the first joint
LIMITS = {"joint_speed": 0.4, "joint_acceleration": 4.0, "tool_speed": 0.5}
ROUNDING = 1.001  # a wire may carry single precision


def measure(stops: int = 100) -> list[dict[str, Any]]:
    """Rows for each installed robot that has an emulator."""
    adapters = [get_adapter(name) for name in sorted(registry().robots)]
    return [row for adapter in adapters if emulated_driver(adapter) for row in _rows(adapter, stops)]


def _rows(adapter: RobotAdapter, stops: int) -> list[dict[str, Any]]:
    with ExitStack() as stack:
        rig = stack.enter_context(rehearsal(adapter, cameras=[adapter.cameras[0].name], limits=LIMITS))
        root = stack.enter_context(set_up(Settings("", adapter.name, backend="hardware", cell=str(rig.cell))))
        link = stack.enter_context(closing(Link(root, "benchmark")))
        idle = _delays(rig, link, stops)
        with _busy_cores():
            busy = _delays(rig, link, stops)
        allowed = LIMITS["joint_speed"] * link.published.timing.period
        longest = float(np.abs(np.diff([values for _, values in rig.controller()["wire"]], axis=0)).max())
    late = float(np.percentile(busy, 99))
    return [
        {
            "what": f"From the operator's stop to the wire, with every core busy, {adapter.name}",
            "figure": f"{late:.1f} ms at the 99th percentile of {stops}; median {np.median(busy):.1f} ms",
            "baseline": f"{np.percentile(idle, 99):.1f} ms with no added load",
            "target": f"at most {MOST_MILLISECONDS:g} ms",
            "holds": late <= MOST_MILLISECONDS,
        },
        {
            "what": f"The longest joint step on the wire in those moves, {adapter.name}",
            "figure": f"{longest / allowed:.3f} of the limit",
            "baseline": f"{allowed:g} rad a period",
            "target": "at most 1",
            "holds": longest <= allowed * ROUNDING,
        },
    ]


def _delays(rig: Rig, link: Link, stops: int) -> Array:
    """Milliseconds from each stop until the first target on the wire that goes no further."""
    robo = connect(link.root)
    rng = random.Random(0)
    asked = []
    joint = link.published.body.arms[0].joints[0]
    [index] = link.published.body.space.indices([joint])
    home = link.published.body.home[index]
    with ThreadPoolExecutor(1) as tools:
        for _ in range(stops):
            operate(link.root, "arm")
            way = 1 if (start := rig.positions()[index]) < home else -1
            move = tools.submit(robo.move_joints, {joint: home + way * SWING})
            while (rig.positions()[index] - start) * way < SWING / 30 and not move.done():
                time.sleep(0.02)
            time.sleep(rng.uniform(0, 0.05))
            asked.append((time.monotonic(), way))
            operate(link.root, "stop")
            if not isinstance(move.exception(), Stopped):
                raise PyruaError(f"the move was not stopped: {move.exception() or move.result()}")
    times, targets = np.array([(when, values[0]) for when, values in rig.controller()["wire"]]).T
    steps = np.diff(targets, prepend=targets[0])
    return np.array([1000 * (times[(times > when) & (steps * way <= 0)][0] - when) for when, way in asked])


@contextmanager
def _busy_cores() -> Iterator[None]:
    spin = [sys.executable, "-c", f"import os\nwhile os.getppid() == {os.getpid()}: pass"]
    spinners = [subprocess.Popen(spin) for _ in os.sched_getaffinity(0)]
    try:
        yield
    finally:
        for spinner in spinners:
            spinner.kill()
            spinner.wait()
