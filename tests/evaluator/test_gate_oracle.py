"""The gate on random commands, against PyBullet with the makers' meshes.

PyBullet takes each mesh's convex hull. A hull fills a part's hollows, so where two overlap, the triangles
settle whether the parts meet. The oracle knows nothing of the gate's shapes, pairs or margins.
"""

import itertools
from collections import Counter
from contextlib import closing
from functools import lru_cache

import numpy as np
import pybullet
import pytest
from attrs import evolve
from limits_oracle import balance, frames
from makers import MODELS, UNFIT, Part, makers_parts

from pyrua import Observation, Refused, Run, get_adapter
from pyrua.evaluator.gate.gate import Gate
from pyrua.motion.pairs import FINGER_DEPTH
from pyrua.motion.solids import length
from pyrua.motion.transforms import inverse, to_pose
from pyrua.specs import Pose, Shape

CLEAR = 0.02
FINEST = 0.001  # a pair that is close is looked at again when it has moved this far
SKIN = 0.002  # PyBullet grows each of two hulls by 1 mm
WHEELS = np.array([(0.16897, 0.28), (-0.32703, 0.0), (0.16897, -0.28)])  # the R1 Pro's
POST = Shape("box", (0.1, 0.1, 1.6), Pose((0.3, 0.6, 0.8)))


class Oracle:
    """Its pairs are all but neighbours, the links within a hand, and what stands on the table."""

    def __init__(self, robot, kinematics, table_z):
        self.kinematics, body = kinematics, kinematics.body
        self.client, links = pybullet.connect(pybullet.DIRECT), makers_parts(robot)
        self.parts = links | {"post": Part([POST])}
        for name, top in ("table", table_z), ("table for fingers", table_z - FINGER_DEPTH):
            self.parts[name] = Part([Shape("box", (5, 5, 2), Pose((0, 0, top - 1)))])
        self.hulls = {
            name: pybullet.createCollisionShape(
                pybullet.GEOM_MESH, vertices=part.vertices.tolist(), physicsClientId=self.client
            )
            for name, part in self.parts.items()
        }
        self.boxes = {
            name: np.array(list(itertools.product(*zip(part.low, part.high, strict=True), [1]))).T
            for name, part in self.parts.items()
        }
        radii = {name: np.linalg.norm(part.high - part.low) / 2 for name, part in self.parts.items()}

        driven = [*body.torso, *(joint for arm in body.arms for joint in arm.joints)]
        above = {
            link: {joint for joint in driven if kinematics.links[link] in kinematics.carried_by(joint)}
            for link in links
        }
        fingers = {finger for hand in kinematics.hands for finger in hand.fingers}
        pairs = [(a, b) for a, b in itertools.combinations(links, 2) if len(above[a] ^ above[b]) > 1]
        for link in filter(above.get, links):
            pairs += [("post", link), ("table for fingers" if link in fingers else "table", link)]
        self.pairs = [tuple(sorted(pair, key=radii.get, reverse=True)) for pair in pairs]
        self.indices = np.array([[list(self.parts).index(name) for name in pair] for pair in self.pairs])
        self.spans = np.array([radii[a] + radii[b] for a, b in self.pairs])

        self.look = lru_cache(4096)(self._look)
        home = self._poses([body.home])
        gaps = {(a, b): self._gap(a, b, (inverse(home[a]) @ home[b])[0]) for a, b in self.pairs}
        self.snug = {pair for pair, gap in gaps.items() if gap < CLEAR and set(pair) <= set(links)}

    def judge(self, path):
        """Whether a path (n, size) is "clear" by 20 mm, "near", has "hulls" that overlap, or "collides".

        Pairs that are snug, under 20 mm apart at home, count as clear so long as they do not meet.
        """
        poses, verdict = self._poses(path), "clear"
        views = {name: inverse(pose) for name, pose in poses.items()}
        centers = np.array([poses[name] @ box.mean(axis=1) for name, box in self.boxes.items()])
        apart = length(centers[self.indices[:, 0]] - centers[self.indices[:, 1]]).min(axis=1)
        for a, b in itertools.compress(self.pairs, apart < self.spans + CLEAR):
            relative, snug, row = views[a] @ poses[b], (a, b) in self.snug, 0
            steps = np.linalg.norm(np.diff(relative @ self.boxes[b], axis=0), axis=1).max(axis=1)
            travel = np.r_[0, steps.cumsum()]
            while row < len(path):
                gap, meets = self.look(a, b, (relative[row].round(9) + 0).tobytes())
                if meets:
                    return "collides", (a, b)
                if not snug and gap < CLEAR:
                    verdict = "hulls" if gap < 0 or verdict == "hulls" else "near"
                spare = gap - (CLEAR if verdict == "clear" and not snug else 0)
                row = max(row + 1, np.searchsorted(travel, travel[row] + max(spare, FINEST)))
        return verdict, None

    def _poses(self, path):
        links, world = self.kinematics.link_poses(path), np.tile(np.eye(4), (len(path), 1, 1))
        index = self.kinematics.links
        return {name: links[:, index[name]] if name in index else world for name in self.parts}

    def _look(self, a, b, key):
        pose = np.frombuffer(key).reshape(4, 4)
        gap = self._gap(a, b, pose)
        return gap, gap < SKIN and self.parts[a].meets(self.parts[b], pose)

    def _gap(self, a, b, pose):
        at = to_pose(pose)
        points = pybullet.getClosestPoints(
            -1,
            -1,
            10,
            collisionShapeA=self.hulls[a],
            collisionShapeB=self.hulls[b],
            collisionShapePositionB=at.position,
            collisionShapeOrientationB=at.quat_xyzw,
            physicsClientId=self.client,
        )
        return min(point[8] for point in points) + SKIN

    def close(self):
        pybullet.disconnect(self.client)


