"""Every channel stays within its limits."""

import math

import numpy as np

from pyrua.errors import Refused
from pyrua.evaluator.gate.checks.base import Check, out_of_bounds
from pyrua.evaluator.gate.model import Model
from pyrua.evaluator.gate.planner import Candidate, Targets
from pyrua.motion.transforms import Array

DEGREES = "That looks like degrees; give radians"


class RangeCheck(Check):
    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self._channels = model.body.space.channels
        self._low = np.array([-np.inf if each.min is None else each.min for each in self._channels])
        self._high = np.array([np.inf if each.max is None else each.max for each in self._channels])
        self._endless = [
            i for i, each in enumerate(self._channels) if each.unit == "rad" and each.min is None
        ]

    def targets(self, targets: Targets) -> None:
        self._check(targets.rows)
        for column in self._endless:
            values = targets.rows[:, column]
            far = np.abs(np.diff(values)) > math.tau + 1e-3
            if far.any():
                raise Refused(
                    f"{self._channels[column].name} = {values[far.argmax() + 1]:.6g} is over a full turn "
                    f"away. {DEGREES}, or a row for each turn"
                )

    def motion(self, candidate: Candidate) -> None:
        self._check(candidate.rows[candidate.start - 1 :] * self.model.positions)

    def _check(self, rows: Array) -> None:
        if (found := out_of_bounds(rows, self._low, self._high)) is None:
            return
        row, column = found
        channel = self._channels[column]
        value = rows[row, column]
        low = self._low[column]
        high = self._high[column]
        degrees = channel.unit == "rad" and abs(value) > math.tau + 1 and low <= math.radians(value) <= high
        raise Refused(
            f"{channel.name} = {value:.6g} is out of range: its limits are {low:.6g} to {high:.6g} "
            f"{channel.unit}{f'. {DEGREES}' if degrees else ''}"
        )
