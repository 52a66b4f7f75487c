"""A depth picture as a smooth surface: a world point for each pixel."""

import cv2
import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from pyrua.motion.transforms import Array
from pyrua.vision.depth import FARTHEST
from pyrua.vision.frame import Frame

Floats = NDArray[np.float32]
Mask = NDArray[np.bool_]
Labels = NDArray[np.int32]

JUMP = 0.025  # a step in depth of this share of the range is an occluding edge
FILLED = 9  # pixels across the largest hole that is filled


@frozen(eq=False)
class Surface:
    """`depth` is smoothed, with small holes filled, and 0 elsewhere. `xyz` is (3, height, width).

    `roughness` is the deviation of that depth at 1 m. It grows with the square of the range.
    """

    frame: Frame
    depth: Floats
    xyz: Floats
    measured: Mask
    roughness: float


def smooth_surface(frame: Frame) -> Surface:
    assert frame.depth is not None
    measured = (frame.depth > 0) & (frame.depth < FARTHEST)
    raw = np.where(measured, frame.depth, np.float32(0))

    # A hole is filled from its surroundings only where those are one surface.
    window = FILLED, FILLED
    support = np.maximum(cv2.blur(measured.astype(np.float32), window), 1e-6)
    mean = cv2.blur(raw, window) / support
    variance = cv2.blur(raw * raw, window) / support - mean * mean
    enclosed = grown(grown(measured, FILLED // 2), -(FILLED // 2))
    fillable = enclosed & (variance < (JUMP / 3 * mean) ** 2)
    depth = np.where(measured, raw, mean * fillable)

    # A mean leaves steps on a slope, which would pass for creases. Diffusion evens them out.
    holes = np.flatnonzero(fillable & ~measured)
    weights = cv2.blur((depth > 0).astype(np.float32), (5, 5)).ravel()[holes]
    for _ in range(3):
        depth.ravel()[holes] = cv2.blur(depth, (5, 5)).ravel()[holes] / np.maximum(weights, 1e-6)
    depth = np.asarray(cv2.medianBlur(depth, 3), np.float32)

    # Smoothing the logarithm keeps edges that are the same share of the range, near and far.
    valid = depth > 0
    logarithm = cv2.bilateralFilter(np.log(np.maximum(depth, 0.01)), 5, JUMP / 2.5, 2.0)
    depth = np.asarray(np.exp(logarithm) * valid, np.float32)

    width, height = frame.camera.size
    across = frame.rays(np.outer(np.arange(width), (1, 0))).T.astype(np.float32, order="C")
    down = frame.rays(np.outer(np.arange(height), (0, 1))).T.astype(np.float32, order="C") - across[:, :1]
    xyz = across[:, None] + down[:, :, None]
    xyz *= depth
    xyz += frame.pose[:3, 3, None, None].astype(np.float32)
    return Surface(frame, depth, xyz, measured, _roughness(depth))


def _roughness(depth: Floats) -> float:
    """Most of a picture is smooth, and along a plane inverse depth has no second difference but for noise."""
    sampled = depth[::6, ::6]
    nearness = 1 / np.where(sampled > 0, sampled, np.nan)
    bends = np.abs(np.diff(nearness, 2, axis=1))
    bends = bends[np.isfinite(bends)]
    return float(np.median(bends)) / 0.6745 / 6**0.5 if len(bends) else 0.0


def grown(mask: Mask, pixels: int) -> Mask:
    """A mask dilated by that many pixels, or eroded if the number is negative."""
    square = np.ones((2 * abs(pixels) + 1,) * 2, np.uint8)
    return np.asarray((cv2.dilate if pixels >= 0 else cv2.erode)(mask.view(np.uint8), square)).view(bool)


def components(mask: Mask, least: int = 1) -> Labels:
    """Numbers the connected parts of a mask that have at least `least` pixels, from 1."""
    labels = np.zeros(mask.shape, np.int32)
    left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
    if width:
        crop = np.s_[top : top + height, left : left + width]
        numbers = cv2.connectedComponents(mask[crop].view(np.uint8), connectivity=4)[1][mask[crop]]
        kept = np.bincount(numbers) >= least
        labels[crop][mask[crop]] = (np.cumsum(kept) * kept).take(numbers.astype(np.intp))
    return labels


def least_distance(a: Array, b: Array) -> float:
    """Between two sets of points (n, 3)."""
    squares = -2 * a @ b.T
    squares += np.einsum("ij,ij->i", b, b)
    least = (squares.min(axis=1) + np.einsum("ij,ij->i", a, a)).min()
    return float(np.sqrt(max(least, 0)))
