"""Films an episode as WebM, which browsers play."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2

from pyrua.contract import Observation
from pyrua.errors import PyruaError
from pyrua.evaluator.control.loop import FRAMES_PER_SECOND
from pyrua.evaluator.drawing_lock import DRAWING
from pyrua.specs import Camera


class Video:
    """Frames are drawn and encoded in the background, in order. `waiting` counts those not yet written."""

    def __init__(self, path: Path, camera: Camera) -> None:
        self._camera = camera.name
        self._worker = ThreadPoolExecutor(1)
        self._writer = cv2.VideoWriter(
            str(path), cv2.VideoWriter.fourcc(*"VP80"), FRAMES_PER_SECOND, camera.size
        )
        if not self._writer.isOpened():
            raise PyruaError(f"cannot write the video {path}")
        self._added = 0
        self._written = 0

    @property
    def waiting(self) -> int:
        return self._added - self._written

    def add(self, observation: Observation) -> None:
        self._added += 1
        self._worker.submit(self._write, observation)

    def close(self, hurry: bool = False) -> None:
        """With `hurry`, the frames that still wait are dropped."""
        self._worker.shutdown(cancel_futures=hurry)
        self._writer.release()

    def _write(self, observation: Observation) -> None:
        try:
            with DRAWING:
                rgb = observation.images[self._camera].rgb
            self._writer.write(cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR))
        finally:
            self._written += 1
