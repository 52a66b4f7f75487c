"""How fast a whole episode runs on one core: physics, pictures, the gate, the tools and the controller."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from statistics import median
from typing import Any

from pyrua.episodes.batch import evaluate, reference_controller
from pyrua.episodes.policy import Policy
from pyrua.evaluator.settings import Settings
from pyrua.registry import get_adapter, registry
from pyrua.workspace.frozen import snapshot

TASK = "brick-in-tray"
LEAST_SPEED, MOST_SECONDS = 3.0, 20.0


def measure(robots: Sequence[str] = (), scenes: int = 5) -> list[dict[str, Any]]:
    """A row for each robot; by default, all that the task suits. It is wall time, so use an idle machine."""
    names = robots or [name for name in sorted(registry().robots) if TASK in get_adapter(name).tasks]
    with _one_core():
        return [_row(name, scenes) for name in names]


def _row(robot: str, scenes: int) -> dict[str, Any]:
    adapter = get_adapter(robot)
    policy = Policy(snapshot(reference_controller(adapter.task(TASK)), adapter))
    results = evaluate(Settings("", robot, task=TASK, live=False), policy, range(scenes))
    robot_seconds = median(result.robot_seconds or 0.0 for result in results)
    speed = median((result.robot_seconds or 0.0) / (result.wall_seconds or 1.0) for result in results)
    done = sum(bool(result.success) for result in results)
    return {
        "what": f"A {TASK} episode on one core, {robot}",
        "figure": f"{speed:.1f} times real time",
        "baseline": f"{robot_seconds:.1f} s of robot time; {done} of {scenes} scenes succeeded",
        "target": f"at least {LEAST_SPEED:g} times, and at most {MOST_SECONDS:g} s",
        "holds": speed >= LEAST_SPEED and robot_seconds <= MOST_SECONDS and done > scenes / 2,
    }


@contextmanager
def _one_core() -> Iterator[None]:
    """This thread, and every thread and process that it starts meanwhile, share one core."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)
