"""The raw joint command: the one hard contract, which every tool ends in.

    control.py --describe                    each channel's index, name, kind, unit and limits
    control.py --values V... [--steps N]     a value for every channel, in that order
    control.py --set NAME=V ... [--steps N]  some channels; the rest keep their position or their grip

A position is approached in a straight line, within the speed limits. A velocity applies for `steps` control
periods, and then falls to zero. A force stays on until the next command. joints.md describes each channel.
"""

from pathlib import Path
from typing import Any

import msgspec
from attrs import asdict, frozen

from pyrua.contract import Run
from pyrua.results import Motion
from pyrua.specs import Body
from pyrua.tools.util.robot import Robot


@frozen
class Commanded:
    """The measured position of every channel, once the move has settled."""

    joints: dict[str, float]
    time: float
    stopped_by: str | None


def control(
    robot: Robot, values: list[float] | None = None, set: dict[str, float] | None = None, steps: int = 1
) -> Motion[Commanded]:
    """The raw joint command: `values` for all channels in order, or `set` for some by name.

    Args:
        steps: Control periods that it lasts, at least.
    """
    if (values is None) == (not set):
        raise ValueError("give either values, one for every channel, or set, as NAME=VALUE")
    if not 1 <= steps <= 10**6:
        raise ValueError(f"steps {steps} must be from 1 to a million; one lasts {robot.period:g} s")
    row = set.values() if set else values or ()
    channels = tuple(set) if set else None
    state = yield Run((steps * robot.period,), (tuple(row),), channels)
    joints = dict(zip(robot.body.space.names, state.positions, strict=True))
    return Commanded(joints, state.time, state.stopped_by)


def describe(root: Path) -> dict[str, Any]:
    """The command's layout, which needs no evaluator."""
    space = msgspec.json.decode((root / "robot_config/body.json").read_bytes(), type=Body).space
    channels = [{"index": index, **asdict(channel)} for index, channel in enumerate(space.channels)]
    return {"size": space.size, "channels": channels}
