"""Reads a run's fields, and refuses those that are malformed."""

import math
from collections.abc import Sequence

import numpy as np
from attrs import frozen

from pyrua.contract import CommandSpace, Grip, Observation, Run, StopCondition
from pyrua.errors import Refused
from pyrua.evaluator.guards import Guard, RunGuards
from pyrua.motion.transforms import Array
from pyrua.specs import Cell, Hand

MAX_ROWS = 10_000
MAX_CONDITIONS = 32


@frozen(eq=False)
class ParsedRun:
    """`times` (n + 1,) start at 0. `values` (n, k) are for the channels at `columns`."""

    times: Array
    values: Array
    columns: list[int]
    replace: bool
    grip: Grip


def parse_run(run: Run, space: CommandSpace, hands: Sequence[Hand]) -> ParsedRun:
    names = space.names if run.channels is None else run.channels
    columns = _indices(space, names)
    if len(set(names)) < len(names):
        raise Refused(f"the channel {max(names, key=names.count)} is given twice")
    if not 1 <= len(run.values) <= MAX_ROWS:
        raise Refused(f"a run has from 1 to {MAX_ROWS} rows, not {len(run.values)}")
    if len(run.times) != len(run.values):
        raise Refused(f"the run has {len(run.values)} rows but {len(run.times)} times")
    if wrong := set(map(len, run.values)) - {len(names)}:
        raise Refused(f"wrong length: expected {len(names)} values ({', '.join(names)}), got {min(wrong)}")
    values = np.array(run.values, float)
    if not np.isfinite(values).all():
        row, column = np.argwhere(~np.isfinite(values))[0]
        raise Refused(f"{names[column]} is {values[row, column]}; every value must be finite")
    times = np.array([0.0, *run.times])
    if not np.isfinite(times).all() or (times[1:] < times[:-1]).any():
        raise Refused("times must be finite seconds from the run's start, and none before the one above it")
    _check_grip(run.grip, hands)
    return ParsedRun(times, values, columns, run.mode == "replace", run.grip)


def parse_guards(run: Run, space: CommandSpace, cell: Cell, seen: Observation) -> RunGuards:
    if run.force is not None and not 0 < run.force <= cell.max_force:
        raise Refused(
            f"force {run.force:g} is out of range: above 0 and at most the cell's {cell.max_force:g} N"
        )
    force = run.force or (cell.max_force if run.stop_on else None)
    return RunGuards(_parse_conditions(run.stop_on, space, seen), force, cell)


def _parse_conditions(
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
        if condition.signal == "effort":
            _check_efforts(weights, space, seen)
        guards.append(Guard(condition.signal, weights, condition.limit))
    return guards


def _check_efforts(weights: Array, space: CommandSpace, seen: Observation) -> None:
    if seen.efforts is None:
        raise Refused("this robot reports no efforts; stop on the tracking error instead")
    missing = np.isnan(np.array(seen.efforts, float)) & (weights != 0)
    if missing.any():
        raise Refused(
            f"{space.names[missing.argmax()]} reports no effort; stop on the tracking error instead"
        )


def _check_grip(grip: Grip, hands: Sequence[Hand]) -> None:
    for name, value, unit in ("force", grip.force, "N"), ("speed", grip.speed, "m/s"):
        most = max((getattr(hand, name) for hand in hands), default=0.0)
        if value is not None and not 0 < value <= most:
            raise Refused(f"grip {name} {value:g} is out of range: above 0 and at most {most:g} {unit}")


def _indices(space: CommandSpace, names: Sequence[str]) -> list[int]:
    try:
        return space.indices(names)
    except ValueError as error:
        raise Refused(str(error)) from None
