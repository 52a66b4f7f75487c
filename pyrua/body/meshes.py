"""Triangles for shapes and mesh files."""

from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from attrs import field, frozen
from numpy.typing import NDArray

from pyrua.errors import PyruaError
from pyrua.motion.transforms import Array, apply, to_matrix, unit
from pyrua.specs import Mesh, Pose, Shape

Faces = NDArray[np.int32]

SIDES = 24
CAP_RINGS = 5
BOX_CORNERS = np.array([(x, y, z) for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (-0.5, 0.5)])
BOX_QUADS = np.array([(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)])


@frozen
class Lathe:
    """A solid of revolution about z. `profile` is its outside, as (radius, z) from the bottom up.

    With a `wall` it is a vessel of that thickness, open at the top.
    """

    profile: tuple[tuple[float, float], ...]
    wall: float | None = None
    pose: Pose = field(factory=Pose)

    @property
    def inside(self) -> Array:
        """The (radius, z) of a vessel's inner surface, a row for each point of the profile."""
        outside = np.array(self.profile)
        wall = self.wall or 0.0
        along = unit(np.gradient(outside, axis=0))
        inside = outside + wall * along[:, ::-1] * (-1, 1)
        inside[0, 1] = outside[0, 1] + wall
        return np.asarray(inside)


Geometry = Shape | Mesh | Lathe


@lru_cache(maxsize=2048)
def triangles(geometry: Geometry) -> tuple[Array, Faces]:
    """Vertices (n, 3) with scale and pose applied, and faces (m, 3) that turn anticlockwise from outside.

    The arrays are shared between callers, and so are read-only.
    """
    vertices, faces = _load(geometry) if isinstance(geometry, Mesh) else _tessellate(geometry)
    vertices, faces = apply(to_matrix(geometry.pose), vertices), faces.astype(np.int32)
    vertices.flags.writeable = faces.flags.writeable = False
    return vertices, faces


def _tessellate(shape: Shape | Lathe) -> tuple[Array, Faces]:
    if isinstance(shape, Lathe):
        outline = np.vstack([shape.profile, shape.inside[::-1]] if shape.wall else [shape.profile])
        return _revolve(np.vstack([(0, outline[0, 1]), outline, (0, outline[-1, 1])]))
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


def read_meshes(path: str, materials: bool = False) -> list[Any]:
    """The `trimesh.Trimesh` objects in a file, in metres and in the file's frame."""
    import trimesh

    if not Path(path).is_file():
        raise PyruaError(f"the mesh file {path} does not exist")
    try:
        scene = trimesh.load_scene(path, skip_materials=not materials)
        parts = (scene.convert_units("meters") if scene.units else scene).dump()
    except Exception as error:  # each format's parser raises its own kinds
        raise PyruaError(f"cannot read the mesh file {path}: {error}") from error
    meshes = [part for part in parts if isinstance(part, trimesh.Trimesh) and len(part.faces)]
    if not meshes:
        raise PyruaError(f"the mesh file {path} holds no triangles")
    return meshes


def joined(parts: Iterable[tuple[Array, Faces]]) -> tuple[Array, Faces]:
    """Several sets of vertices and faces as one."""
    vertices, faces = zip(*parts, strict=True)
    starts = np.cumsum([0, *map(len, vertices)], dtype=np.int32)
    return np.vstack(vertices), np.vstack([each + start for each, start in zip(faces, starts, strict=False)])


@lru_cache(maxsize=128)
def _read(path: str, stamp: tuple[int, int] | None) -> tuple[Array, Faces]:
    """`stamp` keys the cache, so that a file that has changed is read again."""
    return joined((part.vertices, part.faces) for part in read_meshes(path))


def _load(mesh: Mesh) -> tuple[Array, Faces]:
    status = Path(mesh.path).stat() if Path(mesh.path).is_file() else None
    vertices, faces = _read(mesh.path, status and (status.st_mtime_ns, status.st_size))
    mirrored = np.prod(mesh.scale) < 0
    return np.array(vertices) * mesh.scale, np.array(faces[:, :: -1 if mirrored else 1])
