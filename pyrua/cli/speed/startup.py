"""How long a tool call and the command take as whole processes, beside importing NumPy."""

import compileall
import os
import resource
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from typing import Any

import pyrua
from pyrua.cli.speed.simulated import simulated

ROUNDS = 15


def measure(rounds: int = ROUNDS) -> list[dict[str, Any]]:
    """The commands take turns. Bytecode is cached, as it is after an install."""
    environment = {name: text for name, text in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    environment["OPENBLAS_NUM_THREADS"] = "1"  # which makes the baseline as quick as it can be
    compileall.compile_dir(Path(pyrua.__file__).parent, quiet=2)
    command = [sys.executable, "-P", "-m", "pyrua.cli"]
    with simulated() as (root, _):
        cases: dict[str, tuple[list[str], float | None]] = {
            "baseline": ([sys.executable, "-c", "import numpy"], 1.0),
            "A tool call as a whole process (`status`)": (
                [sys.executable, str(root / "tools/status.py")],
                1.4,
            ),
            "Of that, its libraries alone": ([sys.executable, "-c", "import numpy, attrs, msgspec"], None),
            "`pyrua --help`": ([*command, "--help"], 2.0),
            "`pyrua robots list`": ([*command, "robots", "list"], 2.0),
        }
        turns = [
            {what: _timed(words, environment) for what, (words, _) in cases.items()}
            for _ in range(rounds + 1)
        ]
    wall, cpu = ({what: median(turn[what][i] for turn in turns[1:]) for what in cases} for i in (0, 1))
    return [
        {
            "what": what,
            "figure": f"{wall[what] / wall['baseline']:.2f} times ({cpu[what] / cpu['baseline']:.2f} by CPU)",
            "baseline": f"`import numpy`: {wall['baseline'] * 1000:.0f} ms",
            "target": f"at most {most:g} times" if most else "",
            "holds": wall[what] <= most * wall["baseline"] if most else None,
        }
        for what, (_, most) in list(cases.items())[1:]
    ]


def _timed(command: list[str], environment: dict[str, str]) -> tuple[float, float]:
    """Seconds of wall time and of CPU time."""
    began, spent = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run(command, env=environment, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - began, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - spent
