"""Splits two vessels whose rims touch, at the waist of what they cover seen from above."""

import numpy as np

from pyrua.motion.transforms import Array
from pyrua.vision.segment.surface import Floats, Labels

SLICE = 0.006  # along the line through both
LEAST_WIDTH, MOST_WIDTH = 0.05, 0.3  # of a vessel
WAIST = 0.65  # the greatest width where two meet, as a share of the narrower one's
RIM = 0.008  # the height of the top that counts as a rim
ROUND = 0.1  # the share of its radius by which a rim may miss a circle
LEAST_POINTS, SAMPLES = 600, 2000


def split_at_waists(labels: Labels, xyz: Floats, depth: Floats) -> Labels:
    """Divides each label that is of two hollow objects with a narrow place between them."""
    at = np.flatnonzero(labels * (depth > 0))
    numbers = labels.ravel()[at]
    points = xyz.reshape(3, -1)
    for number in np.flatnonzero(np.bincount(numbers) > LEAST_POINTS):
        own = at[numbers == number]
        if waist := _waist(points[:, own[:: len(own) // SAMPLES + 1]].T):
            axis, place = waist
            whole = np.flatnonzero(labels == number)
            labels.flat[whole[axis @ points[:2, whole] > place]] = labels.max() + 1
    return labels


def _waist(points: Floats) -> tuple[Array, float] | None:
    """The level direction (2,) from one vessel to the other, and where along it they meet."""
    sideways, axis = np.linalg.eigh(np.cov(points[:, :2].T))[1].T
    along = points[:, :2] @ axis
    across = points[:, :2] @ sideways
    if not 2 * LEAST_WIDTH < np.ptp(along) < 2 * MOST_WIDTH:
        return None
    slices = ((along - along.min()) / SLICE).astype(int)
    low, high = np.full((2, slices.max() + 1), [[np.inf], [-np.inf]])
    np.minimum.at(low, slices, across)
    np.maximum.at(high, slices, across)
    widths = np.maximum(high - low, 0)
    narrower = np.minimum(np.maximum.accumulate(widths), np.maximum.accumulate(widths[::-1])[::-1])
    shares = np.where(narrower > LEAST_WIDTH, widths / np.maximum(narrower, LEAST_WIDTH), 1)
    narrowest = shares.argmin()
    # One bin with a wall out of view is narrow too, but for long, and at one side.
    brief = 0 < np.count_nonzero(shares < WAIST) * SLICE < 0.7 * narrower[narrowest]
    side = np.ptp(across) / 5
    central = high[narrowest] > across.min() + side and low[narrowest] < across.max() - side
    place = float(along.min() + (narrowest + 0.5) * SLICE)
    sides = along < place - 2 * SLICE, along > place + 2 * SLICE
    if brief and central and all(_is_vessel(points[each]) for each in sides):
        return axis, place
    return None


def _is_vessel(points: Floats) -> bool:
    """Whether some points (n, 3) have a round rim at their top, with nothing so high inside it."""
    if len(points) < LEAST_POINTS / 20:
        return False
    rim = points[points[:, 2] > np.percentile(points[:, 2], 98) - RIM, :2].astype(float)
    middle = rim.mean(axis=0)
    terms = np.column_stack([2 * (rim - middle), np.ones(len(rim))])
    center = middle + np.linalg.lstsq(terms, ((rim - middle) ** 2).sum(axis=1))[0][:2]
    radii = np.linalg.norm(rim - center, axis=1)
    radius = np.median(radii)
    fits = np.percentile(np.abs(radii - radius), 80) < ROUND * radius
    return bool(fits and LEAST_WIDTH < 2 * radius < 1.3 * np.ptp(rim, axis=0).max())