def random_target(rng, kinematics, q):
    """Some of the joints and hands, each moved by a step of any size, within its limits."""
    body = kinematics.body
    joints = body.space.indices([*body.torso, *(joint for arm in body.arms for joint in arm.joints)])
    moved = rng.permutation(joints)[: rng.integers(1, 8)]
    target = q.copy()
    target[moved] += rng.normal(0, np.exp(rng.uniform(np.log(0.05), np.log(2))), len(moved))
    for hand in kinematics.hands:
        if len(hand.channels) == 1 and rng.random() < 0.2:
            target = kinematics.with_opening(target, hand, rng.uniform(hand.openings[0], hand.openings[-1]))
    return np.clip(target, kinematics.lower, kinematics.upper)


def tips(body, cell, path):
    """Whether the centre of mass comes within 20 mm of a mobile robot's edge."""
    padded = np.vstack([path[:1], path, path[-1:]])
    return body.base and balance(body, cell, *frames(body, padded), WHEELS, 1.0)[0] < 0.02 - 1e-4


def tally(robot, count, seed):
    """Counts of (the gate's answer, the oracle's verdict), and the cases in which they conflict.

    Each command starts where the last accepted one ended, or now and then at home. The tool box is opened
    wide, so that it shields nothing from the collision check, and a keep-out stands within reach.
    Refusals for a link with "no mesh" are counted apart. So, on a fixed arm, are those for a "snug" pair,
    which is not 20 mm clear.
    """
    adapter, rng = get_adapter(robot), np.random.default_rng(seed)
    cell = evolve(adapter.cell, box_min=(-3, -3, -3), box_max=(3, 3, 3), keep_outs=(POST,), payload=1.0)
    gate, counts, conflicts = Gate(adapter.body, cell, 0.02), Counter(), []
    placed, q = gate.kinds == "position", np.array(adapter.body.home)
    with closing(Oracle(robot, gate.kinematics, cell.table_z)) as oracle:
        assert oracle.judge([q])[0] == "clear"
        for _ in range(count):
            q = np.array(adapter.body.home) if rng.random() < 0.03 else q
            target = random_target(rng, gate.kinematics, q)
            run, resting = Run((0.0,), (tuple(target * placed),)), np.tile(q * placed, (2, 1))
            try:
                rows = gate.plan(run, resting, Observation(0.0, tuple(q), (0.0,) * len(q))).rows
                answer, reason, path = "accepted", "", np.vstack([q, np.where(placed, rows, q)])
                q = target
            except Refused as refusal:
                answer, reason = "refused", str(refusal)
                path = np.linspace(q, target, 2 + int(np.abs(target - q).max() / 0.01))
            named = reason.partition(",")[0] + " "
            if any(f" {link} " in named for name, link in UNFIT if name == robot):
                counts[answer, "no mesh"] += 1
                continue
            verdict, pair = oracle.judge(path)
            if verdict != "collides" and tips(adapter.body, cell, path):
                verdict = "tips"
            if (
                verdict == "clear"
                and not adapter.body.base
                and any(f" {a} " in named and f" {b} " in named for a, b in oracle.snug)
            ):
                verdict = "snug"
            counts[answer, verdict] += 1
            if (answer, verdict) in [("accepted", "collides"), ("accepted", "tips"), ("refused", "clear")]:
                conflicts.append(pair or named)
    return counts, Counter(conflicts)


@pytest.mark.parametrize("count", [200, pytest.param(10_000, marks=pytest.mark.acceptance)])
@pytest.mark.parametrize("robot", MODELS)
def test_no_collision_is_accepted_and_little_that_is_clear_is_refused(robot, count):
    counts, conflicts = tally(robot, count, seed=count)
    print(robot, sorted(counts.items()), conflicts)
    clear = counts["accepted", "clear"] + counts["refused", "clear"]
    assert counts["accepted", "collides"] == counts["accepted", "tips"] == 0, conflicts
    assert counts["refused", "clear"] < 0.02 * clear, conflicts
    assert counts["refused", "collides"] > count / 50 and clear > count / 10
