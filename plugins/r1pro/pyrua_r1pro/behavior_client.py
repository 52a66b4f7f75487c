"""The BEHAVIOR evaluator's end of the protocol, over our simulator and its scenes."""

from contextlib import closing
from typing import Any

import numpy as np
from attrs import evolve

from pyrua import BackendConfig, JointCommand, Verdict
from pyrua.bridge.clients import OpenpiClient
from pyrua.bridge.pictures import benchmark_pose
from pyrua.bridge.wire import numbers
from pyrua.motion.kinematics import Kinematics
from pyrua.motion.transforms import Array, to_quat
from pyrua.sim.backend import SimBackend
from pyrua_r1pro.behavior import BASE_SCALE, CAMERA_POSES, LAYOUTS, PERIOD, PROPRIO, lenses, picture_key

MAX_STEPS = 6000
PATIENCE = 600.0  # seconds for one action


class Simulation:
    """`length` chooses the proprioception's layout. With `batched`, every array has a first axis of 1."""

    def __init__(self, scene: BackendConfig, length: int | None = None, batched: bool = True) -> None:
        self.body = scene.body
        self.cameras = lenses(scene.cameras)
        self.batched = batched
        self.length = length or (61 if scene.body.space.size == 23 else 65)
        self.simulator = SimBackend(evolve(scene, cameras=tuple(self.cameras)), PERIOD)
        self.simulator.connect()
        self._kinematics = Kinematics(scene.body)

    def observation(self, pictures: bool) -> dict[str, Any]:
        seen = self.simulator.observe([camera.name for camera in self.cameras] if pictures else ())
        q = np.array([0, 0, 0, *seen.positions[3:]])
        poses = (benchmark_pose(camera, self._kinematics, q) for camera in self.cameras)
        arrays = {
            PROPRIO: self._proprio(np.array([seen.positions, seen.velocities])),
            CAMERA_POSES: np.array([(*pose[:3, 3], *to_quat(pose)) for pose in poses], np.float32).ravel(),
            "task_id": np.zeros(1, np.int64),
        }
        for camera in self.cameras if pictures else ():
            image = seen.images[camera.name]
            arrays[picture_key(camera, "rgb")] = np.insert(image.rgb, 3, 255, axis=2)
            if image.depth is not None:
                arrays[picture_key(camera, "depth_linear")] = image.depth
        return {key: array[None] if self.batched else array for key, array in arrays.items()}

    def _proprio(self, state: Array) -> Any:
        """Only the fields that we read are filled."""
        layout = LAYOUTS[self.length]
        space = self.body.space
        proprio = np.zeros(self.length, np.float32)
        proprio[layout.base : layout.base + 3] = state[1, :3]
        parts = [(layout.torso, state[:, space.indices(self.body.torso)])]
        for arm, joints, fingers in zip(self.body.arms, layout.arms, layout.fingers, strict=True):
            hand = state[:, space.indices(arm.hand.channels if arm.hand else ())]
            parts.append((joints, state[:, space.indices(arm.joints)]))
            parts.append((fingers, hand if hand.shape[1] == 2 else np.tile(hand / 2, 2)))
        for starts, rows in parts:
            for at, row in zip(starts, rows, strict=True):
                proprio[at : at + len(row)] = row
        return proprio

    def step(self, action: Any) -> None:
        size = self.body.space.size
        values = numbers(action, "the action", *((1, size) if self.batched else (size,))).ravel()
        values[:3] = np.clip(values[:3], -1, 1) * BASE_SCALE
        for arm in self.body.arms:
            if arm.hand and len(arm.hand.channels) == 1:
                index = self.body.space.indices(arm.hand.channels)
                values[index] = np.interp(values[index], (-1, 1), arm.hand.openings)
        self.simulator.command(JointCommand(tuple(values.tolist())))

    def close(self) -> None:
        self.simulator.close()


def rehearse(url: str, scene: BackendConfig, max_steps: int | None) -> tuple[Verdict, int]:
    """To save rendering, pyrua's server gets pictures when it asks. Any other gets them at every step."""
    with closing(Simulation(scene)) as simulation, OpenpiClient(url, PATIENCE) as client:
        client.reset()
        always = client.metadata.get("server") != "pyrua"
        asked = True
        steps = 0
        while steps < (max_steps or MAX_STEPS):
            reply = client.infer(simulation.observation(always or asked))
            if reply.get("pyrua") == "end":
                break
            if not (asked := reply.get("pyrua") == "look"):
                simulation.step(reply.get("action"))
                steps += 1
        client.reset()
        return simulation.simulator.verdict(), steps
