"""Chooses among a picture's objects: those in reach, the one at a pixel or in a rectangle, or by colour."""

from functools import lru_cache

import cv2
import numpy as np
from attrs import evolve

from pyrua.motion.collision import Collider
from pyrua.vision.colors import HUES, color_range, color_shares, to_hsv
from pyrua.vision.segment.background import chromaticity
from pyrua.vision.segment.blocks import PRINTED
from pyrua.vision.segment.foreground import LEAST_AREA
from pyrua.vision.segment.joining import LARGEST
from pyrua.vision.segment.regions import Region, regions_of
from pyrua.vision.segment.scene import Segmentation
from pyrua.vision.segment.surface import Mask, components, grown

Bounds = tuple[int, int, int, int]

MOST_REGIONS = 40
SMALLEST = 0.008  # an object shows at least this, squared
BEYOND_CELL = 0.1  # how far outside the tool's limits an object is still of interest
MOBILE_RANGE = 1.6  # and how far from the camera, for a robot that drives
NEAR_PIXEL = 3  # a pixel may miss its object by this many
APART = 0.03  # between two objects of one colour that overlap in the picture
MOSTLY = 0.8
BY_COLOR = "it does not stand out in depth, so it was outlined by colour; it may be a mark, or only a part"
ONLY_PART = "no whole object has that color; this is a patch of it on one"


def all_regions(scene: Segmentation) -> list[Region]:
    """The objects, but for specks, walls and furniture."""
    regions = scene_regions(scene)
    if scene.depth is None:
        return regions
    return [each for each in regions if _is_solid(each) and each.extent < LARGEST]


@lru_cache(maxsize=6)
def scene_regions(scene: Segmentation) -> list[Region]:
    return regions_of(scene, scene.labels)[: 3 * MOST_REGIONS]


def in_reach(scene: Segmentation, collider: Collider) -> list[Region]:
    """The objects that the robot could handle, and not those on the floor or far away."""
    return [region for region in all_regions(scene) if is_in_reach(region, collider)][:MOST_REGIONS]


def is_in_reach(region: Region, collider: Collider) -> bool:
    """Without depth, that is taken to be so."""
    cell = collider.cell
    if len(region.points) == 0:
        return True
    if collider.kinematics.body.base:
        return region.range < MOBILE_RANGE
    outside = np.maximum(cell.box_min - region.high, region.low - cell.box_max).max()
    return bool(outside < BEYOND_CELL and region.high[2] > cell.table_z - 0.03)


def at_pixel(scene: Segmentation, pixel: tuple[float, float]) -> Region | None:
    """The object at a pixel. There is none on the robot or on a support."""
    u, v = scene.frame.index(pixel)
    if scene.robot[v, u] and not scene.labels[v, u]:
        return None
    near = scene.labels[
        max(v - NEAR_PIXEL, 0) : v + NEAR_PIXEL + 1, max(u - NEAR_PIXEL, 0) : u + NEAR_PIXEL + 1
    ]
    if near.any():
        label = scene.labels[v, u] or np.bincount(near[near > 0]).argmax()
        return next(iter(regions_of(scene, (scene.labels == label).astype(np.int32))), None)
    if scene.background[v, u]:
        return None
    shares, brightness = chromaticity(scene.frame.rgb)
    alike = (np.abs(shares - shares[:, v, u, None, None]).max(axis=0) < 0.05) & (
        brightness > brightness[v, u] / 2
    )
    pieces = components(alike & ~scene.background & ~scene.robot & (scene.labels == 0), 4 * LEAST_AREA)
    mask = pieces == pieces[v, u]
    if pieces[v, u] == 0 or mask.mean() > 0.25:
        return None
    return regions_of(scene, mask.astype(np.int32), BY_COLOR)[0]


def in_bounds(scene: Segmentation, bounds: Bounds) -> Region | None:
    """The object that fills a rectangle best, with any others inside it that make it fit better still."""
    left, top, right, bottom = bounds
    width, height = scene.frame.camera.size
    if not (0 <= left < right <= width and 0 <= top < bottom <= height):
        raise ValueError(
            f"bounds {list(bounds)} must be (u_min, v_min, u_max, v_max), inside {width} x {height}"
        )
    inside = np.bincount(scene.labels[top:bottom, left:right].ravel(), minlength=scene.labels.max() + 1)
    shares = inside / np.maximum(np.bincount(scene.labels.ravel()), 1)
    shares[0] = 0
    order = [label for label in np.argsort(-inside * shares**2)[:8] if shares[label] > 0.5]
    if not order:
        return at_pixel(scene, ((left + right - 1) / 2, (top + bottom - 1) / 2))
    mask = scene.labels == order[0]
    for label in order[1:]:
        joined = mask | (scene.labels == label)
        if shares[label] > 0.9 and _overlap(joined, bounds) > _overlap(mask, bounds) + 0.05:
            mask = joined
    note = None if _overlap(mask, bounds) > 0.5 else "it fits the rectangle poorly, and may be another object"
    return next(iter(regions_of(scene, mask.astype(np.int32), note)), None)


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
            np.count_nonzero(vivid[v, u]) < 0.7 * np.count_nonzero(pale[v, u]) and shares[name] > 0.25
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
        if name in HUES or scene.depth is None or _is_solid(piece):
            found += _split(piece, owners)
    return sorted(found, key=lambda region: -len(region.pixels))[:MOST_REGIONS]


def _pieces(scene: Segmentation, mask: Mask) -> list[Region]:
    return regions_of(scene, components(mask, LEAST_AREA))[:MOST_REGIONS]


def _split(piece: Region, owners: np.ndarray) -> list[Region]:
    """A patch of colour, divided among the objects that it lies on if those are apart."""
    u, v = piece.pixels.T
    numbers = owners[v, u]
    sizes = np.bincount(numbers)
    large = [number for number in np.flatnonzero(sizes >= max(len(u) / 10, 4 * LEAST_AREA)) if number]
    parts = [evolve(piece, pixels=piece.pixels[numbers == number]) for number in large]
    if len(parts) > 1 and piece.scene.depth is None:
        return parts
    solid = [part for part in parts if _is_solid(part) and not part.sparse]
    for part in solid:
        gaps = [part.distance_to(other) for other in solid if other is not part]
        if gaps and min(gaps) > APART + 4 * part.noise:
            rest = numbers != owners[part.pixels[0, 1], part.pixels[0, 0]]
            return [part, *_split(evolve(piece, pixels=piece.pixels[rest & (numbers > 0)]), owners)]
    return [piece]


def _is_solid(region: Region) -> bool:
    return len(region.points) > 0 and region.area > SMALLEST**2


def _stands(region: Region) -> bool:
    level = region.scene.level
    return level is not None and len(region.points) > 0 and region.points[:, 2].min() < level + 0.015


def _is_printed(region: Region, painted: Mask) -> bool:
    """Whether a colour has long edges inside an object, as lettering and pictures give it."""
    left, top, right, bottom = region.bounds
    crop = np.s_[top:bottom, left:right]
    edges = painted[crop] & ~grown(painted[crop], -1) & grown(region.mask[crop], -3)
    return bool(edges.sum() > PRINTED * np.sqrt(len(region.pixels)))


def _overlap(mask: Mask, bounds: Bounds) -> float:
    """The intersection over union of a mask's bounding rectangle with another."""
    left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
    low = np.maximum((left, top), bounds[:2])
    high = np.minimum((left + width, top + height), bounds[2:])
    shared = np.maximum(high - low, 0).prod()
    return float(shared / (width * height + np.subtract(bounds[2:], bounds[:2]).prod() - shared))
