"""What a tool knows of the robot: the model and limits in force, the measured state, and the cameras."""

import time
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec
import numpy as np

from pyrua.client.link import Link, plain
from pyrua.contract import Observation, Run
from pyrua.errors import Refused, ToolError, unknown
from pyrua.motion.kinematics import Kinematics
from pyrua.motion.transforms import Array, to_matrix
from pyrua.protocol import Episode, Snapshot
from pyrua.specs import Arm, Camera, Hand
from pyrua.vision.frame import Frame, Pixels

if TYPE_CHECKING:
    from pyrua.motion.collision import Collider

T = TypeVar("T")
KEPT_PICTURES, KEPT_MASKS = 100, 1000
KEPT_DECODED = 4


class Robot:
    """The first argument of every tool. `state` and `episode` are fresh at the call and after each yield."""

    state: Observation
    episode: Episode

    def __init__(self, link: Link) -> None:
        self.link = link
        self.root = link.root
        self.body = link.published.body
        self.cell = link.published.cell
        self.cameras = {camera.name: camera for camera in link.published.cameras}
        self.period = link.published.timing.period

    @cached_property
    def kinematics(self) -> Kinematics:
        return Kinematics(self.body)

    @cached_property
    def collider(self) -> "Collider":
        from pyrua.motion.collision import Collider

        return Collider(self.kinematics, self.cell)

    @property
    def q(self) -> Array:
        """The measured configuration: one position per channel."""
        return np.array(self.state.positions)

    @property
    def setpoint(self) -> Array:
        """`q` with the arms and torso where they were last commanded, which is where a run starts from."""
        joints = self.body.space.indices([*self.body.torso, *(j for a in self.body.arms for j in a.joints)])
        q = self.q
        q[joints] = np.array(self.state.command)[joints]
        return q

    def tool_pose(self, arm: Arm) -> Array:
        """An arm's measured tool frame in the world (4, 4)."""
        return self.kinematics.tool_pose(self.q, arm)

    def hand(self, arm: Arm) -> Hand:
        if arm.hand is None:
            raise ValueError(f"the arm {arm.name!r} has no gripper")
        return arm.hand

    def camera(self, name: str) -> Camera:
        if name not in self.cameras:
            raise unknown("camera", name, self.cameras)
        return self.cameras[name]

    def refusal(self, run: Run) -> str | None:
        """Why the gate would refuse a run, or None. Nothing moves."""
        try:
            self.link.call("check", run=run)
        except Refused as error:
            return str(error)
        return None

    def capture(self, cameras: Sequence[str] | None = None) -> Snapshot:
        """Has a new observation written to perception/, from all cameras by default."""
        return msgspec.convert(self.link.call("observe", cameras=cameras), Snapshot)

    def look(self, cameras: Sequence[str] | None = None, sequence: int | None = None) -> dict[str, Frame]:
        """Frames by camera name: those of an earlier observation, or new ones when `sequence` is None."""
        if sequence is None:
            return self.frames(self.capture(cameras))
        path = self.root / f"perception/observations/{sequence:06d}.json"
        if not path.exists():
            raise ToolError(f"observation {sequence} is not kept; call observe, and use its sequence")
        snapshot = msgspec.json.decode(path.read_bytes(), type=Snapshot)
        if snapshot.episode != self.episode.number:
            raise ToolError(f"observation {sequence} shows an earlier scene; call observe again")
        return self.frames(snapshot, cameras)

    def frames(self, snapshot: Snapshot, cameras: Sequence[str] | None = None) -> dict[str, Frame]:
        frames = {}
        for name in snapshot.cameras if cameras is None else cameras:
            if name not in snapshot.cameras:
                raise unknown(f"camera in observation {snapshot.sequence}:", name, snapshot.cameras)
            view, q = snapshot.cameras[name], np.array(snapshot.positions)
            rgb = _decoded((self.root / view.rgb).read_bytes()).copy()
            depth = np.load(self.root / view.depth) if view.depth else None
            pose = to_matrix(view.pose)
            age = snapshot.time - view.time
            frames[name] = Frame(self.cameras[name], snapshot.sequence, view.time, pose, q, rgb, depth, age)
        return frames

    def save_picture(self, name: str, rgb: Pixels) -> str:
        """Writes a picture for the agent to look at, and returns its path from the workspace's root."""
        return self._save_pngs("pictures", KEPT_PICTURES, {name: rgb[..., ::-1]})[0]

    def save_masks(self, name: str, masks: Sequence[Pixels]) -> list[str]:
        """Writes masks, and returns their paths from the workspace's root."""
        return self._save_pngs("masks", KEPT_MASKS, {f"{name}-{n}": mask for n, mask in enumerate(masks)})

    def _save_pngs(self, topic: str, kept: int, pictures: Mapping[str, Pixels]) -> list[str]:
        """Every agent's viewer opens a PNG. The oldest are deleted."""
        import cv2

        folder = self.root / "perception" / topic
        folder.mkdir(parents=True, exist_ok=True)
        for old in sorted(path.name for path in folder.iterdir())[:-kept]:
            (folder / old).unlink(missing_ok=True)
        paths = [f"perception/{topic}/{time.time_ns() // 10**6:x}-{name}.png" for name in pictures]
        for path, picture in zip(paths, pictures.values(), strict=True):
            (self.root / path).write_bytes(cv2.imencode(".png", picture)[1].tobytes())
        return paths

    def publish_tracks(self, sequence: int, tracks: Mapping[str, object]) -> None:
        """Puts named results in perception/tracks/, for observation `sequence` and those after it.

        While there are any, `track_points` is called with no arguments after every tool that moves.
        """
        self.link.call("tracks", sequence=sequence, tracks=dict(tracks))

    def remember(self, name: str, value: object) -> None:
        """Keeps a value for later tool calls of this episode. None forgets it."""
        path = self._memory(name)
        path.parent.mkdir(exist_ok=True)
        draft = path.with_suffix(".draft")
        draft.write_bytes(msgspec.json.encode([self._scene, value], enc_hook=plain))
        draft.replace(path)

    def recall(self, name: str, kind: type[T]) -> T | None:
        """What `remember` kept under that name in this episode, or None."""
        path = self._memory(name)
        scene, value = msgspec.json.decode(path.read_bytes()) if path.exists() else (None, None)
        return msgspec.convert(value, kind) if scene == self._scene and value is not None else None

    def _memory(self, name: str) -> Path:
        return self.root / ".pyrua/memory" / f"{name.encode().hex()}.json"

    @property
    def _scene(self) -> Any:
        return [self.link.published.session, self.episode.number]


@lru_cache(maxsize=KEPT_DECODED)
def _decoded(jpeg: bytes) -> Pixels:
    """Several tools in a row often look at one observation."""
    import cv2

    return np.asarray(cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR_RGB), np.uint8)
