"""Convex pieces of any solid, which is what physics engines collide."""

import hashlib
import uuid
from functools import lru_cache
from itertools import islice, pairwise
from typing import Any

import numpy as np
from attrs import evolve, frozen

from pyrua._util.paths import home
from pyrua.body.meshes import SIDES, Faces, Geometry, Lathe, triangles
from pyrua.errors import PyruaError
from pyrua.motion.transforms import Array, apply, to_matrix, unit
from pyrua.sim.partition import partition
from pyrua.specs import Mesh, Pose, Shape

Piece = tuple[Array, Faces]

METHOD = 1  # part of the cache's key; raise it with any change to the pieces
VHACD: dict[str, Any] = {"resolution": 150_000, "maxRecursionDepth": 8, "maxConvexHulls": 48}
MAX_SHELLS = 64  # a mesh of more separate shells than this is decomposed as one
FLAT = 2e-5  # metres by which a vertex of a convex shell may lie outside a face
MAX_EXACT_FACES, MAX_EXACT_PIECES = 1500, 150
SLIVER = 1e-12  # cubic metres
THINNEST = 5e-4
STAVES = 24  # pieces round a vessel's wall


@frozen(eq=False)
class Hull:
    """The convex hull of `points` (n, 3)."""

    points: Array


def convex_solids(geometry: Geometry) -> list[Shape | Hull]:
    if isinstance(geometry, Shape):
        return [geometry]
    if isinstance(geometry, Lathe):
        return [Hull(apply(to_matrix(geometry.pose), points)) for points in _lathe_pieces(geometry)]
    return [Hull(_thickened(np.unique(vertices.round(7), axis=0))) for vertices, _ in mesh_pieces(geometry)]


def _lathe_pieces(lathe: Lathe) -> list[Array]:
    outside = np.array(lathe.profile)
    circle = np.arange(SIDES) * 2 * np.pi / SIDES
    if not lathe.wall:
        (run, rise), (next_run, next_rise) = np.diff(outside[:-1], axis=0).T, np.diff(outside[1:], axis=0).T
        waists = 1 + np.flatnonzero(run * next_rise - rise * next_run < 0)
        cuts = [0, *waists, len(outside) - 1]
        return [_swept(outside[low : high + 1], circle) for low, high in pairwise(cuts)]
    inside = lathe.inside
    bands = [np.vstack([outside[i : i + 2], inside[i : i + 2]]) for i in range(len(outside) - 1)]
    sectors = list(pairwise(np.linspace(0, 2 * np.pi, STAVES + 1)))
    bottom = _swept(np.array([outside[0], inside[0]]), circle)
    return [bottom, *(_swept(band, np.array(sector)) for band in bands for sector in sectors)]


def _swept(profile: Array, angles: Array) -> Array:
    radii, heights = profile.T[:, :, None]
    points = np.broadcast_arrays(radii * np.cos(angles), radii * np.sin(angles), heights)
    return np.stack(points, axis=-1).reshape(-1, 3)


def _thickened(points: Array) -> Array:
    """A flat piece has no hull, so it is given a little depth."""
    normal = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)[2][-1]
    if np.ptp(points @ normal) >= THINNEST:
        return points
    return np.vstack([points + normal * THINNEST / 2, points - normal * THINNEST / 2])


def mesh_pieces(mesh: Mesh) -> list[Piece]:
    """Closed convex surfaces that together fill a mesh. They are worked out once, and kept on disk."""
    pose = to_matrix(mesh.pose)
    return [(apply(pose, vertices), faces) for vertices, faces in _cached_pieces(evolve(mesh, pose=Pose()))]


@lru_cache(maxsize=256)
def _cached_pieces(mesh: Mesh) -> list[Piece]:
    vertices, faces = triangles(mesh)
    digest = hashlib.sha256(repr((METHOD, VHACD)).encode() + vertices[faces].tobytes()).hexdigest()
    path = home() / "cache" / "convex" / f"{digest[:24]}.npz"
    if not path.is_file():
        pieces = _decompose(vertices, faces)
        if not pieces:
            raise PyruaError(f"the mesh file {mesh.path} has no volume to collide with")
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f"{uuid.uuid4().hex}.npz")
        np.savez(draft, *(array for piece in pieces for array in piece))
        draft.replace(path)
    with np.load(path) as stored:
        arrays = list(stored.values())
    return list(zip(arrays[::2], arrays[1::2], strict=True))


def _decompose(vertices: Array, faces: Faces) -> list[Piece]:
    """Simple closed shells, as CAD gives, stay exact. V-HACD splits the rest."""
    from vhacdx import compute_vhacd

    vertices, welded = np.unique(vertices.round(7), axis=0, return_inverse=True)
    faces = welded.ravel()[faces].astype(np.int32)
    labels = _shell_labels(len(vertices), faces)
    pieces: list[Piece] = []
    concave = np.ones(len(faces), bool)
    if len(shells := np.unique(labels)) <= MAX_SHELLS:
        for shell in shells:
            if exact := _exact_pieces(vertices, faces[labels == shell]):
                pieces += exact
                concave[labels == shell] = False
    if concave.any():
        used, rest = np.unique(faces[concave], return_inverse=True)
        polygons = np.insert(rest.reshape(-1, 3), 0, 3, axis=1).ravel().astype(np.uint32)
        hulls = compute_vhacd(vertices[used], polygons, asyncACD=False, **VHACD)
        pieces += [(points, sides.astype(np.int32)) for points, sides in hulls if len(points) > 3]
    return pieces


def _shell_labels(count: int, faces: Faces) -> Faces:
    """For each face, the lowest vertex that it is connected to."""
    labels = np.arange(count, dtype=np.int32)
    while ((corners := labels[faces]) != corners[:, :1]).any():
        np.minimum.at(labels, corners, corners.min(axis=1, keepdims=True))
        while (labels != labels[labels]).any():
            labels = labels[labels]
    return np.asarray(corners[:, 0])


def _exact_pieces(vertices: Array, faces: Faces) -> list[Piece]:
    """A closed shell itself if it is convex, or else its partition if that is small. Otherwise nothing."""
    used, renumbered = np.unique(faces, return_inverse=True)
    points = vertices[used]
    faces = renumbered.reshape(-1, 3).astype(np.int32)
    edges = np.stack([faces, np.roll(faces, 1, axis=1)]).reshape(2, -1).astype(np.int64)
    forward, backward = np.sort(edges * len(points) + edges[::-1])
    if (forward != backward).any() or abs(volume := _volume((points, faces))) < SLIVER:
        return []
    faces = faces if volume > 0 else faces[:, ::-1]
    if _is_convex(points, faces):
        return [(points, faces)]
    if len(faces) > MAX_EXACT_FACES:
        return []
    pieces = list(islice((p for p in partition(points, faces) if _volume(p) > SLIVER), MAX_EXACT_PIECES + 1))
    fills = abs(sum(map(_volume, pieces)) / abs(volume) - 1) < 0.01
    return pieces if fills and len(pieces) <= MAX_EXACT_PIECES else []


def _volume(piece: Piece) -> float:
    vertices, faces = piece
    return float(np.linalg.det(vertices[faces]).sum() / 6)


def _is_convex(points: Array, faces: Faces) -> bool:
    a, b, c = points[faces.T]
    normals = unit(np.cross(b - a, c - a))
    offsets = (normals * a).sum(axis=1)
    batches = (slice(start, start + 64) for start in range(0, len(faces), 64))
    return all(((points @ normals[rows].T).max(axis=0) <= offsets[rows] + FLAT).all() for rows in batches)
