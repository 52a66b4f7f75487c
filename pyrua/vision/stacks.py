"""Whether a box stands on something of its own width, or has something on it. Boxes are as in `outlines`."""

from collections.abc import Sequence

import cv2
import numpy as np

from pyrua.motion.transforms import Array
from pyrua.vision.blobs import Blob
from pyrua.vision.depth import depth_at
from pyrua.vision.outlines import corners

BEYOND = 0.01  # how far over or under a box the cameras are asked
IN_FRONT = 0.005  # what is measured this much nearer than a place hides it
_SHARES = np.linspace(0, 1, 8, endpoint=False)[:, None, None]


def is_covered(blobs: Sequence[Blob], box: Array) -> bool:
    """Whether no camera with depth sees past the place just over a box."""
    places, clear = _rim(box * (1, 1, 0.5, 0.5, 1, 1, 1), box[5] + BEYOND), []
    for frame in {blob.frame for blob in blobs}:
        pixels, depths = frame.project(places)
        measured = depth_at(frame, pixels)
        if (measured > 0).sum() >= 4:
            clear.append((measured > depths + IN_FRONT)[measured > 0].mean())
    return bool(max(clear, default=1) < 0.5)


def ends_in_view(blobs: Sequence[Blob], box: Array) -> bool:
    """Whether a camera sees the place just under a box, and its colour does not go on there."""
    places = _rim(box, box[4] - BEYOND)
    for blob in blobs:
        pixels, depths = blob.frame.project(places)
        hull, measured = blob.hull.astype(np.int32), depth_at(blob.frame, pixels)
        outside = np.array([cv2.pointPolygonTest(hull, pixel, True) < -1.5 for pixel in pixels.tolist()])
        outside &= blob.frame.contains(pixels)
        columns, rows = pixels[outside].astype(int).T
        hidden = (blob.hidden[rows, columns] > 0) | ((measured > 0) & (measured < depths - IN_FRONT))[outside]
        if len(hidden) >= 4 and hidden.mean() < 0.25:
            return True
    return False


def _rim(box: Array, height: float) -> Array:
    """Points (n, 3) round a box's sides, at a height."""
    around = corners(box)[[0, 2, 6, 4]] * (1, 1, 0) + (0, 0, height)
    return np.asarray(around + _SHARES * (np.roll(around, 1, axis=0) - around)).reshape(-1, 3)
