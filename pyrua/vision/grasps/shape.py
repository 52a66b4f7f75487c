"""An object's whole surface, guessed from the part of it that the cameras saw."""

from collections.abc import Sequence

import cv2
import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from pyrua.motion.solids import local
from pyrua.motion.transforms import Array, apply
from pyrua.results import Box
from pyrua.vision.cloud import thin
from pyrua.vision.frame import Frame
from pyrua.vision.free_space import seen_through
from pyrua.vision.grasps.boxes import beyond, box_points, box_pose

SPACING = 0.004  # between a surface's points
FEWEST = 25  # fewer points than this say less than the box does
MARGIN = 0.01  # a guessed point is dropped where a camera saw this far past it
SYMMETRIC = 0.8  # the share of mirrored points that the cameras must allow
LEVEL = 0.008  # points this near to a box's top lie on it
CORNER = 1.68  # |x| + |y|, as shares of a box's half sides: 2 at its corner, and 1.41 on a disc


@frozen(eq=False)
class Surface:
    """`points` (n, 3) all round the object in `box`. It is `square` if the box itself is its shape.

    `frames` are the pictures that it was seen in.
    """

    box: Box
    points: Array
    square: bool
    frames: Sequence[Frame] = ()

    @classmethod
    def of_box(cls, box: Box) -> "Surface":
        return cls(box, box_points(box, SPACING), True)

    @property
    def floor(self) -> float:
        return self.box.center[2] - self.box.size[2] / 2

    @property
    def balance(self) -> Array:
        """The centre of mass, were the object evenly dense. A shell's is much the same."""
        return np.array(self.box.center) if self.square else np.asarray(self.points.mean(axis=0))

    def may_fill(self, points: Array) -> NDArray[np.bool_]:
        """Which points (n, 3) are well inside the box, and hidden from every camera."""
        inside = (beyond(self.box, points) < -SPACING) & (points[:, 2] > self.floor + 2 * MARGIN)
        return np.asarray(inside & ~seen_through(self.frames, points, MARGIN / 2) & bool(self.frames))


def complete(box: Box, seen: Array, frames: Sequence[Frame]) -> Surface:
    """The surface of the object in a box, of which the points `seen` (n, 3) were measured.

    The hidden side is taken to mirror the visible one, if the cameras allow that, and what overhangs to go
    down to the floor. Neither guess is kept where a camera has seen through it.
    """
    pose = box_pose(box)
    half = np.divide(box.size, 2)
    own = local(pose, seen)
    own = np.clip(own[(np.abs(own) < half + MARGIN).all(axis=1)], -half, half)
    if len(own) < FEWEST or _fills(own, half):
        return Surface.of_box(box)
    spacing = max(SPACING, max(box.size) / 80)
    own = thin(own, spacing)
    mirrored = own * (-1, -1, 1)
    hidden = ~seen_through(frames, apply(pose, mirrored), MARGIN)
    if hidden.mean() > SYMMETRIC:
        own = np.vstack([own, mirrored[hidden]])
    skirt = _skirt(own, half, spacing)
    for _ in range(2):  # a ragged outline is seen past, so what hangs from it is tried again further in
        empty = seen_through(frames, apply(pose, skirt), MARGIN)
        own = np.vstack([own, skirt[~empty]])
        skirt = skirt[empty] * np.append(np.maximum(1 - SPACING / half[:2], 0), 1)
    return Surface(box, apply(pose, thin(own, spacing)), False, frames)


def _fills(points: Array, half: Array) -> bool:
    """Whether points (n, 3), in a box's frame, cover its top out to the corners."""
    top = points[points[:, 2] > half[2] - min(LEVEL, half[2]), :2] / half[:2]
    cells = np.histogram2d(top[:, 0], top[:, 1], bins=3, range=[(-1, 1), (-1, 1)])[0]
    corners = np.sort((top @ [(1, 1, -1, -1), (1, -1, 1, -1)]).max(axis=0, initial=0))
    return bool(cells.min() > 0.3 * cells.mean() and corners[1] > CORNER)


def _skirt(points: Array, half: Array, spacing: float) -> Array:
    """Points that hang from each edge of the surface, as seen from above, down to what is beside it."""
    cell = 1.5 * spacing
    cells = ((points[:, :2] + half[:2]) / cell).astype(int) + 1
    tops = np.full(cells.max(axis=0) + 2, -half[2])
    np.maximum.at(tops, tuple(cells.T), points[:, 2])
    beside = cv2.erode(tops, np.ones((3, 3), np.uint8))[tuple(cells.T)]
    edge = (points[:, 2] == tops[tuple(cells.T)]) & (points[:, 2] > beside + cell)
    heights = points[edge, 2:] - np.arange(cell, 2 * half[2], cell)
    which, step = np.nonzero(heights > beside[edge, None])
    return np.column_stack([points[edge][which, :2], heights[which, step]])
