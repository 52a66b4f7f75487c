"""The work area: a rectangle within which one arm can pick anywhere, and place anywhere else."""

from collections.abc import Iterator
from itertools import product

import numpy as np
from attrs import evolve, frozen
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from pyrua.body.scaffold.reach import Reach
from pyrua.body.scaffold.stance import TABLE_EDGE, trunk, work_heights
from pyrua.motion.collision import Collider
from pyrua.motion.transforms import Array, unit, vec3
from pyrua.specs import Area

Mask = NDArray[np.bool_]

GRID = 20  # steps from the shoulders to full reach
FULL_AREA = np.array([0.3, 0.4])
# Tilts of the approach from straight down, None being any, and the share of a full area that ends the search.
TILTS = {0.0: 0.2, 0.35: 0.15, 0.7: 0.1, 1.05: 0.1, 1.5: 0.05, None: 0.0}
ONE_ARM = 0.4  # the worth of an area that only one of several arms covers
SPOTS = 4  # along each side of an area, at which it is tried
TRIMS = 3  # strips that may be cut off an area, each a sixth of it


@frozen(eq=False)
class ReachableArea:
    """An area, all of which each of the `workers` reaches with one `tilt`. None is any tilt."""

    area: Area
    tilt: float | None
    workers: list[Reach]


def find_area(collider: Collider, reaches: list[Reach], ahead: Array) -> ReachableArea | None:
    """The largest rectangle that tools reach from above, at the table and a lift higher.

    A grip cannot change its tilt or its arm between pick and place, so one tilt and one arm cover it all.
    """
    body = collider.kinematics.body
    workers = with_grippers(reaches)
    length = max(each.length for each in workers)
    shoulders = np.array([each.shoulder[:2] for each in workers])
    middle = shoulders.mean(axis=0)
    heights = work_heights(collider, workers)
    raised = heights != [collider.cell.table_z]
    grid = _grid(length, length + np.abs(shoulders - middle).max())
    places = grid.reshape(-1, 2)
    allowed = places @ ahead > (-1e-6 if len(workers) > 1 else -0.2 * length)
    found: list[tuple[float, ReachableArea]] = []
    for tilt, enough in TILTS.items():
        for height in heights:
            points = np.column_stack([places + middle, np.full(len(places), height)])
            distances = collider.distances(body.home, points, trunk(body, reaches), TABLE_EDGE)
            clear = allowed & (distances >= TABLE_EDGE * raised)
            masks = [_covered(each, points, clear, tilt).reshape(grid.shape[:2]) for each in workers]
            for worth, team, covered in _teams(workers, masks):
                origins = np.array([each.shoulder[:2] for each in team]) - middle
                if rectangle := _rectangle(_without_gaps(covered), grid, origins, ahead, length):
                    center, size = rectangle
                    dx, dy = size.round(3).tolist()
                    area = Area(vec3(np.round((*(center + middle), height), 3)), (dx, dy))
                    worth *= dx * dy / (1 + (8 if tilt is None else 4 * tilt))
                    found.append((worth, ReachableArea(area, tilt, team)))
        if found and max(each[0] for each in found) > enough * min(FULL_AREA.prod(), length**2 / 2):
            break
    return max(found, key=lambda each: each[0])[1] if found else None


def with_grippers(reaches: list[Reach]) -> list[Reach]:
    """The arms that have a gripper, or all if none has."""
    return [each for each in reaches if each.arm.hand] or reaches


def spots(area: Area) -> Array:
    """Points (SPOTS * SPOTS, 3) over an area, as far out as the middle of an object can be."""
    shares = np.array(list(product(np.linspace(-0.45, 0.45, SPOTS), repeat=2)))
    return np.asarray(area.center + np.column_stack([shares * area.size, np.zeros(len(shares))]))


