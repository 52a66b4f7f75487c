"""Thins a mesh by merging the vertices in each cell of a grid, so that no point moves by more than a cell."""

import numpy as np

from pyrua.motion.transforms import Array, unit

FINEST, COARSER = 1000, 1.15  # cells along the longest side, and the step from one grid to the next
STIFFNESS = 0.003  # how strongly a merged vertex keeps to the middle of those that it stands for


def thinned(corners: Array, most: int) -> Array:
    """About `most` triangles (n, 3, 3). A vertex keeps to the planes of its faces, so edges stay sharp."""
    if len(corners) <= most:
        return corners
    points = corners.reshape(-1, 3)
    low = points.min(axis=0)
    cell = np.ptp(points, axis=0).max() / FINEST

    def keys(some: Array) -> Array:
        return np.asarray(np.floor((some - low) / cell) @ (FINEST + 1.0) ** np.arange(3))

    distinct = points[np.unique(keys(points), return_index=True)[1]]
    while len(np.unique(keys(distinct))) > most / 2.2:
        cell *= COARSER
    which = np.unique(keys(points), return_inverse=True)[1]

    def sums(values: Array) -> Array:
        return np.column_stack([np.bincount(which, column) for column in values.T])

    middles = sums(points) / np.bincount(which)[:, None]
    normals = unit(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]) / cell**2).repeat(
        3, 0
    )
    planes = np.stack([sums(normals * normals[:, [axis]]) for axis in range(3)], axis=1)
    planes += STIFFNESS * np.bincount(which)[:, None, None] * np.eye(3)
    pulls = sums(normals * ((points - middles[which]) * normals).sum(axis=1, keepdims=True))
    vertices = middles + np.clip(np.linalg.solve(planes, pulls[..., None])[..., 0], -cell / 2, cell / 2)

    faces = which.reshape(-1, 3)
    faces = faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)]
    return np.asarray(vertices[faces[np.unique(np.sort(faces), axis=0, return_index=True)[1]]])
