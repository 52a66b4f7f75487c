"""The gate's checks. Each refuses with the bad value and what is allowed, and none changes a value."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pyrua.contract import CommandSpace, Grip, Observation, Run, StopCondition
from pyrua.errors import Refused
from pyrua.evaluator.guards import Guard
from pyrua.motion.collision import Collider
from pyrua.motion.transforms import Array
from pyrua.specs import Body, Cell, Hand

MAX_ROWS = 10_000
MAX_CONDITIONS = 32


def well_formed(run: Run, space: CommandSpace) -> tuple[Array, Array, list[int]]:
    """A run's times with 0 in front, its values, and the channels that they are for."""
    names = space.names if run.channels is None else run.channels
    columns = _indices(space, names)
    if len(set(names)) < len(names):
        raise Refused(f"the channel {max(names, key=names.count)} is given twice")
    if not 1 <= len(run.values) <= MAX_ROWS:
        raise Refused(f"a run has from 1 to {MAX_ROWS} rows, not {len(run.values)}")
    if len(run.times) != len(run.values):
        raise Refused(f"the run has {len(run.values)} rows but {len(run.times)} times")
    for row in run.values:
        if len(row) != len(names):
            raise Refused(f"wrong length: expected {len(names)} values ({', '.join(names)}), got {len(row)}")
    times, values = np.array([0.0, *run.times]), np.array(run.values, float)
    if len(bad := np.argwhere(~np.isfinite(values))):
        raise Refused(f"{names[bad[0, 1]]} is {values[tuple(bad[0])]}; every value must be finite")
    if not np.isfinite(times).all() or (np.diff(times) < 0).any():
        raise Refused("times must be finite seconds from the run's start, and none before the one above it")
    return times, values, columns


def stop_conditions(
    conditions: Sequence[StopCondition], space: CommandSpace, seen: Observation
) -> list[Guard]:
    if len(conditions) > MAX_CONDITIONS:
        raise Refused(f"a run has at most {MAX_CONDITIONS} stop conditions, not {len(conditions)}")
    guards = []
    for condition in conditions:
        weights = np.zeros(space.size)
        weights[_indices(space, list(condition.weights))] = list(condition.weights.values())
        if not (np.isfinite(weights).all() and 0 < condition.limit < math.inf):
            raise Refused("a stop condition needs finite weights and a finite limit above 0")
        if condition.signal == "effort" and seen.efforts is None:
            raise Refused("this robot reports no efforts; stop on the tracking error instead")
        guards.append(Guard(condition.signal, weights, condition.limit))
    return guards


def grip_settings(grip: Grip, hands: Sequence[Hand]) -> None:
    for name, value, unit in ("force", grip.force, "N"), ("speed", grip.speed, "m/s"):
        most = max((getattr(hand, name) for hand in hands), default=0.0)
        if value is not None and not 0 < value <= most:
            raise Refused(f"grip {name} {value:g} is out of range: above 0 and at most {most:g} {unit}")


def within_limits(targets: Array, space: CommandSpace) -> None:
    """The first row is the command in force."""
    low = np.array([-np.inf if channel.min is None else channel.min for channel in space.channels])
    high = np.array([np.inf if channel.max is None else channel.max for channel in space.channels])
    if len(bad := _strays(targets, low, high)):
        row, column = bad[0]
        channel = space.channels[column]
        raise Refused(
            f"{channel.name} = {targets[row, column]:.6g} is out of range: its limits are "
            f"{low[column]:.6g} to {high[column]:.6g} {channel.unit}"
        )


def inside_box(centres: Array, body: Body, cell: Cell, verb: str) -> None:
    """`centres` (n, arms, 3) start where the tools are."""
    if len(bad := _strays(centres, np.array(cell.box_min), np.array(cell.box_max))):
        _, arm, axis = bad[0]
        low, high, track = cell.box_min[axis], cell.box_max[axis], centres[1:, arm]
        worst = track[np.abs(track[:, axis] - (low + high) / 2).argmax()]
        raise Refused(
            f"the tool of {body.arms[arm].name!r} would {verb} outside the tool box, at "
            f"{worst.round(3).tolist()}{' from the base' if body.base else ''}: "
            f"{'xyz'[axis]} must stay within {low:g} to {high:g} m"
            f"{'. Go by way of a point inside' if verb == 'pass' else ''}"
        )


def clear(collider: Collider, path: Array, period: float) -> None:
    if contact := collider.first_contact(path):
        first, second = contact.between
        raise Refused(
            f"collision: {first} would hit {second}, {contact.index * period:.2f} s into a motion of "
            f"{(len(path) - 1) * period:.2f} s. Choose another target, or another way there"
        )


def _strays(rows: Array, low: Array, high: Array) -> NDArray[np.intp]:
    """Where rows are outside their bounds, unless they began there and have only come closer."""
    excess = np.maximum(np.maximum(low - rows, rows - high), 0)
    return np.argwhere(excess > np.minimum.accumulate(excess) + 1e-9)


def _indices(space: CommandSpace, names: Sequence[str]) -> list[int]:
    try:
        return space.indices(names)
    except ValueError as error:
        raise Refused(str(error)) from None
