"""Joins convex patches that are parts of one object: a rim and its hollow, a handle, two halves of a face."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations

import numpy as np

from pyrua.motion.transforms import Array
from pyrua.vision.segment.parts import (
    FRAGMENT,
    SLENDER,
    TOUCHING,
    Patch,
    continues,
    ends_at,
    gap,
    is_floor,
    likeness,
    same_tone,
    share_a_rim,
    stands_on,
)
from pyrua.vision.segment.surface import Floats, Labels, Mask, grown

LARGEST = 0.6  # metres across; anything larger is furniture or a wall
UNCUT = 0.6  # patches that meet with no crease along this share of their border were parted by holes
FREE = 0.6  # a patch lies free if this share of its outline is against a support
MOST_PAIRED = 40

Borders = dict[int, dict[int, int]]


def join_parts(patches: dict[int, Patch], labels: Labels, depth: Floats, cuts: Mask, eye: Array) -> Labels:
    """The labels, with one number for all the patches of an object. `eye` is where the camera is."""
    borders = _borders(labels)
    owners = np.arange(labels.max() + 1, dtype=np.int32)

    def join(a: int, b: int) -> None:
        owners[owners == owners[a]] = owners[b]

    def joined_to(a: int) -> list[Patch]:
        return [patch for b, patch in patches.items() if owners[b] == owners[a]]

    stacked = []
    for a, b, certain in _neighbours(patches, borders, _borders(labels * ~grown(cuts, 2))):
        lower, upper = sorted((a, b), key=lambda each: patches[each].heights[1])
        if certain or not stands_on(patches[upper], patches[lower]):
            join(a, b)
        else:
            stacked.append((upper, lower))

    free = {a for a in patches if borders[a][0] > FREE * sum(borders[a].values())}
    sizable = [a for a, each in patches.items() if each.area > (FRAGMENT / 3) ** 2 and each.extent < LARGEST]
    for a, b in combinations(sorted(sizable, key=lambda a: -patches[a].area)[:MOST_PAIRED], 2):
        if owners[a] == owners[b]:
            continue
        large, small = patches[a], patches[b]
        apart = max(np.maximum(large.low - small.high, small.low - large.high).tolist())
        if apart > max(small.extent, 3 * TOUCHING):
            continue
        tool = (a in free and ends_at(large, small)) or (b in free and ends_at(small, large))
        whole = small.area > FRAGMENT**2
        if tool or (whole and (share_a_rim(large, small, eye) or continues(large, small, depth))):
            join(a, b)

    # Only now are a vessel's walls known, which tells its floor from a stove of the same colour.
    for upper, lower in stacked:
        if is_floor(joined_to(lower), joined_to(upper)):
            join(upper, lower)
    return np.asarray(owners.take(labels))


def _neighbours(
    patches: dict[int, Patch], borders: Borders, smooth: Borders
) -> Iterator[tuple[int, int, bool]]:
    """Adjacent patches that belong together, and whether that rests on more than their colour."""
    for a, patch in patches.items():
        larger = [b for b in borders[a] if b in patches and patches[b].area > patch.area]
        gaps = {b: gap(patch, patches[b]) for b in larger}
        touching = [b for b in larger if gaps[b] < TOUCHING]
        if patch.area < FRAGMENT**2:
            alike = [b for b in larger if same_tone(patch, patches[b])]
            hosts = [b for b in alike if gaps[b] < 2 * TOUCHING] or touching or alike
            hosts = hosts or [b for b in larger if gaps[b] < 2 * TOUCHING]
            if len(hosts) == 1:
                yield a, hosts[0], True
            elif hosts:
                yield a, max(hosts, key=lambda b: borders[a][b] * (0.1 + likeness(patch, patches[b]))), True
            if not patch.vivid and any(patches[b].flat and patches[b].area > SLENDER**2 for b in touching):
                continue  # a grey crumb must not tie a grey object to what it stands on
        for b in touching:
            uncut = smooth[a][b] > UNCUT * borders[a][b]
            if uncut or (patches[b].extent < LARGEST and same_tone(patch, patches[b])):
                yield a, b, uncut


def _borders(labels: Labels) -> Borders:
    """For each patch, the others that are next to it in the picture, and along how many pixels."""
    borders: Borders = defaultdict(lambda: defaultdict(int))
    for one, other in (labels[:, :-3], labels[:, 3:]), (labels[:-3], labels[3:]):
        meet = one != other
        pairs, counts = np.unique(one[meet].astype(int) << 16 | other[meet], return_counts=True)
        for pair, count in zip(pairs.tolist(), counts.tolist(), strict=True):
            a, b = divmod(pair, 1 << 16)
            borders[a][b] += count
            borders[b][a] += count
    return borders
