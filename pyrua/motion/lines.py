"""Tool paths that an arm follows from where it is, in small steps, so that no joint ever jumps."""

import numpy as np
from numpy.typing import ArrayLike

from pyrua.motion.chain import arrived, chain_at
from pyrua.motion.kinematics import Kinematics
from pyrua.motion.transforms import Array, angle_between, interpolate, transform
from pyrua.specs import Arm

LINE_STEP, TURN_STEP, JUMP = 0.01, 0.05, 0.3  # a line's spacing (m, rad), and the most that a joint may step
TILT = 0.2


def attainable(kinematics: Kinematics, arm: Arm, target: Array, q: ArrayLike) -> Array:
    """The target, turned as little as an arm of fewer than six joints needs to take it there."""
    if len(arm.joints) >= 6:
        return target
    rows, whole = line(kinematics, arm, target, q, tilt=np.inf)
    return transform(target[:3, 3], kinematics.tool_pose(rows[-1], arm)[:3, :3]) if whole else target


def follow(kinematics: Kinematics, arm: Arm, targets: Array, q: ArrayLike, tilt: float = TILT) -> Array:
    """Configurations that take the tool from `q` through closely spaced `targets` (n, 4, 4).

    It ends early, with fewer than n rows, where a target is out of reach or a joint would have to jump.
    An arm of fewer than six joints may lean by `tilt` from the approach on the way.
    """
    chain, q = chain_at(kinematics, arm, q), np.asarray(q, float)
    rows = [q[chain.channels]]
    chain = chain.widened(rows[0])
    for target in targets:
        angles, misses = chain.descend(rows[-1][None], target, 5 if chain.short else 12)
        if chain.short and misses[0, 1] * 10 < tilt:
            misses[0, 1] = 0
        if not arrived(misses)[0] or np.abs(angles[0] - rows[-1]).max() > JUMP:
            break
        rows.append(angles[0])
    return chain.configurations(np.array(rows), q)[1:]


def line(
    kinematics: Kinematics, arm: Arm, target: Array, q: ArrayLike, tilt: float = TILT
) -> tuple[Array, bool]:
    """Configurations along the tool's straight line from `q` to `target`, and whether they get there."""
    start = kinematics.tool_pose(q, arm)
    count = line_steps(start, target)
    rows = follow(kinematics, arm, interpolate(start, target, np.arange(1, count + 1) / count), q, tilt)
    return rows, len(rows) == count


def line_steps(start: Array, end: Array) -> int:
    """Into how many steps a line between two poses is cut."""
    length, turn = float(np.linalg.norm(end[:3, 3] - start[:3, 3])), float(angle_between(start, end))
    return int(min(max(length / LINE_STEP, turn / TURN_STEP), 500)) + 1


def flips(kinematics: Kinematics, arm: Arm, start: Array, end: Array) -> bool:
    """Whether the arm folds over to another posture: two joints past the first each turn by over 2 rad."""
    return int((np.abs(end - start)[kinematics.body.space.indices(arm.joints[1:])] > 2).sum()) >= 2
