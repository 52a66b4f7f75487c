"""No channel or tool is too fast. The planner times runs so; this checks what it made of them."""

import numpy as np

from pyrua.errors import Refused
from pyrua.evaluator.gate.checks.base import Check
from pyrua.evaluator.gate.planner import SENT, Candidate
from pyrua.motion.solids import length

ROUNDING = 1.001


class SpeedCheck(Check):
    def motion(self, candidate: Candidate) -> None:
        limits = self.model.limits
        speeds = (candidate.path[1:] - candidate.path[:-1]) / limits.period
        changes = np.abs(speeds[1:] - speeds[:-1]).max(axis=0) / limits.period
        over = np.abs(speeds[1:]).max(axis=0) > limits.speed * ROUNDING
        over |= changes > limits.acceleration * ROUNDING
        centres = candidate.centres[SENT - 1 :]
        tool_speed = length(centres[1:] - centres[:-1]).max(initial=0) / limits.period
        if over.any() or tool_speed > limits.tool_speed * ROUNDING:
            what = self.model.body.space.names[over.argmax()] if over.any() else "a tool"
            raise Refused(f"{what} would pass its speed or acceleration; let the motion under way end first")
