"""What every check has."""

from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import NDArray

from pyrua.evaluator.gate.model import Model
from pyrua.evaluator.gate.planner import Candidate, Targets
from pyrua.motion.transforms import Array


class Check(ABC):
    """Raises `Refused`, or returns. It never changes a value."""

    def __init__(self, model: Model) -> None:
        self.model = model

    def targets(self, targets: Targets) -> None:  # noqa: B027
        """Looks at a run as it was asked for, before the work of timing it."""

    @abstractmethod
    def motion(self, candidate: Candidate) -> None:
        """Looks at every new command, with those that brake or blend the motion under way."""


def out_of_bounds(rows: Array, low: Array, high: Array) -> NDArray[np.intp] | None:
    """The index of the first value outside its bounds. One that began there may come closer."""
    excess = np.maximum(np.maximum(low - rows, rows - high), 0)
    if not excess.any():
        return None
    found = np.argwhere(excess > np.minimum.accumulate(excess) + 1e-9)
    return found[0] if len(found) else None
