"""Which pixels have the colour of the surface that objects stand on, whether lit or in shadow."""

import cv2
import numpy as np

from pyrua.vision.frame import Pixels
from pyrua.vision.segment.surface import Floats, Mask, grown

BINS = 48  # along each of the two axes of chromaticity
COMMON = 0.02  # a colour is the surface's if it is at least this frequent, against the commonest
SHADOW = 0.45  # the share of its brightness that a surface keeps in shadow
LEAST_SAMPLES = 100


def like_background(rgb: Pixels, samples: Pixels) -> Mask:
    """Which pixels resemble most of the `samples` (n, 3): of their chromaticity, and no brighter."""
    if len(samples) < LEAST_SAMPLES:
        return np.zeros(rgb.shape[:2], bool)
    bins, brightness = _binned(samples[None])
    counts = np.bincount(bins.ravel(), minlength=BINS * BINS).reshape(BINS, BINS).astype(np.float32)
    counts = np.asarray(cv2.GaussianBlur(counts, (3, 3), 0.7), np.float32)

    # Objects among the samples make peaks of their own, which are not connected to the highest.
    peaks = cv2.connectedComponents((counts > COMMON * counts.max()).view(np.uint8))[1].ravel()
    common = peaks == peaks[counts.argmax()]
    dim, middle, bright = np.percentile(brightness[common[bins]], (25, 50, 90))
    bins, brightness = _binned(rgb)
    like = common.take(bins) & (brightness > SHADOW * dim) & (brightness < 1.1 * bright + (bright - middle))
    return grown(grown(like, 1), -1)


def chromaticity(rgb: Pixels) -> tuple[Floats, Floats]:
    """Each pixel's shares of red and blue (2, height, width), and the sum of its channels."""
    red, green, blue = (channel.astype(np.float32) + 4 for channel in cv2.split(rgb))
    total = red + green + blue
    return np.asarray(np.stack([red, blue]) / total, np.float32), total


def _binned(rgb: Pixels) -> tuple[np.ndarray, Floats]:
    shares, brightness = chromaticity(rgb)
    red, blue = (shares * BINS).astype(np.int16)
    return red * BINS + blue, brightness
