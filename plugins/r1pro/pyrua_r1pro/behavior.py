"""The BEHAVIOR challenge's observations and actions, for the stock robot (23 values) and ours (27).

The layouts are from StanfordVL/BEHAVIOR-1K (eval_utils.py of 2025 and 2026, r1pro.yaml) and, for 27 values,
from RoboHarness's profile r1pro_8dof_hf250.
"""

import math
from typing import Any

import numpy as np
from attrs import evolve, frozen

from pyrua import BackendConfig, Body, Camera, Image, Verdict
from pyrua.bridge.benchmark import Conversation
from pyrua.bridge.hosted import Bridge
from pyrua.bridge.openpi import OpenpiServer
from pyrua.bridge.pictures import fitted, mounted, picture
from pyrua.bridge.translator import Raw
from pyrua.bridge.wire import numbers
from pyrua.contract import Values
from pyrua.motion.kinematics import Kinematics
from pyrua.motion.transforms import Array, from_quat, transform

PERIOD = 1 / 30
PROPRIO = "robot_r1::proprio"
CAMERA_POSES = "robot_r1::cam_rel_poses"
BASE_SCALE = np.array([0.75, 0.75, 1.0])  # an action of 1, in m/s and rad/s
STANDING = 0.002  # m/s
# By our name, in the order of CAMERA_POSES: the full width in pixels, and the focal length at that width.
LENSES = {"left_wrist": (480, 388.6639), "right_wrist": (480, 388.6639), "head": (720, 306.0)}


@frozen
class StateLayout:
    """Where each part's positions and velocities start in the proprioception. Pairs are left and right."""

    values: int
    base: int
    torso: tuple[int, int]
    arms: tuple[tuple[int, int], tuple[int, int]]
    fingers: tuple[tuple[int, int], tuple[int, int]]


LAYOUTS = {  # by length
    61: StateLayout(23, 0, (53, 57), ((3, 10), (28, 35)), ((24, 26), (49, 51))),
    256: StateLayout(23, 253, (236, 240), ((158, 179), (197, 218)), ((193, 195), (232, 234))),
    65: StateLayout(27, 0, (57, 61), ((3, 11), (30, 38)), ((26, 28), (53, 55))),
}


def picture_key(camera: Camera, kind: str) -> str:
    return f"robot_r1::robot_r1:{camera.link}:Camera:0::{kind}"


def lenses(cameras: tuple[Camera, ...]) -> list[Camera]:
    """Our cameras with BEHAVIOR's square pictures, at full size."""
    ours = {camera.name: camera for camera in cameras}
    return [
        evolve(ours[name], size=(side, side), focal=(focal, focal), center=((side - 1) / 2,) * 2)
        for name, (side, focal) in LENSES.items()
    ]


class Behavior:
    """The `Benchmark`."""

    robot = "r1pro"
    backend = "behavior"
    period = PERIOD
    port = 8000

    def translator(self, body: Body, cameras: tuple[Camera, ...]) -> "BehaviorTranslator":
        return BehaviorTranslator(body, cameras)

    def conversation(self, bridge: Bridge) -> Conversation:
        return OpenpiServer(bridge, PROPRIO)

    def rehearse(self, url: str, scene: BackendConfig, max_steps: int | None) -> tuple[Verdict, int]:
        from pyrua_r1pro.behavior_client import rehearse

        return rehearse(url, scene, max_steps)


class BehaviorTranslator:
    """The body's channels are in the order of BEHAVIOR's action. The base's pose is our own odometry."""

    def __init__(self, body: Body, cameras: tuple[Camera, ...]) -> None:
        self.body = body
        self._lenses = lenses(cameras)
        self._odometry: Array | None = None
        self._heading: complex = 0
        self._driven = False

    def state(self, raw: Raw) -> tuple[Values, Values]:
        size = np.size(proprio) if isinstance(proprio := raw.get(PROPRIO), np.ndarray) else 0
        if size not in LAYOUTS:
            raise ValueError(f"{PROPRIO} must be an array of 61, 256 or 65 numbers, not {size}")
        layout = LAYOUTS[size]
        proprio = numbers(proprio, PROPRIO, size)
        if layout.values != self.body.space.size:
            variant = "the variant stock" if layout.values == 23 else "the default variant"
            raise ValueError(f"the client's robot takes {layout.values} values: use {variant} of r1pro")
        state = np.zeros((2, layout.values))
        space = self.body.space
        state[:, space.indices(self.body.torso)] = [proprio[at : at + 4] for at in layout.torso]
        for arm, joints, fingers in zip(self.body.arms, layout.arms, layout.fingers, strict=True):
            state[:, space.indices(arm.joints)] = [proprio[at : at + len(arm.joints)] for at in joints]
            hand = space.indices(arm.hand.channels if arm.hand else ())
            state[:, hand] = [proprio[at : at + 2].reshape(len(hand), -1).sum(axis=1) for at in fingers]
        state[:, :3] = self._base(*proprio[layout.base : layout.base + 3])
        return tuple(state[0].tolist()), tuple(state[1].tolist())

    def _base(self, vx: float, vy: float, turn: float) -> tuple[Array, Array]:
        """Evaluators differ in the frame of (vx, vy), so it gives the speed, and our command the way."""
        speed = math.hypot(vx, vy)
        if not self._driven and speed < STANDING:
            self._heading = 0
        velocity = speed * self._heading
        if self._odometry is None:
            self._odometry = np.zeros(3)
        else:
            shift = velocity * np.exp(1j * (self._odometry[2] + turn * PERIOD / 2))
            self._odometry = self._odometry + PERIOD * np.array([shift.real, shift.imag, turn])
        return self._odometry, np.array([velocity.real, velocity.imag, turn])

    def pictures(self, raw: Raw) -> dict[str, Image]:
        return {
            camera.name: picture(camera.name, color, raw.get(picture_key(camera, "depth_linear")))
            for camera in self._lenses
            if (color := raw.get(picture_key(camera, "rgb"))) is not None
        }

    def cameras(self, raw: Raw, positions: Values) -> tuple[Camera, ...]:
        """Their sizes and depth follow the evaluator's wrapper, and their mounts the poses that it sends."""
        pictures = self.pictures(raw)
        cameras = self._lenses
        if raw.get(CAMERA_POSES) is not None:
            kinematics = Kinematics(self.body)
            q = np.array(positions)
            poses = numbers(raw[CAMERA_POSES], CAMERA_POSES, 21).reshape(3, 7)
            cameras = [
                mounted(camera, transform(pose[:3], from_quat(pose[3:])), kinematics, q)
                if pose.any()
                else camera
                for camera, pose in zip(cameras, poses, strict=True)
            ]
        return tuple(fitted(each, pictures[each.name]) for each in reversed(cameras) if each.name in pictures)

    def action(self, values: Values) -> Any:
        action = np.array(values)
        drive = complex(*values[:2])
        self._driven = drive != 0
        self._heading = drive / abs(drive) if drive else self._heading
        action[:3] /= BASE_SCALE
        for arm in self.body.arms:
            if arm.hand and len(arm.hand.channels) == 1:
                index = self.body.space.indices(arm.hand.channels)
                action[index] = np.interp(action[index], arm.hand.openings, (-1, 1))
        return action.astype(np.float32)


BEHAVIOR = Behavior()
