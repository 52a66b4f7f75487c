"""Turns equalities, tendons and closed linkages into mimic joints.

Joint equalities and driven tendons are read off. The passive joints of a linkage are measured: its driver is
moved slowly through its range in MuJoCo, with no gravity and no contact, and a line is fitted to each.
"""

from collections.abc import Iterator, Mapping
from copy import copy
from typing import Any

import mujoco
import numpy as np

from pyrua.body.scaffold.choices import ImportReport, some
from pyrua.body.scaffold.mjcf.actuators import Actuator, joint_limits, tendon_joints
from pyrua.body.scaffold.mjcf.parts import HINGE
from pyrua.motion.transforms import Array
from pyrua.specs import Mimic

SAMPLES = 9
STEPS = 300  # to each sample, and as many again to settle there
TIME_STEP = 0.002
IMMOVABLE = 1e4  # the armature of a joint that is held
STRAIGHT = {True: 0.03, False: 0.001}  # how far a hinge (rad) or a slide (m) may be from its line unremarked


class Couplings:
    """`mimics` has, by id, each of the named `joints` that follows another. No leader is a follower."""

    def __init__(self, model: Any, joints: Mapping[int, str], actuators: list[Actuator]) -> None:
        self._model = model
        self._joints = joints
        self._actuators = actuators
        self._actuated = {joint for actuator in actuators for joint in actuator.joints}
        self._lines: dict[int, tuple[int, float, float]] = {}  # a follower's leader, multiplier and offset
        self._curved: list[str] = []

    def mimics(self, report: ImportReport) -> dict[int, Mimic]:
        self._read_equalities()
        for actuator in self._actuators:
            (first, lead), *others = actuator.joints.items()
            for joint, coefficient in others:
                if not any(joint in each.joints for each in self._actuators if each is not actuator):
                    self._tie(joint, first, coefficient / lead, 0.0)
        for linkage in self._linkages():
            self._measure(linkage, report)
        if self._curved:
            report.estimates.append(f"curved couplings are taken as straight for {some(self._curved)}")
        return {joint: Mimic(self._joints[leader], *line) for joint, (leader, *line) in self._lines.items()}

    def _line(self, joint: int) -> tuple[int, float, float]:
        return self._lines.get(joint, (joint, 1.0, 0.0))

    def _tie(self, joint: int, other: int, multiplier: float, offset: float) -> None:
        """Records joint = multiplier * other + offset. An actuated joint leads, or else the earlier one."""
        a, a_multiplier, a_offset = self._line(joint)
        b, b_multiplier, b_offset = self._line(other)
        if a == b or not {a, b} <= self._joints.keys() or not a_multiplier:
            return
        offset = (multiplier * b_offset + offset - a_offset) / a_multiplier
        multiplier *= b_multiplier / a_multiplier
        if abs(multiplier) > 1e-6 and (a not in self._actuated, a) < (b not in self._actuated, b):
            self._follow(b, a, 1 / multiplier, -offset / multiplier)
        else:
            self._follow(a, b, multiplier, offset)

    def _follow(self, joint: int, leader: int, multiplier: float, offset: float) -> None:
        for follower, (old, ratio, shift) in list(self._lines.items()):
            if old == joint:
                self._lines[follower] = leader, ratio * multiplier, ratio * offset + shift
        self._lines[joint] = leader, multiplier, offset + 0.0

    def _travel(self, joint: int) -> Array:
        limits = joint_limits(self._model, joint, self._actuators)
        return np.linspace(*(limits or (-0.5, 0.5)), SAMPLES)

    def _fit(self, joint: int, inputs: Array, outputs: Array) -> tuple[float, float]:
        """The line through the two ends, where a gripper is open and closed."""
        multiplier = (outputs[-1] - outputs[0]) / (inputs[-1] - inputs[0])
        offset = outputs[0] - multiplier * inputs[0]
        if (
            np.abs(multiplier * inputs + offset - outputs).max()
            > STRAIGHT[self._model.jnt_type[joint] == HINGE]
        ):
            self._curved.append(self._joints[joint])
        return round(float(multiplier), 9), round(float(offset), 9)

    def _equalities(self, *kinds: Any) -> Iterator[tuple[int, int, int]]:
        """The id of each active equality of those kinds, and of its two objects."""
        model = self._model
        for index in range(model.neq):
            if model.eq_active0[index] and model.eq_type[index] in map(int, kinds):
                yield index, int(model.eq_obj1id[index]), int(model.eq_obj2id[index])

    def _read_equalities(self) -> None:
        model = self._model
        zeros = model.qpos0[model.jnt_qposadr]
        for index, joint, other in self._equalities(mujoco.mjtEq.mjEQ_JOINT):
            if {joint, other} <= self._joints.keys():
                inputs = self._travel(other)
                outputs = zeros[joint] + np.polyval(model.eq_data[index, 4::-1], inputs - zeros[other])
                self._tie(joint, other, *self._fit(joint, inputs, outputs))

    def _between(self, *bodies: int) -> set[int]:
        """The joints that move some of the bodies against the others."""
        model = self._model
        paths = []
        for body in bodies:
            paths.append(path := set[int]())
            while body:
                path |= {joint for joint in self._joints if model.jnt_bodyid[joint] == body}
                body = model.body_parentid[body]
        return set.union(*paths) - set.intersection(*paths)

    def _loops(self) -> Iterator[set[int]]:
        """The joints that each closed loop, and each tendon, ties together."""
        model = self._model
        for index, *ends in self._equalities(mujoco.mjtEq.mjEQ_CONNECT, mujoco.mjtEq.mjEQ_WELD):
            bodies = model.site_bodyid[ends] if model.eq_objtype[index] == mujoco.mjtObj.mjOBJ_SITE else ends
            if (model.body_mocapid[bodies] < 0).all():
                yield self._between(*bodies)
        tendons = []
        for tendon in range(model.ntendon):
            wraps = slice(model.tendon_adr[tendon], model.tendon_adr[tendon] + model.tendon_num[tendon])
            sites = model.wrap_objid[wraps][model.wrap_type[wraps] == int(mujoco.mjtWrap.mjWRAP_SITE)]
            joints = self._between(*model.site_bodyid[sites]) if len(sites) else tendon_joints(model, tendon)
            tendons.append(set(joints) & self._joints.keys())
        yield from tendons
        for _, first, second in self._equalities(mujoco.mjtEq.mjEQ_TENDON):
            yield tendons[first] | tendons[second if second >= 0 else first]

    def _linkages(self) -> list[set[int]]:
        """Groups of independent joints that loops connect."""
        groups: list[set[int]] = []
        for loop in self._loops():
            group = {self._line(joint)[0] for joint in loop}
            groups = [each for each in groups if not each & group] + [
                group.union(*(each for each in groups if each & group))
            ]
        return [group for group in groups if len(group) > 1]

    def _measure(self, linkage: set[int], report: ImportReport) -> None:
        drivers = sorted(linkage & self._actuated) or [min(linkage)]
        if not (passive := sorted(linkage - set(drivers))):
            return
        sweeps = [self._sweep(driver, passive) for driver in drivers]
        for column, joint in enumerate(passive):
            spans = [np.ptp(sweep[:, column]) for sweep in sweeps]
            best = int(np.argmax(spans))
            if sum(spans) > 1.1 * spans[best] + 0.01:
                report.estimates.append(f"{self._joints[joint]} follows several joints, and mimics just one")
            line = self._fit(joint, self._travel(drivers[best]), sweeps[best][:, column])
            self._follow(joint, drivers[best], *line)
        report.repaired.append(
            f"a linkage is closed by mimics of {some([self._joints[joint] for joint in drivers])}: "
            + some([self._joints[joint] for joint in passive], 4)
        )

    def _sweep(self, driver: int, passive: list[int]) -> Array:
        """Where the passive joints settle (SAMPLES, passive) along the driver's travel."""
        model = copy(self._model)
        flags = mujoco.mjtDisableBit
        model.opt.disableflags |= int(flags.mjDSBL_CONTACT) | int(flags.mjDSBL_GRAVITY)
        model.opt.disableflags |= int(flags.mjDSBL_ACTUATION) | int(flags.mjDSBL_FRICTIONLOSS)
        model.opt.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
        model.opt.timestep = TIME_STEP
        model.eq_solref[:] = 2 * TIME_STEP, 1
        model.eq_solimp[:, :2] = 0.999
        loose = model.jnt_dofadr[[joint for joint in self._joints if self._line(joint)[0] in passive]]
        armature = np.maximum(model.dof_armature[loose], 1e-3)
        model.dof_armature[:] = IMMOVABLE
        model.dof_armature[loose] = armature
        model.dof_damping[loose] = 30 * armature
        held = [joint for joint in self._joints if self._line(joint)[0] == driver]
        _, multipliers, offsets = np.array([self._line(joint) for joint in held]).T
        places = model.jnt_qposadr[held]

        data = mujoco.MjData(model)
        settled = []
        for value in self._travel(driver):
            distance = multipliers * value + offsets - data.qpos[places]
            for speed in distance / (STEPS * TIME_STEP), 0.0:
                data.qvel[model.jnt_dofadr[held]] = speed
                mujoco.mj_step(model, data, STEPS)
            settled.append(data.qpos[model.jnt_qposadr[passive]])
        return np.array(settled)
