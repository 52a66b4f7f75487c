"""Inverse kinematics. A plugin's own file may take the place of this one: tools need only `solutions`."""

import numpy as np
from numpy.typing import ArrayLike

from pyrua.motion.chain import LEVER, Solution, arrived, chain_at
from pyrua.motion.kinematics import Kinematics
from pyrua.motion.solids import length
from pyrua.motion.transforms import Array, angle_between
from pyrua.specs import Arm

ROUNDS = (32, 6), (64, 30), (256, 60)  # how many starts, and the most steps from each
ASKEW = 20.0  # what each radian that a short arm gives up weighs, against squared radians of joint travel


def solutions(kinematics: Kinematics, arm: Arm, target: Array, q: ArrayLike) -> list[Solution]:
    """Configurations that put the tool at `target` (4, 4), nearest to `q` first, or else the least miss.

    The starts are `q` and postures whose tool is near the target. Each round tries more of them, until one
    arrives. Only the arm's own joints move.
    """
    chain, q = chain_at(kinematics, arm, q), np.asarray(q, float)
    here, spare = chain.within(q[chain.channels]), len(arm.joints) > 6
    for number, (count, steps) in enumerate(ROUNDS[1:] if chain.short else ROUNDS):
        slide = spare and not number  # spare joints slide toward `here`, so fewer starts find the nearest
        starts = chain.unwind(chain.starts(target, count // 2 if slide else count), here)
        starts[0] = here
        if slide:
            angles, misses = chain.descend(starts, target, steps + 1, enough=0.5, toward=here)
        else:
            angles, misses = chain.descend(starts, target, steps, enough=0.9)
        near = arrived(misses)
        if reached := bool(near.any()):
            break
    angles = chain.unwind(angles, here)
    if reached:
        angles = angles[near]
    else:  # of like misses, the nearest
        angles = angles[[np.argmin(misses @ (1, LEVER) + 1e-4 * np.linalg.norm(angles - here, axis=1))]]
    askew = ASKEW * angle_between(chain.poses(angles), target) if chain.short else 0
    angles = angles[np.argsort(((angles - here) ** 2).sum(axis=1) + askew)]
    alike = np.abs(angles.T[:, :, None] - angles.T[:, None]).max(axis=0) < 0.05
    angles = angles[alike.argmax(axis=1) == np.arange(len(angles))]
    tools = chain.poses(angles)
    shifts = length(tools[:, :3, 3] - target[:3, 3])
    turns = angle_between(tools, target)
    found = zip(chain.configurations(angles, q), shifts.tolist(), turns.tolist(), strict=True)
    return [Solution(each, reached, shift, turn) for each, shift, turn in found]


def solve(kinematics: Kinematics, arm: Arm, target: Array, q: ArrayLike) -> Solution:
    """The configuration nearest to `q` that puts the arm's tool at `target` (4, 4), in the world."""
    return solutions(kinematics, arm, target, q)[0]
