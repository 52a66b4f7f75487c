"""The time of one command there and back through the link and the gate, beyond physics."""

import time
from contextlib import closing
from statistics import median
from typing import Any

from pyrua.cli.speed.simulated import simulated
from pyrua.client.link import Link
from pyrua.contract import JointCommand, Run
from pyrua.hookspecs import BackendConfig
from pyrua.registry import get_adapter
from pyrua.sim.backend import SimBackend

MOST = 0.003
STEP = 0.0005  # radians: the gate lets a joint go this far from rest to rest in one period


def measure(commands: int = 1000) -> list[dict[str, Any]]:
    """Each command is one period long. Between two, a second simulator takes the same step, as baseline."""
    with simulated() as (root, state), closing(Link(root, "bench")) as link:
        adapter = get_adapter(state["robot"])
        body = adapter.body
        task = next(iter(adapter.tasks.values()))
        with closing(SimBackend(BackendConfig(body, adapter.visuals, (), adapter.cell, task))) as twin:
            period = twin.connect().period
            whole = []
            physics = []
            for number in range(commands):
                values = (body.home[0] + STEP * number, *body.home[1:])
                began = time.perf_counter()
                link.call("run", run=Run((period,), (values,), settle=False))
                between = time.perf_counter()
                twin.command(JointCommand(values))
                twin.observe()
                whole.append(between - began)
                physics.append(time.perf_counter() - between)
    beyond = median(whole) - median(physics)
    return [
        {
            "what": "One command there and back through link and gate",
            "figure": f"{beyond * 1000:.1f} ms beyond physics",
            "baseline": f"physics: {median(physics) * 1000:.1f} ms",
            "target": f"at most {MOST * 1000:g} ms",
            "holds": beyond <= MOST,
        }
    ]
