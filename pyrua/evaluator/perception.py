"""Writes observations into a workspace's perception/ folder.

Files are named by sequence number and never change, and `latest.json` is replaced last, so whatever it names
belongs to one observation. Old ones are deleted.
"""

import io
import threading
from collections import deque
from collections.abc import Sequence
from typing import Any

import cv2
import msgspec
import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyrua._util.folder import Folder
from pyrua.contract import Image, Observation
from pyrua.evaluator.record.writer import RunRecord
from pyrua.motion.kinematics import Kinematics
from pyrua.motion.transforms import Array, to_matrix, to_pose
from pyrua.protocol import Snapshot, View
from pyrua.specs import Camera

FORMAT = 1
KEPT = 30  # observations that a tool asked for
UNASKED = {False: 30, True: 10}  # and others, by whether the clock waits: if it does, each follows a move
JPEG = cv2.IMWRITE_JPEG_QUALITY, 95, cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444
DRAWING = threading.RLock()  # held while a backend's lazy images are drawn


class Perception:
    def __init__(
        self,
        folder: Folder,
        kinematics: Kinematics,
        cameras: Sequence[Camera],
        record: RunRecord,
        waits: bool,
    ) -> None:
        self._folder, self._kinematics, self._record = folder, kinematics, record
        self.cameras = {camera.name: camera for camera in cameras}
        self._kept: dict[bool, deque[list[str]]] = {True: deque(), False: deque()}
        self._most = {True: KEPT, False: UNASKED[waits]}
        self._latest: list[str] = []
        self.tracks: dict[str, Any] = {}
        # Numbers go on from an earlier evaluator's, so that no old number names a new picture.
        numbers = [name[:-5] for name in folder.names("perception/observations")]
        self.sequence = max((int(n) for n in numbers if n.isdecimal() and len(n) < 10), default=0)
        for topic in (*self.cameras, "joints", "tracks", "observations"):
            for name in folder.names(f"perception/{topic}"):
                if name.partition(".")[0].isdecimal():
                    folder.remove(f"perception/{topic}/{name}")

    def publish(self, seen: Observation, episode: int, asked: bool) -> Snapshot:
        """Writes an observation. One from every camera becomes the latest; one `asked` for is recorded."""
        with DRAWING:
            self.sequence += 1
            stem, files = f"{self.sequence:06d}", dict[str, bytes]()
            views = {}
            for name, image in seen.images.items():
                base = f"perception/{name}/{stem}"
                pose = to_pose(camera_pose(self._kinematics, seen.positions, self.cameras[name]))
                depth, preview = (
                    (None, None) if image.depth is None else (f"{base}.depth.npy", f"{base}.depth.jpg")
                )
                views[name] = View(f"{base}.jpg", depth, preview, image.time, pose)
                files |= self._encode(image, views[name], f"{stem}-{name}" if asked else None)
            joints, tracks = f"perception/joints/{stem}.json", f"perception/tracks/{stem}.json"
            snapshot = Snapshot(
                FORMAT, self.sequence, episode, seen.time, seen.positions, views, joints, tracks
            )
            files[joints], files[tracks] = self._joints(seen), msgspec.json.encode(self.tracks)
            files[f"perception/observations/{stem}.json"] = index = msgspec.json.encode(snapshot)
            for path, content in files.items():
                self._folder.write(path, content)
            if asked:
                self._record.frame(f"{stem}.json", index)
            if len(views) == len(self.cameras):
                self._folder.write("perception/latest.json", msgspec.json.format(index))
                self._latest = list(files)
            self._prune(self._kept[asked], list(files), self._most[asked])
            return snapshot

    def set_tracks(self, sequence: int, tracks: dict[str, Any]) -> None:
        """Tracks for the observations from `sequence` on."""
        with DRAWING:
            self.tracks = tracks
            for files in (*self._kept[True], *self._kept[False]):
                path = next(path for path in files if path.startswith("perception/tracks/"))
                if int(path.removeprefix("perception/tracks/").removesuffix(".json")) >= sequence:
                    self._folder.write(path, msgspec.json.encode(tracks))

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
            old = kept[1 if kept[0] == self._latest else 0]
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
    picture = cv2.applyColorMap(shade, cv2.COLORMAP_TURBO)
    picture = cv2.bitwise_and(picture, picture, mask=(depth > 0).view(np.uint8))
    return cv2.imencode(".jpg", picture)[1].tobytes()
