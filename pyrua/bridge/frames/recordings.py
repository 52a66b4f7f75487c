"""Reads recorded frames: a folder for each, or those that a run kept.

A frame's folder has rgb.png, camera.json and, if the camera gives depth, depth.png in 16-bit millimetres.
"""

import json
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Literal, TypeVar

import cv2
import msgspec
import numpy as np
from attrs import evolve, frozen
from numpy.typing import NDArray

from pyrua.bridge.frames.table import cell_in_view, pose_over_largest_plane
from pyrua.contract import Values
from pyrua.hookspecs import BackendConfig
from pyrua.motion.transforms import to_matrix, to_pose
from pyrua.protocol import Published, Snapshot
from pyrua.specs import Camera, Cell, Pose
from pyrua.vision.frame import Frame, Pixels

T = TypeVar("T")
Depth = NDArray[np.float32]
Side = Annotated[int, msgspec.Meta(ge=32, le=4096)]
Focal = Annotated[float, msgspec.Meta(ge=10, le=1e5)]
Row = tuple[float, float, float, float]


@frozen(eq=False)
class RecordedFrame:
    """What the cameras saw at one moment, as colour and depth by camera, and where the robot then was."""

    cameras: tuple[Camera, ...]
    pictures: dict[str, tuple[Pixels, Depth | None]]
    positions: Values
    cell: Cell


class CameraFile(msgspec.Struct):
    """`pose_over_table` takes the camera's frame to a world in which the table is z = 0."""

    width: Side
    height: Side
    fx: Focal
    fy: Focal
    cx: float
    cy: float
    depth_unit: Literal["mm"] = "mm"
    pose_over_table: tuple[Row, Row, Row, Row] | None = None


class RunFile(msgspec.Struct):
    published: Published


def list_recordings(folder: Path) -> list[Callable[[BackendConfig], RecordedFrame]]:
    """A reader for each frame in a folder, in the order of their names. Numbers in those count by value."""
    if not folder.is_dir():
        raise ValueError(f"{folder} is not a folder")
    run = folder.parent if folder.name == "frames" else folder
    if (run / "run.json").exists():
        indexes = sorted((run / "frames").glob("[0-9]*.json"))
        if not indexes:
            raise ValueError(f"the run {run} recorded no frames; see --record-mb")
        return [partial(_read_observation, index) for index in indexes]
    for above in "", "*/", "*/*/":
        files = [*folder.glob(f"{above}rgb.png"), *folder.glob(f"{above}camera.json")]
        frames = {
            file.parent
            for file in files
            if not re.search(r"(^|/)(\.|__MACOSX)", str(file.relative_to(folder)))
        }
        if frames:
            return [partial(_read_folder, each) for each in sorted(frames, key=_natural_order)]
    raise ValueError(f"{folder} holds no frames: each is a folder with rgb.png, depth.png and camera.json")


def _natural_order(path: Path) -> str:
    return re.sub(r"\d+", lambda number: number[0].zfill(20), str(path))


def _read_folder(folder: Path, config: BackendConfig) -> RecordedFrame:
    lens = _read_json(folder / "camera.json", CameraFile)
    size = lens.width, lens.height
    rgb, depth = _read_pictures(folder / "rgb.png", folder / "depth.png", size)
    links = tuple(link.name for link in config.body.links)  # the robot is not in the picture
    camera = Camera(
        "camera", None, Pose(), size, (lens.fx, lens.fy), (lens.cx, lens.cy), depth is not None, links
    )
    frame = Frame(camera, 0, 0.0, np.eye(4), np.array(config.body.home), rgb, depth)
    if lens.pose_over_table is not None:
        pose = np.array(lens.pose_over_table)
        if not np.allclose(to_matrix(to_pose(pose)), pose, atol=0.01) or not 0 < pose[2, 3] < 10:
            raise ValueError(
                f"{folder / 'camera.json'}: pose_over_table must be rigid, in metres, above z = 0"
            )
    elif (found := pose_over_largest_plane(frame)) is not None:
        pose = found
    else:
        raise ValueError(
            f"{folder} has too little depth to find the table; give pose_over_table in camera.json"
        )
    cell = cell_in_view(evolve(frame, pose=pose), config.cell)
    return RecordedFrame(
        (evolve(camera, pose=to_pose(pose)),), {"camera": (rgb, depth)}, config.body.home, cell
    )


def _read_observation(index: Path, config: BackendConfig) -> RecordedFrame:
    run = _read_json(index.parent.parent / "run.json", RunFile).published
    if run.body.space.names != config.body.space.names:
        robot = " --variant ".join(filter(None, (run.body.name, run.body.variant)))
        raise ValueError(f"that run is another robot's; use a workspace made with --robot {robot}")
    snapshot = _read_json(index, Snapshot)
    cameras = []
    pictures = {}
    for camera in (each for each in run.cameras if each.name in snapshot.cameras):
        stem = index.with_name(f"{index.stem}-{camera.name}")
        rgb, depth = _read_pictures(Path(f"{stem}.jpg"), Path(f"{stem}.depth.png"), camera.size)
        pictures[camera.name] = rgb, depth
        cameras.append(
            evolve(camera, link=None, pose=snapshot.cameras[camera.name].pose, depth=depth is not None)
        )
    return RecordedFrame(tuple(cameras), pictures, snapshot.positions, run.cell)


def _read_json(path: Path, kind: type[T]) -> T:
    try:
        return msgspec.convert(json.loads(path.read_bytes(), parse_constant=str), kind)
    except (OSError, ValueError, msgspec.ValidationError) as error:
        raise ValueError(f"{path} cannot be read: {error}") from None


def _read_pictures(color: Path, depth: Path, size: tuple[int, int]) -> tuple[Pixels, Depth | None]:
    rgb = np.asarray(_read_picture(color, cv2.IMREAD_COLOR_RGB, size), np.uint8)
    if not depth.exists():
        return rgb, None
    millimetres = _read_picture(depth, cv2.IMREAD_UNCHANGED, size)
    if millimetres.dtype != np.uint16 or millimetres.ndim != 2:
        raise ValueError(f"{depth} must have one channel, of 16-bit millimetres")
    return rgb, np.asarray(millimetres / 1000, np.float32)


def _read_picture(path: Path, flags: int, size: tuple[int, int]) -> np.ndarray:
    picture = cv2.imread(str(path), flags) if path.is_file() else None
    if picture is None:
        raise ValueError(f"{path} is missing, or is not a picture")
    if picture.shape[1::-1] != size:
        height, width = picture.shape[:2]
        raise ValueError(f"{path} is {width} x {height}, and its camera is {size[0]} x {size[1]}")
    return picture
