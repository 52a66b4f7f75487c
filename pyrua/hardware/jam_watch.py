"""Notices a gripper that does not do as it is told."""

from pyrua.contract import Grip
from pyrua.errors import PyruaError
from pyrua.specs import Hand

# Shares of the stroke.
SHORT = 0.1  # a gripper that is further than this from its target has not arrived
STIRRED = 0.01  # less is noise
OPENED = 0.04  # fingers that have opened by this much, or are this near to fully open, touch nothing

REACTION = 2.0  # seconds in which a gripper must start to move, beside the time that its travel takes
INSISTED = 0.3  # seconds for which an order must have stood before it counts as ignored


class JamWatch:
    """One gripper. Time is counted in commands, so a pause of this computer is no jam.

    Closing fingers may stop on an object, so they count as jammed only if they were free and never left.
    """

    def __init__(self, label: str, hand: Hand) -> None:
        self._label = label
        self._hand = hand
        self._stroke = hand.openings[-1] - hand.openings[0]
        self._speed = hand.speed
        self.restart()

    def restart(self) -> None:
        self._width: float | None = None  # where it last stirred
        self._target: float | None = None
        self._ordered = False  # the first target only says what was in force, and drivers do not send it
        self._touched = 0.0  # the last width at which it may have touched something
        self._ignored = 0.0  # seconds

    @property
    def fails_to_close(self) -> bool:
        """Whether it has an order to close that it has not begun on. Its width then shows no grasp."""
        return self._ignored > 0 and (self._target or 0.0) < (self._width or 0.0)

    def measure(self, width: float) -> None:
        if self._width is None:
            wide_open = width > self._hand.openings[-1] - OPENED * self._stroke
            self._touched = self._hand.openings[0] if wide_open else width
        elif abs(width - self._width) <= STIRRED * self._stroke:
            return
        elif min(width, self._target or 0.0) <= self._width:  # it closed, or was pushed open
            self._touched = width
        self._width = width
        self._ignored = 0.0

    def command(self, target: float, grip: Grip, period: float) -> None:
        self._speed = grip.speed or self._speed
        self._ordered |= self._target not in (None, target)
        self._target = target
        if (width := self._width) is None or not self._ordered:
            return
        free = width - self._touched > OPENED * self._stroke
        way = target - width
        if (abs(way) if free else way) > SHORT * self._stroke or self._ignored > INSISTED:
            self._ignored += period
        else:
            self._ignored = 0.0
        if self._ignored > REACTION + abs(way) / self._speed:
            raise PyruaError(
                f"{self._hand.channels[0]} of {self._label} is jammed at {width:.3f} m, and does not follow "
                "its commands; check its fingers, its power and its controller"
            )
