"""A robosuite or LIBERO scene as a backend. The scene itself runs in the benchmark's Python (`remote/`)."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from attrs import evolve

from pyrua import (
    Area,
    BackendConfig,
    Body,
    Camera,
    Cell,
    Image,
    JointCommand,
    Observation,
    Pose,
    Timing,
    Verdict,
)
from pyrua.bridge.environment import Environment, EnvironmentSpec
from pyrua.capabilities import Brief, Describing, Enumerated, Episodic, Replayable, SelfCalibrated
from pyrua.errors import PyruaError, unknown
from pyrua.motion.transforms import Array, to_quat, vec3
from pyrua_robosuite.tasks import INITIAL_STATES, BenchmarkTask

PERIOD = 0.05
TRACKING_ERROR = 0.02  # radians, beyond a period's delay
REVISION = 2  # of the set-up in remote/; raise it when a change alters episodes
SIZES = range(64, 2049)
REACH = 1.0  # metres from a base to each side of the cell's box
HEIGHT = 1.3  # and to its top
WIPER_TRAVEL = 0.015  # how far the soft pad may be pressed into the surface
FINGER_STIFFNESS = 1000.0  # N/m, of robosuite's finger servos


class BenchmarkBackend(Episodic, Describing, Replayable, SelfCalibrated):
    """One command is one step of the benchmark. Only `verdict` and `items` tell of the true state."""

    def __init__(self, config: BackendConfig, spec: EnvironmentSpec) -> None:
        if not isinstance(config.task, BenchmarkTask):
            raise ValueError(f"{spec.label} needs one of its own tasks; give --task")
        self._config = config
        self._spec = spec
        self._task = config.task
        self._size = _picture_size(config)
        self._environment: Environment | None = None
        _refuse_unsupported(config, spec.label)
        _check_seed(config.seed)
        spec.python()

    def connect(self) -> Timing:
        self._environment = Environment(self._spec, self._task.name, self._size)
        self.reset(self._config.seed)
        return Timing(PERIOD, waits=True, delay=PERIOD, tracking_error=TRACKING_ERROR)

    def reset(self, seed: int) -> None:
        _check_seed(seed)
        self._state = self._call("reset", seed)
        self._max_steps = self._task.max_steps - self._state["steps"]  # a scene may take some to settle
        self._constants = self._call("constants")
        self._force: float | None = None
        self._pictures: dict[str, Image] = {}

    def observe(self, cameras: Sequence[str] = ()) -> Observation:
        time = self._state["steps"] * PERIOD
        for name in cameras:
            if name not in self._constants["cameras"]:
                raise unknown("camera", name, self._constants["cameras"])
            if name not in self._pictures:
                rgb, depth = self._call("render", name)
                self._pictures[name] = Image(rgb, None if self._config.sensors == "rgb" else depth, time)
        return Observation(
            time,
            tuple(self._state["positions"]),
            tuple(self._state["velocities"]),
            grasped={arm.name: None for arm in self._config.body.arms},
            images={name: self._pictures[name] for name in cameras},
        )

    def command(self, command: JointCommand) -> None:
        body = self._config.body
        targets = list(command.values)
        self._force = command.grip.force or self._force
        for arm in body.arms:
            if arm.hand and self._force and self._force < arm.hand.force:
                # A finger's force is its servo's error times its stiffness, and each closes half of the gap.
                (index,) = body.space.indices(arm.hand.channels)
                narrowest = self._state["positions"][index] - 2 * self._force / FINGER_STIFFNESS
                targets[index] = max(targets[index], narrowest)
        self._state = self._call("step", targets)
        self._pictures = {}

    def hold(self) -> None:
        """Nothing moves without a command, so the robot holds already."""

    def close(self) -> None:
        if self._environment:
            self._environment.close()

    def verdict(self) -> Verdict:
        first_step, passes_now = self._call("success")
        check = f"{self._spec.label}'s success check"
        if first_step is None:
            return Verdict(False, f"{check} never passed")
        since = "" if passes_now else ", though it does not pass now"
        return Verdict(True, f"{check} passed at step {first_step}{since}", first_step)

    def items(self) -> dict[str, Pose]:
        return {name: _pose(matrix) for name, matrix in self._call("items").items()}

    def brief(self) -> Brief:
        instruction = self._constants["instruction"] or self._task.instruction
        return Brief(instruction, self._max_steps, self._cameras(), self._cell())

    def version(self) -> str:
        return f"{self._constants['version']}, set-up {REVISION}"

    def model(self) -> tuple[Body, tuple[Camera, ...]]:
        """The body with each base where the scene has it: a pair stands further apart in some tasks."""
        body = self._config.body
        mounts = [joint for joint in body.joints if joint.parent == body.links[0].name]
        origins = dict(zip(mounts, map(_pose, self._constants["bases"]), strict=True))
        joints = tuple(evolve(joint, origin=origins.get(joint, joint.origin)) for joint in body.joints)
        return evolve(body, joints=joints), self._cameras()

    def _cameras(self) -> tuple[Camera, ...]:
        """The robot's own cameras, with the scene's lenses and poses."""
        center = (self._size - 1) / 2
        cameras = []
        for camera in self._config.cameras:
            pose, focal = self._constants["cameras"][camera.name]
            lens = evolve(
                camera, size=(self._size, self._size), focal=(focal, focal), center=(center, center)
            )
            cameras.append(evolve(lens, pose=_pose(pose)))
        return tuple(cameras)

    def _cell(self) -> Cell:
        """A box that holds all that the arms reach above the scene's work surface."""
        center = vec3(np.round(self._constants["surface_center"], 4))
        bases = np.array(self._constants["bases"])[:, :2, 3].round(4)
        has_hand = any(arm.hand for arm in self._config.body.arms)
        table_z = round(center[2] - (0.0 if has_hand else WIPER_TRAVEL), 4)
        return evolve(
            self._config.cell,
            box_min=vec3([*bases.min(axis=0) - REACH, round(table_z - 0.005, 4)]),
            box_max=vec3([*bases.max(axis=0) + REACH, HEIGHT]),
            work_area=Area(center, tuple(self._constants["surface_size"])),
            table_z=table_z,
        )

    def _call(self, method: str, *arguments: Any) -> Any:
        if self._environment is None:
            raise PyruaError(f"{self._spec.label} is not connected")
        return self._environment.call(method, *arguments)


