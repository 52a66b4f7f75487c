"""Whether a robot meets itself, the table, a keep-out or points that a camera saw.

A *part* is a link with shapes, the table, a raised work surface or a keep-out.
"""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
from attrs import evolve, frozen
from numpy.typing import ArrayLike, NDArray

from pyrua.motion.kinematics import Kinematics
from pyrua.motion.pairs import TABLE, WORK_SURFACE, Pairs, freedoms, pairs_among
from pyrua.motion.solids import Solids, face_gap, gap, length, local
from pyrua.motion.timing import between
from pyrua.motion.transforms import Array, inverse
from pyrua.specs import Cell, Pose, Shape

Indices = NDArray[np.intp]

RESOLUTION = 0.002  # a pair that could touch is looked at whenever its gap may have changed by this
NOTCH = 2.0**-11  # a contact at the start may deepen to the next multiple of this, and so never past it
NEAR = 0.015  # along a path, a gap that is wider than this need only be bounded
SPLIT = np.linspace(0, 1, 7)
BATCH = 2000
TOP_THICKNESS = 0.02  # of a raised work surface


@frozen
class Contact:
    """Two parts that meet at row `index` of a path, or on the way to it. `gap` is negative, in metres."""

    index: int
    between: tuple[str, str]
    gap: float


