"""Puts encoded episodes into LeRobot's layout. Each has a Parquet file, and a video for each camera."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from pyrua.episodes.export.lerobot import part, statistics
from pyrua.episodes.export.lerobot.frames import FrameFormat
from pyrua.episodes.export.lerobot.sources import Source
from pyrua.errors import PyruaError
from pyrua.specs import Body

try:
    import pyarrow as pa
    import pyarrow.parquet as pq
except ImportError:
    raise PyruaError("a dataset needs PyArrow: install pyrua-sdk with its extra `dataset`") from None

VERSION = "v3.0"
CHUNK = 1000  # files in a folder
FILE = "chunk-{chunk_index:03d}/file-{file_index:03d}"
DATA_PATH = f"data/{FILE}.parquet"
VIDEO_PATH = f"videos/{{video_key}}/{FILE}.mp4"
STATE = "observation.state"
COUNTERS = "frame_index", "episode_index", "index", "task_index"
# LeRobot reads the tasks with pandas, and needs their text to be the table's index.
TASKS_AS_INDEX = {
    "index_columns": ["task"],
    "column_indexes": [],
    "columns": [
        {"name": name, "field_name": name, "pandas_type": kind, "numpy_type": stored, "metadata": None}
        for name, kind, stored in (("task_index", "int64", "int64"), ("task", "unicode", "object"))
    ],
}


def video_key(camera: str) -> str:
    return f"observation.images.{camera}"


def write_dataset(
    root: Path, parts: Sequence[tuple[Source, Path]], format: FrameFormat, body: Body
) -> tuple[int, int]:
    """Returns the number of frames, and how many of those had been dropped."""
    tasks = list(dict.fromkeys(source.instruction for source, _ in parts))
    keys = [video_key(camera) for camera in format.sizes]
    histograms = np.zeros((len(keys), 3, part.LEVELS), np.int64)
    tables = []
    episodes = []
    origins: list[dict[str, Any]] = []
    total = 0
    for index, (source, folder) in enumerate(parts):
        with np.load(folder / part.NUMBERS) as stored:
            numbers = dict(stored)
        columns = _columns(numbers, format.fps, index, total, tasks.index(source.instruction))
        length = len(columns[STATE])
        place = {"chunk_index": index // CHUNK, "file_index": index % CHUNK}
        pq.write_table(_table(columns), _made(root / DATA_PATH.format(**place)))

        row: dict[str, Any] = {"episode_index": index, "tasks": [source.instruction], "length": length}
        row |= {f"data/{name}": value for name, value in place.items()}
        row |= {"dataset_from_index": total, "dataset_to_index": total + length}
        for number, key in enumerate(keys):
            shutil.copyfile(folder / f"{number}.mp4", _made(root / VIDEO_PATH.format(video_key=key, **place)))
            span = {"from_timestamp": 0.0, "to_timestamp": length / format.fps}
            row |= {f"videos/{key}/{name}": value for name, value in (place | span).items()}
        for key, found in _statistics(columns, keys, numbers["histograms"]).items():
            row |= {f"stats/{key}/{name}": value for name, value in found.items()}
        episodes.append(row | {"meta/episodes/chunk_index": 0, "meta/episodes/file_index": 0})

        origin = {"run": Path(source.run).name, "episode": source.episode, "seed": source.seed}
        origins.append(
            origin | {"success": source.success, "dropped": np.flatnonzero(numbers["dropped"]).tolist()}
        )
        tables.append(columns)
        histograms += numbers["histograms"].astype(np.int64)
        total += length

    meta = root / "meta"
    pq.write_table(pa.Table.from_pylist(episodes), _made(meta / "episodes/chunk-000/file-000.parquet"))
    listed = pa.table({"task_index": list(range(len(tasks))), "task": tasks})
    pq.write_table(
        listed.replace_schema_metadata({"pandas": msgspec.json.encode(TASKS_AS_INDEX)}),
        meta / "tasks.parquet",
    )
    whole = {name: np.concatenate([each[name] for each in tables]) for name in tables[0]}
    _write_json(meta / "stats.json", _statistics(whole, keys, histograms))
    _write_json(meta / "info.json", _info(format, body, len(parts), total, len(tasks)))
    _write_json(meta / "pyrua.json", {"format": 1, "channels": body.space.channels, "episodes": origins})
    return total, sum(len(each["dropped"]) for each in origins)


def _columns(
    numbers: dict[str, NDArray[Any]], fps: int, episode: int, first: int, task: int
) -> dict[str, NDArray[Any]]:
    frames = np.arange(len(numbers["state"]), dtype=np.int64)
    return {
        STATE: numbers["state"].astype(np.float32),
        "action": numbers["action"].astype(np.float32),
        "timestamp": (frames / fps).astype(np.float32),
        "frame_index": frames,
        "episode_index": np.full_like(frames, episode),
        "index": first + frames,
        "task_index": np.full_like(frames, task),
    }


def _table(columns: dict[str, NDArray[Any]]) -> Any:
    """LeRobot stores a feature of one value as a number, and any other as a list."""
    arrays = {}
    for name, values in columns.items():
        width = values.size // len(values)
        flat = pa.array(values.ravel())
        arrays[name] = flat if width == 1 else pa.FixedSizeListArray.from_arrays(flat, width)
    return pa.table(arrays)


def _statistics(
    columns: dict[str, NDArray[Any]], keys: list[str], histograms: NDArray[np.int64]
) -> dict[str, statistics.Statistics]:
    found = {name: statistics.of_column(values) for name, values in columns.items()}
    for key, histogram in zip(keys, histograms, strict=True):
        found[key] = statistics.of_pictures(histogram, len(columns[STATE]))
    return found


def _info(format: FrameFormat, body: Body, episodes: int, frames: int, tasks: int) -> dict[str, Any]:
    joints = {"dtype": "float32", "shape": [body.space.size], "names": body.space.names}
    features: dict[str, Any] = {STATE: joints, "action": joints}
    for camera, (width, height) in format.sizes.items():
        video = {"height": height, "width": width, "codec": part.CODEC, "pix_fmt": part.PIXEL_FORMAT}
        video |= {"fps": format.fps, "channels": 3}
        features[video_key(camera)] = {
            "dtype": "video",
            "shape": [height, width, 3],
            "names": ["height", "width", "channels"],
            "info": {f"video.{name}": value for name, value in video.items()}
            | {"has_audio": False, "is_depth_map": False},
        }
    features["timestamp"] = {"dtype": "float32", "shape": [1], "names": None}
    features |= {name: {"dtype": "int64", "shape": [1], "names": None} for name in COUNTERS}
    return {
        "codebase_version": VERSION,
        "robot_type": body.name,
        "fps": format.fps,
        "total_episodes": episodes,
        "total_frames": frames,
        "total_tasks": tasks,
        "chunks_size": CHUNK,
        "data_files_size_in_mb": 100,
        "video_files_size_in_mb": 200,
        "splits": {"train": f"0:{episodes}"},
        "data_path": DATA_PATH,
        "video_path": VIDEO_PATH if format.sizes else None,
        "features": features,
    }


def _made(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def _write_json(path: Path, content: Any) -> None:
    path.write_bytes(msgspec.json.format(msgspec.json.encode(content)))
