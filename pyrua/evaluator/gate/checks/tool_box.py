"""Every tool centre stays in the cell's box, which rides on a mobile base."""

import numpy as np

from pyrua.errors import Refused
from pyrua.evaluator.gate.checks.base import Check, out_of_bounds
from pyrua.evaluator.gate.planner import SENT, Candidate, Targets
from pyrua.motion.transforms import Array


class ToolBoxCheck(Check):
    def targets(self, targets: Targets) -> None:
        self._check(self.model.tool_centres(targets.path[[0, -1]]), "end", "")

    def motion(self, candidate: Candidate) -> None:
        self._check(candidate.centres[SENT - 1 :], "pass", ". Go by way of a point inside")

    def _check(self, centres: Array, verb: str, advice: str) -> None:
        """`centres` (n, arms, 3) start where the tools are."""
        body = self.model.body
        cell = self.model.cell
        if (found := out_of_bounds(centres, np.array(cell.box_min), np.array(cell.box_max))) is None:
            return
        _, arm, axis = found
        low = cell.box_min[axis]
        high = cell.box_max[axis]
        track = centres[1:, arm]
        worst = track[np.abs(track[:, axis] - (low + high) / 2).argmax()]
        raise Refused(
            f"the tool of {body.arms[arm].name!r} would {verb} outside the tool box, at "
            f"{worst.round(3).tolist()}{' from the base' if body.base else ''}: "
            f"{'xyz'[axis]} must stay within {low:g} to {high:g} m{advice}"
        )
