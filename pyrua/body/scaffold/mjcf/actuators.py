"""What a model's actuators say about its joints: which they drive, how far and how hard."""

from typing import Any

import mujoco
import numpy as np
from attrs import frozen

ON_JOINT = (int(mujoco.mjtTrn.mjTRN_JOINT), int(mujoco.mjtTrn.mjTRN_JOINTINPARENT))


@frozen
class Actuator:
    """`joints` has each joint's coefficient in the actuator's length, by id.

    `lengths` are the least and the most that a servo can be commanded to, and `force` the most it exerts.
    """

    joints: dict[int, float]
    lengths: tuple[float, float] | None
    force: float | None


def tendon_joints(model: Any, tendon: int) -> dict[int, float]:
    """The coefficient of each joint in a fixed tendon. A spatial tendon has none."""
    wraps = range(model.tendon_adr[tendon], model.tendon_adr[tendon] + model.tendon_num[tendon])
    return {
        int(model.wrap_objid[wrap]): float(model.wrap_prm[wrap])
        for wrap in wraps
        if model.wrap_type[wrap] == mujoco.mjtWrap.mjWRAP_JOINT and model.wrap_prm[wrap]
    }


def read_actuators(model: Any) -> list[Actuator]:
    """Those on a joint or a fixed tendon."""
    actuators = []
    for index, kind in enumerate(model.actuator_trntype):
        target = int(model.actuator_trnid[index, 0])
        joints = {target: 1.0} if kind in ON_JOINT else {}
        if kind == mujoco.mjtTrn.mjTRN_TENDON:
            joints = tendon_joints(model, target)
        view = model.actuator(index)
        gear = float(np.ravel(view.gear)[0])
        if joints and gear:
            actuators.append(Actuator({joint: gear * each for joint, each in joints.items()}, *_ranges(view)))
    return actuators


def _ranges(view: Any) -> tuple[tuple[float, float] | None, float | None]:
    forces = [float(np.abs(view.forcerange).max())] if view.forcelimited.any() else []
    lengths = None
    plain = (
        view.dyntype[0] != mujoco.mjtDyn.mjDYN_INTEGRATOR and view.gaintype[0] == mujoco.mjtGain.mjGAIN_FIXED
    )
    if plain and view.ctrllimited.any():
        pushes = view.gainprm[0] * np.ravel(view.ctrlrange)[:2]
        if view.biastype[0] == mujoco.mjtBias.mjBIAS_NONE:
            forces.append(float(np.abs(pushes).max()))
        elif view.biastype[0] == mujoco.mjtBias.mjBIAS_AFFINE and view.biasprm[1] < 0:
            low, high = sorted((pushes + view.biasprm[0]) / -view.biasprm[1])
            lengths = float(low), float(high)
    return lengths, min(forces, default=None)


def joint_limits(model: Any, joint: int, actuators: list[Actuator]) -> tuple[float, float] | None:
    """A joint's range, narrowed to what a servo of its own can be commanded to."""
    low, high = model.jnt_range[joint] if model.jnt_limited[joint] else (-np.inf, np.inf)
    for actuator in actuators:
        if actuator.lengths and list(actuator.joints) == [joint]:
            least, most = sorted(np.divide(actuator.lengths, actuator.joints[joint]))
            if max(low, least) < min(high, most):
                low = max(low, least)
                high = min(high, most)
    return (float(low), float(high)) if np.isfinite(low) else None


def joint_effort(model: Any, joint: int, actuators: list[Actuator]) -> float | None:
    """The most effort on a joint. One that shares a tendon stands for all the joints of it."""
    own = [actuator for actuator in actuators if joint in actuator.joints]
    efforts = [float(np.abs(model.jnt_actfrcrange[joint]).max())] if model.jnt_actfrclimited[joint] else []
    if own and all(actuator.force for actuator in own):
        efforts.append(max((each.force or 0) * sum(map(abs, each.joints.values())) for each in own))
    return min(efforts, default=None)
