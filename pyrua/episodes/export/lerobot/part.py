"""Encodes one episode into a folder of its own: a video for each camera, and `numbers.npz`."""

import shutil
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyrua.episodes.export.lerobot.frames import DatasetFrame, FrameFormat, read_frames
from pyrua.episodes.export.lerobot.sources import Source
from pyrua.episodes.sampling import resized
from pyrua.errors import PyruaError

try:
    import av
except ImportError:
    raise PyruaError("a dataset needs PyAV: install pyrua-sdk with its extra `dataset`") from None

NUMBERS = "numbers.npz"
CODEC = "h264"
PIXEL_FORMAT = "yuv420p"
# A trainer seeks to random frames, so every second one is a key frame, as in LeRobot's own videos.
ENCODING = {"g": "2", "crf": "20", "preset": "veryfast", "bf": "0", "threads": "1"}
LEVELS = 256


class _VideoWriter:
    """`histogram` (3, 256) counts the levels of red, green and blue."""

    def __init__(self, container: Any, size: tuple[int, int], fps: int) -> None:
        self._container = container
        self._size = size
        self._stream = container.add_stream("libx264", rate=fps, options=dict(ENCODING))
        self._stream.width = size[0]
        self._stream.height = size[1]
        self._stream.pix_fmt = PIXEL_FORMAT
        self.histogram = np.zeros((3, LEVELS), np.int64)

    def add(self, rgb: NDArray[np.uint8]) -> None:
        rgb = resized(rgb, self._size)
        self.histogram += [np.bincount(each, minlength=LEVELS) for each in rgb[::2, ::2].reshape(-1, 3).T]
        self._container.mux(self._stream.encode(av.VideoFrame.from_ndarray(rgb, format="rgb24")))

    def finish(self) -> None:
        self._container.mux(self._stream.encode())


def write_part(source: Source, format: FrameFormat, folder: Path) -> str | None:
    """`folder` appears whole or not at all. Returns why the episode is left out, if it is."""
    draft = folder.with_suffix(".draft")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(parents=True)
    try:
        _encode(source, format, draft)
    except PyruaError as error:
        shutil.rmtree(draft)
        return str(error)
    draft.rename(folder)
    return None


def _encode(source: Source, format: FrameFormat, folder: Path) -> None:
    columns: dict[str, Any] = {"state": [], "action": [], "dropped": []}
    with ExitStack() as stack:
        videos = {}
        for index, (name, size) in enumerate(format.sizes.items()):
            container = stack.enter_context(av.open(str(folder / f"{index}.mp4"), "w"))
            videos[name] = _VideoWriter(container, size, format.fps)

        def add(frame: DatasetFrame) -> None:
            for name, video in videos.items():
                video.add(frame.pictures[name])
            for name, column in columns.items():
                column.append(getattr(frame, name))

        read_frames(source, format, add)
        for video in videos.values():
            video.finish()
    histograms = np.reshape([video.histogram for video in videos.values()], (-1, 3, LEVELS))
    np.savez(folder / NUMBERS, histograms=histograms, **columns)
