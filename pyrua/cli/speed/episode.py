"""`pyrua eval` of ten scenes on one core, as a whole process, with the default sensors. It is wall time."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from attrs import frozen

from pyrua.episodes.store import TrialStore
from pyrua.errors import PyruaError
from pyrua.registry import get_adapter, registry

TASK = "brick-in-tray"
SCENES = 10
LEAST_SPEED = 5.0
LEAST_DEMO_SPEED = 7.0


@frozen
class Evaluated:
    wall_seconds: float
    robot_seconds: float
    successes: int


def measure(robots: Sequence[str] = ()) -> list[dict[str, Any]]:
    """A row for each robot. Default: all that the task suits."""
    names = robots or [name for name in sorted(registry().robots) if TASK in get_adapter(name).tasks]
    return [_row(name) for name in names]


def _row(robot: str) -> dict[str, Any]:
    result = evaluated(robot, jobs=1)
    speed = result.robot_seconds / result.wall_seconds
    least = LEAST_DEMO_SPEED if robot == registry().demo else LEAST_SPEED
    return {
        "what": f"`pyrua eval` of {SCENES} {TASK} scenes on one core, {robot}",
        "figure": f"{speed:.1f} times real time",
        "baseline": f"{result.robot_seconds:.0f} s of robot time; {result.successes} succeeded",
        "target": f"at least {least:g} times",
        "holds": speed >= least and result.successes > SCENES / 2,
    }


def evaluated(robot: str, jobs: int) -> Evaluated:
    """Runs the command on one core for each job, with a home of its own."""
    cores = sorted(os.sched_getaffinity(0))[:jobs]
    if len(cores) < jobs:
        raise PyruaError(f"it takes {jobs} cores, and there is {len(cores)}")
    with tempfile.TemporaryDirectory(prefix="pyrua-") as scratch:
        out = Path(scratch, "out")
        options = {"robot": robot, "task": TASK, "seeds": f"0-{SCENES - 1}", "jobs": jobs, "out": out}
        words = [f"--{name}={value}" for name, value in options.items()]
        began = time.perf_counter()
        done = subprocess.run(
            [sys.executable, "-P", "-m", "pyrua.cli", "eval", *words],
            env=os.environ | {"PYRUA_HOME": str(Path(scratch, "home"))},
            preexec_fn=lambda: os.sched_setaffinity(0, cores),
            capture_output=True,
            text=True,
        )
        seconds = time.perf_counter() - began
        trials = TrialStore(out).trials if (out / "study.json").exists() else []
    if len(trials) < SCENES:
        raise PyruaError(done.stderr.strip().rpartition("\n")[2])
    robot_seconds = sum(trial.robot_seconds or 0.0 for trial in trials)
    return Evaluated(seconds, robot_seconds, sum(bool(trial.success) for trial in trials))
