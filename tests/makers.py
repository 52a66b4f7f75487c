"""The makers' meshes, from the folder that PYRUA_REFERENCE_DATA names."""

import os
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from embreex.mesh_construction import TriangleMesh
from embreex.rtcore_scene import EmbreeScene

from pyrua.body.meshes import triangles
from pyrua.body.visuals import load_visuals
from pyrua.motion.transforms import apply, inverse
from pyrua.specs import BodySpec

MODELS = {
    "xarm6": "xarm6/vendor/xarm6_g2_gripper.urdf",
    "franka": "fr3/vendor/fr3_franka_hand.urdf",
    "r1pro": "r1pro/vendor/r1pro.urdf",
}
UNFIT = {("r1pro", "base_link")}  # a box of half the chassis's size
REACH = {"xarm_gripper_base_link": 0.3}  # its file has a stray fragment half a metre away


class Part:
    """Triangles within `reach` of the origin. Two parts meet when an edge of one passes through the other."""

    def __init__(self, geometries, reach=np.inf):
        corners = np.vstack([vertices[faces] for vertices, faces in map(triangles, geometries)])
        corners = corners[(np.linalg.norm(corners, axis=2) < reach).all(axis=1)]
        self.vertices, faces = np.unique(corners.reshape(-1, 3), axis=0, return_inverse=True)
        faces = faces.reshape(-1, 3)
        edges = np.sort(np.stack([faces, np.roll(faces, 1, axis=1)]).reshape(2, -1), axis=0)
        self.edges = np.unique(edges, axis=1)
        self.low, self.high = self.vertices.min(axis=0), self.vertices.max(axis=0)
        self.scene = EmbreeScene(robust=True)
        TriangleMesh(self.scene, self.vertices.astype(np.float32), faces.astype(np.int32))

    def meets(self, other, pose):
        """With the other at `pose` (4, 4) in this one's frame."""
        return self._is_pierced_by(other, pose) or other._is_pierced_by(self, inverse(pose))

    def _is_pierced_by(self, other, pose):
        points = apply(pose, other.vertices).astype(np.float32)
        beyond = np.packbits(np.hstack([points < self.low, points > self.high]), axis=1)[:, 0]
        starts, ends = points[other.edges[:, (beyond[other.edges[0]] & beyond[other.edges[1]]) == 0]]
        if len(starts) == 0:
            return False
        return bool((self.scene.run(starts, ends - starts, query="DISTANCE", dists=1.0) < 1).any())


@cache
def makers_parts(robot):
    """By link."""
    if not os.environ.get("PYRUA_REFERENCE_DATA"):
        pytest.skip("PYRUA_REFERENCE_DATA does not name the folder with the makers' meshes")
    path = Path(os.environ["PYRUA_REFERENCE_DATA"]) / "robots" / MODELS[robot]
    return {
        link: Part([visual.geometry for visual in visuals], REACH.get(link, np.inf))
        for link, visuals in load_visuals(BodySpec(path, ())).items()
        if visuals and (robot, link) not in UNFIT
    }
