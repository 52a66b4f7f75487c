"""Patches of one picture that each show one thing."""

from collections.abc import Iterator
from functools import cached_property

import cv2
import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from pyrua.motion.collision import Collider
from pyrua.motion.transforms import Array
from pyrua.vision.depth import depth_at
from pyrua.vision.foreground import standing_out
from pyrua.vision.frame import Frame, Pixels
from pyrua.vision.paint import Paint, by_hue
from pyrua.vision.silhouette import robot_mask

Indices = NDArray[np.intp]

LEAST_AREA = 20  # pixels
MOST_BLOBS, MOST_POINTS = 24, 1200
CELL = 0.004  # things that are some four cells apart, seen from above, are told apart


@frozen(eq=False, slots=False)
class Blob:
    """`pixels` (n, 2) are the whole patch, row by row, and `points` (m, 3) a sample of it, given depth.

    `hidden` marks the pixels next to the robot or the picture's edge, where a thing may go on unseen.
    """

    frame: Frame
    pixels: Indices
    points: Array
    hidden: Pixels

    @cached_property
    def center(self) -> Array:
        return np.array([column.mean() for column in self.pixels.T])

    @cached_property
    def hull(self) -> Indices:
        """The corners (k, 2) of the convex outline. Only the ends of rows can be among them."""
        ends = np.flatnonzero(np.diff(self.pixels[:, 1], prepend=-1))
        rim = self.pixels[np.concatenate([ends, ends - 1])]
        return np.asarray(cv2.convexHull(rim.astype(np.int32)), np.intp)[:, 0]

    def covers(self, pixel: tuple[float, float]) -> bool:
        return bool(np.abs(self.pixels - pixel).max(axis=1).min() <= 2)


def find_blobs(frame: Frame, collider: Collider, paint: Paint) -> list[Blob]:
    """The patches of a colour that are not the robot, largest first."""
    mask = paint.mask(frame.rgb)
    if cv2.countNonZero(mask) < LEAST_AREA:
        return []
    robot = robot_mask(frame, collider)
    edged = robot.copy()
    edged[[0, -1]] = edged[:, [0, -1]] = 255
    hidden = np.asarray(cv2.dilate(edged, np.ones((7, 7), np.uint8)), np.uint8)
    if paint.plain:
        robot = np.asarray(cv2.dilate(robot, np.ones((7, 7), np.uint8)), np.uint8)
        mask &= standing_out(frame, collider.cell.work_area, robot)
    mask &= ~robot
    masks = by_hue(frame.rgb, mask) if paint.plain and frame.depth is None else [mask]
    patches = sorted((pixels for each in masks for pixels in _patches(each)), key=len)[-MOST_BLOBS:]
    blobs = [Blob(frame, part, points, hidden) for each in patches for part, points in _split(frame, each)]
    return sorted(blobs, key=lambda blob: -len(blob.pixels))


def _patches(mask: Pixels) -> Iterator[Indices]:
    """The pixels of each of the largest connected parts of a mask."""
    u, v, width, height = cv2.boundingRect(mask)
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask[v : v + height + 1, u : u + width + 1])
    for label in 1 + np.argsort(-stats[1:, cv2.CC_STAT_AREA])[:MOST_BLOBS]:
        left, top, width, height, area = stats[label]
        if area >= LEAST_AREA:
            rows, columns = np.nonzero(labels[top : top + height, left : left + width] == label)
            yield np.column_stack([columns + u + left, rows + v + top])


def _split(frame: Frame, pixels: Indices) -> Iterator[tuple[Indices, Array]]:
    """The pixels and points of each thing in a patch, since one may stand behind another."""
    measured = pixels[:0] if frame.depth is None else pixels[frame.depth[pixels[:, 1], pixels[:, 0]] > 0]
    if len(measured) < max(LEAST_AREA // 2, len(pixels) // 20):
        yield pixels, np.zeros((0, 3))
        return
    measured = measured[:: -(-len(measured) // (8 * MOST_POINTS))]
    points = frame.unproject(measured, depth_at(frame, measured))
    groups = _clusters(points[:, :2])
    large = np.flatnonzero(np.bincount(groups) >= max(LEAST_AREA // 2, len(points) // 50))
    if len(large) == 0:
        yield pixels, np.zeros((0, 3))
        return
    owners = np.zeros(len(pixels), np.intp)
    if len(large) > 1:
        owners = np.argmin([_distances(pixels, measured[groups == group]) for group in large], axis=0)
    for index, group in enumerate(large):
        own = points[groups == group]
        yield pixels[owners == index], own[:: -(-len(own) // MOST_POINTS)]


def _clusters(places: Array) -> Indices:
    """A number for each of some places (n, 2), which those that hang together share."""
    cells = ((places - places.min(axis=0)) / max(CELL, np.ptp(places, axis=0).max() / 300)).astype(int)
    grid = np.zeros(cells.max(axis=0) + 1, np.uint8)
    grid[cells[:, 0], cells[:, 1]] = 1
    labels = cv2.connectedComponents(cv2.dilate(grid, np.ones((3, 3), np.uint8)))[1]
    return np.asarray(labels[cells[:, 0], cells[:, 1]], np.intp)


def _distances(pixels: Indices, some: Indices) -> Array:
    """From each of the pixels to the nearest among some of them."""
    corner = pixels.min(axis=0)
    grid = np.ones(np.ptp(pixels, axis=0) + 1, np.uint8)
    grid[tuple((some - corner).T)] = 0
    return np.asarray(cv2.distanceTransform(grid, cv2.DIST_L2, 3)[tuple((pixels - corner).T)], float)
