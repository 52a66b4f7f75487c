"""Postures of a torso, of whatever joints it has."""

from collections.abc import Callable, Sequence

import numpy as np

from pyrua.motion.kinematics import Kinematics
from pyrua.motion.transforms import Array, inverse

NUDGE = 1e-6


def chest(kinematics: Kinematics, q: Array) -> Array:
    """The shoulders' reach ahead of the base, their height, and the chest's lean and twist (..., 4).

    Lean is forward and twist is to the left, both from the posture in which every joint is at 0.
    """
    body = kinematics.body
    child = {joint.name: kinematics.links[joint.child] for joint in body.joints}
    links = inverse(kinematics.base_pose(q))[..., None, :, :] @ kinematics.link_poses(q)
    shoulders = links[..., :3, 3].take([child[arm.joints[0]] for arm in body.arms], axis=-2).mean(axis=-2)
    top = child[body.torso[-1]]
    turn = links[..., top, :3, :3] @ kinematics.link_poses(np.zeros(body.space.size))[top, :3, :3].T
    lean, twist = np.arctan2(turn[..., 0, 2], turn[..., 2, 2]), np.arctan2(turn[..., 1, 0], turn[..., 1, 1])
    return np.stack([shoulders[..., 0], shoulders[..., 2], lean, twist], axis=-1)


def fit(kinematics: Kinematics, q: Array, joints: Sequence[str], misses: Callable[[Array], Array]) -> Array:
    """Moves `joints` from `q`, within limits, to the least squares of `misses`: (n, size) to (n, m)."""
    columns, q = kinematics.body.space.indices(joints), q.copy()
    lower, upper = kinematics.lower[columns] + 1e-3, kinematics.upper[columns] - 1e-3
    nudges = np.vstack([0 * q, np.eye(len(q))[columns] * NUDGE])
    for _ in range(60):
        miss, *nudged = misses(q + nudges)
        slopes = (np.array(nudged) - miss) / NUDGE
        slopes[np.where(slopes @ miss < 0, q[columns] >= upper, q[columns] <= lower)] = 0
        damping = (0.1 * miss @ miss + 1e-6) * np.eye(len(columns))
        step = np.linalg.solve(slopes @ slopes.T + damping, -slopes @ miss)
        q[columns] = np.clip(q[columns] + step * 0.2 / max(np.abs(step).max(), 0.2), lower, upper)
        if np.abs(step).max() < 1e-5:
            break
    return q
