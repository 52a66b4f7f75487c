"""A ray caster that needs no GL: coloured triangles in, a colour, a depth and a part for each pixel out."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from attrs import field, frozen
from numpy.typing import NDArray

from pyrua.body.meshes import Faces
from pyrua.motion.transforms import Array, apply, inverse, unit
from pyrua.specs import Camera, Vec3

Indices = NDArray[np.int32]

NEAR = 0.005


@frozen(eq=False)
class Part:
    """Triangles of one colour (each channel from 0 to 1), at `pose` (4, 4) in the world."""

    vertices: Array
    faces: Faces
    color: Vec3
    pose: Array = field(factory=lambda: np.eye(4))


@frozen
class Light:
    """`direction` points at the lamp, in the world. `ambient` is the brightness of an unlit face."""

    direction: Vec3 = (0.35, -0.45, 0.8)
    color: Vec3 = (1.0, 1.0, 1.0)
    ambient: float = 0.45
    background: Vec3 = (0.93, 0.94, 0.96)


@frozen(eq=False)
class Rendering:
    """`rgb` is (height, width, 3). Where nothing is seen, `depth` (metres along z) is 0 and `part` -1."""

    rgb: NDArray[np.uint8]
    depth: NDArray[np.float32]
    part: Indices


def render(
    parts: Sequence[Part], camera: Camera, pose: Array, light: Light | None = None, stride: int = 4
) -> Rendering:
    """What a camera at `pose` in the world sees.

    Rays are cast every `stride` pixels, a power of two, and in between only where the picture changes. So
    something thinner than that may show gaps; with a stride of 1 nothing does.
    """
    light, view = light or Light(), inverse(pose)
    starts = np.cumsum([0, *(len(part.vertices) for part in parts)])
    vertices = np.vstack([np.zeros((0, 3)), *(apply(view @ part.pose, part.vertices) for part in parts)])
    faces = np.vstack([np.zeros((0, 3), int), *(p.faces + s for p, s in zip(parts, starts, strict=False))])
    owners = np.repeat(np.arange(len(parts), dtype=np.int32), [len(part.faces) for part in parts])
    hits = _first_hits(vertices, faces, camera, stride).astype(np.intp)

    # All else is worked out once for each triangle. A miss, -1, finds the last row of each table.
    a, b, c = vertices[faces.T]
    normals = np.cross(b - a, c - a)
    offsets = np.einsum("ij,ij->i", normals, a)
    colors = np.array([part.color for part in parts]).reshape(-1, 3)[owners]
    facing = unit(normals) * -np.sign(offsets)[:, None]
    shaded = colors * _brightness(facing, view[:3, :3] @ unit(light.direction), light.ambient) * light.color
    palette = np.clip(np.vstack([shaded, light.background]) * 255 + 0.5, 0, 255).astype(np.uint8)
    planes = normals / np.where(offsets == 0, np.inf, offsets)[:, None]
    return Rendering(
        palette.take(hits, axis=0), _depth(planes, hits, camera), np.append(owners, np.int32(-1)).take(hits)
    )


def _brightness(normals: Array, lamp: Array, ambient: float) -> Array:
    """A soft lamp, and a weaker one at the camera, so that no two faces of a box look alike."""
    lit = 0.75 * np.maximum(normals @ lamp + 0.3, 0) / 1.3 + 0.3 * np.abs(normals[:, 2])
    return np.asarray(ambient + (1 - ambient) * lit[:, None])


def _depth(planes: Array, hits: NDArray[np.intp], camera: Camera) -> NDArray[np.float32]:
    """Points p of a triangle have plane . p = 1, so a ray (x, y, 1) meets it at 1 / (plane . ray)."""
    x, y = _slopes(camera, *camera.size)
    a, b, c = np.vstack([planes, (0, 0, np.inf)]).T.astype(np.float32, order="C")
    reciprocal = c.take(hits)
    reciprocal += a.take(hits) * x
    reciprocal += b.take(hits) * y[:, None]
    return np.asarray(1 / np.maximum(reciprocal, 1e-3))


def _slopes(camera: Camera, width: int, height: int) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """The x of each column's rays and the y of each row's, at z = 1."""
    (fx, fy), (cx, cy) = camera.focal, camera.center
    return ((np.arange(width) - cx) / fx).astype(np.float32), ((np.arange(height) - cy) / fy).astype(
        np.float32
    )


@cache
def _device() -> Any:
    from embreex.rtcore import EmbreeDevice

    return EmbreeDevice()


def _first_hits(vertices: Array, faces: NDArray[np.integer], camera: Camera, stride: int) -> Indices:
    """The triangle that each pixel sees, or -1, for vertices in the camera's frame."""
    from embreex.mesh_construction import TriangleMesh
    from embreex.rtcore_scene import EmbreeScene

    width, height = camera.size
    if len(faces) == 0:
        return np.full((height, width), -1, np.int32)
    scene = EmbreeScene(_device(), robust=True)
    TriangleMesh(scene, vertices.astype(np.float32), faces.astype(np.int32))
    x, y = _slopes(camera, -(-width // stride) * stride + 1, -(-height // stride) * stride + 1)
    ahead = vertices[vertices[:, 2] > NEAR]
    pixels = ahead[:, :2] / ahead[:, 2:] * camera.focal + camera.center
    corners = pixels[((pixels >= 0) & (pixels < camera.size)).all(axis=1)].astype(int)

    hits = np.empty((len(y[::stride]), len(x[::stride])), np.int32)
    unsure = np.ones(hits.shape, bool)
    while True:
        chosen = np.flatnonzero(unsure)
        rows, columns = np.divmod(chosen, hits.shape[1])
        rays = np.ones((len(chosen), 3), np.float32)
        rays[:, 0], rays[:, 1] = x[::stride][columns], y[::stride][rows]
        if len(rays):
            hits.put(chosen, scene.run(rays * np.float32(NEAR), rays))
        if stride == 1:
            return hits[:height, :width]
        hits, unsure = _subdivide(hits, corners // stride)
        stride //= 2


def _subdivide(hits: Indices, corners: NDArray[np.integer]) -> tuple[Indices, NDArray[np.bool_]]:
    """A grid twice as fine, and its new points that need a ray.

    Triangles are convex, so a point between two hits on one triangle is on it too. Something nearer may
    hide it, but then a neighbouring hit differs, or the cell holds one of the vertices `corners` (u, v).
    """
    first = hits[:-1, :-1]
    mixed = (first != hits[1:, :-1]) | (first != hits[:-1, 1:]) | (first != hits[1:, 1:])
    mixed[corners[:, 1], corners[:, 0]] = True
    finer = np.empty((2 * hits.shape[0] - 1, 2 * hits.shape[1] - 1), np.int32)
    finer[::2, ::2], finer[::2, 1::2] = hits, hits[:, :-1]
    finer[1::2] = finer[:-1:2]
    unsure = np.zeros(finer.shape, bool)
    unsure[1::2, 1::2] = unsure[:-1:2, 1::2] = unsure[1::2, :-1:2] = mixed
    unsure[2::2, 1::2] |= mixed
    unsure[1::2, 2::2] |= mixed
    return finer, unsure
