"""A mobile robot does not tip, standing or accelerating, with its hands empty or loaded."""

import math

from pyrua.errors import Refused
from pyrua.evaluator.gate.checks.base import Check
from pyrua.evaluator.gate.planner import SENT, Candidate

NOTCH = 0.001  # metres: a shortfall at the start may grow to the next multiple of this, and never past it


class StabilityCheck(Check):
    def motion(self, candidate: Candidate) -> None:
        balance = self.model.balance
        sway = candidate.sway
        if balance is None or sway is None:
            return
        room = sway.room[SENT - 1 :]
        least = room.min()
        shortfall = max(math.ceil((balance.margin - room[0]) / NOTCH - 1e-6), 0) * NOTCH
        if least < balance.margin - shortfall - 1e-9:
            raise Refused(
                f"the robot could tip: with up to {balance.payload:.2g} kg in each hand, its centre of mass "
                f"would be {abs(least) * 1000:.0f} mm {'outside' if least < 0 else 'inside'} its footprint, "
                f"and must stay {balance.margin * 1000:.0f} mm inside. Lean or reach less, and drive closer"
            )
        if sway.load.max() > 1:
            raise Refused("the robot could tip as it changes speed; let the motion under way end first")
