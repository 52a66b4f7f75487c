"""Which triangle each pixel sees, by Embree's ray casting."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyrua.body.meshes import Faces
from pyrua.motion.transforms import Array
from pyrua.specs import Camera

Indices = NDArray[np.int32]
Floats = NDArray[np.float32]

# Given four triangles (4, n), or -1, whether they are on one smooth surface.
Alike = Callable[[Indices], NDArray[np.bool_]]

NEAR = 0.005


def ray_slopes(camera: Camera, width: int, height: int) -> tuple[Floats, Floats]:
    """The x of each column's rays and the y of each row's, at z = 1."""
    x = (np.arange(width) - camera.center[0]) / camera.focal[0]
    y = (np.arange(height) - camera.center[1]) / camera.focal[1]
    return x.astype(np.float32), y.astype(np.float32)


@cache
def _device() -> Any:
    from embreex.rtcore import EmbreeDevice

    return EmbreeDevice()


class RayCaster:
    """Casts rays at one or more triangles, whose `vertices` are in the world.

    It is quicker if it need not be `watertight`, and may let a rare ray slip between two triangles.
    """

    def __init__(self, vertices: Array, faces: Faces, watertight: bool = True) -> None:
        from embreex.mesh_construction import TriangleMesh
        from embreex.rtcore_scene import EmbreeScene

        self._vertices = vertices.T.astype(np.float32, order="C")
        self._scene = EmbreeScene(_device(), robust=watertight)
        TriangleMesh(self._scene, vertices.astype(np.float32), faces.astype(np.int32))

    def blocked(self, origins: Floats, direction: Array, reach: float) -> NDArray[np.bool_]:
        """Whether a triangle lies within `reach` of each point (n, 3), in one direction."""
        rays = np.tile(direction.astype(np.float32), (len(origins), 1))
        lengths = np.full(len(origins), reach, np.float32)
        return np.asarray(self._scene.run(origins, rays, dists=lengths, query="OCCLUDED") != -1)

    def first_hits(
        self, camera: Camera, pose: Array, stride: int, near: float, alike: Alike | None
    ) -> Indices:
        """The triangle that each pixel sees beyond the depth `near`, or -1.

        A pixel between triangles that are `alike` gets no ray of its own, and takes a neighbour's triangle.
        """
        width, height = camera.size
        x, y = ray_slopes(camera, -(-width // stride) * stride + 1, -(-height // stride) * stride + 1)
        turn = pose[:3, :3].T.astype(np.float32)
        eye = pose[:3, 3].astype(np.float32)
        right, down, ahead = turn @ (self._vertices - eye[:, None])
        ahead = np.where(ahead > near, ahead, np.nan)
        u = right / ahead * camera.focal[0] + camera.center[0]
        v = down / ahead * camera.focal[1] + camera.center[1]
        within = (u >= 0) & (u < width) & (v >= 0) & (v < height)
        corners = np.array([v[within], u[within]], int)

        hits = np.empty((len(y[::stride]), len(x[::stride])), np.int32)
        unsure = np.ones(hits.shape, bool)
        while True:
            chosen = np.flatnonzero(unsure)
            rows, columns = np.divmod(chosen, hits.shape[1])
            if len(chosen):
                rays = (x[::stride, None] * turn[0] + turn[2]).take(columns, axis=0)
                rays += (y[::stride, None] * turn[1]).take(rows, axis=0)
                origins = rays * np.float32(near) + np.tile(eye, (len(rays), 1))
                hits.put(chosen, self._scene.run(origins, rays))
            if stride == 1:
                return hits[:height, :width]
            hits, unsure = _subdivide(hits, corners // stride, alike if stride == 2 else None)
            stride //= 2


def _subdivide(
    hits: Indices, corners: NDArray[np.integer], alike: Alike | None
) -> tuple[Indices, NDArray[np.bool_]]:
    """A grid twice as fine, and its new points that need a ray.

    Triangles are convex, so a point between two hits on one triangle is on it too. Something nearer may
    hide it, but then a neighbouring hit differs, or the cell holds one of the vertices `corners` (v, u).
    """
    first = hits[:-1, :-1]
    mixed = (first != hits[1:, :-1]) | (first != hits[:-1, 1:]) | (first != hits[1:, 1:])
    mixed[corners[0], corners[1]] = True
    if alike:
        rows, columns = np.divmod(np.flatnonzero(mixed), mixed.shape[1])
        width = hits.shape[1]
        mixed[rows, columns] = ~alike(hits.take(rows * width + columns + [[0], [1], [width], [width + 1]]))
    finer = np.empty((2 * hits.shape[0] - 1, 2 * hits.shape[1] - 1), np.int32)
    finer[::2, ::2], finer[::2, 1::2] = hits, hits[:, :-1]
    finer[1::2] = finer[:-1:2]
    unsure = np.zeros(finer.shape, bool)
    unsure[1::2, 1::2] = unsure[:-1:2, 1::2] = unsure[1::2, :-1:2] = mixed
    unsure[2::2, 1::2] |= mixed
    unsure[1::2, 2::2] |= mixed
    return finer, unsure
