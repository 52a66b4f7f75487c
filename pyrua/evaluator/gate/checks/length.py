"""Only so much motion is queued at once: in time, and in the distance that a base drives."""

import numpy as np

from pyrua.errors import Refused
from pyrua.evaluator.gate.checks.base import Check
from pyrua.evaluator.gate.planner import SENT, Candidate, Targets

MAX_SECONDS = 300.0
MAX_METRES = 10.0


class LengthCheck(Check):
    def targets(self, targets: Targets) -> None:
        _check_seconds(targets.seconds)

    def motion(self, candidate: Candidate) -> None:
        model = self.model
        _check_seconds(len(candidate.rows) * model.period)
        if model.base:
            metres = np.hypot(*candidate.rows[SENT:, model.base[:2]].T).sum() * model.period
            if metres > MAX_METRES + 1e-6:
                raise Refused(
                    f"the base would drive {metres:.4g} m; at most {MAX_METRES:.0f} m may be queued. "
                    "Drive in shorter runs, and look between them"
                )


def _check_seconds(seconds: float) -> None:
    if not seconds <= MAX_SECONDS:
        raise Refused(f"the motion would last {seconds:.4g} s; at most {MAX_SECONDS:.0f} s may be queued")
