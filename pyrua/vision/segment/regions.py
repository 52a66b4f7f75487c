"""A region is one object's mask in one picture, with the points on it. Any segmenter can make one."""

from functools import cached_property

import cv2
import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from pyrua.motion.transforms import Array, unit
from pyrua.vision.colors import histogram, main_color
from pyrua.vision.frame import Frame, Pixels
from pyrua.vision.segment.foreground import LEAST_AREA
from pyrua.vision.segment.scene import Segmentation
from pyrua.vision.segment.surface import Labels, Mask, grown, least_distance

Indices = NDArray[np.intp]

MOST_POINTS, LEAST_POINTS = 3000, 10
CELL = 0.004  # points that are some four cells apart, seen from above, do not hang together
LEAST_NOISE = 0.0004
RIM = 10  # pixels by which an outline may lie past the last measured point
SPARSE = 0.35
STRAY = 0.08  # a cluster with a smaller share of the points is what shows past the outline


@frozen(eq=False, slots=False)
class Region:
    """`pixels` (n, 2) are (u, v), row by row. `note` says why the mask may not be one whole object."""

    scene: Segmentation
    pixels: Indices
    note: str | None = None
    score: float = 1.0

    @property
    def frame(self) -> Frame:
        return self.scene.frame

    @property
    def mask(self) -> Mask:
        mask = np.zeros(self.scene.labels.shape, bool)
        mask[self.pixels[:, 1], self.pixels[:, 0]] = True
        return mask

    @cached_property
    def center(self) -> Array:
        return np.array([column.mean() for column in self.pixels.T])

    @cached_property
    def bounds(self) -> tuple[int, int, int, int]:
        """(u_min, v_min, u_max, v_max), of which the last two are just outside."""
        u, v = self.pixels.T
        return int(u.min()), int(v[0]), int(u.max()) + 1, int(v[-1]) + 1

    @cached_property
    def hull(self) -> Indices:
        """The corners (k, 2) of the convex outline. Only the ends of rows can be among them."""
        ends = np.flatnonzero(np.diff(self.pixels[:, 1], prepend=-1))
        rim = self.pixels[np.concatenate([ends, ends - 1])]
        return np.asarray(cv2.convexHull(rim.astype(np.int32)), np.intp)[:, 0]

    @cached_property
    def colors(self) -> Pixels:
        """The colours (n, 3) of a sample of its pixels."""
        u, v = evenly(self.pixels, 300).T
        return np.asarray(self.frame.rgb[v, u])

    @cached_property
    def color(self) -> str | None:
        return main_color(self.colors)

    @cached_property
    def points(self) -> Array:
        """World points (m, 3) on it. There are none without depth."""
        return self._points_at(self._measured)

    @cached_property
    def normals(self) -> Array:
        """The unit normal at each point, facing the camera. It is not to be trusted beside an edge."""
        limit = np.subtract(self.frame.camera.size, 1)
        right, left, below, above = (
            self._points_at(np.clip(self._measured + step, 0, limit))
            for step in ((2, 0), (-2, 0), (0, 2), (0, -2))
        )
        return unit(np.cross(below - above, right - left))

    @cached_property
    def range(self) -> float:
        """Its depth from the camera, given that it has points."""
        return float(self.frame.project(self.points.mean(axis=0))[1])

    @cached_property
    def sparse(self) -> bool:
        """Whether most of it has no depth."""
        u, v = evenly(self.pixels, 300).T
        return self.scene.depth is None or bool((self.scene.depth[v, u] > 0).mean() < SPARSE)

    @property
    def noise(self) -> float:
        """The deviation of its points, given that it has some."""
        return LEAST_NOISE + self.scene.roughness * self.range**2

    @property
    def area(self) -> float:
        """How large it looks, in square metres, given that it has points."""
        return len(self.pixels) * (self.range / self.frame.camera.focal[0]) ** 2

    @cached_property
    def low(self) -> Array:
        return np.array([column.min() for column in self.points.T])

    @cached_property
    def high(self) -> Array:
        return np.array([column.max() for column in self.points.T])

    @cached_property
    def rim(self) -> Array:
        """World points (k, 3) on its outline, where depth is often missing, given that it has points.

        Each is the nearest measured point, moved sideways as the camera sees it, or level if that looks down.
        """
        mask, corner = self._cropped(2)
        mask = grown(grown(mask, -1), 1)
        outline = evenly(np.argwhere(mask & ~grown(mask, -1))[:, ::-1] + corner, 120)
        known = self._measured.astype(np.float32)
        nearest = ((known**2).sum(axis=1) - 2 * outline.astype(np.float32) @ known.T).argmin(axis=1)
        steps = outline - self._measured[nearest]
        close = np.abs(steps).max(axis=1) <= RIM
        points = self.points[nearest[close]]
        moves = self.frame.unproject(outline[close], self.frame.project(points)[1]) - points
        ray = unit(self.frame.rays(self.center))
        if ray[2] > -0.9:
            sideways = unit((-ray[1], ray[0], 0))
            moves = np.outer(moves @ sideways, sideways)
        return np.asarray(points + moves * (1, 1, 0))

    @property
    def extent(self) -> float:
        """The most that its points span along a world axis, or 0 if it has none."""
        return float((self.high - self.low).max()) if len(self.points) else 0.0

    def likeness(self, other: "Region") -> float:
        """How far their colours agree, from 0 to 1."""
        return float(self._histogram @ other._histogram)

    @cached_property
    def _histogram(self) -> Array:
        return histogram(self.colors)

    def distance_to(self, other: "Region") -> float:
        """The least distance between their points, given that both have some."""
        return least_distance(evenly(self.points, 300), evenly(other.points, 300))

    def inner_pixel(self) -> tuple[int, int]:
        """The pixel that is farthest from its outline."""
        mask, corner = self._cropped(1)
        distances = cv2.distanceTransform(mask.view(np.uint8), cv2.DIST_L2, 3)
        u, v = (cv2.minMaxLoc(distances)[3] + corner).tolist()
        return u, v

    def ring(self, first: int, last: int) -> Indices:
        """The picture's pixels (n, 2) that are from `first` to `last` pixels outside it."""
        mask, corner = self._cropped(last)
        ring = np.argwhere(grown(mask, last) & ~grown(mask, first - 1))[:, ::-1] + corner
        return np.asarray(ring[self.frame.contains(ring)])

    def _cropped(self, margin: int) -> tuple[Mask, Indices]:
        left, top, right, bottom = self.bounds
        corner = np.array([left - margin, top - margin])
        mask = np.zeros((bottom - top + 2 * margin, right - left + 2 * margin), bool)
        mask[self.pixels[:, 1] - corner[1], self.pixels[:, 0] - corner[0]] = True
        return mask, corner

    def _points_at(self, pixels: Indices) -> Array:
        if self.scene.depth is None:
            return np.zeros((0, 3))
        return self.frame.unproject(pixels, self.scene.depth[pixels[:, 1], pixels[:, 0]])

    @cached_property
    def _measured(self) -> Indices:
        """A sample of the pixels whose depth is the object's own, and not that of what is behind it."""
        if self.scene.depth is None:
            return self.pixels[:0]
        u, v = self.pixels.T
        measured = self.scene.depth[v, u] > 0
        raised = measured & (self.scene.labels[v, u] > 0)
        pixels = self.pixels.compress(raised if 2 * raised.sum() > measured.sum() else measured, axis=0)
        if len(pixels) < max(LEAST_POINTS, len(self.pixels) // 20):
            return self.pixels[:0]
        pixels = evenly(pixels, MOST_POINTS)
        places = np.ascontiguousarray(self._points_at(pixels)[:, :2].T)
        cell = max(
            CELL, 2 * self.scene.roughness * float(self.scene.depth[pixels[:, 1], pixels[:, 0]].mean()) ** 2
        )
        places -= places.min(axis=1, keepdims=True)
        cells = (places / max(cell, places.max() / 80)).astype(int)
        grid = np.zeros(cells.max(axis=1) + 1, bool)
        grid[cells[0], cells[1]] = True
        clusters = cv2.connectedComponents(grown(grid, 1).view(np.uint8))[1][cells[0], cells[1]]
        sizes = np.bincount(clusters)
        return np.asarray(pixels.compress(sizes[clusters] >= STRAY * sizes.max(), axis=0))


def evenly(rows: np.ndarray, most: int) -> np.ndarray:
    """At most `most` of the rows. Steps of the golden ratio keep them from lining up in a picture."""
    if len(rows) <= most:
        return rows
    offsets = np.arange(most) * 0.6180339887 % 1
    return np.asarray(rows[((np.arange(most) + offsets) * len(rows) / most).astype(int)])


def regions_of(scene: Segmentation, labels: Labels, note: str | None = None) -> list[Region]:
    """A region for each label but 0, the largest first."""
    at = np.flatnonzero(labels != 0)
    numbers = labels.ravel()[at]
    groups = np.split(
        at[np.argsort(numbers.astype(np.uint16), kind="stable")], np.cumsum(np.bincount(numbers))
    )
    groups = sorted((each for each in groups if len(each) >= LEAST_AREA), key=len, reverse=True)
    return [Region(scene, np.column_stack(np.divmod(each, labels.shape[1])[::-1]), note) for each in groups]
