"""Which of many points one arm reaches without a collision."""

from collections.abc import Sequence
from copy import copy

import numpy as np
from numpy.typing import NDArray

from pyrua.body.scaffold.overlaps import random_poses, room
from pyrua.motion.chain import Chain
from pyrua.motion.collision import Collider
from pyrua.motion.kinematics import Kinematics
from pyrua.motion.pairs import Pairs
from pyrua.motion.solids import Solids
from pyrua.motion.transforms import Array, inverse, rotation, transform, unit
from pyrua.specs import Arm

SAMPLES = 1500
TRIES = 4
STEPS = 12
CARRY_HEIGHTS = 0.09, 0.14  # the least clears a container, as plan_grasp asks of a grip
LINE_STEPS = 16, 4  # to the place over a point, and down to it
JUMP = 0.6  # radians in one such step, which only a flip of the arm takes
NEAR = np.array([0.002, 0.005])  # the misses, as a chain counts them, that will do


class Reach:
    """One arm of a robot that stands at `q`: where its `shoulder` is, and its `length` from there.

    `angles` are free postures all over its range, and `tools` their tool poses.
    """

    def __init__(self, collider: Collider, arm: Arm, q: Array) -> None:
        kinematics = collider.kinematics
        self.kinematics = kinematics
        self.arm = arm
        self.chain = Chain(kinematics, arm, q)
        self.links = kinematics.carried_by(arm.joints[0])
        self.angles = random_poses(kinematics, SAMPLES)[:, self.chain.channels]
        self.tools = self.chain.poses(self.angles)
        self.shoulder = kinematics.link_poses(q)[self.links[0], :3, 3]
        self.length = max(float(np.linalg.norm(self.tools[:, :3, 3] - self.shoulder, axis=1).max()), 0.05)
        self._overhang = 0.0 if arm.hand else _overhang(kinematics, arm, q)
        self._alone = self.own_pairs(collider, but=kinematics.body.arms)
        if (free := self._free(self.angles)).sum() > 10 * TRIES:
            self.angles = self.angles[free]
            self.tools = self.tools[free]

    def _free(self, angles: Array) -> NDArray[np.bool_]:
        return np.asarray(
            (room(self._alone, self.chain.configurations(angles, self.chain.q)) >= 0).all(axis=1)
        )

    def own_pairs(self, collider: Collider, but: Sequence[Arm]) -> Collider:
        """A collider for only the pairs that this arm is in, without those with the other arms named."""
        kinematics = self.kinematics
        pairs = collider.pairs
        links = np.array([kinematics.links.get(name, -1) for name in collider.names])[pairs.parts]
        others = [link for arm in but if arm != self.arm for link in kinematics.carried_by(arm.joints[0])]
        kept = np.isin(links, self.links).any(axis=1) & ~np.isin(links, others).any(axis=1)
        fewer = copy(collider)
        fewer.pairs = Pairs(pairs.parts[kept], pairs.floors[kept], pairs.levers[kept])
        return fewer

    def leaning(self, points: Array, tilt: float) -> Array:
        """Tool rotations (n, 3, 3) at points: down, but for `tilt` away from the shoulder."""
        x, y, _ = (points - self.shoulder).T
        return np.asarray(rotation(np.outer(np.arctan2(y, x), (0, 0, 1))) @ rotation((0, np.pi - tilt, 0)))

    def covers(self, points: Array, tilt: float | None) -> NDArray[np.bool_]:
        """Whether the tool gets to each point, with its jaws any way round. None is any tilt.

        The first tries start from postures with the tool near the point, the last from neighbours' solutions.
        """
        approaches = self.leaning(points, tilt or 0)[..., 2]
        lever = 0 if tilt is None else self.length / 4
        known = np.hstack([self.tools[:, :3, 3], lever * self.tools[:, :3, 2]])
        costs = (known**2).sum(axis=1) - 2 * np.hstack([points, lever * approaches]) @ known.T
        nearest = np.argpartition(costs, TRIES, axis=1)
        covered = np.zeros(len(points), bool)
        solved = np.zeros((len(points), len(self.arm.joints)))
        for attempt in range(TRIES + 2):
            left = np.flatnonzero(~covered)
            done = np.flatnonzero(covered)
            if not len(left) or (attempt >= TRIES and not len(done)):
                break
            if attempt < TRIES:
                starts = self.angles[nearest[left, attempt]]
            else:
                starts = solved[
                    done[np.linalg.norm(points[left, None] - points[done], axis=2).argmin(axis=1)]
                ]
            solved[left], covered[left] = self._try(
                starts, points[left], None if tilt is None else approaches[left]
            )
        return covered

    def lifts(self, tilt: float | None) -> Array:
        """The tool's heights over the table when it carries an object, and when it grips one."""
        carry = np.clip(0.16 * self.length, *CARRY_HEIGHTS)
        grip = (0.03 + 0.04 * (tilt or 0)) * min(self.length, 1.0)
        return np.array([self._overhang + carry, self._overhang + grip])

    def lines(self, homes: Array, points: Array, tilt: float | None) -> NDArray[np.bool_]:
        """Whether, from each of the arm's postures, the tool goes straight over each point and down to it.

        The answer is (homes, points). The jaws keep their angle to the arm's bearing.
        """
        angles = homes.repeat(len(points), axis=0)
        ends = np.tile(points, (len(homes), 1))
        start = self.chain.poses(angles)
        bearings = [np.arctan2(*(each - self.shoulder).T[1::-1]) for each in (start[:, :3, 3], ends)]
        swing = np.outer((bearings[1] - bearings[0] + np.pi) % (2 * np.pi) - np.pi, (0, 0, 1))
        approaches = (rotation(swing) @ start[:, :3, :3])[..., 2]
        lean = 0 * swing if tilt is None else _swing(approaches, self.leaning(ends, tilt)[..., 2])
        good = np.ones(len(angles), bool)
        here = start[:, :3, 3]
        for leg, (lift, count) in enumerate(zip(self.lifts(tilt), LINE_STEPS, strict=True)):
            there = ends + np.array((0, 0, lift))
            for share in np.arange(1, count + 1) / count:
                turned = 1.0 if leg else share
                turns = rotation(turned * lean) @ rotation(turned * swing) @ start[:, :3, :3]
                before = angles
                angles, misses = self.chain.descend(
                    angles, transform(here + share * (there - here), turns), 5
                )
                good &= (misses[:, 0] < NEAR[0]) & (np.abs(angles - before).max(axis=1) < JUMP)
            good &= (misses[:, 1] < NEAR[1]) | (tilt is None)
            if good.any():
                good[good] = self._free(angles[good])
            here = there
        return good.reshape(len(homes), len(points))

    def _try(self, starts: Array, points: Array, approaches: Array | None) -> tuple[Array, NDArray[np.bool_]]:
        turns = self.chain.poses(starts)[:, :3, :3]
        if approaches is not None:
            turns = rotation(_swing(turns[..., 2], approaches)) @ turns
        angles, misses = self.chain.descend(starts, transform(points, turns), STEPS)
        good = (misses[:, 0] < NEAR[0]) & ((misses[:, 1] < NEAR[1]) | (approaches is None))
        if good.any():
            good[good] = self._free(angles[good])
        return angles, good


def _overhang(kinematics: Kinematics, arm: Arm, q: Array) -> float:
    """How far what the last joint carries, such as a dexterous hand, reaches past the tool centre."""
    poses = inverse(kinematics.tool_pose(q, arm)) @ kinematics.link_poses(q)
    shapes = {index: kinematics.body.links[index].shapes for index in kinematics.carried_by(arm.joints[-1])}
    boxes = [Solids.of(each).moved(poses[index]).bounds() for index, each in shapes.items() if each]
    return max([0.0, *(box.pose.position[2] + box.size[2] / 2 for box in boxes)])


def _swing(starts: Array, ends: Array) -> Array:
    """The least rotation vectors (n, 3) that take unit vectors to others."""
    angle = np.arccos(np.clip((starts * ends).sum(axis=1, keepdims=True), -1, 1))
    return np.asarray(angle * unit(np.cross(starts, ends)))
