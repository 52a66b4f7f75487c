"""Whether a hand holds something, as far as its fingers show."""

from collections.abc import Sequence

from pyrua.contract import Observation
from pyrua.motion.transforms import Array
from pyrua.specs import Arm, Body

THIN = 0.001  # fingers that are nearer than this to their command, or to shut, have met nothing


def squeezes(body: Body, arm: Arm, command: Sequence[float] | Array, seen: Observation) -> bool:
    """The fingers are told to close further than they have. That is also so while they are closing."""
    if arm.hand is None:
        return False
    fingers = body.space.indices(arm.hand.channels)
    opening = sum(seen.positions[index] for index in fingers)
    asked = sum(command[index] for index in fingers)
    closing = asked < opening - THIN if len(fingers) == 1 else asked < 0
    return bool(seen.grasped.get(arm.name)) or (closing and opening > arm.hand.openings[0] + THIN)
