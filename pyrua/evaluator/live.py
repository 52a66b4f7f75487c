"""Keeps `perception/latest.json` current without being asked, or marks it as stale."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress

import cv2
import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from pyrua.contract import Observation
from pyrua.errors import PyruaError
from pyrua.evaluator.control.lease import MotionLease
from pyrua.evaluator.drawing_lock import DRAWING
from pyrua.evaluator.episodes import Episodes
from pyrua.evaluator.perception import Perception
from pyrua.protocol import Snapshot

IDLE_BYTES_PER_SECOND = 0.6e6
IDLE_MAX_AGE = 30.0  # seconds after which even an unchanged scene is written again
THUMBNAIL = (80, 60)  # averaging down to this size removes sensor noise
CHANGED_LEVELS = 12  # of 255, in any pixel of a thumbnail
CHANGED_POSITION = 0.002  # rad or m


@frozen(eq=False)
class _Shown:
    """What `latest.json` shows. `moment` is the episode's number and step, and `written` a monotonic time."""

    moment: tuple[int, int]
    written: float
    positions: tuple[float, ...]
    thumbnails: dict[str, NDArray[np.int16]]

    def differs_from(self, seen: Observation) -> bool:
        now = _thumbnails(seen)
        return (
            now.keys() != self.thumbnails.keys()
            or np.abs(np.subtract(seen.positions, self.positions)).max() > CHANGED_POSITION
            or any(np.abs(now[name] - self.thumbnails[name]).max() > CHANGED_LEVELS for name in now)
        )


class LivePerception:
    """`look` observes with the named cameras. Unless `enabled`, pictures are taken only on request."""

    def __init__(
        self,
        perception: Perception,
        lease: MotionLease,
        episodes: Episodes,
        look: Callable[[Sequence[str]], Observation],
        enabled: bool,
    ) -> None:
        self._perception = perception
        self._lease = lease
        self._episodes = episodes
        self._look = look
        self._enabled = enabled
        self._shown: _Shown | None = None

    def capture(self, cameras: Sequence[str], asked: bool) -> Snapshot:
        with DRAWING:
            moment = self._moment()
            return self._publish(self._look(cameras), moment, asked)

    def refresh(self, always: bool = False) -> None:
        """Writes a new observation if the robot has moved since the last, or `always`."""
        if self._episodes.awaiting or not (always or self._outdated()):
            return
        if not self._enabled:
            self._perception.mark_stale("the robot has moved since")
            return
        with DRAWING:
            if always or self._outdated():
                moment = self._moment()
                self._publish(self._look_all(), moment, asked=False)

    def stream(self, in_use: bool) -> None:
        """One background update, on a real-time clock.

        While no tool is `in_use`, only a changed scene is written, and within `IDLE_BYTES_PER_SECOND`.
        """
        shown = self._shown
        if in_use or shown is None or not self._enabled or self._episodes.awaiting:
            self.refresh(always=self._enabled)
            return
        with DRAWING:
            moment = self._moment()
            seen = self._look_all()
            age = time.monotonic() - shown.written
            changed = self._perception.stale or shown.differs_from(seen)
            affordable = age >= self._perception.latest_bytes / IDLE_BYTES_PER_SECOND
            if affordable and (changed or age > IDLE_MAX_AGE):
                self._publish(seen, moment, asked=False)
            elif changed:
                self._perception.mark_stale("the scene has changed since")

    def _moment(self) -> tuple[int, int]:
        return self._episodes.number, self._lease.status().steps

    def _outdated(self) -> bool:
        return self._shown is None or self._shown.moment != self._moment()

    def _look_all(self) -> Observation:
        try:
            seen = self._look(list(self._perception.cameras))
            dict(seen.images)  # renders or fetches them
        except PyruaError as error:
            with suppress(OSError):
                self._perception.mark_stale(str(error))
            raise
        return seen

    def _publish(self, seen: Observation, moment: tuple[int, int], asked: bool) -> Snapshot:
        snapshot = self._perception.publish(seen, moment[0], asked)
        if seen.images.keys() == self._perception.cameras.keys():
            thumbnails = {} if self._lease.control.timing.waits else _thumbnails(seen)
            self._shown = _Shown(moment, time.monotonic(), seen.positions, thumbnails)
        return snapshot


def _thumbnails(seen: Observation) -> dict[str, NDArray[np.int16]]:
    return {
        name: cv2.resize(image.rgb, THUMBNAIL, interpolation=cv2.INTER_AREA).astype(np.int16)
        for name, image in seen.images.items()
    }
