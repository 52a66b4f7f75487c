"""Encloses triangles in a few boxes and cylinders, cutting them with planes where that saves most volume."""

import cv2
import numpy as np
from attrs import frozen

from pyrua.motion.transforms import Array, to_matrix, to_pose, transform, vec3
from pyrua.specs import Shape

SKIN = 0.003  # added to every size when volumes are compared, so that flat pieces are not free
THINNEST = 0.001
PRICE = 0.03  # the share of volume that one more shape must save
SAMPLES = 1500
DIRECTIONS = np.random.default_rng(0).normal(size=(400, 3))


def volume(shape: Shape) -> float:
    return float(np.prod(np.add(shape.size, SKIN))) * (1 if shape.kind == "box" else np.pi / 4)


def sample(corners: Array, count: int = SAMPLES) -> Array:
    """Points (count, 3) spread evenly over triangles (n, 3, 3), the same each time."""
    random = np.random.default_rng(0)
    sides = corners[:, 1:] - corners[:, :1]
    areas = (np.linalg.norm(np.cross(sides[:, 0], sides[:, 1]), axis=1) + 1e-15).cumsum()
    chosen = corners[np.searchsorted(areas, (np.arange(count) + 0.5) / count * areas[-1])]
    return np.asarray(np.einsum("ni,nij->nj", random.dirichlet(np.ones(3), count), chosen))


def box_along(points: Array, axes: Array) -> Shape:
    """The box around points whose edges are the columns of `axes`."""
    seen = axes.T @ points.T
    low = seen.min(axis=1)
    high = seen.max(axis=1)
    return Shape(
        "box", vec3(np.maximum(high - low, THINNEST)), to_pose(transform(axes @ (low + high) / 2, axes))
    )


