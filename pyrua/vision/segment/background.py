"""Which pixels have the colour of the surface that objects stand on, whether lit or in shadow."""

import cv2
import numpy as np

from pyrua.vision.frame import Pixels
from pyrua.vision.segment.surface import Floats, Mask

BINS = 48  # along each of the two axes of chromaticity
COMMON = 0.01  # a colour is the surface's if it is at least this frequent, against the commonest
SHADOW = 0.45  # the share of its brightness that a surface keeps in shadow
TILES = 6  # along each side of the surface
WIDESPREAD = 0.55  # the share of those that a colour of its pattern is in
LEAST_SAMPLES = 100


def like_background(rgb: Pixels, samples: Mask, stride: int) -> Mask:
    """Which pixels resemble the surface that is seen at some `samples`, which are `stride` pixels apart."""
    if samples.sum() < LEAST_SAMPLES:
        return np.zeros(rgb.shape[:2], bool)
    all_bins, all_brightness = _binned(rgb)
    rows, columns = np.nonzero(samples)
    at = rows * stride + stride // 2, columns * stride + stride // 2
    bins, brightness = all_bins[at], all_brightness[at]
    counts = np.bincount(bins, minlength=BINS * BINS).reshape(BINS, BINS).astype(np.float32)
    counts = np.asarray(cv2.GaussianBlur(counts, (3, 3), 0.7), np.float32)

    # Each colour makes a peak. Those of a pattern are all over the surface, and those of an object are not.
    peaks = cv2.connectedComponents((counts > COMMON * counts.max()).view(np.uint8))[1].ravel()
    tiles = (rows - rows.min()) * TILES // (np.ptp(rows) + 1) * TILES
    tiles += (columns - columns.min()) * TILES // (np.ptp(columns) + 1)
    spread = np.bincount(np.unique(peaks[bins] * TILES**2 + tiles) // TILES**2)
    dimmest = np.full(BINS * BINS, np.inf, np.float32)
    brightest = np.zeros(BINS * BINS, np.float32)
    for peak in np.flatnonzero(spread[1:] > WIDESPREAD * spread[1:].max(initial=0)) + 1:
        dim, middle, bright = np.percentile(brightness[peaks[bins] == peak], (20, 50, 90))
        dimmest[peaks == peak] = SHADOW * dim
        brightest[peaks == peak] = 1.1 * bright + (bright - middle)
    return np.asarray((all_brightness > dimmest.take(all_bins)) & (all_brightness < brightest.take(all_bins)))


def chromaticity(rgb: Pixels) -> tuple[Floats, Floats]:
    """Each pixel's shares of red and blue (2, height, width), and the sum of its channels."""
    channels = np.array(cv2.split(rgb), np.float32)
    channels += 4
    total = channels.sum(axis=0)
    return np.asarray(channels[::2] / total, np.float32), total


def _binned(rgb: Pixels) -> tuple[np.ndarray, Floats]:
    shares, brightness = chromaticity(rgb)
    shares *= BINS
    red, blue = shares.astype(np.int16)
    return red * BINS + blue, brightness
