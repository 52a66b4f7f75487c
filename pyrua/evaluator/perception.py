"""Writes observations into a workspace's perception/ folder.

Files are named by sequence number and never change, and `latest.json` is replaced last, so whatever it names
belongs to one observation. Old ones are deleted.
"""

import io
import time
from collections import deque
from collections.abc import Sequence
from typing import Any

import cv2
import msgspec
import numpy as np
from attrs import evolve
from numpy.typing import ArrayLike, NDArray

from pyrua._util.folder import Folder
from pyrua.contract import Image, Observation
from pyrua.evaluator.drawing_lock import DRAWING
from pyrua.evaluator.record.writer import RunRecord
from pyrua.motion.kinematics import Kinematics
from pyrua.motion.transforms import Array, to_matrix, to_pose
from pyrua.protocol import Snapshot, View
from pyrua.specs import Camera

FORMAT = 1
LATEST = "perception/latest.json"
KEPT = 30  # observations that a tool asked for
KEPT_STREAMED = 30  # other observations, on a real-time clock
KEPT_LOCK_STEP = 10  # the same in lock-step, where each follows a move
JPEG = cv2.IMWRITE_JPEG_QUALITY, 95, cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444
PREVIEW_COLORS = cv2.applyColorMap(np.arange(256, dtype=np.uint8), cv2.COLORMAP_TURBO).reshape(256, 1, 3)
PREVIEW_COLORS[0] = 0  # no depth


class Perception:
    def __init__(
        self,
        folder: Folder,
        kinematics: Kinematics,
        cameras: Sequence[Camera],
        record: RunRecord,
        waits: bool,
    ) -> None:
        self._folder = folder
        self._kinematics = kinematics
        self._record = record
        self.cameras = {camera.name: camera for camera in cameras}
        self._kept: dict[bool, deque[list[str]]] = {True: deque(), False: deque()}
        self._most = {True: KEPT, False: KEPT_LOCK_STEP if waits else KEPT_STREAMED}
        self._latest: Snapshot | None = None
        self._latest_files: list[str] = []
        self.latest_bytes = 0
        self.tracks: dict[str, Any] = {}
        # Numbers go on from an earlier evaluator's, so that no old number names a new picture.
        numbers = [name[:-5] for name in folder.names("perception/observations")]
        self.sequence = max((int(n) for n in numbers if n.isdecimal() and len(n) < 10), default=0)
        folder.remove(LATEST)
        for topic in (*self.cameras, "joints", "tracks", "observations"):
            for name in folder.names(f"perception/{topic}"):
                if name.partition(".")[0].isdecimal():
                    folder.remove(f"perception/{topic}/{name}")

    @property
    def stale(self) -> bool:
        return self._latest is not None and self._latest.stale is not None

    def publish(self, seen: Observation, episode: int, asked: bool) -> Snapshot:
        """Writes an observation. One from every camera becomes the latest; one `asked` for is recorded."""
        with DRAWING:
            self.sequence += 1
            taken_at = time.time()
            stem = f"{self.sequence:06d}"
            files: dict[str, bytes] = {}
            views = {}
            for name, image in seen.images.items():
                base = f"perception/{name}/{stem}"
                pose = to_pose(camera_pose(self._kinematics, seen.positions, self.cameras[name]))
                depth = None if image.depth is None else f"{base}.depth.npy"
                preview = None if image.depth is None else f"{base}.depth.jpg"
                views[name] = View(f"{base}.jpg", depth, preview, image.time, pose)
                files |= self._encode(image, views[name], f"{stem}-{name}" if asked else None)
            joints = f"perception/joints/{stem}.json"
            tracks = f"perception/tracks/{stem}.json"
            snapshot = Snapshot(
                FORMAT, self.sequence, episode, seen.time, seen.positions, views, joints, tracks, taken_at
            )
            files[joints] = self._joints(seen)
            files[tracks] = msgspec.json.encode(self.tracks)
            files[f"perception/observations/{stem}.json"] = index = msgspec.json.encode(snapshot)
            for path, content in files.items():
                self._folder.write(path, content)
            if asked:
                self._record.frame(f"{stem}.json", index)
            if len(views) == len(self.cameras):
                self._write_latest(snapshot)
                self._latest_files = list(files)
                self.latest_bytes = sum(map(len, files.values()))
            self._prune(self._kept[asked], list(files), self._most[asked])
            return snapshot

    def mark_stale(self, why: str) -> None:
        """Says in `latest.json` that it no longer shows the present. The first reason stays."""
        with DRAWING:
            if self._latest and not self.stale:
                self._write_latest(evolve(self._latest, stale=f"{why}; call observe for a new picture"))

    def set_tracks(self, sequence: int, tracks: dict[str, Any]) -> None:
        """Tracks for the observations from `sequence` on."""
        with DRAWING:
            self.tracks = tracks
            for files in (*self._kept[True], *self._kept[False]):
                path = next(path for path in files if path.startswith("perception/tracks/"))
                if int(path.removeprefix("perception/tracks/").removesuffix(".json")) >= sequence:
                    self._folder.write(path, msgspec.json.encode(tracks))

    def _write_latest(self, snapshot: Snapshot) -> None:
        self._folder.write(LATEST, msgspec.json.format(msgspec.json.encode(snapshot)))
        self._latest = snapshot

    def _encode(self, image: Image, view: View, recorded_as: str | None) -> dict[str, bytes]:
        files = {view.rgb: jpeg(image.rgb)}
        if image.depth is not None and view.depth and view.depth_preview:
            np.save(buffer := io.BytesIO(), image.depth)
            files |= {view.depth: buffer.getvalue(), view.depth_preview: _preview(image.depth)}
        if recorded_as and not self._record.full:
            self._record.frame(f"{recorded_as}.jpg", files[view.rgb])
            if image.depth is not None:
                millimetres = np.minimum(image.depth * 1000 + 0.5, 65535).astype(np.uint16)
                self._record.frame(f"{recorded_as}.depth.png", cv2.imencode(".png", millimetres)[1].tobytes())
        return files

    def _joints(self, seen: Observation) -> bytes:
        names = self._kinematics.body.space.names
        topics = {"positions": seen.positions, "velocities": seen.velocities, "efforts": seen.efforts}
        named = {key: values and dict(zip(names, values, strict=True)) for key, values in topics.items()}
        return msgspec.json.encode({"time": seen.time, **named})

    def _prune(self, kept: deque[list[str]], files: list[str], most: int) -> None:
        kept.append(files)
        if len(kept) > most:
            old = kept[1 if kept[0] == self._latest_files else 0]
            kept.remove(old)
            for path in reversed(old):
                self._folder.remove(path)


def camera_pose(kinematics: Kinematics, q: ArrayLike, camera: Camera) -> Array:
    """A camera in the world (4, 4)."""
    mount = np.eye(4) if camera.link is None else kinematics.link_poses(q)[kinematics.links[camera.link]]
    return mount @ to_matrix(camera.pose)


def jpeg(rgb: NDArray[np.uint8]) -> bytes:
    return cv2.imencode(".jpg", cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR), JPEG)[1].tobytes()


def _preview(depth: NDArray[np.float32]) -> bytes:
    """Near is red, far is blue, and no depth is black."""
    sample = depth[::8, ::8]
    near, far = np.percentile(sample[sample > 0], [1, 90]) if sample.any() else (0.0, 1.0)
    shade = np.clip((float(far) - depth) * (255 / max(float(far - near), 0.01)), 16, 255).astype(np.uint8)
    shade *= depth > 0
    return cv2.imencode(".jpg", cv2.applyColorMap(shade, PREVIEW_COLORS))[1].tobytes()
