"""The calibration file, which a cell file points to."""

import math
import shutil
import time
from collections.abc import Sequence
from pathlib import Path

import msgspec
from attrs import evolve, frozen

from pyrua.errors import PyruaError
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
        values = msgspec.json.decode(path.read_text(encoding="utf-8-sig"), type=dict)
        if values.get("format") != FORMAT:
            raise ValueError(f"its format is {values.get('format')!r}, and this pyrua reads format {FORMAT}")
        calibration = msgspec.convert(values, Calibration)
    except (ValueError, RecursionError) as error:
        raise PyruaError(f"cannot read the calibration file {path}: {error}") from None
    for name, mount in calibration.cameras.items():
        if math.hypot(*mount.pose.position) > FARTHEST:
            raise PyruaError(f"{path}: the position of {name!r} is over {FARTHEST:g} m; give it in metres")
        if abs(math.hypot(*mount.pose.quat_xyzw) - 1) > 0.01:
            raise PyruaError(f"{path}: the quat_xyzw of {name!r} must have length 1")
    return calibration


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
