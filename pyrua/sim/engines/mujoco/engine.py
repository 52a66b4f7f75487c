"""A world in MuJoCo."""

import logging
from collections import defaultdict

import mujoco
import numpy as np

from pyrua.errors import PyruaError
from pyrua.motion.transforms import Array, to_quat
from pyrua.sim.engines.base import DAMPING_TIME, ContactPoint, Overlap, RobotModel, Setpoints
from pyrua.sim.engines.mujoco import mjcf
from pyrua.sim.scene import Scene
from pyrua.specs import Pose

STEP = 0.002
# Bounds on a servo's natural frequency (rad/s). A joint that would be slower is made stiffer, so that it
# does not sway. One that would be faster is given a heavier rotor, which keeps the steps stable.
SLOWEST, FASTEST = 35.0, 150.0
# After these warnings MuJoCo silently starts the world again.
UNSTABLE = [int(getattr(mujoco.mjtWarning, f"mjWARN_BAD{name}")) for name in ("QPOS", "QVEL", "QACC")]

mujoco.set_mju_user_warning(logging.getLogger(__name__).warning)  # or it writes a file in the current folder


class MujocoEngine:
    """Each servo is an actuator whose activation is its setpoint, which its control ramps."""

    version: str = mujoco.__version__

    def __init__(self, robot: RobotModel, scene: Scene, period: float) -> None:
        self._period = period
        self._steps = max(round(period / STEP), 1)
        try:
            self._model = mujoco.MjModel.from_xml_string(mjcf.write_mjcf(robot, scene, period / self._steps))
        except ValueError as error:
            raise PyruaError(f"MuJoCo cannot build this robot and scene: {error}") from error
        model = self._model
        model.body_invweight0[1:, 0] = mjcf.CONTACT_INVERSE_MASS
        self._data = mujoco.MjData(model)
        self._addresses = [model.joint(mjcf.robot_name(name)).qposadr[0] for name in robot.joints]
        self._dofs = np.array([model.joint(mjcf.robot_name(name)).dofadr[0] for name in robot.servos])
        self._data.qpos[self._addresses] = [robot.start[name] for name in robot.joints]
        names = [model.body(index).name.partition("/") for index in range(model.nbody)]
        self._owners: list[tuple[str | None, str | None]] = [
            (name, None) if kind == "item" else (None, name) for kind, _, name in names
        ]
        self._bodies = {item: index for index, (item, _) in enumerate(self._owners) if item}
        self._groups = mjcf.latch_groups(scene)
        self._contacts: dict[str, list[ContactPoint]] | None = None
        self._velocity = np.zeros(model.nu)
        self._efforts = np.zeros(model.nu)
        mujoco.mj_fwdPosition(model, self._data)
        self._tune(np.array([servo.stiffness for servo in robot.servos.values()]))

    def _tune(self, stiffness: Array) -> None:
        model = self._model
        inertias = np.array([self._inertia_times(row) @ row for row in np.eye(model.nu)])
        self._stiffness = np.maximum(stiffness, inertias * SLOWEST**2)
        self._rotors = self._stiffness / FASTEST**2
        model.dof_armature[self._dofs] = self._rotors
        model.actuator_gainprm[:, 0] = self._stiffness
        model.actuator_biasprm[:, 1] = -self._stiffness
        model.actuator_biasprm[:, 2] = -self._stiffness * DAMPING_TIME

    def _inertia_times(self, accelerations: Array) -> Array:
        """The efforts that give the servos' joints these accelerations."""
        full, product = np.zeros((2, self._model.nv))
        full[self._dofs] = accelerations
        mujoco.mj_mulM(self._model, self._data, product, full)
        return np.asarray(product[self._dofs])

    def step(self, setpoints: Setpoints) -> None:
        model = self._model
        data = self._data
        velocity = (setpoints.end - setpoints.start) / self._period
        feedforward = self._inertia_times((velocity - self._velocity) / self._period)
        self._velocity = velocity
        data.ctrl[:] = velocity
        data.act[:] = setpoints.start + DAMPING_TIME * velocity + feedforward / self._stiffness
        model.actuator_forcerange[:, 0] = -setpoints.limit
        model.actuator_forcerange[:, 1] = setpoints.limit
        before = data.qvel[self._dofs]
        forces = data.actuator_force
        total = np.zeros(model.nu)
        for _ in range(self._steps):
            mujoco.mj_step(model, data)
            total += forces
        if data.warning.number[UNSTABLE].any():
            raise PyruaError(
                "the simulation became unstable, as when something is crushed; reset the episode"
            )
        mujoco.mj_kinematics(model, data)
        # The mean effort at the joint, which leaves out what sped up the rotor.
        rotors = self._rotors * (data.qvel[self._dofs] - before) / self._period
        self._efforts = total / self._steps - rotors + data.qfrc_gravcomp[self._dofs]
        self._contacts = None

    def joint_states(self) -> tuple[Array, Array]:
        return self._data.qpos[self._addresses], self._efforts

    def pose(self, item: str) -> Pose:
        body = self._bodies[item]
        w, x, y, z = self._data.xquat[body].tolist()
        return Pose(tuple(self._data.xpos[body].tolist()), (x, y, z, w))

    def travel(self, item: str) -> float:
        return float(self._data.joint(mjcf.item_name(item)).qpos[0])

    def contacts(self, item: str) -> list[ContactPoint]:
        if self._contacts is None:
            self._contacts = defaultdict(list)
            rows = self._data.contact.efc_address
            forces = self._data.efc_force[rows[rows >= 0]].tolist()
            pairs: list[list[int]] = self._model.geom_bodyid[self._data.contact.geom[rows >= 0]].tolist()
            for pair, force in zip(pairs, forces, strict=True):
                for own, other in (pair, pair[::-1]) if force > 0 else ():
                    if name := self._owners[own][0]:
                        self._contacts[name].append(ContactPoint(*self._owners[other], force))
        return self._contacts[item]

    def overlaps(self) -> list[Overlap]:
        model = self._model
        pairs: list[list[int]] = model.geom_bodyid[self._data.contact.geom].tolist()
        return [
            Overlap(name, *self._owners[other], -distance)
            for pair, distance in zip(pairs, self._data.contact.dist.tolist(), strict=True)
            for own, other in (pair, pair[::-1])
            if (name := self._owners[own][0])
        ]

    def join(self, upper: str, lower: str, pose: Array) -> None:
        model = self._model
        weld = model.equality(f"{mjcf.item_name(lower)} on {mjcf.item_name(upper)}").id
        x, y, z, w = to_quat(pose)
        model.eq_data[weld, :10] = 0, 0, 0, *pose[:3, 3], w, x, y, z
        self._data.eq_active[weld] = True
        for own, other in (upper, lower), (lower, upper):
            model.geom_conaffinity[model.geom_bodyid == self._bodies[own]] &= ~self._groups[other]

    def close(self) -> None:
        """MuJoCo's memory goes with this object."""
