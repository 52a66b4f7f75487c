"""An object as the cameras see it: its regions, its points, and the upright box that encloses it."""

from functools import cached_property

import numpy as np
from attrs import frozen

from pyrua.motion.transforms import Array, vec3
from pyrua.results import Box
from pyrua.vision.objects.alignment import view_shifts
from pyrua.vision.objects.footprint import footprint
from pyrua.vision.objects.heights import bottom_height, is_covered, top_height
from pyrua.vision.objects.outlines import (
    BALL,
    BOTTOM,
    CYLINDER,
    LENGTH,
    TOP,
    WIDTH,
    YAW,
    Outlines,
    X,
    Y,
    vertices,
)
from pyrua.vision.objects.without_depth import extent_from_outlines
from pyrua.vision.segment.regions import Region

FIRM = np.array([0.01, 0.01, 0.01, 0.01, 0.0003, 0.0005, 0.5])  # how far an extent from depth may be off
SHARED_TOP = 0.15  # views with a smaller share of points facing up have too little in common to be aligned
SKETCHY = np.array([0.005, 0.005, 0.01, 0.01, 0.03, 0.03, 0.5])  # and one from a few points
SLACK = 0.003  # by how much outlines and depth may differ, beside noise
SQUARE = 0.001  # sides that differ by less are equal, and the yaw is then the least of the four
BOXLIKE = 2.0  # pixels by which a box may miss the outlines of an object that is one


@frozen(eq=False)
class Measurement:
    """`extent` is as in `outlines`, and `support` is the height of the surface under the object."""

    extent: Array
    points: Array
    support: float


@frozen(eq=False, slots=False)
class Detection:
    """`regions` have the best view first. `surface` is the height that it stands at if there is no depth."""

    regions: tuple[Region, ...]
    surface: float

    @cached_property
    def measurement(self) -> Measurement:
        if not self._measured:
            return Measurement(
                extent_from_outlines(self.regions, self.surface), np.zeros((0, 3)), self.surface
            )
        frames = list(dict.fromkeys(region.frame for region in self._measured))
        views = [[region for region in self._measured if region.frame is frame] for frame in frames]
        clouds = [np.vstack([region.points for region in view]) for view in views]
        normals = np.vstack([region.normals for view in views for region in view])
        aligned = np.mean(normals[:, 2] > 0.7) > SHARED_TOP
        shifts = view_shifts(frames, clouds) if aligned else np.zeros((len(frames), 3))
        points = np.vstack([cloud + shift for cloud, shift in zip(clouds, shifts, strict=True)])
        rim = np.vstack([view[0].rim + shift for view, shift in zip(views, shifts, strict=True)])
        deviation = float(np.average([view[0].noise for view in views], weights=[len(c) for c in clouds]))

        extent = np.zeros(7)
        extent[[X, Y, LENGTH, WIDTH, YAW]], is_round = footprint(points, normals, rim, deviation)
        extent[TOP] = top_height(self._measured)
        extent[BOTTOM] = np.percentile(points[:, 2], 0.5)
        bottom, support = bottom_height(self._measured, extent)
        extent[BOTTOM] = min(bottom, extent[TOP] - 0.001)

        if is_round:
            return Measurement(self._as_round(extent, rim, deviation), points, support)
        fitted = self._as_solid(extent, deviation)
        points[:, :2] += (fitted - extent)[[X, Y]] * (not self._sparse)
        return Measurement(fitted, points, support)

    def _as_round(self, extent: Array, rim: Array, deviation: float) -> Array:
        """Depth loses the last pixels before an edge, so the diameter is taken from the outlines."""
        by_rim = 2 * np.percentile(np.linalg.norm(rim[:, :2] - extent[[X, Y]], axis=1), 90) if len(rim) else 0
        diameter = max(extent[LENGTH], by_rim - 2 * deviation)
        diameters = self._outlines.diameters(*extent[[X, Y]])
        diameters = diameters[np.abs(diameters - diameter) < SLACK + 4 * deviation]
        rounded = extent.copy()
        rounded[[LENGTH, WIDTH]] = np.median(diameters) if len(diameters) else diameter
        return rounded

    def _as_solid(self, extent: Array, deviation: float) -> Array:
        """The extent of the box, cylinder or ball that fits the outlines, if one does, or else that given."""
        if self._sparse:
            return self._outlines.fit(extent, SKETCHY).extent
        fit = self._outlines.fit(extent, FIRM)
        allowed = min(BOXLIKE, 0.035 * np.sqrt(max(len(each.pixels) for each in self.regions)) + 0.2)
        sides = extent[[LENGTH, WIDTH]]
        if fit.misfit > allowed and sides.min() > 0.75 * sides.max():
            fits = [self._outlines.fit(extent, FIRM, shape) for shape in (CYLINDER, BALL)]
            fit = min(fits, key=lambda each: each.misfit)
        shrinks = (sides - fit.extent[[LENGTH, WIDTH]]).max()
        agrees = shrinks < (SLACK + 2 * deviation) * (4 if fit.misfit < allowed / 2 else 1)
        return (
            fit.extent
            if fit.misfit < allowed and agrees and not is_covered(self._measured, extent)
            else extent
        )

    @property
    def box(self) -> Box:
        x, y, length, width, bottom, top, yaw = self.measurement.extent.tolist()
        if abs(length - width) < SQUARE:
            length = width = (length + width) / 2
            yaw = (yaw + np.pi / 4) % (np.pi / 2) - np.pi / 4
        elif width > length:
            length, width = width, length
            yaw += np.pi / 2
        size = vec3((length, width, top - bottom))
        return Box((x, y, (bottom + top) / 2), size, (yaw + np.pi / 2) % np.pi - np.pi / 2)

    @property
    def cameras(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(region.frame.camera.name for region in self.regions))

    @property
    def views(self) -> int:
        return len({region.frame for region in self.regions})

    @property
    def color(self) -> str | None:
        return self.regions[0].color

    @property
    def has_depth(self) -> bool:
        return bool(self._measured)

    @property
    def cut(self) -> bool:
        """Whether the robot or a picture's edge hides part of it from every camera."""
        return bool(self._outlines.hidden.any(axis=1).all())

    @property
    def covered(self) -> bool:
        """Whether its top is hidden, as by something on it."""
        return self.has_depth and is_covered(self._measured, self.measurement.extent)

    @cached_property
    def _measured(self) -> list[Region]:
        return [region for region in self.regions if len(region.points)]

    @property
    def _sparse(self) -> bool:
        return all(region.sparse for region in self._measured)

    @cached_property
    def _outlines(self) -> Outlines:
        return Outlines(self.regions)


def box_corners(box: Box) -> Array:
    """The corners (8, 3), in binary order."""
    (x, y, z), (length, width, height) = box.center, box.size
    return vertices(np.array([x, y, length, width, z - height / 2, z + height / 2, box.yaw]))
