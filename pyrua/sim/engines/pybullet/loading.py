"""Imports PyBullet quietly, and loads trees of segments into it."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from attrs import evolve

from pyrua.body.export import save
from pyrua.body.urdf import Urdf
from pyrua.sim.convex import Hull
from pyrua.sim.model import Segment
from pyrua.specs import Link, Mesh, Pose, Shape

__all__ = ["load", "pb"]


@contextmanager
def _silence() -> Iterator[None]:
    """PyBullet greets on stderr, from C."""
    sys.stderr.flush()
    saved = os.dup(2)
    with Path(os.devnull).open("w") as null:
        os.dup2(null.fileno(), 2)
    try:
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)


with _silence():
    import pybullet as pb

FLAGS = pb.URDF_USE_INERTIA_FROM_FILE | pb.URDF_USE_IMPLICIT_CYLINDER | pb.URDF_IGNORE_VISUAL_SHAPES


def load(
    client: int, segments: list[Segment], pose: Pose, fixed: bool, flags: int = 0
) -> tuple[int, dict[str, int]]:
    """A new body, and the index of each segment's link. The root's is -1."""
    rigid = len(segments) == 1  # such a body costs less, and nothing while it lies alone and still
    with TemporaryDirectory() as folder:
        body = pb.loadURDF(
            str(_write(segments, Path(folder))),
            pose.position,
            pose.quat_xyzw,
            useMaximalCoordinates=rigid,
            useFixedBase=fixed,
            flags=FLAGS | flags | (pb.URDF_ENABLE_SLEEPING if rigid else 0),
            physicsClientId=client,
        )
    links = {segments[0].name: -1}
    for link in range(len(segments) - 1):
        links[segments[int(pb.getJointInfo(body, link, physicsClientId=client)[1])].name] = link
    return int(body), links


def _write(segments: list[Segment], folder: Path) -> Path:
    """A URDF whose links and joints are named by their segment's index."""
    numbers = {segment.name: str(index) for index, segment in enumerate(segments)}
    links = []
    joints = []
    meshes = {}
    for segment in segments:
        name = numbers[segment.name]
        shapes = tuple(solid for solid in segment.solids if isinstance(solid, Shape))
        hulls = [solid for solid in segment.solids if isinstance(solid, Hull)]
        links.append(Link(name, shapes, segment.mass or 1e-6, *segment.inertial()))
        meshes[name] = tuple(_write_hull(hull, folder / f"{name}-{i}.obj") for i, hull in enumerate(hulls))
        if joint := segment.joint:
            joints.append(evolve(joint, name=name, parent=numbers[joint.parent], child=name, mimic=None))
    save(Urdf("model", tuple(links), tuple(joints), {}, meshes), folder / "model.urdf")
    return folder / "model.urdf"


def _write_hull(hull: Hull, path: Path) -> Mesh:
    """PyBullet takes the hull of the vertices that faces use, so any faces will do."""
    corners = np.arange(1, len(hull.points) - 1)[:, None] + (0, 1, 2)
    with path.open("w") as file:
        np.savetxt(file, hull.points, "v %.6f %.6f %.6f")
        np.savetxt(file, corners, "f %d %d %d")
    return Mesh(path.name)
