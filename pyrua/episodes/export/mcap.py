"""Writes a run as MCAP, in Foxglove's protobuf schemas, which Rerun reads too.

The time is the robot's, and runs on from one episode to the next.
"""

from collections import Counter
from collections.abc import Iterator
from heapq import merge
from pathlib import Path
from typing import Any

import cv2
import msgspec
import numpy as np

from pyrua.episodes.visuals import robot_meshes
from pyrua.errors import PyruaError
from pyrua.evaluator.record import audit
from pyrua.motion.kinematics import Kinematics
from pyrua.motion.transforms import to_pose
from pyrua.protocol import Published, Snapshot
from pyrua.specs import Pose

try:
    import foxglove
    from foxglove import channels, messages
except ImportError:
    raise PyruaError("MCAP needs the Foxglove SDK: install pyrua-sdk with its extra `mcap`") from None

GAP = 1.0  # seconds between episodes

Timed = tuple[float, str, str, dict[str, Any]]
"""A time, a topic, the name of a schema, and its fields but for the timestamp."""


def write_mcap(run: Path, path: Path) -> dict[str, int]:
    """Returns how many messages each topic has."""
    published = audit.published_in(run)
    clock = _Clock(run)
    context = foxglove.Context()
    streams = _robot(run), _states(run, published, clock), _frames(run, published, clock), _log(run, clock)
    opened = dict[str, Any]()
    counts = Counter[str]()
    with foxglove.open_mcap(path, allow_overwrite=True, context=context):
        for time, topic, schema, fields in merge(*streams, key=lambda message: message[0]):
            if topic not in opened:
                opened[topic] = getattr(channels, f"{schema}Channel")(topic, context=context)
            nanoseconds = round(time * 1e9)
            stamp = messages.Timestamp(*divmod(nanoseconds, 10**9))
            if schema == "FrameTransforms":
                fields = {"transforms": [_transform(stamp, *each) for each in fields.items()]}
            elif schema != "SceneUpdate":
                fields = fields | {"timestamp": stamp}
            opened[topic].log(getattr(messages, schema)(**fields), log_time=nanoseconds)
            counts[topic] += 1
    return dict(counts)


class _Clock:
    def __init__(self, run: Path) -> None:
        spans: dict[int, tuple[float, float]] = {}
        logged = ((episode, time) for episode, time, _ in _timed_audit(run))
        states = ((state["episode"], state["time"]) for state in audit.entries(run, "states"))
        for source in logged, states:
            for episode, time in source:
                if time is not None:
                    first, last = spans.get(episode, (time, time))
                    spans[episode] = min(first, time), max(last, time)
        self._starts = dict[int, tuple[float, float]]()
        now = 0.0
        for episode, (first, last) in sorted(spans.items()):
            self._starts[episode] = (now, first)
            now = now + last - first + GAP

    def __call__(self, episode: int, time: float | None) -> float:
        later = (
            [start for number, start in self._starts.items() if number > episode]
            if episode not in self._starts
            else []
        )
        start, first = self._starts.get(episode) or (later or [(0.0, 0.0)])[0]
        return start + max((first if time is None else time) - first, 0.0)


def _timed_audit(run: Path) -> Iterator[tuple[int, float | None, audit.Entry]]:
    episode = 1
    time = None
    for entry in audit.entries(run):
        if entry["event"] == "episode":
            episode = entry["number"]
            time = None
        time = time if (told := audit.observation_time(entry)) is None else told
        yield episode, time, entry


def _robot(run: Path) -> Iterator[Timed]:
    """Each mesh is locked to its link's frame, and so moves with /tf."""
    entities = []
    for number, (link, vertices, faces, (r, g, b)) in enumerate(robot_meshes(run)):
        mesh = messages.TriangleListPrimitive(
            pose=messages.Pose(position=messages.Vector3(), orientation=messages.Quaternion(w=1)),
            points=[messages.Point3(x=x, y=y, z=z) for x, y, z in vertices.tolist()],
            indices=faces.ravel().tolist(),
            color=messages.Color(r=r, g=g, b=b, a=1),
        )
        entities.append(
            messages.SceneEntity(
                timestamp=messages.Timestamp(0),
                frame_id=link,
                id=f"{link}/{number}",
                frame_locked=True,
                triangles=[mesh],
            )
        )
    yield 0.0, "/robot", "SceneUpdate", {"entities": entities}


