"""Chooses among a picture's objects by colour."""

import numpy as np
from attrs import evolve

from pyrua.vision.colors import HUES, color_range, color_shares, to_hsv
from pyrua.vision.segment.blocks import LEAST_BLOCK, PRINTED
from pyrua.vision.segment.foreground import LEAST_AREA
from pyrua.vision.segment.joining import LARGEST
from pyrua.vision.segment.regions import Region, regions_of
from pyrua.vision.segment.scene import Segmentation
from pyrua.vision.segment.selection import MOST_REGIONS, is_solid, scene_regions
from pyrua.vision.segment.surface import Mask, components, grown

APART = 0.03  # between two objects of one colour that overlap in the picture
MOSTLY = 0.8
ONLY_PART = "no whole object has that color; this is a patch of it on one"
OUTSIDE = "it is outside the work area, and with no depth it may be a mark or a part of the room"


def of_color(scene: Segmentation, name: str) -> list[Region]:
    """The objects that are mainly of a colour, and plain parts of that colour, such as a handle or a button.

    A patch of an object's print has the note `ONLY_PART`.
    """
    hsv = to_hsv(scene.frame.rgb)
    allowed = ~scene.robot & ~scene.background
    vivid = color_range(name).mask(hsv) & allowed
    pale = color_range(name, pale=True).mask(hsv) & allowed
    loose = vivid.copy() if name in HUES else vivid & (scene.labels > 0)  # shadows and glare are dull too
    owners = np.zeros_like(scene.labels)
    found = []
    for number, region in enumerate(scene_regions(scene), 1):
        u, v = region.pixels.T
        if np.count_nonzero(pale[v, u]) < LEAST_AREA:
            continue
        shares = color_shares(region.colors)
        washed_out = (
            np.count_nonzero(vivid[v, u]) < 0.9 * np.count_nonzero(pale[v, u]) and shares[name] > 0.25
        )
        painted = pale if washed_out else vivid
        loose[v, u] = painted[v, u]
        plain = not _is_printed(region, painted)
        two_tone = any(shares[other] > 0.03 for other in HUES if other != name)
        small = region.extent < LARGEST
        trimmed = MOSTLY < shares[name] < 0.95 and not two_tone and _stands(region)  # as a bottle with a cap
        if plain and not (trimmed and small):
            owners[v, u] = number
            continue
        if plain or (small and shares[name] > max(0.25, 0.75 * max(shares.values()))):
            found.append(region)
        else:
            found += [evolve(each, note=ONLY_PART) for each in _pieces(scene, painted & region.mask)[:1]]
        loose &= ~grown(region.mask, 2)
    for piece in _pieces(scene, loose):
        unmeasured = len(piece.points) == 0 and len(piece.pixels) > 2 * LEAST_AREA
        if scene.depth is None:
            found += _without_depth(piece, owners)
        elif is_solid(piece) or (name in HUES and unmeasured):
            found += _split(piece, owners)
    return sorted(found, key=lambda region: -len(region.pixels))[:MOST_REGIONS]


def _pieces(scene: Segmentation, mask: Mask) -> list[Region]:
    return regions_of(scene, components(mask, LEAST_AREA))[:MOST_REGIONS]


def _without_depth(piece: Region, owners: np.ndarray) -> list[Region]:
    """The objects in a patch of colour. Outside the work area it may be the floor, a wall or their pattern.

    There it counts only if the table is all round it, and then has the note `OUTSIDE`.
    """
    scene = piece.scene
    u, v = piece.pixels.T
    labelled = (scene.labels[v, u] > 0).mean()
    if labelled > 0.5:
        return _split(piece, owners)
    left, top, right, bottom = piece.bounds
    width, height = scene.frame.camera.size
    if left == 0 or top == 0 or right == width or bottom == height:
        return []
    if labelled > 0 or not components(grown(piece.mask, -1), LEAST_BLOCK).any():
        return []  # mostly specks and slivers, such as the shaded edges of something of the table's colour
    u, v = piece.ring(2, 4).T
    on_table = (scene.background[v, u] | scene.robot[v, u]).mean() > 0.5
    return [evolve(piece, note=OUTSIDE)] if on_table else []


def _split(piece: Region, owners: np.ndarray) -> list[Region]:
    """A patch of colour, divided among the objects that it lies on if those are apart."""
    u, v = piece.pixels.T
    numbers = owners[v, u]
    sizes = np.bincount(numbers)
    large = [number for number in np.flatnonzero(sizes >= max(len(u) / 10, 4 * LEAST_AREA)) if number]
    parts = [evolve(piece, pixels=piece.pixels[numbers == number]) for number in large]
    if len(parts) > 1 and piece.scene.depth is None:
        return parts
    solid = [part for part in parts if is_solid(part) and not part.sparse]
    for part in solid:
        gaps = [part.distance_to(other) for other in solid if other is not part]
        if gaps and min(gaps) > APART + 4 * part.noise:
            rest = numbers != owners[part.pixels[0, 1], part.pixels[0, 0]]
            return [part, *_split(evolve(piece, pixels=piece.pixels[rest & (numbers > 0)]), owners)]
    return [piece]


def _stands(region: Region) -> bool:
    level = region.scene.level
    return level is not None and len(region.points) > 0 and region.points[:, 2].min() < level + 0.015


def _is_printed(region: Region, painted: Mask) -> bool:
    """Whether a colour has long edges inside an object, as lettering and pictures give it."""
    left, top, right, bottom = region.bounds
    crop = np.s_[top:bottom, left:right]
    edges = painted[crop] & ~grown(painted[crop], -1) & grown(region.mask[crop], -3)
    return bool(edges.sum() > PRINTED * np.sqrt(len(region.pixels)))