def enclose(points: Array, axes: Array, round_too: bool = True) -> Shape:
    """The least box or cylinder that stands along one of `axes` or of the points' own principal axes."""
    every = points
    points = _outermost(points)
    own = np.linalg.eigh(np.cov(every[:: len(every) // SAMPLES + 1].T, bias=True))[1]
    best = box_along(points, axes)
    least = 0.95 * volume(best)
    for frame in (
        np.roll(each, shift, axis=1) for each in (axes, own * np.linalg.det(own)) for shift in range(3)
    ):
        seen = points @ frame
        outline = cv2.convexHull((seen[:, :2] * 1000).astype(np.float32))
        angle = np.radians(cv2.minAreaRect(outline)[2])
        c = np.cos(angle)
        s = np.sin(angle)
        shapes = [box_along(points, frame @ [(c, -s, 0), (s, c, 0), (0, 0, 1)])]
        if round_too:
            middle = np.divide(cv2.minEnclosingCircle(outline)[0], 1000)
            shapes.append(_cylinder_along(points, frame, middle))
        for shape in shapes:
            if volume(shape) < least:
                best = shape
                least = volume(shape)
    pose = to_matrix(best.pose)
    if best.kind == "box":
        return box_along(every, pose[:3, :3])
    return _cylinder_along(every, pose[:3, :3], (pose[:3, 3] @ pose[:3, :3])[:2])


def _cylinder_along(points: Array, axes: Array, middle: Array) -> Shape:
    """The cylinder around points that stands along the last of `axes`, at `middle` on the other two."""
    seen = points @ axes
    width = 2 * np.linalg.norm(seen[:, :2] - middle, axis=1).max()
    low = seen[:, 2].min()
    high = seen[:, 2].max()
    pose = to_pose(transform(axes @ (*middle, (low + high) / 2), axes))
    return Shape("cylinder", vec3(np.maximum((width, width, high - low), THINNEST)), pose)


def _outermost(points: Array) -> Array:
    """Few points with nearly the hull of many, so that trying shapes on them is quick."""
    few = points[:: len(points) // 6000 + 1]
    return np.asarray(few[np.unique((DIRECTIONS @ few.T).argmax(axis=1))])


def cut(corners: Array, normal: Array, level: float) -> tuple[Array, Array]:
    """The triangles below a plane and those above it. Those that cross it are split."""
    heights = corners @ normal - level
    count = (heights > 0).sum(axis=1)
    crossing = (count == 1) | (count == 2)
    alone_above = count[crossing] == 1
    order = (np.argmax((heights[crossing] > 0) == alone_above[:, None], axis=1)[:, None] + np.arange(3)) % 3
    a, b, c = np.take_along_axis(corners[crossing], order[..., None], axis=1).swapaxes(0, 1)
    ha, hb, hc = np.take_along_axis(heights[crossing], order, axis=1).T[..., None]
    ab = a + (b - a) * ha / (ha - hb)
    ac = a + (c - a) * ha / (ha - hc)
    tip = np.stack([a, ab, ac], axis=1)
    rest = np.stack([np.stack([ab, b, c], 1), np.stack([ab, c, ac], 1)], 1)
    below = np.concatenate([corners[count == 0], tip[~alone_above], rest[alone_above].reshape(-1, 3, 3)])
    above = np.concatenate([corners[count == 3], tip[alone_above], rest[~alone_above].reshape(-1, 3, 3)])
    return below, above


def _cuts(points: Array) -> list[tuple[float, int, float]]:
    """For each axis, the least volume of two boxes around the points, and the level that gives it."""
    found = []
    for axis in range(3):
        rows = points[np.argsort(points[:, axis])]
        first, second = (
            (np.maximum.accumulate(each) - np.minimum.accumulate(each) + SKIN).prod(axis=1)
            for each in (rows, rows[::-1])
        )
        total = first[:-1] + second[-2::-1]
        best = int(np.argmin(total))
        found.append((float(total[best]), axis, float(rows[best : best + 2, axis].mean())))
    return found


@frozen(eq=False)
class Piece:
    """Triangles, the shape around them, and the plane whose cut promises to save `gain` of volume."""

    corners: Array
    shape: Shape
    gain: float
    plane: tuple[Array, float]


def _piece(corners: Array, upright: Array | None) -> Piece:
    """Looks two cuts ahead, since the first cut of a fork saves nothing."""
    vertices = corners.reshape(-1, 3)
    shape = enclose(vertices, np.eye(3)) if upright is None else box_along(vertices, upright)
    axes = to_matrix(shape.pose)[:3, :3]
    points = sample(corners) @ axes
    middles = [(axis, float(each.min() + each.max()) / 2) for axis, each in enumerate(points.T)]
    options = [(np.inf, 0, 0.0)]
    for axis, level in [each[1:] for each in _cuts(points)] + middles:
        halves = points[points[:, axis] <= level], points[points[:, axis] > level]
        if min(map(len, halves)) > 10:
            now = sum((np.ptp(half, axis=0) + SKIN).prod() for half in halves)
            options.append((0.4 * now + 0.6 * sum(min(_cuts(half))[0] for half in halves), axis, level))
    left, axis, level = min(options)
    return Piece(corners, shape, (np.ptp(points, axis=0) + SKIN).prod() - left, (axes[:, axis], level))


def fit(parts: list[Array], most: int, upright: Array | None = None) -> tuple[Shape, ...]:
    """At most that many shapes, and one for each part, which hold every triangle of the `parts`.

    With `upright` they are all boxes along those axes, as the flat pads of a finger need.
    """
    pieces = [_piece(corners, upright) for corners in parts if len(corners)]
    stages = [tuple(piece.shape for piece in pieces)]
    while 0 < len(pieces) < most and (worst := max(pieces, key=lambda piece: piece.gain)).gain > 0:
        pieces.remove(worst)
        pieces += [_piece(half, upright) for half in cut(worst.corners, *worst.plane)]
        stages.append(tuple(piece.shape for piece in pieces))
    return min(stages, key=lambda shapes: sum(map(volume, shapes)) * (1 + PRICE) ** len(shapes))
