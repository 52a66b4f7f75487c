"""Reading a depth picture, and how far to believe it."""

import numpy as np
from numpy.typing import ArrayLike

from pyrua.motion.transforms import Array
from pyrua.vision.frame import Frame

FARTHEST = 4.0


def noise(depth: float) -> float:
    """The standard deviation of a stereo camera's depth."""
    return 0.0004 + 0.002 * depth**2


def tolerance(depths: ArrayLike) -> Array:
    """How far a point seen at each depth may be from the truth, through calibration and noise."""
    d = np.asarray(depths, float)
    return np.asarray(0.004 + 0.009 * d + 0.005 * d * d)


def depth_at(frame: Frame, pixels: ArrayLike) -> Array:
    """The depths at pixels (..., 2), and 0 where there is none or outside the picture."""
    inside = frame.contains(pixels)
    if frame.depth is None:
        return np.zeros(inside.shape)
    at = np.where(inside[..., None], np.add(pixels, 0.5), 0).astype(int)
    return np.asarray(frame.depth[at[..., 1], at[..., 0]] * inside, float)


def sample(frame: Frame, stride: int) -> tuple[Array, Array]:
    """The world points (n, 3) and depths of every `stride`th pixel, less speckle.

    Speckle is a depth that fewer than two of the four pixels round it, two steps away, come close to.
    """
    if frame.depth is None:
        return np.zeros((0, 3)), np.zeros(0)
    height, width = frame.depth.shape
    depths, *around = (
        frame.depth[v : height - 4 + v : stride, u : width - 4 + u : stride]
        for u, v in ((2, 2), (0, 2), (4, 2), (2, 0), (2, 4))
    )
    company = (np.abs(np.array(around) - depths) < 0.025 * depths).sum(axis=0)
    rows, columns = np.nonzero((company >= 2) & (depths < FARTHEST))
    kept = depths[rows, columns].astype(float)
    return frame.unproject(np.column_stack([columns, rows]) * stride + 2, kept), kept
