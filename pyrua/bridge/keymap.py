"""A benchmark of XPolicyLab, as data: which keys of its observations and actions are which channels."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from attrs import evolve, field, frozen

from pyrua.bridge.benchmark import Conversation
from pyrua.bridge.hosted import Bridge
from pyrua.bridge.pictures import fitted, mounted, picture
from pyrua.bridge.translator import Raw
from pyrua.bridge.wire import find, numbers
from pyrua.bridge.xpolicylab import XPolicyLabServer
from pyrua.contract import Image, Values, Verdict
from pyrua.errors import PyruaError
from pyrua.hookspecs import BackendConfig
from pyrua.motion.kinematics import Kinematics
from pyrua.specs import Body, Camera

COLOR_KEYS = ("color", "colors", "rgb", "image")
SAME = 1e-3


@frozen
class Gripper:
    """A key with one number for a hand's `channel`: `closed` where the pads meet, and `open` at the widest.

    `squeeze` is sent for an opening of 0, if the range goes on past `closed`. With a `lead`, the client
    reports not the fingers but their drive's target, which it keeps within `lead` of them.
    """

    channel: str
    closed: float = 0.0
    open: float = 1.0
    squeeze: float | None = None
    lead: float | None = None

    def value(self, share: float) -> float:
        """The number for a share of the widest opening."""
        return self.closed + share * (self.open - self.closed)

    def share(self, value: float) -> float:
        return min(max((value - self.closed) / (self.open - self.closed), 0.0), 1.0)


@frozen
class KeyMap:
    """`joints` and `grippers` are by key of `state` and of an action; `cameras` are ours by key of `vision`.

    `rate` is steps a second. `name` is the plugin's command. With `ends_at_home`, a rehearsal succeeds only
    with the arms back there.
    """

    name: str
    robot: str
    rate: float
    joints: Mapping[str, tuple[str, ...]]
    grippers: Mapping[str, Gripper] = field(factory=dict)
    cameras: Mapping[str, str] = field(factory=dict)
    max_steps: int | None = None
    ends_at_home: bool = False
    backend: str = "xpolicylab"
    port: int = 19000

    @property
    def period(self) -> float:
        return 1 / self.rate

    def translator(self, body: Body, cameras: tuple[Camera, ...]) -> "Keys":
        return Keys(self, body, cameras)

    def conversation(self, bridge: Bridge) -> Conversation:
        return XPolicyLabServer(bridge)

    def rehearse(self, url: str, scene: BackendConfig, max_steps: int | None) -> tuple[Verdict, int]:
        from pyrua.bridge.simulated_client import rehearse

        return rehearse(self, url, scene, max_steps or self.max_steps)


class Keys:
    """The `Translator` of a key map."""

    def __init__(self, keymap: KeyMap, body: Body, cameras: tuple[Camera, ...]) -> None:
        self.keymap = keymap
        self.body = body
        self.joints = {key: body.space.indices(names) for key, names in keymap.joints.items()}
        self.hands = {key: body.space.indices([each.channel])[0] for key, each in keymap.grippers.items()}
        self.widest = {key: body.space.channels[index].max or 1.0 for key, index in self.hands.items()}
        mapped = {*self.hands.values(), *(index for each in self.joints.values() for index in each)}
        if missing := [name for index, name in enumerate(body.space.names) if index not in mapped]:
            raise PyruaError(f"the key map of {keymap.name} leaves out {', '.join(missing)}")
        ours = {camera.name: camera for camera in cameras}
        if absent := set(keymap.cameras.values()) - ours.keys():
            raise PyruaError(f"the key map of {keymap.name} names {min(absent)}, which {body.name} lacks")
        self._cameras = {key: ours[name] for key, name in keymap.cameras.items()}
        self._sent: dict[str, float] = {}

    def state(self, raw: Raw) -> tuple[Values, None]:
        positions = np.zeros(self.body.space.size)
        for key, indices in self.joints.items():
            positions[indices] = numbers(find(raw, "state", key), f"state.{key}", len(indices))
        for key, gripper in self.keymap.grippers.items():
            value = float(numbers(find(raw, "state", key), f"state.{key}", 1)[0])
            held_back = value - self._sent.get(key, value)
            if gripper.lead and abs(held_back) > SAME:
                value += math.copysign(gripper.lead, held_back)
            positions[self.hands[key]] = gripper.share(value) * self.widest[key]
        return tuple(positions.tolist()), None

    def pictures(self, raw: Raw) -> dict[str, Image]:
        found = {}
        for key, camera in self._cameras.items():
            color = entry = find(raw, "vision", key)
            if isinstance(entry, dict):
                color = next((entry[name] for name in COLOR_KEYS if entry.get(name) is not None), None)
            if color is not None:
                depths = (find(entry, name) for name in ("depth", "approximate_depth") if camera.depth)
                found[camera.name] = picture(key, color, next((d for d in depths if d is not None), None))
        return found

    def cameras(self, raw: Raw, positions: Values) -> tuple[Camera, ...]:
        """The cameras that sent a picture. Any matrices sent with it replace our constants."""
        cameras = []
        pictures = self.pictures(raw)
        for key, nominal in self._cameras.items():
            if nominal.name not in pictures:
                continue
            camera = fitted(nominal, pictures[nominal.name])
            if (matrix := find(raw, "vision", key, "intrinsic_matrix")) is not None:
                (fx, _, cx), (_, fy, cy), _ = numbers(matrix, f"{key}.intrinsic_matrix", 3, 3).tolist()
                if min(fx, fy) <= 0:
                    raise ValueError(f"{key}.intrinsic_matrix has a focal length that is not above 0")
                camera = evolve(camera, focal=(fx, fy), center=(cx - 0.5, cy - 0.5))
            if (matrix := find(raw, "vision", key, "extrinsic_matrix")) is not None:
                pose = numbers(matrix, f"{key}.extrinsic_matrix", 4, 4)
                camera = mounted(camera, pose, Kinematics(self.body), np.array(positions))
            cameras.append(camera)
        return tuple(cameras)

    def action(self, values: Values) -> dict[str, Any]:
        action = {key: np.array(values, np.float32)[indices] for key, indices in self.joints.items()}
        for key, gripper in self.keymap.grippers.items():
            share = values[self.hands[key]] / self.widest[key]
            shut = share < SAME and gripper.squeeze is not None
            self._sent[key] = gripper.squeeze or 0.0 if shut else gripper.value(share)
            action[key] = np.array([self._sent[key]], np.float32)
        return action
