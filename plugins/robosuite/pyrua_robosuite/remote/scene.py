"""What robosuite's and LIBERO's scenes share: Pandas under joint control, cameras and the success check.

Poses are given in pyrua's world frame, which has robosuite's axes and its origin midway between the bases.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Any

import mujoco
import numpy as np

from .renderer import Renderer

KP = 1500.0
OPEN = 0.08  # a hand's widest opening
# Dry friction stops the fingers this far from their target, as if they held something. The target leads them.
DEADBAND = 0.002
FRICTION_GAIN = 3.0
WAITING_STEPS = 10  # in which objects fall into place and the hands open
JOINTS = 7
OPENCV_AXES = np.diag([1.0, -1.0, -1.0, 1.0])


class Scene(ABC):
    """`env` is a robosuite environment. Targets and positions are by arm: seven joints, then any opening."""

    env: Any
    version: str
    instruction: str | None = None

    def __init__(self, size: int) -> None:
        self._renderer = Renderer(size)

    @abstractmethod
    def lay_out(self, seed: int) -> None:
        """Resets the environment to the episode of that seed."""

    @abstractmethod
    def arm_action(self, robot: Any, joints: Any) -> Any:
        """The action that sends an arm to those joint positions."""

    @abstractmethod
    def gripper(self, robot: Any) -> Any:
        """An arm's gripper model."""

    @abstractmethod
    def surface(self) -> tuple[Any, Any]:
        """The centre of the work surface in robosuite's world, and its extent along x and y."""

    def passes(self) -> bool:
        """The benchmark's success check, for this instant."""
        return bool(self.env._check_success())

    # What the backend calls.

    def reset(self, seed: int) -> dict[str, Any]:
        self.lay_out(seed)
        self._remove_drag_on_hands()
        for observable in self.env._observables.values():  # never read, but updated at every physics step
            observable.set_enabled(False)
        self.env.sim.forward()
        targets = []
        for robot in self._arms:
            targets += list(self._data.qpos[robot._ref_joint_pos_indexes])
            targets += [OPEN] * self.gripper(robot).dof
        for _ in range(WAITING_STEPS):
            self._advance(targets)
        self._first_step = self.env.timestep
        self._first_success: int | None = None
        self._passes = False
        return self._state()

    def step(self, targets: list[float]) -> dict[str, Any]:
        self._advance(targets)
        self._passes = self.passes()
        if self._passes and self._first_success is None:
            self._first_success = self._steps
        return self._state()

    def success(self) -> tuple[int | None, bool]:
        """The step at which the check first passed, and whether it passed at the last."""
        return self._first_success, self._passes

    def items(self) -> dict[str, Any]:
        """The true pose (4, 4) of each loose object."""
        poses = {}
        for index in np.flatnonzero(self._model.jnt_type == int(mujoco.mjtJoint.mjJNT_FREE)):
            qpos = self._data.joint(index).qpos
            name = self._model.body(self._model.jnt_bodyid[index]).name
            poses[name] = _matrix(qpos[:3] - self._origin, qpos[3:])
        return poses

    def render(self, camera: str) -> tuple[Any, Any]:
        # A step leaves the poses one physics step behind the joints.
        mujoco.mj_kinematics(self._model, self._data)
        mujoco.mj_comPos(self._model, self._data)
        mujoco.mj_camlight(self._model, self._data)
        return self._renderer.render(self._model, self._data, self._cameras[camera])

    def constants(self) -> dict[str, Any]:
        """What is public about the scene. Poses are (4, 4), and a wrist camera's is in its hand."""
        origin = self._origin
        cameras = {}
        for name, index in self._cameras.items():
            position = self._model.cam_pos[index] - (origin if name == "agentview" else 0)
            pose = _matrix(position, self._model.cam_quat[index]) @ OPENCV_AXES
            cameras[name] = (pose, self._renderer.focal(self._model, index))
        center, size = self.surface()
        return {
            "version": f"{self.version}, MuJoCo {mujoco.__version__}",
            "instruction": self.instruction,
            "bases": [_matrix(base.xpos - origin, base.xquat) for base in self._bases],
            "cameras": cameras,
            "surface_center": np.array(center) - origin,
            "surface_size": [float(side) for side in size],
        }

    # Helpers.

    @property
    def _model(self) -> Any:
        return self.env.sim.model._model

    @property
    def _data(self) -> Any:
        return self.env.sim.data._data

    @property
    def _steps(self) -> int:
        return int(self.env.timestep - self._first_step)

    @property
    def _arms(self) -> list[Any]:
        """The robots in pyrua's order, left before right. robosuite's first is the right one."""
        return list(reversed(self.env.robots))

    @property
    def _bases(self) -> list[Any]:
        return [self._data.body(robot.robot_model.root_body) for robot in self._arms]

    @property
    def _origin(self) -> Any:
        return np.mean([base.xpos for base in self._bases], axis=0)

    @property
    def _cameras(self) -> dict[str, int]:
        names = {"agentview": "agentview"}
        if len(self.env.robots) == 1:
            names["wrist"] = "robot0_eye_in_hand"
        else:
            names["left_wrist"] = "robot1_eye_in_hand"
            names["right_wrist"] = "robot0_eye_in_hand"
        return {ours: self._model.camera(theirs).id for ours, theirs in names.items()}

    def _remove_drag_on_hands(self) -> None:
        """MuJoCo infers a body's size, for air drag, from its inertia, which makes a fingertip 2.4 m wide.

        Joint 7 then cannot follow whenever the hand turns faster than 0.75 rad/s, whichever joints turn it.
        A body with a geom that has its own fluid coefficients, here zeros, is left out of that model.
        """
        for robot in self._arms:
            prefix = self.gripper(robot).naming_prefix
            for geom, body in enumerate(self._model.geom_bodyid):
                if self._model.body(body).name.startswith(prefix):
                    self._model.geom_fluid[geom, 0] = 1

    def _advance(self, targets: list[float]) -> None:
        actions: list[Any] = []
        rows = np.reshape(targets, (len(self._arms), -1))
        for index, robot in enumerate(self._arms):
            action = self.arm_action(robot, rows[index, :JOINTS])
            gripper = self.gripper(robot)
            if gripper.dof:
                # An action only steps the fingers' target by its sign. Set the target, and keep it with 0.
                error = rows[index, JOINTS] - self._fingers(robot)[0]
                lead = np.clip(FRICTION_GAIN * error, -DEADBAND, DEADBAND)
                opening = np.clip(2 * (rows[index, JOINTS] + lead) / OPEN - 1, -1, 1)
                gripper.current_action = np.array([opening, -opening])
                action = np.append(action, 0.0)
            actions.insert(0, action)
        self.env.step(np.concatenate(actions))

    def _state(self) -> dict[str, Any]:
        positions = []
        velocities = []
        for robot in self._arms:
            positions += self._data.qpos[robot._ref_joint_pos_indexes].tolist()
            velocities += self._data.qvel[robot._ref_joint_vel_indexes].tolist()
            if self.gripper(robot).dof:
                opening, speed = self._fingers(robot)
                positions.append(opening)
                velocities.append(speed)
        return {"steps": self._steps, "positions": positions, "velocities": velocities}

    def _fingers(self, robot: Any) -> tuple[float, float]:
        """A hand's opening, and its rate of change."""
        left, right = (self._data.joint(name) for name in self.gripper(robot).joints)
        return float(np.clip(left.qpos[0] - right.qpos[0], 0, OPEN)), float(left.qvel[0] - right.qvel[0])


def _matrix(position: Any, quat_wxyz: Any) -> Any:
    rotation = np.empty(9)
    mujoco.mju_quat2Mat(rotation, quat_wxyz)
    matrix = np.eye(4)
    matrix[:3, :3] = rotation.reshape(3, 3)
    matrix[:3, 3] = position
    return matrix
