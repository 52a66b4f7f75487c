"""Records every camera at a fixed rate, for datasets from backends that cannot be replayed.

recording/EPISODE/samples.jsonl      a `Sample` for each frame that was kept
recording/EPISODE/FRAME-CAMERA.jpg   its pictures

Frames are counted in periods spent moving or settling, so the time that an agent thinks is left out.
"""

import shutil
import threading
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from pathlib import Path
from queue import Full, Queue

import msgspec
from attrs import frozen

from pyrua.contract import Observation, Timing, Values
from pyrua.errors import PyruaError
from pyrua.evaluator.drawing_lock import DRAWING
from pyrua.evaluator.perception import jpeg
from pyrua.evaluator.record.writer import RunRecord

FOLDER = "recording"
BACKLOG = 256  # frames that may wait to be written; further ones are dropped
MAX_LAG = 0.1  # seconds between a picture and its joints, if that is more than a frame
SPARE_BYTES = 2**30  # of disk that recording leaves free, since a robot whose log is full cannot move


@frozen
class Sample:
    """`frame` counts from the episode's start, so a gap is a dropped frame. `lag` is the oldest picture's."""

    frame: int
    fps: int
    positions: Values
    command: Values
    lag: float


def periods_per_frame(period: float, fps: int) -> int:
    """Raises ValueError unless a frame is a whole number of control periods."""
    rates = [rate for rate in range(1, round(1 / period) + 1) if _is_whole(1 / (rate * period))]
    if fps not in rates:
        choices = ", ".join(map(str, rates)) or "none"
        raise ValueError(f"fps {fps} does not divide the control rate of {1 / period:g} Hz; use {choices}")
    return round(1 / (fps * period))


def _is_whole(number: float) -> bool:
    return abs(number - round(number)) < 1e-3


def samples_of(run: Path, episode: int) -> list[Sample]:
    """Those that were written whole. There are none if the episode was not recorded."""
    path = run / FOLDER / str(episode) / "samples.jsonl"
    lines = path.read_bytes().split(b"\n")[:-1] if path.is_file() else []
    return [msgspec.json.decode(line, type=Sample) for line in lines]


def picture_path(run: Path, episode: int, frame: int, camera: str) -> Path:
    return run / FOLDER / str(episode) / f"{frame:06d}-{camera}.jpg"


class Recorder:
    """Pictures are fetched and written on a thread of its own, so `add` never waits."""

    def __init__(self, record: RunRecord, timing: Timing, physical: bool) -> None:
        self._record = record
        self._period = timing.period
        self._queue: Queue[tuple[int, int, int, Observation]] = Queue(BACKLOG)
        self._drawing = nullcontext() if physical else DRAWING  # a dead camera must not hold the lock
        self._offered = 0
        self._written = 0
        self.fps: int | None = None
        threading.Thread(target=self._work, daemon=True).start()

    def set_rate(self, fps: int | None) -> None:
        """None ends the recording, once the frames that wait are written."""
        if fps is None:
            self._queue.join()
        else:
            periods_per_frame(self._period, fps)
        self.fps = fps

    def schedule(self, cameras: Sequence[str]) -> tuple[tuple[str, ...], int] | None:
        """What the control loop needs: the cameras, and the periods from one frame to the next."""
        return (tuple(cameras), periods_per_frame(self._period, self.fps)) if self.fps else None

    def add(self, episode: int, frame: int, seen: Observation) -> None:
        if fps := self.fps:
            self._offered += 1
            with suppress(Full):
                self._queue.put_nowait((episode, frame, fps, seen))

    def counts(self) -> dict[str, int | None]:
        waiting = self._queue.unfinished_tasks
        dropped = max(self._offered - self._written - waiting, 0)
        return {"fps": self.fps, "frames": self._written, "waiting": waiting, "dropped": dropped}

    def _work(self) -> None:
        while True:
            frame = self._queue.get()
            with suppress(PyruaError, OSError):  # a dead camera or a full disk drops the frame
                self._write(*frame)
            self._queue.task_done()

    def _write(self, episode: int, frame: int, fps: int, seen: Observation) -> None:
        with self._drawing:
            images = dict(seen.images)
        lag = max((abs(seen.time - image.time) for image in images.values()), default=0.0)
        if lag > max(1 / fps, MAX_LAG) or shutil.disk_usage(self._record.folder).free < SPARE_BYTES:
            return
        folder = self._record.folder / FOLDER / str(episode)
        folder.mkdir(parents=True, exist_ok=True)
        for name, image in images.items():
            picture_path(self._record.folder, episode, frame, name).write_bytes(jpeg(image.rgb))
        with (folder / "samples.jsonl").open("ab") as log:
            log.write(msgspec.json.encode(Sample(frame, fps, seen.positions, seen.command, lag)) + b"\n")
        self._written += 1
