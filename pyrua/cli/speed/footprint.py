"""What an evaluator costs: the processor while it waits, and memory and disk over many calls. Linux only."""

import time
from contextlib import closing
from pathlib import Path
from typing import Any

from pyrua.cli.speed.processes import children, cpu_seconds, resident_megabytes
from pyrua.cli.speed.simulated import simulated
from pyrua.client.session import Session

IDLE, MEMORY, GROWTH = 0.02, 500, 1.05
LOOKS = 25  # one call in this many takes pictures


def measure(calls: int = 10_000, seconds: float = 10.0) -> list[dict[str, Any]]:
    """The calls alternate between a small move and `status`. Both of the evaluator's processes count."""
    with simulated() as (root, state), closing(Session(root, "bench")) as session:
        pids = [state["pid"], *children(state["pid"])]
        before = sum(map(cpu_seconds, pids))
        time.sleep(seconds)
        idle, sizes = (sum(map(cpu_seconds, pids)) - before) / seconds, []
        body = session.link.published.body
        for number in range(1, calls + 1):
            if number % LOOKS == 0:
                session.call("observe", {})
            elif number % 2:
                session.call("status", {})
            else:
                session.call("control", {"set": {body.space.names[0]: body.home[0] + 0.001 * (number % 4)}})
            if number in (calls // 10, calls):
                sizes.append((sum(map(resident_megabytes, pids)), _folder_megabytes(root / "perception")))
    (early, early_disk), (late, late_disk) = sizes
    first, last = f"after {calls // 10:,} calls", f"after {calls:,} calls"
    rows = [
        ("An idle evaluator", f"{idle:.1%} of a core", "", f"under {IDLE:.0%}", idle < IDLE),
        (
            "The evaluator's memory",
            f"{late:.0f} MB {last}",
            f"{early:.0f} MB {first}",
            f"under {MEMORY} MB, and flat",
            late < min(MEMORY, GROWTH * early),
        ),
        (
            "perception/",
            f"{late_disk:.0f} MB {last}",
            f"{early_disk:.0f} MB {first}",
            "flat",
            late_disk < GROWTH * early_disk,
        ),
    ]
    return [dict(zip(("what", "figure", "baseline", "target", "holds"), row, strict=True)) for row in rows]


def _folder_megabytes(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 2**20
