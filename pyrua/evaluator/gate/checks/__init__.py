"""The gate's checks, in the order in which they run. Each refuses with the bad value and what is allowed."""

from pyrua.evaluator.gate.checks.base import Check
from pyrua.evaluator.gate.checks.collision import CollisionCheck
from pyrua.evaluator.gate.checks.length import LengthCheck
from pyrua.evaluator.gate.checks.ranges import RangeCheck
from pyrua.evaluator.gate.checks.speed import SpeedCheck
from pyrua.evaluator.gate.checks.stability import StabilityCheck
from pyrua.evaluator.gate.checks.tool_box import ToolBoxCheck

CHECKS: tuple[type[Check], ...] = (
    RangeCheck,
    LengthCheck,
    ToolBoxCheck,
    StabilityCheck,
    SpeedCheck,
    CollisionCheck,
)
