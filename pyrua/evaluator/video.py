"""Films an episode as WebM, which browsers play."""

from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import cv2

from pyrua.contract import Observation
from pyrua.errors import PyruaError
from pyrua.evaluator.loop import FRAMES_PER_SECOND
from pyrua.evaluator.perception import DRAWING
from pyrua.specs import Camera


class Video:
    """Frames are drawn and encoded in the background, in order. `waiting` counts those not yet written."""

    def __init__(self, path: Path, camera: Camera) -> None:
        self._camera, self._worker = camera.name, ThreadPoolExecutor(1)
        self._writer = cv2.VideoWriter(
            str(path), cv2.VideoWriter.fourcc(*"VP80"), FRAMES_PER_SECOND, camera.size
        )
        if not self._writer.isOpened():
            raise PyruaError(f"cannot write the video {path}")
        self._frames: list[Future[None]] = []

    @property
    def waiting(self) -> int:
        return sum(not frame.done() for frame in self._frames)

    def add(self, observation: Observation) -> None:
        self._frames.append(self._worker.submit(self._write, observation))

    def close(self) -> None:
        self._worker.shutdown(cancel_futures=True)
        self._writer.release()

    def _write(self, observation: Observation) -> None:
        with DRAWING:
            rgb = observation.images[self._camera].rgb
        self._writer.write(cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR))
