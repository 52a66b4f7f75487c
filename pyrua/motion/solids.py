"""Gaps between convex solids, and distances from points to them. Leading axes are batches.

A box, a cylinder and a capsule are all one solid: a box, swept by a disc in its xy plane, then by a ball.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from pyrua.motion.transforms import Array, to_matrix, unit
from pyrua.specs import Pose, Shape


def length(vectors: Array) -> Array:
    return np.asarray(np.sqrt(np.einsum("...i,...i->...", vectors, vectors)))


def local(pose: Array, points: Array) -> Array:
    """Points (..., 3) as seen from poses (..., 4, 4)."""
    return np.asarray(np.einsum("...ij,...i->...j", pose[..., :3, :3], points - pose[..., :3, 3]))


@frozen(eq=False)
class Solids:
    """Poses (..., 4, 4), the box's half extents (..., 3), and the radii of the disc and the ball (...)."""

    pose: Array
    half: Array
    disc: Array
    ball: Array

    @classmethod
    def of(cls, shapes: Sequence[Shape]) -> "Solids":
        size = np.array([shape.size for shape in shapes]).reshape(-1, 3) / 2
        kinds = np.array([shape.kind for shape in shapes], str)
        half = np.where((kinds == "box")[:, None], size, size * (0, 0, 1))
        poses = np.array([to_matrix(shape.pose) for shape in shapes]).reshape(-1, 4, 4)
        return cls(poses, half, size[:, 0] * (kinds == "cylinder"), size[:, 0] * (kinds == "capsule"))

    def __getitem__(self, index: Any) -> "Solids":
        return Solids(self.pose[index], self.half[index], self.disc[index], self.ball[index])

    def take(self, indices: NDArray[np.intp]) -> "Solids":
        """Some of a list of solids. It is several times as fast as indexing."""
        return Solids(
            self.pose.take(indices, 0), self.half.take(indices, 0), self.disc[indices], self.ball[indices]
        )

    def moved(self, pose: Array) -> "Solids":
        return Solids(pose @ self.pose, self.half, self.disc, self.ball)

    @property
    def center(self) -> Array:
        return self.pose[..., :3, 3]

    @property
    def radius(self) -> Array:
        """That of a sphere about the centre which holds the solid."""
        return np.asarray(np.hypot(length(self.half[..., :2]) + self.disc, self.half[..., 2]) + self.ball)

    def bounds(self) -> Shape:
        """The box along the axes that holds all of a list of solids."""
        extent = self.reach(self.pose[:, :3, :3])
        low, high = (self.center - extent).min(axis=0), (self.center + extent).max(axis=0)
        return Shape("box", tuple(high - low), Pose(tuple((low + high) / 2)))

    def reach(self, directions: Array) -> Array:
        """How far each solid extends along unit directions (..., k, 3) of its own frame."""
        box = (np.abs(directions) @ self.half[..., None])[..., 0]
        return np.asarray(box + self.disc[..., None] * length(directions[..., :2]) + self.ball[..., None])

    def farthest(self, directions: Array) -> Array:
        """Each solid's farthest points (n, k, 3) along unit directions (k, 3) of its own frame."""
        own = np.sign(directions) * self.half[:, None] + directions * self.ball[:, None, None]
        own += unit(directions * (1, 1, 0)) * self.disc[:, None, None]
        return np.asarray(own @ np.swapaxes(self.pose[:, :3, :3], 1, 2) + self.center[:, None])

    def distance(self, points: Array) -> Array:
        """From each solid to its point (..., 3). It is not above 0 inside."""
        beyond = np.maximum(np.abs(local(self.pose, points)) - self.half, 0)
        sideways = np.maximum(length(beyond[..., :2]) - self.disc, 0)
        return np.asarray(np.sqrt(sideways**2 + beyond[..., 2] ** 2) - self.ball)

    def nearest(self, points: Array) -> Array:
        """The nearest point of each solid, less its ball, to a point. Both are in the solid's own frame."""
        nearest = np.minimum(np.maximum(points, -self.half), self.half)
        sideways = points[..., :2] - nearest[..., :2]
        nearest[..., :2] += sideways * np.minimum(self.disc / (length(sideways) + 1e-12), 1)[..., None]
        return np.asarray(nearest)

    def core(self) -> "Solids":
        """What is left when each solid is worn away from all sides until it is flat."""
        x, y, z = self.half.T
        wear = np.minimum(np.minimum(x, y) + self.disc, z)
        half = np.maximum(self.half - wear[:, None], 0)
        return Solids(self.pose, half, np.maximum(self.disc - wear, 0), self.ball + wear)


