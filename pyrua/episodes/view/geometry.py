"""The lines and points that the view draws."""

import itertools
from pathlib import Path

import cv2
import msgspec
import numpy as np
from numpy.typing import NDArray

from pyrua.episodes.view.beliefs import ShownRun
from pyrua.motion.kinematics import Kinematics
from pyrua.motion.transforms import Array, apply, planar, to_matrix
from pyrua.protocol import Snapshot
from pyrua.results import Box
from pyrua.specs import Camera, Vec3

PATH_POINTS = 200
CLOUD_POINTS = 80_000
MAX_DEPTH = 4.0  # metres; walls farther off would hide the robot

_CORNERS = np.array(list(itertools.product((-0.5, 0.5), repeat=3)))
_EDGES = np.array([(a, b) for a, b in itertools.combinations(_CORNERS, 2) if np.abs(a - b).sum() == 1])


def edges_between(low: Vec3, high: Vec3) -> Array:
    """The edges (12, 2, 3) of a box that is square to the axes."""
    return np.asarray(_EDGES * np.subtract(high, low) + np.add(low, high) / 2)


def edges_of(box: Box) -> Array:
    return np.asarray(apply(planar((0, 0, box.yaw)), _EDGES * box.size) + box.center)


def tool_paths(plan: ShownRun, kinematics: Kinematics) -> Array:
    """Segments (n, 2, 3) along the path of each arm's tool."""
    body = kinematics.body
    run = plan.run
    rows = np.tile(plan.start, (len(run.values) + 1, 1))
    commands = np.zeros((len(run.values), body.space.size))
    columns = body.space.indices(run.channels or body.space.names)
    commands[:, columns] = run.values
    joints = [index for index in columns if body.space.channels[index].kind == "position"]
    rows[1:, joints] = commands[:, joints]
    if body.base:
        base = body.space.indices(body.base.channels)
        forward, left, turn = (commands[:, base] * np.diff(run.times, prepend=0)[:, None]).T
        headings = rows[0, base[2]] + np.cumsum(turn)
        travel = np.cumsum((forward + 1j * left) * np.exp(1j * (headings - turn / 2)))
        rows[1:, base] += np.column_stack([travel.real, travel.imag, np.cumsum(turn)])
    along = np.linspace(0, len(rows) - 1, PATH_POINTS)
    path = np.column_stack([np.interp(along, np.arange(len(rows)), column) for column in rows.T])
    tracks = [kinematics.tool_pose(path, arm)[:, :3, 3] for arm in body.arms]
    return np.reshape([np.stack([track[:-1], track[1:]], axis=1) for track in tracks], (-1, 2, 3))


def recorded_cloud(run: Path, sequence: int, camera: Camera) -> tuple[Array, NDArray[np.uint8]] | None:
    """World points (n, 3) and their colours, if the run kept that picture with its depth."""
    index = run / "frames" / f"{sequence:06d}.json"
    colour = index.with_name(f"{index.stem}-{camera.name}.jpg")
    depth = colour.with_suffix(".depth.png")
    if not (colour.is_file() and depth.is_file()):
        return None
    pose = msgspec.json.decode(index.read_bytes(), type=Snapshot).cameras[camera.name].pose
    millimetres = np.asarray(cv2.imread(str(depth), cv2.IMREAD_UNCHANGED))
    rgb = np.asarray(cv2.imread(str(colour), cv2.IMREAD_COLOR_RGB), np.uint8)
    step = int(np.ceil(np.sqrt(millimetres.size / CLOUD_POINTS)))
    v, u = np.mgrid[: millimetres.shape[0] : step, : millimetres.shape[1] : step].reshape(2, -1)
    z = millimetres[v, u] / 1000
    rays = (np.column_stack([u, v]) - camera.center) / camera.focal
    points = np.column_stack([rays * z[:, None], z])
    valid = (z > 0) & (z < MAX_DEPTH)
    return apply(to_matrix(pose), points[valid]), rgb[v, u][valid]