def _states(run: Path, published: Published, clock: _Clock) -> Iterator[Timed]:
    kinematics = Kinematics(published.body)
    space = published.body.space
    links = [link.name for link in published.body.links]
    for state in audit.entries(run, "states"):
        time = clock(state["episode"], state["time"])
        efforts = state["efforts"] or [None] * space.size
        measured = zip(space.names, state["positions"], state["velocities"], efforts, strict=True)
        joints = [messages.JointState(name=n, position=p, velocity=v, effort=e) for n, p, v, e in measured]
        yield time, "/joint_states", "JointStates", {"joints": joints}
        commanded = zip(space.channels, state["command"], strict=True)
        joints = [messages.JointState(name=each.name, **{each.kind: value}) for each, value in commanded]
        yield time, "/joint_commands", "JointStates", {"joints": joints}
        poses = map(to_pose, kinematics.link_poses(state["positions"]))
        yield time, "/tf", "FrameTransforms", dict(zip(links, poses, strict=True))


def _frames(run: Path, published: Published, clock: _Clock) -> Iterator[Timed]:
    cameras = {camera.name: camera for camera in published.cameras}
    for index in sorted((run / "frames").glob("*.json")):
        snapshot = msgspec.json.decode(index.read_bytes(), type=Snapshot)
        time = clock(snapshot.episode, snapshot.time)
        for name, view in snapshot.cameras.items():
            camera = cameras[name]
            topic = f"/cameras/{name}"
            frame = {"frame_id": f"{name}_optical"}
            fx, fy = camera.focal
            cx, cy = camera.center
            size = {"width": camera.size[0], "height": camera.size[1]}
            matrices = {"K": [fx, 0, cx, 0, fy, cy, 0, 0, 1], "P": [fx, 0, cx, 0, 0, fy, cy, 0, 0, 0, 1, 0]}
            lens = {"distortion_model": "plumb_bob", "D": [0.0] * 5, "R": np.eye(3).ravel().tolist()}
            yield time, "/tf", "FrameTransforms", {frame["frame_id"]: view.pose}
            yield time, f"{topic}/calibration", "CameraCalibration", frame | size | matrices | lens
            if (rgb := index.with_name(f"{index.stem}-{name}.jpg")).exists():
                yield (
                    time,
                    f"{topic}/rgb",
                    "CompressedImage",
                    frame | {"data": rgb.read_bytes(), "format": "jpeg"},
                )
            if (png := rgb.with_suffix(".depth.png")).exists():
                depth = np.asarray(cv2.imdecode(np.fromfile(png, np.uint8), cv2.IMREAD_UNCHANGED), "<u2")
                raw = {"encoding": "16UC1", "step": depth.strides[0], "data": depth.tobytes()}
                yield time, f"{topic}/depth", "RawImage", frame | size | raw


def _log(run: Path, clock: _Clock) -> Iterator[Timed]:
    for episode, time, entry in _timed_audit(run):
        if line := audit.narrate(entry):
            level = messages.LogLevel.Warning if line[0] in ("refusal", "halt") else messages.LogLevel.Info
            fields = {"level": level, "name": entry["sender"], "message": ": ".join(line)}
            yield clock(episode, time), "/log", "Log", fields


def _transform(stamp: messages.Timestamp, name: str, pose: Pose) -> messages.FrameTransform:
    x, y, z = pose.position
    qx, qy, qz, qw = pose.quat_xyzw
    return messages.FrameTransform(
        timestamp=stamp,
        parent_frame_id="pyrua_world",
        child_frame_id=name,
        translation=messages.Vector3(x=x, y=y, z=z),
        rotation=messages.Quaternion(x=qx, y=qy, z=qz, w=qw),
    )
