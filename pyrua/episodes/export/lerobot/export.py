"""Makes a dataset beside its destination, and renames it into place once it is whole."""

import hashlib
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
from attrs import frozen

from pyrua._util.locks import sole_writer
from pyrua.episodes.export.lerobot.frames import FrameFormat
from pyrua.episodes.export.lerobot.layout import write_dataset
from pyrua.episodes.export.lerobot.sources import LeftOut, Source, find_sources
from pyrua.episodes.export.lerobot.workers import encode_locally, encode_on_ray
from pyrua.episodes.sampling import DEFAULT_FPS, picture_sizes
from pyrua.errors import PyruaError
from pyrua.evaluator import recorder
from pyrua.evaluator.record import audit
from pyrua.specs import Camera


@frozen
class Selection:
    """What goes into a dataset. None is every episode or camera, and the recording's rate or the default."""

    episodes: int | None = None
    failures: bool = False
    cameras: Sequence[str] | None = None
    fps: int | None = None
    width: int | None = None


@frozen
class Exported:
    """`resumed` counts the episodes that an interrupted export had finished."""

    path: Path
    episodes: int
    frames: int
    fps: int
    cameras: list[str]
    dropped_frames: int
    resumed: int
    left_out: list[LeftOut]


def export_dataset(
    folder: Path,
    out: Path,
    selection: Selection,
    progress: Callable[[int, int], None],
    jobs: int = 1,
    ray: str | None = None,
) -> Exported:
    """`folder` is a run's or an evaluation's. `out` must be new or empty."""
    out = out.resolve()
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise PyruaError(f"{out} is not an empty folder, and is left as it is; give a new one with --out")
    sources, left_out = find_sources(folder, selection.failures)
    sources = sources[: selection.episodes]
    if not sources:
        raise _nothing(folder, left_out)
    format = _format(sources[0], selection)

    with _staging(out) as staging:
        parts = {staging / _digest(source, format): source for source in sources}
        missing = {part: source for part, source in parts.items() if not part.is_dir()}
        resumed = len(parts) - len(missing)
        finished = encode_on_ray(missing, format, ray) if ray else encode_locally(missing, format, jobs)
        for done, (part, why) in enumerate(finished, resumed + 1):
            if why:
                left_out.append(LeftOut(parts[part].run, parts[part].episode, why))
            progress(done, len(parts))
        whole = [(source, part) for part, source in parts.items() if part.is_dir()]
        if not whole:
            raise _nothing(folder, left_out)
        dataset = staging / "dataset"
        shutil.rmtree(dataset, ignore_errors=True)
        frames, dropped = write_dataset(dataset, whole, format, audit.published_in(Path(sources[0].run)).body)
        dataset.replace(out)
        shutil.rmtree(staging)
    return Exported(out, len(whole), frames, format.fps, list(format.sizes), dropped, resumed, left_out)


def _nothing(folder: Path, left_out: list[LeftOut]) -> PyruaError:
    if left_out:
        return PyruaError(f"no episode of {folder} can be exported. Of the first: {left_out[0].why}")
    return PyruaError(
        f"no episode of {folder} has ended in success; `pyrua down` ends one, and --failures takes all"
    )


def _format(source: Source, selection: Selection) -> FrameFormat:
    run = Path(source.run)
    published = audit.published_in(run)
    cameras = published.cameras
    for entry in audit.of_episode(run, source.episode):
        if entry["event"] == "briefed":
            cameras = msgspec.convert(entry["cameras"], tuple[Camera, ...])
    usual = DEFAULT_FPS if source.replayable else recorder.samples_of(run, source.episode)[0].fps
    fps = selection.fps or usual
    recorder.periods_per_frame(published.timing.period, fps)
    return FrameFormat(fps, picture_sizes(cameras, selection.cameras, selection.width), selection.width)


def _digest(source: Source, format: FrameFormat) -> str:
    return hashlib.sha256(msgspec.json.encode([source.run, source.episode, format])).hexdigest()[:16]


@contextmanager
def _staging(out: Path) -> Iterator[Path]:
    """The folder of finished episodes, which outlives an interruption. It has one writer at a time."""
    staging = out.with_name(f".{out.name}.pyrua-export")
    with sole_writer(staging, f"another export is writing {out}"):
        try:
            yield staging
        finally:
            with suppress(OSError):
                staging.rmdir()
