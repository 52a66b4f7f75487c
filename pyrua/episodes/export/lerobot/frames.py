"""An episode as frames at a fixed rate: replayed in its simulator, or read from its recording.

A frame has the pictures and the joints of one moment, and the command in force one frame later as its action.
"""

import math
from bisect import bisect_right
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from pyrua.contract import Backend, Observation, Values
from pyrua.episodes.export.lerobot.sources import Source
from pyrua.episodes.replay import ended_episodes, replay
from pyrua.episodes.sampling import with_width
from pyrua.errors import PyruaError
from pyrua.evaluator import recorder
from pyrua.evaluator.control.loop import ControlLoop
from pyrua.evaluator.record import audit
from pyrua.motion.transforms import Array
from pyrua.specs import Body

MAX_DROPPED = 0.2  # the share of a recording's frames that may be filled in


@frozen
class FrameFormat:
    """`sizes` has each camera's (width, height). `width` is the limit from which they came."""

    fps: int
    sizes: dict[str, tuple[int, int]]
    width: int | None


@frozen(eq=False)
class DatasetFrame:
    """One that was `dropped` repeats the pictures before it, and its numbers are interpolated."""

    pictures: Mapping[str, NDArray[np.uint8]]
    state: Array
    action: Array
    dropped: bool = False


Sink = Callable[[DatasetFrame], None]


def read_frames(source: Source, format: FrameFormat, sink: Sink) -> None:
    """Raises PyruaError if the frames would not be true to the episode."""
    (_replayed if source.replayable else _recorded)(source, format, sink)


class _SampledLoop(ControlLoop):
    """On a real-time clock, the periods in which the robot only waits for the agent are left out."""

    def __init__(
        self, format: FrameFormat, sink: Sink, backend: Backend, body: Body, emit: Callable[[str, Any], None]
    ) -> None:
        super().__init__(backend, body, emit)
        self._cameras = list(format.sizes)
        self._sink = sink
        self._periods = recorder.periods_per_frame(self.timing.period, format.fps)
        self._sent: list[Array] = []
        self._began: Observation | None = None

    def tick(self) -> None:
        counts = self.timing.waits or not self.settled
        if counts and self._began is None:
            self._began = self.backend.observe(self._cameras)
        super().tick()
        if counts:
            self._sent.append(self.schedule.sent)
        if len(self._sent) == self._periods:
            self._end_frame()

    def ending(self) -> dict[str, Any]:
        """The last frame shows how the episode ended."""
        if self._sent:
            self._end_frame()
        self._began = self.backend.observe(self._cameras)
        self._sent = [self.schedule.resting]
        self._end_frame()
        return super().ending()

    def _end_frame(self) -> None:
        assert self._began
        mean = np.sum(self._sent, axis=0) / self._periods
        action = np.where(self.schedule.kinds == "velocity", mean, self._sent[-1])
        pictures = {name: self._began.images[name].rgb for name in self._cameras}
        self._sink(DatasetFrame(pictures, np.array(self._began.positions), action))
        self._sent = []
        self._began = None


def _replayed(source: Source, format: FrameFormat, sink: Sink) -> None:
    loop = partial(_SampledLoop, format, sink)
    adapt = partial(with_width, width=format.width)
    if not replay(Path(source.run), source.episode, make_loop=loop, adapt=adapt).matches:
        raise PyruaError("its replay ends otherwise than it did; see `pyrua replay`")


def _recorded(source: Source, format: FrameFormat, sink: Sink) -> None:
    run = Path(source.run)
    samples = recorder.samples_of(run, source.episode)
    if rates := {each.fps for each in samples} - {format.fps}:
        raise PyruaError(f"it was recorded at {min(rates)} frames a second, not {format.fps}")
    steps = ended_episodes(run)[source.episode]["steps"]
    periods = recorder.periods_per_frame(audit.published_in(run).timing.period, format.fps)
    kept = [each.frame for each in samples if each.frame * periods < steps]
    count = math.ceil(steps / periods)
    if count - len(kept) > MAX_DROPPED * count:
        raise PyruaError(f"{count - len(kept)} of its {count} frames were dropped, or never recorded")

    def interpolated(rows: list[Values]) -> Array:
        columns = np.array(rows[: len(kept)]).T
        return np.column_stack([np.interp(np.arange(count + 1), kept, column) for column in columns])

    states = interpolated([each.positions for each in samples])
    commands = interpolated([each.command for each in samples])
    for frame in range(count):
        shown = kept[max(bisect_right(kept, frame) - 1, 0)]
        paths = {name: recorder.picture_path(run, source.episode, shown, name) for name in format.sizes}
        pictures = {name: _read(path) for name, path in paths.items()}
        sink(DatasetFrame(pictures, states[frame], commands[frame + 1], dropped=shown != frame))


def _read(path: Path) -> NDArray[np.uint8]:
    picture = cv2.imread(str(path), cv2.IMREAD_COLOR_RGB) if path.is_file() else None
    if picture is None:
        raise PyruaError(f"its picture {path} is missing or damaged")
    return np.asarray(picture, np.uint8)
