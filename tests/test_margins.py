"""The shapes and margins against the makers' meshes: parts that meet are refused, and little else is."""

import os
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from attrs import evolve
from embreex.mesh_construction import TriangleMesh
from embreex.rtcore_scene import EmbreeScene

from pyrua.body.meshes import triangles
from pyrua.body.visuals import load_visuals
from pyrua.motion.collision import Collider
from pyrua.motion.kinematics import Kinematics
from pyrua.motion.transforms import apply, inverse
from pyrua.registry import get_adapter
from pyrua.specs import BodySpec

MODELS = {
    "xarm6": "xarm6/vendor/xarm6_g2_gripper.urdf",
    "franka": "fr3/vendor/fr3_franka_hand.urdf",
    "r1pro": "r1pro/vendor/r1pro.urdf",
}


class Part:
    """A maker's triangles. Two parts meet when an edge of one passes through the other."""

    def __init__(self, visuals):
        vertices, faces = zip(*(triangles(visual.geometry) for visual in visuals), strict=False)
        starts = np.cumsum([0, *map(len, vertices)])
        self.vertices, faces = (
            np.vstack(vertices),
            np.vstack([f + s for f, s in zip(faces, starts, strict=False)]),
        )
        self.edges = np.stack([faces, np.roll(faces, 1, axis=1)]).reshape(2, -1)
        self.scene = EmbreeScene(robust=True)
        TriangleMesh(self.scene, self.vertices.astype(np.float32), faces.astype(np.int32))

    def is_pierced_by(self, other, pose):
        points = apply(pose, other.vertices).astype(np.float32)
        beyond = np.packbits(
            np.hstack([points < self.vertices.min(0), points > self.vertices.max(0)]), axis=1
        )
        starts, ends = points[other.edges[:, (beyond[other.edges[0]] & beyond[other.edges[1]])[:, 0] == 0]]
        return (
            len(starts) > 0 and (self.scene.run(starts, ends - starts, query="DISTANCE", dists=1.0) < 1).any()
        )


@cache
def model(robot):
    if "PYRUA_REFERENCE_DATA" not in os.environ:
        pytest.skip("PYRUA_REFERENCE_DATA does not name the folder with the makers' meshes")
    path = Path(os.environ["PYRUA_REFERENCE_DATA"]) / "robots" / MODELS[robot]
    adapter = get_adapter(robot)
    parts = {link: Part(visuals) for link, visuals in load_visuals(BodySpec(path, ())).items() if visuals}
    if robot == "r1pro":
        del parts["base_link"]  # the maker's chassis is a box of half the size
    return Collider(Kinematics(adapter.body), adapter.cell), parts


def meet(robot, q, a, b):
    collider, parts = model(robot)
    poses = collider.kinematics.link_poses(q)[[collider.kinematics.links[name] for name in (a, b)]]
    pose = inverse(poses[0]) @ poses[1]
    return parts[a].is_pierced_by(parts[b], pose) or parts[b].is_pierced_by(parts[a], inverse(pose))


@cache
def survey(robot):
    """Random configurations, and the names, gaps and floor of each pair of parts that have meshes."""
    collider, parts = model(robot)
    bare = Collider(Kinematics(evolve(collider.kinematics.body, margins=())), collider.cell)
    low, high = np.nan_to_num([bare.kinematics.lower, bare.kinematics.upper], neginf=0, posinf=0)
    q = np.random.default_rng(1).uniform(low, high, (1500, len(low)))
    gaps = np.vstack([bare.gaps(rows, 0.01) for rows in np.split(q, 10)])
    floors = dict(zip(map(tuple, collider.pairs.parts), collider.pairs.floors, strict=False))
    names = [[bare.names[part] for part in pair] for pair in bare.pairs.parts]
    found = zip(names, gaps.T, (floors.get(tuple(pair), -np.inf) for pair in bare.pairs.parts), strict=False)
    return q, [each for each in found if set(each[0]) <= set(parts)]


@pytest.mark.parametrize("robot", MODELS)
def test_parts_do_not_meet_in_the_tightest_poses_that_are_allowed(robot):
    q, pairs = survey(robot)
    tested = 0
    for names, gaps, floor in pairs:
        tight = np.flatnonzero((gaps >= floor) & (gaps < 0.002))
        for row in tight[np.argsort(gaps[tight])][:25]:
            assert not meet(robot, q[row], *names), f"{names} meet at a gap of {gaps[row]:.4f}"
            tested += 1
    assert tested > 5


@pytest.mark.parametrize(("robot", "share"), [("xarm6", 0.03), ("franka", 0.03), ("r1pro", 0.2)])
def test_few_safe_poses_are_refused(robot, share):
    q, pairs = survey(robot)
    refused = [[names for names, gaps, floor in pairs if gaps[row] < floor] for row in range(300)]
    needless = [
        row for row, each in enumerate(refused) if each and not any(meet(robot, q[row], *n) for n in each)
    ]
    assert any(refused) and len(needless) < share * 300
