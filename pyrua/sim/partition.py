"""Exact convex pieces of a small closed mesh, by binary space partition along its own faces.

An approximate decomposition narrows a hole by a millimetre or two, which is all the play that a peg has.
"""

from collections.abc import Iterator

import numpy as np

from pyrua.body.meshes import BOX_CORNERS, BOX_QUADS, Faces, joined
from pyrua.motion.transforms import Array, unit

ON_PLANE = 2e-6  # metres
Face = tuple[Array, Array]  # a polygon's corners (n, 3), and its plane: the outward normal and the offset


def partition(vertices: Array, faces: Faces) -> Iterator[tuple[Array, Faces]]:
    """Closed convex surfaces that fill the mesh. Its faces must turn anticlockwise from outside."""
    corners = vertices[faces]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    corners = corners[np.linalg.norm(normals, axis=1) > 1e-12]
    normals = unit(normals[np.linalg.norm(normals, axis=1) > 1e-12])
    planes = np.column_stack([normals, np.einsum("ij,ij->i", normals, corners[:, 0])])
    middle = (vertices.min(axis=0) + vertices.max(axis=0)) / 2
    box = list((middle + BOX_CORNERS * np.ptp(vertices, axis=0))[BOX_QUADS])
    pending = [(box, list(zip(corners, planes, strict=True)))]
    while pending:
        cell, surface = pending.pop()
        if not surface:
            yield joined((polygon, _fan(len(polygon))) for polygon in cell)
            continue
        plane = _best_plane(surface)
        # Behind a face is solid, and before it is empty, wherever no other face says otherwise.
        for side, solid in (plane, True), (-plane, False):
            left = [(part, own) for polygon, own in surface if (part := _behind(polygon, side)) is not None]
            if (left or solid) and (part_of_cell := _clipped(cell, side)):
                pending.append((part_of_cell, left))


def _best_plane(surface: list[Face]) -> Array:
    """A face's plane that has nothing before it, or else the one that cuts the fewest other faces."""
    planes = np.array([plane for _, plane in surface])
    starts = np.cumsum([0, *(len(polygon) for polygon, _ in surface[:-1])])
    heights = np.vstack([polygon for polygon, _ in surface]) @ planes[:, :3].T - planes[:, 3]
    before = np.maximum.reduceat(heights, starts) > ON_PLANE
    behind = np.minimum.reduceat(heights, starts) < -ON_PLANE
    return np.asarray(planes[((before & behind).sum(axis=0) + before.any(axis=0)).argmin()])


def _behind(polygon: Array, plane: Array) -> Array | None:
    """The part of a convex polygon that is behind a plane. One that lies in the plane has none."""
    heights = polygon @ plane[:3] - plane[3]
    if heights.min() >= -ON_PLANE:
        return None
    if heights.max() <= ON_PLANE:
        return polygon
    kept = []
    for index, height in enumerate(heights):
        last = heights[index - 1]
        if min(last, height) < -ON_PLANE and max(last, height) > ON_PLANE:
            kept.append(polygon[index] + (polygon[index - 1] - polygon[index]) * height / (height - last))
        if height <= ON_PLANE:
            kept.append(polygon[index])
    return np.array(kept)


def _clipped(cell: list[Array], plane: Array) -> list[Array]:
    """The sides of the part of a convex cell that is behind a plane."""
    sides = [part for polygon in cell if (part := _behind(polygon, plane)) is not None]
    if not sides:
        return []
    points = np.vstack(sides)
    rim = points[np.abs(points @ plane[:3] - plane[3]) <= ON_PLANE]
    rim = rim[np.unique(rim.round(7), axis=0, return_index=True)[1]]
    if len(rim) < 3:
        return sides
    spokes = rim - rim.mean(axis=0)
    angles = np.arctan2(spokes @ np.cross(plane[:3], spokes[0]), spokes @ spokes[0])
    return [*sides, rim[np.argsort(angles)]]


def _fan(corners: int) -> Faces:
    return np.array([(0, index, index + 1) for index in range(1, corners - 1)], np.int32)
