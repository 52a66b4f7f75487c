"""The parts of an object that fit between two fingers, for one rotation of the hand.

All is in the hand's axes: x across the fingers, y along the jaws, z along the approach. The points become a
depth map, as the hand would see them. Cut at a fingertip's depth, each strip of it shows runs of material
with gaps between them. A run that is narrower than the hand, with a gap for a finger on either side, is a
pinch: a whole can, a mug's rim or handle, a bottle's neck. Its two outlines give the contacts' slopes.
"""

import cv2
import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from pyrua.motion.transforms import Array
from pyrua.vision.grasps.jaws import AMPLE, LEAST_ROOM, Jaws

Indices = NDArray[np.intp]

STRIP, CELL, LEVEL = 0.008, 0.002, 0.006  # the map's steps along x, y and z
EMPTY = 9.0  # the depth of a cell with no point
HOLE = 5  # cells: a gap in the object that is narrower than this is one between its points
BLOB = 5  # cells that each of the sparser points round the object covers
GAP = 32  # cells beside a pinch that are searched for a finger's room
BITE, LEAST_BITE = 0.024, 0.012  # how far fingertips should, and must, reach past the object's front
FLAT_BITE = 0.002  # enough for something that lies flat, where the floor lets them go no further
BEHIND, AHEAD = 0.01, 0.004  # a part's width is compared between these distances from the fingertips
SNUG = 0.003  # how much wider than a pinch the hand must open
# Slopes, as tangents. Friction holds contacts that converge by little, and a skewed object turns square.
STEEPEST_SKEW, STEEPEST_FLARE = 0.7, 0.3
STEEPEST_WALL, THIN_WALL = 0.55, 0.03


@frozen(eq=False)
class Pinches:
    """`tips` (n, 3) are the points midway between the fingertips, which reach `bites` past the front.

    `gaps` is the free width beside each pinch, on the tighter side, and `costs` rate the contacts.
    """

    tips: Array
    widths: Array
    bites: Array
    gaps: Array
    costs: Array


def pinches(jaws: Jaws, own: Array, others: Array, deepest: float, taper: float) -> Pinches:
    """Every pinch on the points `own` (n, 3) among `others`, with fingertips no further in than `deepest`.

    The two sides may converge by a slope of up to `taper` each.
    """
    low = np.round(own[:, :2].min(axis=0) / (STRIP, CELL)).astype(int) - (2, GAP + 1)
    high = np.round(own[:, :2].max(axis=0) / (STRIP, CELL)).astype(int) + np.array([3, GAP + 2])
    front = _depth_map(own, low, high)
    front = np.asarray(cv2.morphologyEx(front, cv2.MORPH_OPEN, np.ones((1, HOLE), np.uint8)), float)
    swept = np.asarray(cv2.erode(front, np.ones((3, 1), np.uint8)), float)  # a finger is three strips wide
    around = np.asarray(cv2.erode(_depth_map(others, low, high), np.ones((3, BLOB), np.uint8)))
    levels = np.arange(deepest, own[:, 2].min() + FLAT_BITE - 1e-9, -LEVEL)

    strip, level, first, last = _runs(swept[:, None] < levels[:, None], jaws.hand.openings[-1] - SNUG)
    depth = levels[level]
    span = np.minimum(first[:, None] + np.arange((last - first).max(initial=0) + 1), last[:, None])
    bites = depth - front[strip[:, None], span].min(axis=1)
    kept = bites >= np.where(level == 0, FLAT_BITE, LEAST_BITE)
    kept &= depth - swept[strip[:, None], span].min(axis=1) < jaws.throat
    strip, depth, span, bites = strip[kept], depth[kept], span[kept], bites[kept]

    costs = _taper_costs(front, strip, span, depth, taper) + _flare_costs(swept, strip, span, depth, bites)
    beside = np.stack([span[:, :1] - 1 - np.arange(GAP), span[:, -1:] + 1 + np.arange(GAP)], axis=1)
    taken = np.minimum(swept, around)[strip[:, None, None], beside] < depth[:, None, None]
    gaps = CELL * np.where(taken.any(axis=2), taken.argmax(axis=2), GAP).min(axis=1)
    gaps[around[strip[:, None], span].min(axis=1) < depth - bites / 2] = 0  # something else is in between

    middles = (span[:, 0] + span[:, -1]) / 2
    tips = np.column_stack([(strip + low[0]) * STRIP, (middles + low[1]) * CELL, depth])
    widths = (span[:, -1] - span[:, 0]) * CELL
    good = np.isfinite(costs)
    return Pinches(tips[good], widths[good], bites[good], gaps[good], costs[good])


