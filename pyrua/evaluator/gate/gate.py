"""The gate: turns a run into one command for each period, or refuses it whole with the reason."""

from contextlib import suppress

import numpy as np
from attrs import frozen

from pyrua.contract import Observation, Run
from pyrua.errors import Refused
from pyrua.evaluator.gate.checks import CHECKS
from pyrua.evaluator.gate.model import Model
from pyrua.evaluator.gate.planner import SENT, Candidate, Joining, Planner, Queue
from pyrua.evaluator.gate.request import ParsedRun, parse_guards, parse_run
from pyrua.evaluator.guards import RunGuards
from pyrua.motion.transforms import Array
from pyrua.specs import Body, Cell


@frozen(eq=False)
class CheckedRun:
    """`rows` take the place of the commands to come, after the first `keep` of those.

    `strain` (rows, 2) tells the schedule how quickly it may change its pace. For each row, it is the share
    of the tightest acceleration limit that the row takes, and the share that stopping at once would take.
    """

    keep: int
    rows: Array
    strain: Array
    guards: RunGuards


class Gate(Model):
    """It knows the body and the cell, and nothing of the scene."""

    def __init__(self, body: Body, cell: Cell, period: float) -> None:
        super().__init__(body, cell, period)
        self.checks = [check(self) for check in CHECKS]

    def plan(
        self, run: Run, commands: Array, seen: Observation, lead: int = 0, unsent: float = 0.0
    ) -> CheckedRun:
        """Checks and times a run.

        Args:
            commands: The last two that were sent, then those to come.
            lead: How many of those to come must stay.
            unsent: The share of the step to the last one sent that a slow pace has left for later.
        """
        parsed = parse_run(run, self.body.space, self.kinematics.hands)
        guards = parse_guards(run, self.body.space, self.cell, seen)
        queue = Queue(commands, min(SENT + lead, len(commands)), unsent, np.array(seen.positions))
        candidate = self._first_accepted(parsed, queue)
        rows = candidate.rows[candidate.start :]
        return CheckedRun(candidate.start - SENT, rows, self._strain(candidate), guards)

    def _first_accepted(self, run: ParsedRun, queue: Queue) -> Candidate:
        """Braking in a straight line, or cutting the corner between two motions, may be all that is wrong."""
        moving = len(queue.commands) > SENT
        if moving and run.replace:
            with suppress(Refused):
                return self._checked(Planner(self, run, queue, Joining.CARRIED))
        if moving:
            with suppress(Refused):
                return self._checked(Planner(self, run, queue, Joining.BLENDED))
        return self._checked(Planner(self, run, queue, Joining.ON_PATH if moving else Joining.BLENDED))

    def _checked(self, planner: Planner) -> Candidate:
        for check in self.checks:
            check.targets(planner.targets)
        candidate = planner.candidate()
        for check in self.checks:
            check.motion(candidate)
        return candidate

    def _strain(self, candidate: Candidate) -> Array:
        steps = self.limits.shares(candidate.path[:-1])
        load = np.abs(steps[1:] - steps[:-1]).max(axis=1)
        momentum = np.abs(steps[1:]).max(axis=1)
        if sway := candidate.sway:
            load = np.maximum(load, sway.load[:-1])
            momentum = np.maximum(momentum, sway.momentum[:-1])
        return np.column_stack([load, momentum])
