"""The volume, centre of mass and inertia of solids of even density."""

from collections.abc import Iterable

import numpy as np

from pyrua.body.meshes import Geometry, triangles
from pyrua.motion.transforms import Array
from pyrua.sim.convex import mesh_pieces
from pyrua.specs import Mesh


def point_inertia(point: Array) -> Array:
    """The inertia (3, 3) about the origin of a unit mass at `point`."""
    return np.asarray(point @ point * np.eye(3) - np.outer(point, point))


def mass_properties(geometries: Iterable[Geometry]) -> tuple[float, Array, Array]:
    """The volume, its centre, and the inertia (3, 3) of a unit mass about that.

    A mesh file is measured by its convex pieces, since a scan is seldom watertight.
    """
    closed = [
        surface
        for geometry in geometries
        for surface in (mesh_pieces(geometry) if isinstance(geometry, Mesh) else [triangles(geometry)])
    ]
    # Each triangle makes a tetrahedron with the origin, whose signed moments add up to the solid's.
    corners = np.concatenate([vertices[faces] for vertices, faces in closed])
    volumes = np.linalg.det(corners) / 6
    sums = corners.sum(axis=1)
    volume = float(volumes.sum())
    center = volumes @ sums / 4 / volume
    products = np.einsum("n,nki,nkj->ij", volumes, corners, corners) + (volumes * sums.T) @ sums
    covariance = products / 20 / volume - np.outer(center, center)
    return volume, center, np.trace(covariance) * np.eye(3) - covariance