def trimmed(place: ReachableArea, home: Array) -> tuple[Area, float]:
    """The area less the edges that no straight line from home leads to, and the share that is then reached.

    It stays whole if cutting does not help.
    """
    area = place.area
    tried = []
    for _ in range(TRIMS + 1):
        lines = [
            each.lines(home[None, each.chain.channels], spots(area), place.tilt) for each in place.workers
        ]
        missed = ~np.all(lines, axis=0).reshape(SPOTS, SPOTS)
        tried.append((area, float(1 - missed.mean())))
        if not missed.any():
            return tried[-1]
        edges = {(axis, side): missed.take(min(side, 0), axis).sum() for axis in (0, 1) for side in (1, -1)}
        axis, inward = max(edges, key=edges.__getitem__)
        cut = np.eye(3)[axis] * area.size[axis] / 6
        dx, dy = np.round(area.size - cut[:2], 3).tolist()
        area = evolve(area, center=vec3(np.round(area.center + inward * cut / 2, 3)), size=(dx, dy))
    return tried[0]


def _grid(length: float, extent: float) -> Array:
    """Places (n, n, 2) within `extent` of the origin, finer for an arm of less `length`."""
    step = 0.05 * np.ceil(length / 1.5) if length > 0.7 else 0.025 if length > 0.5 else length / GRID
    step = max(step, extent / (2 * GRID))
    count = round(extent / step)
    return np.asarray(np.moveaxis(np.mgrid[-count : count + 1, -count : count + 1] * step, 0, -1))


def _teams(workers: list[Reach], masks: list[Mask]) -> Iterator[tuple[float, list[Reach], Mask]]:
    """All the arms together and then each alone, with the worth of their area, and what they cover."""
    yield 1.0, workers, np.asarray(np.all(masks, axis=0))
    if len(workers) > 1:
        yield from ((ONE_ARM, [worker], mask) for worker, mask in zip(workers, masks, strict=True))


def _covered(reach: Reach, points: Array, chosen: Mask, tilt: float | None) -> Mask:
    near = np.linalg.norm(points - reach.shoulder, axis=1) < reach.length
    left = np.flatnonzero(chosen & near)
    for lift in reach.lifts(tilt):
        left = left[reach.covers(points[left] + (0, 0, lift), tilt)]
    return np.isin(np.arange(len(points)), left)


def _without_gaps(covered: Mask) -> Mask:
    """A lone point that was missed is the quick solver's fault."""
    around = sliding_window_view(np.pad(covered, 1), (3, 3)).sum(axis=(2, 3))
    return np.asarray(covered | (around >= 6))


def _rectangle(
    covered: Mask, places: Array, shoulders: Array, ahead: Array, length: float
) -> tuple[Array, Array] | None:
    """The centre and size of the best covered rectangle: large, ahead, and at about half of the reach."""
    best = -np.inf
    found = None
    step = places[1, 0, 0] - places[0, 0, 0]
    short, long = np.minimum(np.round(FULL_AREA / step).astype(int), len(covered) - 1)
    for shape in (each for each in product(range(2, long + 1), repeat=2) if min(each) <= short):
        rows = sliding_window_view(covered, shape[0] + 1, axis=0).all(axis=2)
        corners = np.argwhere(sliding_window_view(rows, shape[1] + 1, axis=1).all(axis=2))
        if len(corners):
            size = np.multiply(shape, step)
            centers = places[tuple(corners.T)] + size / 2
            offsets = np.abs(centers[:, None] - shoulders)
            distance = np.linalg.norm(offsets, axis=2).max(axis=1) / length
            nearest = np.linalg.norm(np.maximum(offsets - size / 2, 0), axis=2).min(axis=1) / length
            scores = np.log(size.prod() * size.min() ** 0.6) + 0.6 * unit(centers) @ ahead
            scores += 0.01 * (size[1] > size[0]) + 0.15 * (np.abs(centers).min(axis=1) < step / 4)
            scores -= 2 * np.abs(distance - 0.45) + 8 * np.maximum(0.25 - nearest, 0)
            if not ahead.any():  # arms that face each other work between them
                scores -= 3 * np.linalg.norm(centers, axis=1) / length
            if scores.max() > best:
                best = scores.max()
                found = (centers[scores.argmax()], size)
    return found
