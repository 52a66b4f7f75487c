"""Space that a depth camera has seen to be empty."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from pyrua.motion.transforms import Array
from pyrua.vision.depth import depth_at
from pyrua.vision.frame import Frame


def seen_through(frames: Iterable[Frame], points: Array, margin: float) -> NDArray[np.bool_]:
    """For each point (n, 3), whether some camera measured a surface more than `margin` metres behind it."""
    empty = np.zeros(len(points), bool)
    for frame in frames:
        pixels, depths = frame.project(points)
        empty |= (depths > 0) & (depth_at(frame, pixels) > depths + margin)
    return empty
