"""The operator's own moves and measurements: jogging, named poses and touching off the table."""

from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from pyrua._util.paths import home
from pyrua.contract import Run
from pyrua.errors import PyruaError, unknown
from pyrua.evaluator.control.lease import OPERATOR, MotionLease
from pyrua.motion.transforms import Array, to_matrix
from pyrua.specs import Body, Shape

FORMAT = 1
MAX_JOG = {"rad": 0.35, "m": 0.1}
PACE = 0.25  # the operator's moves, as a share of the cell's joint speed
MAX_POSES = 1000


class Poses(msgspec.Struct):
    format: int = FORMAT
    poses: dict[str, dict[str, float]] = {}


def _file(body: Body) -> Path:
    return home() / "poses" / f"{body.name}-{body.variant or 'default'}.json"


def named_poses(body: Body) -> dict[str, dict[str, float]]:
    """The joint positions that the operator has named, for this kind of robot."""
    path = _file(body)
    try:
        stored = msgspec.json.decode(path.read_text("utf-8-sig"), type=Poses) if path.exists() else Poses()
    except ValueError as error:
        raise PyruaError(f"{path} cannot be read: {error}") from None
    if stored.format > FORMAT:
        raise PyruaError(f"{path} has format {stored.format}, and this pyrua reads {FORMAT}; upgrade pyrua")
    return stored.poses


class Teaching:
    """Every move goes through the gate, and needs the robot armed."""

    def __init__(self, lease: MotionLease) -> None:
        self._lease = lease
        self._body = lease.gate.body
        self._joints = (*self._body.torso, *(name for arm in self._body.arms for name in arm.joints))

    def jog(self, name: str, by: float) -> dict[str, Any]:
        [index] = self._body.space.indices([name])
        status = self._lease.status()
        channel = self._body.space.channels[index]
        if channel.kind != "position":
            raise ValueError(f"{name} takes a {channel.kind}, and only a position can be jogged")
        if not abs(by) <= MAX_JOG[channel.unit]:
            raise ValueError(f"a jog is at most {MAX_JOG[channel.unit]} {channel.unit}, not {by:g}")
        before = status.observation.positions[index]
        after = self._move(
            {name: (status.observation.command[index] if name in self._joints else before) + by}
        )
        return {"joint": name, "unit": channel.unit, "position": after[name], "moved": after[name] - before}

    def save(self, name: str) -> dict[str, float]:
        poses = named_poses(self._body)
        measured = self._measured()
        if not 0 < len(name) <= 100 or name == "home" or len(poses) >= MAX_POSES:
            raise ValueError(
                f"a name has 1 to 100 characters and is not 'home'; at most {MAX_POSES} are kept"
            )
        poses[name] = {joint: round(measured[joint], 5) for joint in self._joints}
        (path := _file(self._body)).parent.mkdir(exist_ok=True)
        path.with_suffix(".draft").write_bytes(msgspec.json.format(msgspec.json.encode(Poses(FORMAT, poses))))
        path.with_suffix(".draft").replace(path)
        return poses[name]

    def poses(self) -> dict[str, dict[str, float]]:
        home_pose = dict(zip(self._body.space.names, self._body.home, strict=True))
        return {"home": {joint: home_pose[joint] for joint in self._joints}} | named_poses(self._body)

    def go(self, name: str) -> dict[str, float]:
        if name not in (poses := self.poses()):
            raise unknown("pose", name, poses)
        return self._move(poses[name])

    def touch_off(self, arm: str | None) -> dict[str, float]:
        """The height of the lowest fingertip, which the operator has brought down onto the table."""
        gate = self._lease.gate
        chosen = self._body.arm(arm)
        q = np.array(self._lease.status().observation.positions)
        links = gate.kinematics.link_poses(q)
        height = float(gate.kinematics.tool_pose(q, chosen)[2, 3])
        shapes = [
            lowest(shape, links[gate.kinematics.links[link.name]])
            for link in self._body.links
            if chosen.hand and link.name in chosen.hand.fingers
            for shape in link.shapes
        ]
        return {"table_z": round(min(shapes, default=height), 4), "in_force": gate.cell.table_z}

    def _measured(self) -> dict[str, float]:
        return dict(zip(self._body.space.names, self._lease.status().observation.positions, strict=True))

    def _move(self, targets: dict[str, float]) -> dict[str, float]:
        measured = self._measured()
        lease = self._lease
        far = max(abs(value - measured.get(name, value)) for name, value in targets.items())
        run = Run((far / (PACE * lease.gate.cell.joint_speed),), (tuple(targets.values()),), tuple(targets))
        lease.forget(OPERATOR.client)
        try:
            lease.start(OPERATOR, run, lambda steps: None)
            lease.wait(OPERATOR.client, None, True)
        finally:
            lease.release(OPERATOR.client)
        return self._measured()


def lowest(shape: Shape, link: Array) -> float:
    """The height of a shape's lowest point."""
    pose = link @ to_matrix(shape.pose)
    tilt = np.abs(pose[2, :3])
    width, _, length = shape.size
    if shape.kind == "box":
        return float(pose[2, 3] - tilt @ shape.size / 2)
    rim = 1.0 if shape.kind == "capsule" else np.hypot(*tilt[:2])
    return float(pose[2, 3] - (tilt[2] * length + rim * width) / 2)
