"""Where the rays of several cameras meet."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from pyrua.motion.solids import length
from pyrua.motion.transforms import Array, unit
from pyrua.vision.frame import Frame


def crossing(frames: Sequence[Frame], pixels: Sequence[ArrayLike]) -> tuple[Array, Array]:
    """The point nearest to the rays through one pixel of each frame, and by how far each misses it.

    A camera's error grows with range, so nearer ones count for more.
    """
    eyes = np.array([frame.pose[:3, 3] for frame in frames])
    rays = unit([frame.rays(pixel) for frame, pixel in zip(frames, pixels, strict=True)])
    across = np.eye(3) - rays[:, :, None] * rays[:, None]
    weights = np.ones(len(frames))
    for _ in range(2):
        weighted = across * weights[:, None, None]
        point = np.linalg.lstsq(weighted.sum(axis=0), np.einsum("nij,nj->i", weighted, eyes))[0]
        weights = (0.25 + length(point - eyes)) ** -2
    return point, length(np.einsum("nij,nj->ni", across, point - eyes))
