"""Splits plain blocks of colour that are flush with each other, or in a picture with no depth."""

from itertools import combinations

import numpy as np

from pyrua.vision.colors import HUES, color_range, to_hsv
from pyrua.vision.frame import Pixels
from pyrua.vision.segment.patches import spread
from pyrua.vision.segment.surface import Floats, Labels, components, grown

LEAST_BLOCK = 24  # pixels
PRINTED = 3.0  # colour edges inside a printed object are this long, over the root of its area
SEAM = 3  # pixels across the gap between two blocks
FLUSH = 0.006


def split_by_hue(rgb: Pixels, labels: Labels) -> Labels:
    """Divides each label that is made of plain blocks of colour, as objects that overlap in a picture are."""
    inside = labels > 0
    hues = _hues(rgb) * inside
    blocks = np.zeros_like(labels)
    for hue in np.flatnonzero(np.bincount(hues[inside])):
        pieces = components(grown(inside & (hues == hue), -1), LEAST_BLOCK)
        blocks = np.where(pieces > 0, pieces + blocks.max(), blocks)
    seams = np.bincount(labels[grown(inside, -2) & (blocks == 0)], minlength=labels.max() + 1)
    printed = seams > SEAM * PRINTED * np.sqrt(np.bincount(labels.ravel()))
    blocks = np.where(printed[labels], labels + blocks.max(), blocks) * inside
    return spread(blocks, np.ones(labels.shape, np.float32), inside, SEAM)


def split_flush(rgb: Pixels, labels: Labels, heights: Floats, depth: Floats) -> Labels:
    """Divides each label that is wholly of plain blocks, stacked or standing side by side at one height."""
    at = np.flatnonzero(labels)
    numbers = labels.ravel()[at]
    hues = _hues(rgb.reshape(-1, 3)[at][None], pale=True)[0] if len(at) else numbers
    kinds = len(HUES) + 1
    counts = np.bincount(numbers * kinds + hues, minlength=(labels.max() + 1) * kinds).reshape(-1, kinds)
    large = counts[:, 1:] > np.maximum(counts.sum(axis=1, keepdims=True) / 12, 4 * LEAST_BLOCK)
    mixed = (large.sum(axis=1) > 1) & ((counts[:, 1:] * large).sum(axis=1) > 0.85 * counts.sum(axis=1))
    for number in np.flatnonzero(mixed):
        blocks = [at[(numbers == number) & (hues == hue + 1)] for hue in np.flatnonzero(large[number])]
        measured = [heights.ravel()[block[depth.ravel()[block] > 0]] for block in blocks]
        if min(map(len, measured)) < LEAST_BLOCK:
            continue
        spans = [np.percentile(each, (5, 95)) for each in measured]
        stacked = all(min(a[1], b[1]) - max(a[0], b[0]) < FLUSH for a, b in combinations(spans, 2))
        stacked &= all(np.ptp(span) > 2 * FLUSH for span in spans)  # a top of another colour is no block
        top = max(span[1] for span in spans)
        level = all((each > top - FLUSH).mean() > 0.4 for each in measured)
        if (stacked or level) and _are_compact(blocks, labels.shape):
            whole = labels == number
            labels = np.where(whole, 0, labels)
            for block in blocks:
                labels.flat[block] = max(labels.max(), len(counts)) + 1
            labels = spread(labels, np.ones(labels.shape, np.float32), whole, SEAM)
    return labels


def _are_compact(blocks: list[np.ndarray], shape: tuple[int, ...]) -> bool:
    """Whether each block is one piece with short edges, and not print."""
    for block in blocks:
        mask = np.zeros(shape, bool)
        mask.flat[block] = True
        mask = grown(grown(mask, 1), -1)
        if np.count_nonzero(mask & ~grown(mask, -1)) > 2.5 * PRINTED * np.sqrt(len(block)):
            return False
    return True


def _hues(rgb: Pixels, pale: bool = False) -> Labels:
    """The number of each pixel's named hue, from 1, or 0 if it is dull."""
    hsv = to_hsv(rgb)
    hues = np.zeros(rgb.shape[:2], np.int32)
    for number, name in enumerate(HUES, 1):
        hues[color_range(name, pale).mask(hsv)] = number
    return hues
