"""An XPolicyLab environment over our simulator. The `deploy.py` that users install runs it."""

import math
from collections.abc import Iterator, Mapping
from contextlib import closing
from typing import Any, Protocol

import numpy as np
from attrs import define

from pyrua.bridge.clients import XPolicyLabClient
from pyrua.bridge.policy import deploy
from pyrua.bridge.wire import numbers
from pyrua.contract import JointCommand, Verdict
from pyrua.hookspecs import BackendConfig
from pyrua.sim.backend import SimBackend
from pyrua.specs import Body, Camera

RAMP = 0.8  # the share of a step in which the joints go to their targets, as in RoboDojo
PARTS = 5
HOME_NEAR = 0.1  # radians, in every joint


class KeyLayout(Protocol):
    """The members of `KeyMap` that the client uses."""

    @property
    def period(self) -> float: ...
    @property
    def cameras(self) -> Mapping[str, str]: ...

    def translator(self, body: Body, cameras: tuple[Camera, ...]) -> Any: ...


class SimulatedTaskEnv:
    """Has the members of RoboDojo's `TASK_ENV`, with one environment. Success ends the episode at once."""

    def __init__(self, keymap: KeyLayout, scene: BackendConfig, max_steps: int | None) -> None:
        self.keys = keymap.translator(scene.body, scene.cameras)
        self.scene = scene
        self.simulator = SimBackend(scene, keymap.period / PARTS)
        self.simulator.connect()
        self.step_lim = max_steps
        self.take_action_cnt = [0]
        self.success = [True]
        self.end_flag = [False]
        self.verdict = Verdict(False, "not judged")
        self._sent: dict[str, float] = {}

    def get_obs(self) -> Mapping[str, Any]:
        positions = np.array(self.simulator.observe().positions)
        keys = self.keys
        state: dict[str, Any] = {key: positions[at].astype(np.float32) for key, at in keys.joints.items()}
        for key, gripper in keys.keymap.grippers.items():
            value = gripper.value(positions[keys.hands[key]] / keys.widest[key])
            if gripper.lead:
                value = min(max(self._sent.get(key, value), value - gripper.lead), value + gripper.lead)
            state[key] = [float(value)]
        return {
            "instruction": self.scene.task and self.scene.task.instruction,
            "data_format_version": "v1.0",
            "env_idx": 0,
            "additional_info": {"frequency": round(keys.keymap.rate)},
            "state": state,
            "vision": _Vision(self.simulator.observe(list(keys.keymap.cameras.values())).images, keys.keymap),
        }

    def take_action(self, action: Mapping[str, Any]) -> None:
        keys = self.keys
        start = np.array(self.simulator.observe().positions)
        target = start.copy()
        for key, indices in keys.joints.items():
            target[indices] = numbers(action.get(key), key, len(indices))
        for key, gripper in keys.keymap.grippers.items():
            self._sent[key] = float(numbers(action.get(key), key, 1)[0])
            index = keys.hands[key]
            start[index] = target[index] = gripper.share(self._sent[key]) * keys.widest[key]
        for part in range(1, PARTS + 1):
            values = start + (target - start) * min(part / PARTS / RAMP, 1)
            self.simulator.command(JointCommand(tuple(values.tolist())))
        self.take_action_cnt[0] += 1

    def is_episode_end(self) -> bool:
        last = not self.success[0] or self.take_action_cnt[0] >= (self.step_lim or math.inf)
        away = self.keys.keymap.ends_at_home and self._away()
        if not self.end_flag[0] and (last or not away):
            self.verdict = self.simulator.verdict()
            if away and self.verdict.success:
                self.verdict = Verdict(False, "the arms are not at home")
            if last or self.verdict.success:
                self.success = [self.verdict.success]
                self.end_flag = [True]
        return self.end_flag[0]

    def close(self) -> None:
        self.simulator.close()

    def _away(self) -> bool:
        joints = [index for indices in self.keys.joints.values() for index in indices]
        return bool(
            np.abs(np.subtract(self.simulator.observe().positions, self.scene.body.home))[joints].max()
            > HOME_NEAR
        )


@define
class _Vision(Mapping[str, Any]):
    """An observation's pictures, which are drawn only if they are sent."""

    images: Mapping[str, Any]
    keymap: KeyLayout

    def __getitem__(self, key: str) -> dict[str, Any]:
        image = self.images[self.keymap.cameras[key]]
        depth = {} if image.depth is None else {"depth": image.depth}
        return {"color": image.rgb, "shape": image.rgb.shape, **depth}

    def __iter__(self) -> Iterator[str]:
        return iter(self.keymap.cameras)

    def __len__(self) -> int:
        return len(self.keymap.cameras)


def rehearse(keymap: KeyLayout, url: str, scene: BackendConfig, max_steps: int | None) -> tuple[Verdict, int]:
    with closing(SimulatedTaskEnv(keymap, scene, max_steps)) as environment, XPolicyLabClient(url) as client:
        deploy.eval_one_episode(environment, client)
        return environment.verdict, environment.take_action_cnt[0]
