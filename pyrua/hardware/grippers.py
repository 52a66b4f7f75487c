"""What drivers of grippers share."""

import numpy as np
from attrs import frozen

from pyrua.contract import Grip
from pyrua.specs import Hand


@frozen
class Order:
    """Where a gripper is to go (m), with what force (N) and how fast (m/s)."""

    opening: float
    force: float
    speed: float


class Orders:
    """Turns the targets of an `unramped` channel into one order for each change. `last` is the newest.

    The first target is the measured width. It is no order, since going there would end a grip.
    """

    def __init__(self, hand: Hand) -> None:
        self._force = hand.force
        self._speed = hand.speed
        self.restart()

    def restart(self) -> None:
        self._target: float | None = None
        self.last: Order | None = None

    def next(self, target: float, grip: Grip) -> Order | None:
        self._force = grip.force or self._force
        self._speed = grip.speed or self._speed
        unchanged = self._target in (None, target)
        self._target = target
        order = Order(target, self._force, self._speed)
        if order == self.last or (unchanged and self.last is None):
            return None
        self.last = order
        return order


def joint_at(hand: Hand, opening: float) -> float:
    """The position of the joint that drives a hand."""
    return float(np.interp(opening, hand.openings, next(iter(hand.joints.values()))))


def opening_at(hand: Hand, joint: float) -> float:
    """The opening at a position of the joint that drives a hand."""
    positions, openings = zip(
        *sorted(zip(next(iter(hand.joints.values())), hand.openings, strict=True)), strict=True
    )
    return float(np.interp(joint, positions, openings))
