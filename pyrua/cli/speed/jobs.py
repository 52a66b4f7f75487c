"""The `episode` benchmark in two jobs on two cores, beside one job on one. It is wall time."""

from typing import Any

from pyrua.cli.speed.episode import SCENES, evaluated
from pyrua.registry import registry

LEAST_RATIO = 1.8


def measure() -> list[dict[str, Any]]:
    robot = registry().demo
    two = evaluated(robot, jobs=2)
    one = evaluated(robot, jobs=1)
    ratio = one.wall_seconds / two.wall_seconds
    speed = one.robot_seconds / one.wall_seconds
    return [
        {
            "what": f"`pyrua eval --jobs 2` of {SCENES} scenes, {robot}",
            "figure": f"{two.wall_seconds:.1f} s, {ratio:.2f} times as fast",
            "baseline": f"one job: {one.wall_seconds:.1f} s, {speed:.1f} times real time",
            "target": f"at least {LEAST_RATIO:g} times",
            "holds": ratio >= LEAST_RATIO,
        }
    ]
