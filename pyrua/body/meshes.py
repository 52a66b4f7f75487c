"""Triangles for shapes and mesh files."""

from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyrua.errors import PyruaError
from pyrua.motion.transforms import Array, apply, to_matrix
from pyrua.specs import Mesh, Shape

Faces = NDArray[np.int32]

SIDES = 24
CAP_RINGS = 5
BOX_CORNERS = np.array([(x, y, z) for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (-0.5, 0.5)])
BOX_QUADS = np.array([(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)])


@lru_cache(maxsize=2048)
def triangles(geometry: Shape | Mesh) -> tuple[Array, Faces]:
    """Vertices (n, 3) with scale and pose applied, and faces (m, 3) that turn anticlockwise from outside.

    The arrays are shared between callers, and so are read-only.
    """
    vertices, faces = _load(geometry) if isinstance(geometry, Mesh) else _tessellate(geometry)
    vertices, faces = apply(to_matrix(geometry.pose), vertices), faces.astype(np.int32)
    vertices.flags.writeable = faces.flags.writeable = False
    return vertices, faces


def _tessellate(shape: Shape) -> tuple[Array, Faces]:
    if shape.kind == "box":
        return BOX_CORNERS * shape.size, _split(BOX_QUADS)
    radius, half = shape.size[0] / 2, shape.size[2] / 2
    if shape.kind == "cylinder":
        return _revolve(np.array([(0, -half), (radius, -half), (radius, half), (0, half)]))
    angles = np.linspace(0, np.pi / 2, CAP_RINGS + 1)
    cap = np.column_stack([radius * np.cos(angles), half + radius * np.sin(angles)])
    return _revolve(np.vstack([cap[::-1] * (1, -1), cap if half > 0 else cap[1:]]))


def _revolve(profile: Array) -> tuple[Array, Faces]:
    """The solid swept by (radius, z) points that run from the axis at the bottom to the axis at the top."""
    angles = np.arange(SIDES) * 2 * np.pi / SIDES
    radii, heights = profile[1:-1, :1], profile[1:-1, 1:]
    rings = np.stack(np.broadcast_arrays(radii * np.cos(angles), radii * np.sin(angles), heights), axis=-1)
    vertices = np.vstack([(0, 0, profile[0, 1]), rings.reshape(-1, 3), (0, 0, profile[-1, 1])])
    grid = np.clip(np.arange(len(profile) * SIDES) - SIDES + 1, 0, len(vertices) - 1).reshape(-1, SIDES)
    after = np.roll(grid, -1, axis=1)
    faces = _split(np.stack([grid[:-1], after[:-1], after[1:], grid[1:]], axis=-1).reshape(-1, 4))
    return vertices, faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)]


def _split(quads: NDArray[np.integer]) -> Faces:
    return quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3).astype(np.int32)


def _load(mesh: Mesh) -> tuple[Array, Faces]:
    import trimesh

    if not Path(mesh.path).is_file():
        raise PyruaError(f"the mesh file {mesh.path} does not exist")
    try:
        scene = trimesh.load_scene(mesh.path)
        solid: Any = (scene.convert_units("meters") if scene.units else scene).to_mesh()
    except Exception as error:  # each format's parser raises its own kinds
        raise PyruaError(f"cannot read the mesh file {mesh.path}: {error}") from error
    if len(solid.faces) == 0:
        raise PyruaError(f"the mesh file {mesh.path} holds no triangles")
    mirrored = np.prod(mesh.scale) < 0
    return np.array(solid.vertices) * mesh.scale, np.array(solid.faces[:, :: -1 if mirrored else 1])