class LiberoBackend(BenchmarkBackend, Enumerated):
    """A seed is the index of an official initial state. After the last comes the first again."""

    def reset(self, seed: int) -> None:
        _check_seed(seed)
        super().reset(seed % INITIAL_STATES)


def _check_seed(seed: int) -> None:
    if seed < 0:
        raise ValueError(f"seed {seed} is negative; seeds count from 0")


def _refuse_unsupported(config: BackendConfig, label: str) -> None:
    given = {
        "--fault": config.fault is not None,
        "--clock free": config.free_clock,
        "--engine": config.engine not in (None, "mujoco"),
        "--objects": config.objects is not None,
    }
    if refused := [flag for flag, present in given.items() if present]:
        raise ValueError(f"{label} cannot honour {', '.join(refused)}, which is for the backend sim")
    for name in config.options:
        if name != "size":
            raise unknown(f"{label} option", name, ["size"])


def _picture_size(config: BackendConfig) -> int:
    size = str(config.options.get("size", config.cameras[0].size[0])).strip()
    if not size.isdecimal() or int(size) not in SIZES:
        raise ValueError(f"size is {size}; give the side of a picture, from {SIZES[0]} to {SIZES[-1]} pixels")
    return int(size)


def _pose(matrix: Array) -> Pose:
    return Pose(vec3(matrix[:3, 3]), to_quat(matrix))