class Collider:
    """A body in its cell. `names` are the parts, which `pairs` refers to by index."""

    def __init__(self, kinematics: Kinematics, cell: Cell) -> None:
        self.kinematics = kinematics
        self.cell = cell
        parts = {link.name: link.shapes for link in kinematics.body.links if link.shapes}
        parts[TABLE] = (Shape("box", (2e4, 2e4, 2e4), Pose((0, 0, cell.table_z - 1e4))),)
        if cell.work_surface:
            x, y, z = cell.work_surface.center
            size = (*cell.work_surface.size, TOP_THICKNESS)
            parts[WORK_SURFACE] = (Shape("box", size, Pose((x, y, z - TOP_THICKNESS / 2))),)
        parts |= {f"keep-out {index}": (shape,) for index, shape in enumerate(cell.keep_outs)}
        self.names = list(parts)
        self._frames = np.array([kinematics.links.get(name, -1) for name in parts])  # the world comes last
        self._counts = np.array([len(shapes) for shapes in parts.values()])
        self._starts = np.cumsum(self._counts) - self._counts
        self._solids = Solids.of([shape for shapes in parts.values() for shape in shapes])
        self._hulls = Solids.of([self._shapes(part).bounds() for part in range(len(parts))])
        self._shape_centers = np.ascontiguousarray(self._solids.center)
        self._shape_radii = self._solids.radius
        self._radii = self._hulls.radius
        self._left: tuple[Array, Array] | None = None  # some freedoms, and each pair's least room there

    @cached_property
    def pairs(self) -> Pairs:
        return pairs_among(self.kinematics, self.names, self._hulls)

    def first_contact(self, path: ArrayLike) -> Contact | None:
        """Where a path (n, size), straight from row to row, first collides.

        A contact that it starts with is allowed, as long as it gets no deeper.
        """
        rows, levers = np.asarray(path, float), self.pairs.levers
        values = freedoms(self.kinematics, rows)
        moved = np.abs(np.diff(values, axis=0, prepend=values[:1])).cumsum(axis=0)
        pair = np.flatnonzero(whole := levers @ moved[-1])

        # The room that was left where the last path ended often covers a small step, unmeasured.
        last, left = self._left or (values[0], np.full(len(whole), -np.inf))
        left = left - levers @ np.abs(values[0] - last) - whole
        if (left[pair] > RESOLUTION).all():
            self._left = values[-1], left
            return None

        # Above its floor, a lower bound on a gap only makes the samples denser.
        exact = np.ceil(self.pairs.floors / NOTCH) * NOTCH

        def sample(pair: Indices, times: Array) -> Array:
            """Each pair's gaps at its times (n, k), and how far it may have travelled by then (2, n, k)."""
            unique, which = np.unique(times, return_inverse=True)
            which, each = which.ravel(), pair.repeat(times.shape[1])
            travel = (between(moved, unique) @ levers.T)[which, each]
            gaps = self._gaps(between(rows, unique), which, each, NEAR, exact[each])
            return np.reshape([gaps, travel], (2, *times.shape))

        shares = SPLIT if whole.max(initial=0) > 4 * NEAR else SPLIT[[0, -1]]
        times = np.tile(shares * (len(rows) - 1), (len(pair), 1))
        samples, floors = sample(pair, times), self.pairs.floors.copy()
        left[pair] = samples[0, :, -1] - floors[pair]
        floors[pair] = np.minimum(floors[pair], np.floor(samples[0, :, 0] / NOTCH) * NOTCH)

        # A stretch is clear for a pair whose room at the two ends exceeds its travel. Others are split.
        contact, earliest = None, np.inf
        pending = [(pair, times, samples)]
        while pending:
            pair, times, samples = pending.pop()
            gaps, travel = samples
            room = gaps - floors[pair, None]
            hits = np.where(room < 0, times, np.inf)
            if hits.min(initial=np.inf) < earliest:
                at = np.unravel_index(hits.argmin(), hits.shape)
                earliest = hits[at]
                first, second = self.pairs.parts[pair[at[0]]]
                contact = Contact(
                    math.ceil(earliest), (self.names[first], self.names[second]), float(gaps[at])
                )
            unsure = np.diff(travel) > np.maximum(room[:, :-1] + room[:, 1:], RESOLUTION)
            stretches = np.argwhere(unsure & (times[:, :-1] < earliest))
            for start in range(0, len(stretches), BATCH):
                i, j = stretches[start : start + BATCH].T
                finer = times[i, j, None] * (1 - SPLIT) + times[i, j + 1, None] * SPLIT
                inner = sample(pair[i], finer[:, 1:-1])
                pending.append((pair[i], finer, np.dstack([samples[:, i, j], inner, samples[:, i, j + 1]])))
        self._left = values[-1], left
        return contact

    def free(self, q: ArrayLike, clearance: float = 0.0) -> NDArray[np.bool_]:
        """Whether every pair of parts is `clearance` above its floor, in configurations (n, size).

        Links that sit close by design are asked for no more than half the room that they have at home.
        """
        needed = np.minimum(clearance, self._spare) if clearance > 0 else clearance
        return np.asarray((self.gaps(q, max(clearance, 0.0)) >= self.pairs.floors + needed).all(axis=1))

    def gaps(self, q: ArrayLike, within: float = 0.0) -> Array:
        """The gap of every pair (n, pairs). One that is wider than `within` is only a lower bound."""
        rows = np.atleast_2d(np.asarray(q, float))
        which, pair = np.indices((len(rows), len(self.pairs.parts))).reshape(2, -1)
        return self._gaps(rows, which, pair, within, np.full(len(pair), within)).reshape(
            len(rows), len(self.pairs.parts)
        )

    def distances(
        self, q: ArrayLike, points: ArrayLike, links: Sequence[str] | None = None, within: float = 0.05
    ) -> Array:
        """From world points (m, 3) to the robot, or to its `links`: 0 inside, and at most `within`."""
        found = np.full(len(np.asarray(points)), within)
        for _, near, distances in self._near(q, points, within, links):
            found[near] = np.minimum(found[near], distances)
        return np.asarray(np.maximum(found, 0))

    def touches(
        self, q: ArrayLike, points: ArrayLike, clearance: float, links: Sequence[str] | None = None
    ) -> NDArray[np.bool_]:
        """Whether the robot, or its `links`, comes within `clearance` of a point, for each of q (n, size)."""
        found = np.zeros(len(np.atleast_2d(q)), bool)
        for rows, _, distances in self._near(q, points, clearance, links):
            found[rows[distances <= clearance]] = True
        return found

    def solids(self, q: ArrayLike, but: Sequence[str] = ()) -> Solids:
        """The robot's shapes in the world, without those of the links in `but`."""
        parts = np.arange(len(self.names)).repeat(self._counts)
        kept = ((self._frames >= 0) & ~np.isin(self.names, but))[parts]
        return self._solids[kept].moved(self._poses(q)[0, parts[kept]])

    @cached_property
    def _spare(self) -> Array:
        room = self.gaps(self.kinematics.body.home, 0.05)[0] - self.pairs.floors
        return np.where((self._frames[self.pairs.parts] < 0).any(axis=1), np.inf, np.maximum(room / 2, 0))

    def _shapes(self, part: int) -> Solids:
        return self._solids[self._starts[part] : self._starts[part] + self._counts[part]]

    def _poses(self, q: ArrayLike) -> Array:
        """Every part in the world (n, parts, 4, 4)."""
        poses = self.kinematics.link_poses(np.atleast_2d(q))[:, self._frames]
        poses[:, self._frames < 0] = np.eye(4)
        return poses

    def _gaps(self, q: Array, row: Indices, pair: Indices, within: float, exact: Array) -> Array:
        """The gap of each pair at its row of q, or a lower bound where that is at least `exact`.

        Bounding spheres and boxes answer for parts that are not `within` reach.
        """
        poses = self._poses(q).reshape(-1, 4, 4)
        a, b = self.pairs.parts.take(pair, 0).T
        first = row * len(self.names) + a
        second = first - a + b
        hulls = (poses.reshape(len(q), -1, 4, 4) @ self._hulls.pose).reshape(-1, 4, 4)
        centers = np.ascontiguousarray(hulls[:, :3, 3])
        gaps = length(centers.take(first, 0) - centers.take(second, 0)) - self._radii[a] - self._radii[b]
        near = gaps < 3 * within
        for index, limit in self.pairs.limits.items():
            own = np.flatnonzero(pair == index)
            gaps[own] = limit.room(q)[row[own]] + self.pairs.floors[index]
            near[own] = False

        close = np.flatnonzero(near)
        boxes = (
            evolve(self._hulls.take(part[close]), pose=hulls.take(placed[close], 0))
            for part, placed in ((a, first), (b, second))
        )
        gaps[close] = np.maximum(gaps[close], face_gap(*boxes))
        close = close[gaps[close] < within]
        if len(close):
            relative = inverse(poses.take(first[close], 0)) @ poses.take(second[close], 0)
            gaps[close] = self._shape_gaps(a[close], b[close], relative, within, exact[close])
        return np.asarray(gaps)

    def _shape_gaps(self, a: Indices, b: Indices, relative: Array, within: float, exact: Array) -> Array:
        """The least gap between the shapes of parts a and b, with b at `relative` in the frame of a."""
        # Each shape of b is placed once, and meets every shape of a.
        pair, shapes = self._each_shape(b)
        placed = self._solids.take(shapes).moved(relative.take(pair, 0))
        second, first = self._each_shape(a[pair])
        centers = np.ascontiguousarray(placed.center)
        found = length(self._shape_centers.take(first, 0) - centers.take(second, 0))
        found -= self._shape_radii[first] + self._shape_radii[shapes][second]
        near = np.flatnonzero(found < within)
        found[near] = np.maximum(
            found[near], face_gap(self._solids.take(first[near]), placed.take(second[near]))
        )
        pair = pair[second]
        if len(unsure := np.flatnonzero(found < exact[pair])):
            measured = gap(self._solids.take(first[unsure]), placed.take(second[unsure]))
            found[unsure] = np.maximum(found[unsure], measured)
        return np.minimum.reduceat(found, np.searchsorted(pair, np.arange(len(a))))

    def _each_shape(self, parts: Indices) -> tuple[Indices, Indices]:
        """For every shape of some parts, its part's place among those, and its own index."""
        counts = self._counts[parts]
        places = np.arange(len(parts)).repeat(counts)
        return places, np.arange(len(places)) + (self._starts[parts] + counts - counts.cumsum())[places]

    def _near(
        self, q: ArrayLike, points: ArrayLike, within: float, links: Sequence[str] | None
    ) -> Iterator[tuple[Indices, Indices, Array]]:
        """Link by link, the rows of q and the points that may be `within` reach, and their distances."""
        cloud, poses = np.asarray(points, float).reshape(-1, 3), self._poses(q)
        hulls, columns = self._hulls.moved(poses), np.ascontiguousarray(cloud.T)
        extents = hulls.reach(hulls.pose[..., :3, :3]) + within
        lows, highs = (hulls.center - extents)[..., None], (hulls.center + extents)[..., None]
        for part, name in enumerate(self.names[: self.names.index(TABLE)]):
            if links is not None and name not in links:
                continue
            low, high = lows[:, part], highs[:, part]
            around = np.flatnonzero(
                ((columns >= low.min(axis=0)) & (columns <= high.max(axis=0))).all(axis=0)
            )
            if len(around):
                some = columns.take(around, axis=1)
                inside = ((some >= low) & (some <= high)).all(axis=1)
                rows, near = np.divmod(np.flatnonzero(inside), len(around))
                seen = local(poses[rows, part], cloud[around[near]])
                close = self._hulls[part].distance(seen) <= within
                distances = self._shapes(part)[:, None].distance(seen[close])
                yield rows[close], around[near[close]], distances.min(axis=0)