def face_gap(a: Solids, b: Solids) -> Array:
    """A quick lower bound (n,) on `gap`: the widest separation along the normal of a face of either solid.

    A round side's normal is taken where it faces the other solid's centre.
    """
    # NumPy is fastest with the batch last.
    poses = np.array([a.pose[:, :3].T, b.pose[:, :3].T])  # (solid, column, row, n)
    half = np.array([a.half.T, b.half.T])
    disc = np.array([a.disc, b.disc])
    balls = a.ball + b.ball
    turn = np.einsum("ikn,jkn->ijn", poses[0, :3], poses[1, :3])
    axes = np.array([turn, turn.swapaxes(0, 1)])  # (solid, own axis, in the other's frame, n)
    offsets = np.einsum("sikn,kn->sin", poses[:, :3], poses[1, 3] - poses[0, 3])
    apart = np.abs(offsets) - half
    if disc.any() or balls.any():
        radii = np.sqrt(offsets[:, 0] ** 2 + offsets[:, 1] ** 2)
        outward = offsets[:, :2] / np.maximum(radii, 1e-12)[:, None]
        sides = radii - np.einsum("sin,sin->sn", np.abs(outward), half[:, :2]) - disc
        apart[:, :2] -= disc[:, None]
        apart = np.concatenate([apart, np.where(radii > 1e-9, sides, -np.inf)[:, None]], axis=1)
        axes = np.concatenate([axes, np.einsum("sin,sijn->sjn", outward, axes[:, :2])[:, None]], axis=1)
        apart -= disc[::-1, None] * np.sqrt(axes[:, :, 0] ** 2 + axes[:, :, 1] ** 2)
    apart -= np.einsum("sijn,sjn->sin", np.abs(axes), half[::-1])
    return np.asarray(apart.max(axis=(0, 1)) - balls)


def gap(a: Solids, b: Solids) -> Array:
    """The distance (n,) between pairs of solids, negative by the depth of an overlap. It never errs high.

    It is the widest separation along any of a few directions: the solids' axes, the normals to pairs of
    axes, and the lines met while hopping between nearest points, first of the cores, which still give a
    direction when the solids overlap.
    """
    turn = np.swapaxes(a.pose[:, :3, :3], 1, 2) @ b.pose[:, :3, :3]  # everything is in the frame of a
    offset = on_b = local(a.pose, b.center)
    hops = []
    for first, second in [(a.core(), b.core())] * 3 + [(a, b)] * 2:
        on_a = first.nearest(on_b)
        in_b = second.nearest(np.einsum("nij,ni->nj", turn, on_a - offset))
        on_b = offset + np.einsum("nij,nj->ni", turn, in_b)
        hops.append(on_b - on_a)
    axes, own = np.swapaxes(turn, 1, 2), np.broadcast_to(np.eye(3), turn.shape)
    normals = (axes @ _CROSS_WITH_AXES).reshape(-1, 9, 3)
    lines = np.concatenate([own, axes, normals, np.stack(hops[2:], axis=1)], axis=1)
    lines[length(lines) < 1e-9] = (0, 0, 1)
    lines /= length(lines)[..., None]
    apart = np.abs(lines @ offset[..., None])[..., 0] - a.reach(lines) - b.reach(lines @ turn)
    return np.asarray(apart.max(axis=1))


_CROSS_WITH_AXES = np.cross(np.eye(3)[:, None], np.eye(3)).reshape(3, 9)
