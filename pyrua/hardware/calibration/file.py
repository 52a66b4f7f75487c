"""The calibration file, which a cell file points to."""

import json
import math
import shutil
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec
from attrs import evolve, fields_dict, frozen

from pyrua.errors import PyruaError, unknown
from pyrua.specs import Camera, Pose

FORMAT = 1
LARGEST = 2**20  # bytes
FARTHEST = 10.0  # metres from a camera to its link or to the world's origin


@frozen
class CameraMount:
    """A camera at `pose` in `link`, or in the world when that is None.

    `error` is how far off it put the board's corners, and `depth_bias` by how much its depth read long, in
    metres.
    """

    link: str | None
    pose: Pose
    error: float | None = None
    depth_bias: float | None = None


@frozen
class Calibration:
    format: int
    robot: str
    cameras: dict[str, CameraMount]
    date: str | None = None


def read_calibration(path: Path) -> Calibration:
    if not path.is_file():
        raise PyruaError(f"there is no calibration file {path}; `pyrua calibrate` writes it")
    if path.stat().st_size > LARGEST:
        raise PyruaError(f"{path} is not a calibration file: it has more than {LARGEST:,} bytes")
    try:
        values = msgspec.convert(json.loads(path.read_bytes(), object_pairs_hook=_unique), dict)
        if values.get("format") != FORMAT:
            raise ValueError(f"its format is {values.get('format')!r}, and this pyrua reads format {FORMAT}")
        calibration = msgspec.convert(values, Calibration)
        _check_keys(values)
    except (ValueError, RecursionError) as error:
        raise PyruaError(f"cannot read the calibration file {path}: {error}") from None
    for name, mount in calibration.cameras.items():
        if not math.hypot(*mount.pose.position) <= FARTHEST:
            raise PyruaError(f"{path}: the position of {name!r} is over {FARTHEST:g} m; give it in metres")
        if not abs(math.hypot(*mount.pose.quat_xyzw) - 1) <= 0.01:
            raise PyruaError(f"{path}: the quat_xyzw of {name!r} must have length 1")
    return calibration


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for key, value in pairs:
        if key in values:
            raise ValueError(f"{key!r} is given twice")
        if isinstance(value, float) and not math.isfinite(value):
            raise ValueError(f"{key} is {value}; every number must be finite")
        values[key] = value
    return values


def _check_keys(values: dict[str, Any]) -> None:
    """A misspelt or missing key would leave a default in place of what was measured."""
    _refuse_unknown(values, Calibration, "the top level")
    for name, mount in values["cameras"].items():
        _refuse_unknown(mount, CameraMount, f"the camera {name!r}")
        _refuse_unknown(mount["pose"], Pose, f"the pose of {name!r}")
        if missing := fields_dict(Pose).keys() - mount["pose"].keys():
            raise ValueError(f"the pose of {name!r} needs {' and '.join(sorted(missing))}")


def _refuse_unknown(values: dict[str, Any], kind: type[Calibration | CameraMount | Pose], where: str) -> None:
    for key in values:
        if key not in fields_dict(kind):
            raise unknown(f"key in {where}:", key, fields_dict(kind))


def write_calibration(path: Path, calibration: Calibration) -> Path | None:
    """Replaces the file, and returns where the one before is kept."""
    kept = None
    if path.exists():
        stamp = time.strftime("%Y%m%d-%H%M%S", time.localtime(path.stat().st_mtime))
        kept = Path(shutil.copy2(path, path.with_stem(f"{path.stem}-{stamp}")))
    draft = path.with_name(f".{path.name}.draft")
    draft.write_bytes(msgspec.json.format(msgspec.json.encode(calibration)) + b"\n")
    draft.replace(path)
    return kept


def calibrated(cameras: Sequence[Camera], calibration: Calibration) -> tuple[Camera, ...]:
    """The cameras where they were measured. One that the file does not name stays where it was."""
    mounts = calibration.cameras
    for camera in cameras:
        if camera.name in mounts and mounts[camera.name].link != camera.link:
            raise PyruaError(
                f"{camera.name!r} was calibrated on {mounts[camera.name].link or 'a fixed stand'}, but is on "
                f"{camera.link or 'a fixed stand'}; run `pyrua calibrate` again"
            )
    return tuple(
        evolve(each, pose=mounts[each.name].pose) if each.name in mounts else each for each in cameras
    )
