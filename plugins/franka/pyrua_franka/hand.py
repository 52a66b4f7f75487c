"""The Franka Hand. It is slow to answer and takes one command at a time, so it has a process of its own."""

import time
from typing import Protocol

from attrs import frozen

from pyrua import Grip, Hand, PyruaError
from pyrua.hardware.grippers import Order, Orders
from pyrua.hardware.process import ChildProcess

SHUT, THIN = 0.002, 0.001  # metres: an order below the first is a grasp, and a grasp of the second is of air
PATIENCE = 10.0  # seconds for an answer


@frozen
class HandState:
    width: float
    grasped: bool
    moving: bool


class HandLink(Protocol):
    """A way to the hand. Only `grasp` keeps squeezing, and neither it nor `move` waits."""

    label: str
    install: str

    def connect(self) -> None: ...

    def state(self) -> HandState: ...

    def move(self, order: Order) -> None: ...

    def grasp(self, order: Order) -> None: ...


class OrderQueue:
    """In the hand's process: the newest order waits until the hand is still."""

    def __init__(self, link: HandLink) -> None:
        self.link = link
        self.label = link.label
        self.install = link.install
        self.waiting: Order | None = None

    def connect(self) -> HandState:
        self.link.connect()
        return self.link.state()

    def exchange(self, order: Order | None) -> HandState:
        state = self.link.state()
        self.waiting = order or self.waiting
        if self.waiting and not state.moving:
            order = self.waiting
            self.waiting = None
            if order.opening >= SHUT:
                self.link.move(order)
            elif not (state.grasped and state.width > THIN):  # a second grasp fails: libfranka#108
                self.link.grasp(order)
        return state

    def close(self) -> None:
        """The hand keeps its grip."""


class FrankaHand:
    """In the arm's process, where nothing may wait for the hand."""

    def __init__(self, hand: Hand, link: HandLink) -> None:
        self.link = link
        self.orders = Orders(hand)

    def connect(self) -> None:
        self.child = ChildProcess(OrderQueue(self.link))
        self.state: HandState = self.child.call("connect", within=2 * PATIENCE)
        self.unsent: Order | None = None
        self.fault: str | None = None
        self._ask()

    def read(self) -> tuple[float, bool]:
        """The width, and whether it grasps: with a wide tolerance its own flag is set on air too."""
        if self.fault is None and (self.child.answered or time.monotonic() > self.asked_at + PATIENCE):
            try:
                self.state = self.child.answer(0)
                self._ask()
            except PyruaError as error:
                self.fault = str(error)
        return self.state.width, self.state.grasped and self.state.width > THIN

    def send(self, opening: float, grip: Grip) -> None:
        if self.fault:
            raise PyruaError(self.fault)
        self.unsent = self.orders.next(opening, grip) or self.unsent

    def recover(self) -> None:
        if self.fault:
            self.close()
            self.connect()

    def close(self) -> None:
        self.child.close(2)

    def _ask(self) -> None:
        self.child.ask("exchange", self.unsent)
        self.unsent = None
        self.asked_at = time.monotonic()
