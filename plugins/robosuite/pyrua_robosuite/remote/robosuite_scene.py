"""The seven robosuite tasks of CaP-Bench. Their settings are figures from capgym/cap-x at 53e9966."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
import robosuite
from robosuite.environments.manipulation.stack import Stack
from robosuite.utils.placement_samplers import UniformRandomSampler

from .scene import KP, Scene

ENVIRONMENTS = {
    "lift": "Lift",
    "stack": "Stack",
    "restack": "Restack",
    "nut": "NutAssemblySquare",
    "wipe": "Wipe",
    "two-arm-lift": "TwoArmLift",
    "handover": "TwoArmHandover",
}
TWO_ARMS = ("two-arm-lift", "handover")
RANDOM_SIZES = ("lift", "handover")  # drawn as the model is built, so each reset must build it again
NUT_START = (0.0, -1.585, 0.0, -2.645, 0.0, 1.0, 0.785)  # out of the overhead camera's view
TWO_ARM_CAMERA = ((1.5, 0.0, 2.5), (0.653, 0.271, 0.271, 0.653))  # position, and quaternion w, x, y, z
HALF_CUBE = 0.02
DROP = 0.01  # objects start this far above what they rest on


class Restack(Stack):  # type: ignore[misc]
    """Two cubes of one size, with the green one on the red one. robosuite registers it by its name."""

    def _load_model(self) -> None:
        super()._load_model()
        for geom in self.model.worldbody.iter("geom"):
            if geom.get("name", "").startswith(self.cubeB.naming_prefix):
                geom.set("size", f"{HALF_CUBE} {HALF_CUBE} {HALF_CUBE}")

    def _reset_internal(self) -> None:
        super()._reset_internal()
        x = self.rng.uniform(-0.12, 0.16)
        y = self.rng.uniform(-0.12, 0.12)
        red = self.table_offset + np.array([x, y, DROP + HALF_CUBE])
        green = red + np.array([-0.01, 0.0, DROP + 2 * HALF_CUBE])
        for cube, position in (self.cubeA, red), (self.cubeB, green):
            half_yaw = self.rng.uniform(0, math.pi)
            self.sim.data.set_joint_qpos(
                cube.joints[0], [*position, math.cos(half_yaw), 0.0, 0.0, math.sin(half_yaw)]
            )

    def _check_success(self) -> bool:
        """Stack's check also passes with both cubes in the air."""
        green_height = self.sim.data.body_xpos[self.cubeB_body_id][2] - self.table_offset[2]
        return bool(super()._check_success() and green_height < 2 * HALF_CUBE)


class RobosuiteScene(Scene):
    def __init__(self, task: str, size: int) -> None:
        super().__init__(size)
        self._task = task
        self.version = f"robosuite {robosuite.__version__}"
        options: dict[str, Any] = {"robots": ["Panda"]}
        if task in TWO_ARMS:
            options = {"robots": ["Panda", "Panda"], "env_configuration": "opposed"}
        arm = {"type": "JOINT_POSITION", "input_type": "absolute", "kp": KP, "interpolation": None}
        self.env = robosuite.make(
            ENVIRONMENTS[task],
            controller_configs={
                "type": "BASIC",
                "body_parts": {"right": {**arm, "gripper": {"type": "GRIP"}}},
            },
            use_camera_obs=False,
            use_object_obs=False,
            has_offscreen_renderer=False,
            ignore_done=True,
            hard_reset=task in RANDOM_SIZES,
            **options,
        )
        if task == "stack":
            self.env.placement_initializer = UniformRandomSampler(
                "ObjectSampler",
                [self.env.cubeA, self.env.cubeB],
                x_range=(-0.18, 0.18),
                y_range=(-0.12, 0.12),
                ensure_object_boundary_in_range=False,
                reference_pos=self.env.table_offset,
                z_offset=DROP,
                rng=self.env.rng,
            )

    def lay_out(self, seed: int) -> None:
        # The samplers share this generator, so it is reseeded in place.
        self.env.rng.bit_generator.state = np.random.default_rng(seed).bit_generator.state
        self.env.reset()
        self.env.sim.forward()
        qpos = self.env.sim.data.qpos
        joints = self.env.robots[0]._ref_joint_pos_indexes
        if self._task in TWO_ARMS:
            self._move_camera(*TWO_ARM_CAMERA)
        elif self._task == "nut":
            qpos[joints] = NUT_START
            self._move_camera_to("birdview")
        else:
            qpos[joints[-1]] -= math.pi
            self._move_camera_to("robot0_robotview")

    def arm_action(self, robot: Any, joints: Any) -> Any:
        return joints

    def gripper(self, robot: Any) -> Any:
        return robot.gripper["right"]

    def surface(self) -> tuple[Any, Any]:
        arena = self.env.model.mujoco_arena
        return arena.table_top_abs, arena.table_full_size[:2]

    def _move_camera_to(self, other: str) -> None:
        """Gives `agentview` the pose of another fixed camera. Its body, if it has one, is not rotated."""
        self._move_camera(self._data.camera(other).xpos, self._model.camera(other).quat)

    def _move_camera(self, position: Any, quat_wxyz: Any) -> None:
        camera = self._model.camera("agentview")
        camera.pos = position
        camera.quat = np.array(quat_wxyz) / np.linalg.norm(quat_wxyz)