def spare_room(jaws: Jaws, widths: Array, gaps: Array) -> Array:
    """The room that each finger has on both its sides, at the best opening. Under `LEAST_ROOM` is none."""
    between = np.minimum((gaps - jaws.thickness) / 2 + CELL / 2, AMPLE)
    return np.asarray(np.minimum(between, np.maximum((jaws.hand.openings[-1] - widths) / 2, LEAST_ROOM)))


def _depth_map(points: Array, low: Indices, high: Indices) -> Array:
    """The least z in each cell (strips, cells) from index `low` up to `high`."""
    cells = np.round(points[:, :2] / (STRIP, CELL)).astype(int) - low
    size = high - low
    inside = (cells[:, 0] >= 0) & (cells[:, 0] < size[0]) & (cells[:, 1] >= 0) & (cells[:, 1] < size[1])
    depths = np.full(size.prod(), EMPTY)
    np.minimum.at(depths, cells[inside] @ (size[1], 1), points[inside, 2])
    return depths.reshape(size)


def _runs(filled: NDArray[np.bool_], widest: float) -> tuple[Indices, Indices, Indices, Indices]:
    """The strip, level, first cell and last cell of each run, and of each two or three in a row."""
    strip, level, cell = np.unravel_index(
        np.flatnonzero(np.diff(filled, axis=2)), np.subtract(filled.shape, (0, 0, 1))
    )
    strip, level, first, last = strip[::2], level[::2], cell[::2] + 1, cell[1::2]
    begin = np.tile(np.arange(len(first)), 3)
    end = np.minimum(begin + np.arange(3).repeat(len(first)), len(first) - 1)
    kept = (strip[begin] == strip[end]) & (level[begin] == level[end])
    kept &= (last[end] - first[begin]) * CELL <= widest + CELL / 2
    return strip[begin[kept]], level[begin[kept]], first[begin[kept]], last[end[kept]]


def _outlines(depths: Array, cut: Array) -> Array:
    """Where material begins and ends (..., 2), in metres, along rows of `depths` (..., cells); else NaN."""
    filled = depths < cut[..., None]
    ends = np.stack([filled.argmax(axis=-1), filled.shape[-1] - 1 - filled[..., ::-1].argmax(axis=-1)], -1)
    return np.where(filled.any(axis=-1, keepdims=True), CELL * ends, np.nan)


def _taper_costs(front: Array, strip: Indices, span: Indices, depth: Array, steepest: float) -> Array:
    """How far each pinch's sides are from straight and parallel. It is infinite if they would not hold."""
    width = span[:, -1:] - span[:, :1]
    rows = front[strip[:, None, None] + np.arange(-1, 2)[:, None], span[:, None]]
    rows = np.where((np.arange(span.shape[1]) <= width)[:, None], rows, EMPTY)
    before, middle, after = _outlines(rows, depth[:, None]).transpose(1, 0, 2)
    steps = np.stack([middle - before, after - middle]) / STRIP  # (2 halves, n, 2 sides)
    ends = np.isnan(steps[..., 0]).sum(axis=0)  # the object ends under the finger
    steps = np.nan_to_num(steps)
    slopes = steps.sum(axis=0) / np.maximum(2 - ends, 1)[:, None]
    taper = np.abs(slopes[:, 1] - slopes[:, 0]) / 2
    skew = np.abs(slopes.mean(axis=1))
    sharp = np.where(ends == 0, np.abs(steps[1] - steps[0]).mean(axis=1), 0)
    costs = 4 * taper**2 + 3 * skew**2 + 0.5 * sharp**2 + 0.5 * ends
    return np.where((taper < steepest) & (skew < STEEPEST_SKEW), costs, np.inf)


def _flare_costs(swept: Array, strip: Indices, span: Indices, depth: Array, bites: Array) -> Array:
    """How fast each pinch widens past the fingertips. One that does, as a corner, is squeezed out."""
    cells = np.minimum(span[:, :1] - HOLE + np.arange(span.shape[1] + 2 * HOLE), span[:, -1:] + HOLE)
    rows = np.where(np.diff(cells, prepend=-1) > 0, swept[strip[:, None], cells], EMPTY)
    behind = np.minimum(BEHIND, 0.6 * bites)
    narrow, wide = (_outlines(rows, cut) for cut in (depth - behind, depth + AHEAD))
    sides = np.abs(wide - narrow) / (behind + AHEAD)[:, None]
    flare = sides.mean(axis=1)
    # A thin wall that slopes flares on one side only, and turns flat between the fingers.
    wall = (np.ptp(wide, axis=1) < THIN_WALL) & (sides.min(axis=1) < 0.25) & (flare < STEEPEST_WALL)
    holds = wall | ((flare < STEEPEST_FLARE) & (sides.max(axis=1) < 1.6 * STEEPEST_FLARE))
    return np.where(holds, 3 * flare**2, np.inf)
