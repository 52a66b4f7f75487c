"""Turns a model's masks into regions, and chooses among them by depth.

Pointed at an object, a model offers a part of it such as a lid, the whole, and the heap that it is in.
"""

from collections.abc import Sequence

import numpy as np
from attrs import evolve

from pyrua.vision.segment.regions import Region, regions_of
from pyrua.vision.segment.scene import Segmentation
from pyrua.vision.segment.surface import Mask

Proposal = tuple[Mask, float]  # with the model's score, from 0 to 1

DUPLICATE = 0.5  # masks that overlap by more show the same object
SUPPORT = 0.1  # a mask with a larger share of the picture that lies on a support is that support
WEAK = 0.1
SEEN_THROUGH = "it does not stand out from the table: it may be clear glass, whose box is wrong, or nothing"


def best_proposal(
    scene: Segmentation, proposals: Sequence[Proposal], by_depth: Region | None
) -> Region | None:
    """The proposal with the best sum of its score and its overlap with the region that depth gives."""
    expected = np.zeros_like(scene.robot) if by_depth is None else by_depth.mask
    ranked = sorted(proposals, key=lambda each: -each[1] - _overlap(each[0], expected))
    for mask, score in ranked:
        on_support = scene.background[mask].mean() > 0.5 if mask.any() else False
        if on_support and mask.mean() > SUPPORT:
            break
        for region in _region(scene, mask, score):
            return evolve(region, note=SEEN_THROUGH) if on_support else region
    return by_depth


def distinct_proposals(scene: Segmentation, proposals: Sequence[Proposal]) -> list[Region]:
    """A region for each object among the proposals, the best scored first."""
    found: list[Region] = []
    for mask, score in sorted(proposals, key=lambda proposal: -proposal[1]):
        if all(_overlap(mask, other.mask) < DUPLICATE for other in found):
            found += _region(scene, mask, score)
    return [evolve(each, note="it is a weak match") if each.score < WEAK else each for each in found]


def _region(scene: Segmentation, mask: Mask, score: float) -> list[Region]:
    """The region of a mask, unless that is next to nothing once the robot is taken out."""
    return [evolve(each, score=score) for each in regions_of(scene, (mask & ~scene.robot).astype(np.int32))]


def _overlap(a: Mask, b: Mask) -> float:
    return int(np.count_nonzero(a & b)) / max(int(np.count_nonzero(a | b)), 1)
