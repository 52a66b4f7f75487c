"""Cuts what stands on the supports into convex patches, at jumps in depth and at concave creases."""

import cv2
import numpy as np

from pyrua.vision.frame import Pixels
from pyrua.vision.segment.surface import JUMP, Floats, Labels, Mask, components, grown

SPAN = 4  # pixels to either side, between which a crease is measured
CREASE = np.radians(32)
LEAST_CORE = 12  # pixels
STEPS = ((0, 1), (1, 0), (1, 1), (1, -1))


def convex_patches(xyz: Floats, depth: Floats, raised: Mask, noise: Floats) -> Labels:
    """Numbers the patches of the `raised` pixels. `noise` is the least dent that is real, in metres."""
    cut = _jumps(depth) | _creases(xyz, depth, noise)
    cores = components(grown(raised & ~cut, -1), LEAST_CORE)
    labels = spread(cores, depth, raised, SPAN + 3)
    thin = components(raised & (labels == 0) & ~_jumps(depth), LEAST_CORE)
    return spread(np.where(thin > 0, thin + labels.max(), labels), depth, raised, 1)


def snap_to_color(rgb: Pixels, labels: Labels, background: Mask) -> Labels:
    """Gives each pixel that has no label and is not `background` to the side that it resembles."""
    markers = np.pad(labels + (background | (labels > 0)), 1).astype(np.int32)
    flooded = cv2.watershed(cv2.copyMakeBorder(rgb, 1, 1, 1, 1, cv2.BORDER_REPLICATE), markers)
    flooded = np.asarray(flooded, np.int32)

    # The flood leaves a line between its basins. Each pixel of it joins the neighbour of the nearest colour.
    rows, columns = np.nonzero(flooded[1:-1, 1:-1] < 0)
    around = rows + np.array([[0], [2], [1], [1]]), columns + np.array([[1], [1], [0], [2]])
    colors = rgb[np.clip(around[0] - 1, 0, len(rgb) - 1), np.clip(around[1] - 1, 0, rgb.shape[1] - 1)]
    unlike = np.abs(colors.astype(int) - rgb[rows, columns]).sum(axis=2) + 1000 * (flooded[around] < 0)
    flooded[rows + 1, columns + 1] = flooded[around][unlike.argmin(axis=0), np.arange(len(rows))]
    return np.asarray(np.maximum(flooded[1:-1, 1:-1] - 1, 0), np.int32)


def _jumps(depth: Floats) -> Mask:
    """The far side of each occluding edge."""
    nearest = cv2.erode(np.where(depth > 0, depth, np.float32(np.inf)), np.ones((3, 3), np.uint8))
    return np.asarray(depth - nearest > JUMP * depth)


def _creases(xyz: Floats, depth: Floats, noise: Floats) -> Mask:
    """Where the surface lies behind the chord between two neighbours, and bends by more than `CREASE`."""
    height, width = depth.shape
    found = np.zeros(depth.shape, bool)
    if min(height, width) <= 2 * SPAN:
        return found
    nearness = (depth > 0) / np.maximum(depth, 0.01)  # along a plane, this changes evenly across the picture
    for step in STEPS:
        down, across = np.multiply(step, SPAN if 0 in step else round(SPAN * 0.7))
        before, middle, after = (
            np.s_[SPAN + n * down : height - SPAN + n * down, SPAN + n * across : width - SPAN + n * across]
            for n in (-1, 0, 1)
        )
        dent = ((nearness[before] + nearness[after]) / 2 - nearness[middle]) * depth[middle] ** 2
        rows, columns = np.nonzero(dent > noise[middle])
        at = (rows + SPAN) * width + columns + SPAN
        first, center, last = (
            xyz.reshape(3, -1).take(at + n * (down * width + across), 1) for n in (-1, 0, 1)
        )
        a = center - first
        b = last - center
        bent = (a * b).sum(axis=0) < np.cos(CREASE) * np.sqrt((a * a).sum(axis=0) * (b * b).sum(axis=0))
        found.ravel()[at[bent]] = True
    return found


def spread(labels: Labels, depth: Floats, allowed: Mask, steps: int) -> Labels:
    """Grows labels over the `allowed` pixels, a pixel a step, and never across a jump."""
    padded = np.pad(labels, 1)
    flat, depths = padded.ravel(), np.pad(depth, 1).ravel()
    waiting = np.flatnonzero(np.pad(allowed & (labels == 0), 1))
    offsets = np.array([[1], [-1], [padded.shape[1]], [-padded.shape[1]]])
    for _ in range(steps):
        around = waiting + offsets
        gaps = np.where(flat[around] > 0, np.abs(depths[around] - depths[waiting]), np.inf)
        reached = gaps.min(axis=0) < JUMP / 2 * depths[waiting]
        flat[waiting[reached]] = flat[around[gaps.argmin(axis=0), np.arange(len(waiting))][reached]]
        waiting = waiting[~reached]
    return padded[1:-1, 1:-1]
