"""Cuts what stands on the supports into convex patches, at jumps in depth and at concave creases."""

import cv2
import numpy as np

from pyrua.vision.frame import Pixels
from pyrua.vision.segment.surface import JUMP, Floats, Labels, Mask, components, grown

SPAN = 4  # pixels to either side, between which a crease is measured
CREASE = np.radians(26)
NECK = 1  # patches are parted where they narrow to twice this many pixels
LEAST_DENT = 0.0012  # the depth of the least crease, as a share of the range
LEAST_CORE = 12  # pixels
MOST_FLAT_PARTS = 30
STEPS = ((0, 1), (1, 0), (1, 1), (1, -1))


def find_cuts(xyz: Floats, depth: Floats, roughness: float) -> Mask:
    """The pixels at which one object may end and another begin."""
    least_dent = depth * np.maximum(LEAST_DENT, roughness * depth)
    return _jumps(depth) | _creases(xyz, depth, least_dent)


def convex_patches(depth: Floats, raised: Mask, cuts: Mask) -> Labels:
    """Numbers the patches that cuts leave of the `raised` pixels."""
    cores = components(grown(raised & ~cuts, -NECK), LEAST_CORE)
    labels = spread(cores, depth, raised, SPAN + NECK + 2)
    thin = components(raised & (labels == 0) & ~_jumps(depth), LEAST_CORE)
    return spread(np.where(thin > 0, thin + labels.max(), labels), depth, raised, 1)


def add_flat_parts(rgb: Pixels, labels: Labels, marked: Mask, rise: Floats) -> Labels:
    """Extends patches over what is too thin for depth and of their own colour, such as the floor of a tray.

    A dark object's shadow is of its colour too, so such a part must be vivid, or rise a little on average.
    """
    flat = grown(marked & (labels == 0), -1)
    _, pieces, stats, _ = cv2.connectedComponentsWithStats(flat.view(np.uint8), connectivity=4)
    for number in 1 + np.argsort(-stats[1:, cv2.CC_STAT_AREA])[:MOST_FLAT_PARTS]:
        left, top, width, height, area = stats[number]
        crop = np.s_[max(top - 4, 0) : top + height + 4, max(left - 4, 0) : left + width + 4]
        piece = pieces[crop] == number
        beside = grown(piece, 4) & (labels[crop] > 0)
        if area < LEAST_CORE or not beside.any():
            continue
        own = np.median(rgb[crop][piece], axis=0)
        colors = rgb[crop][beside] + 4.0
        alike = (
            np.abs(colors / colors.sum(axis=1, keepdims=True) - (own + 4) / (own + 4).sum()).max(axis=1)
            < 0.08
        )
        vivid = np.ptp(own) > 0.5 * own.max() + 10
        matched = alike.mean() > 0.3
        if rise[crop][piece].mean() > (-0.2 if vivid and matched else 0.15 if matched else 0.3):
            owner = np.bincount(labels[crop][beside], alike + 0.01).argmax()
            labels[crop][grown(piece, 1) & (labels[crop] == 0)] = owner
    return labels


def snap_to_color(rgb: Pixels, labels: Labels, background: Mask) -> Labels:
    """Gives each pixel that has no label and is not `background` to the side that it resembles."""
    markers = np.pad(labels + (background | (labels > 0)), 1).astype(np.int32)
    flooded = cv2.watershed(cv2.copyMakeBorder(rgb, 1, 1, 1, 1, cv2.BORDER_REPLICATE), markers)
    flooded = np.asarray(flooded, np.int32)

    # The flood leaves a line between its basins. Each pixel of it joins the neighbour of the nearest colour.
    rows, columns = np.divmod(np.flatnonzero(flooded[1:-1, 1:-1] < 0), labels.shape[1])
    around = rows + np.array([[0], [2], [1], [1]]), columns + np.array([[1], [1], [0], [2]])
    colors = rgb[np.clip(around[0] - 1, 0, len(rgb) - 1), np.clip(around[1] - 1, 0, rgb.shape[1] - 1)]
    unlike = np.abs(colors.astype(int) - rgb[rows, columns]).sum(axis=2) + 1000 * (flooded[around] < 0)
    flooded[rows + 1, columns + 1] = flooded[around][unlike.argmin(axis=0), np.arange(len(rows))]
    return np.asarray(np.maximum(flooded[1:-1, 1:-1] - 1, 0), np.int32)


def _jumps(depth: Floats) -> Mask:
    """The far side of each occluding edge."""
    nearest = cv2.erode(np.where(depth > 0, depth, np.float32(np.inf)), np.ones((3, 3), np.uint8))
    return np.asarray(depth - nearest > JUMP * depth)


def _creases(xyz: Floats, depth: Floats, least_dent: Floats) -> Mask:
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
        rows, columns = np.divmod(np.flatnonzero(dent > least_dent[middle]), dent.shape[1])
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
