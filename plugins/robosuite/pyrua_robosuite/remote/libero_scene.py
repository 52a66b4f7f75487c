"""One task of LIBERO or LIBERO-PRO."""

from __future__ import annotations

import hashlib
import io
import math
import os
import sys
import tempfile
from pathlib import Path
from typing import Any

import mujoco
import numpy as np
import robosuite

from .renderer import COLLISION_GROUP, VISUAL_GROUP
from .scene import JOINTS, KP, OPEN, Scene

STANDARD_SUITES = ("libero_spatial", "libero_object", "libero_goal", "libero_10", "libero_90")
MAX_OFFSET = 0.5  # radians from the measured position that an action of 1 asks for
WORK_AREA = (0.6, 0.8)  # about the centre of the table; it holds the regions where objects start
MAX_SETTLING_STEPS = 100
AT_REST = (0.02, 0.02, 0.02, 0.3, 0.3, 0.3)  # m/s and rad/s
FALLING = -5.0  # m/s²; an object at the top of its flight has no speed


class LiberoScene(Scene):
    """`task` is `suite/index`."""

    def __init__(self, task: str, size: int) -> None:
        super().__init__(size)
        # With no configuration, importing LIBERO asks a question and then saves its own paths. A scratch
        # folder keeps that out of ~/.libero, whose paths may be those of another copy.
        with tempfile.TemporaryDirectory() as folder:
            os.environ.setdefault("LIBERO_CONFIG_PATH", folder)
            sys.stdin = io.StringIO("n\n")
            self._load(task)
        self._surface = self._measure_surface()

    def _load(self, task: str) -> None:
        from libero.libero import benchmark, get_libero_path
        from libero.libero.envs.env_wrapper import ControlEnv

        name, _, index = task.partition("/")
        suites = benchmark.get_benchmark_dict()
        if name not in suites:
            raise LookupError(
                f"this copy has no suite {name}; clone Zxy-MLlab/LIBERO-PRO in LIBERO's place, "
                "and add the task files that its README names"
            )
        suite = suites[name]()
        file = Path(suite.get_task_bddl_file_path(int(index)))
        self._states = np.asarray(suite.get_task_init_states(int(index)))
        np.random.seed(0)  # for the layout in which the surface is measured
        self._wrapper = ControlEnv(
            bddl_file_name=str(file),
            controller="JOINT_POSITION",
            use_camera_obs=False,
            has_offscreen_renderer=False,
            ignore_done=True,
            hard_reset=False,
        )
        self.env = self._wrapper.env
        # LIBERO's instruction is the task file's name, and the `:language` line in it is sometimes wrong.
        # LIBERO-PRO changes that line and keeps the name.
        if name in STANDARD_SUITES:
            self.instruction = suite.get_task(int(index)).language
        else:
            self.instruction = self._wrapper.language_instruction
        states = Path(get_libero_path("init_states"), name)
        self.version = f"{name} {_digest(file.parent, states)}, robosuite {robosuite.__version__}"

    def reset(self, seed: int) -> dict[str, Any]:
        """Holds until all objects are at rest. Steps beyond the usual wait count as the episode's."""
        state = super().reset(seed)
        targets = [*state["positions"][:JOINTS], OPEN]
        while self._steps < MAX_SETTLING_STEPS and not self._at_rest():
            state = self.step(targets)
        return state

    def _at_rest(self) -> bool:
        free = np.flatnonzero(self._model.jnt_type == int(mujoco.mjtJoint.mjJNT_FREE))
        joints = [self._data.joint(index) for index in free]
        return all((np.abs(joint.qvel) < AT_REST).all() and joint.qacc[2] > FALLING for joint in joints)

    def lay_out(self, seed: int) -> None:
        if seed >= len(self._states):
            raise IndexError(f"this copy has only {len(self._states)} initial states for the task")
        self._wrapper.seed(seed)  # an initial state does not say where the furniture stands
        self._wrapper.reset()
        self._wrapper.set_init_state(self._states[seed])
        controller = self.env.robots[0].controller  # every reset makes a new one, with the stock gains
        controller.kp = np.full_like(controller.kp, KP, dtype=float)
        controller.kd = np.full_like(controller.kd, 2 * math.sqrt(KP), dtype=float)
        controller.output_max = np.full_like(controller.output_max, MAX_OFFSET, dtype=float)
        controller.output_min = -controller.output_max
        controller.action_scale = None

    def arm_action(self, robot: Any, joints: Any) -> Any:
        return (joints - self.env.sim.data.qpos[robot._ref_joint_pos_indexes]) / MAX_OFFSET

    def gripper(self, robot: Any) -> Any:
        return robot.gripper

    def surface(self) -> tuple[Any, Any]:
        return self._surface, WORK_AREA

    def _measure_surface(self) -> tuple[float, float, float]:
        """The height at which things rest, which in some rooms is not the one that LIBERO declares.

        A table's collision shape may be above the drawn one, and the floor is one geom of the visual group.
        """
        self.env.sim.forward()
        x, y, z = self.env.workspace_offset
        offsets = np.linspace(-0.2, 0.2, 7)
        heights = [self._height_below([x + dx, y + dy, z + 0.1]) for dx in offsets for dy in offsets]
        return x, y, float(np.median(heights))

    def _height_below(self, point: list[float]) -> float:
        groups = np.zeros(mujoco.mjNGROUP, np.uint8)
        groups[[COLLISION_GROUP, VISUAL_GROUP]] = 1
        down = np.array([0.0, 0.0, -1.0])
        geom = np.zeros(1, np.int32)
        distance = mujoco.mj_ray(self._model, self._data, np.array(point), down, groups, 1, -1, geom)
        return point[2] - float(distance)


def _digest(*folders: Path) -> str:
    """Tells one copy of a suite from another: LIBERO has no version number that follows its files."""
    digest = hashlib.sha256()
    for folder in folders:
        for file in sorted(filter(Path.is_file, folder.glob("*"))):
            digest.update(file.read_bytes())
    return digest.hexdigest()[:8]
