"""Chooses among a picture's objects: those in reach, or the one at a pixel or in a rectangle."""

from functools import lru_cache

import cv2
import numpy as np
from attrs import evolve

from pyrua.motion.collision import Collider
from pyrua.motion.transforms import Array
from pyrua.specs import Cell
from pyrua.vision.depth import tolerance
from pyrua.vision.segment.background import chromaticity
from pyrua.vision.segment.foreground import LEAST_AREA
from pyrua.vision.segment.joining import LARGEST
from pyrua.vision.segment.regions import Region, regions_of
from pyrua.vision.segment.scene import Segmentation, on_work_surface, within_limits
from pyrua.vision.segment.supports import NEAR_NOMINAL
from pyrua.vision.segment.surface import Mask, components

Bounds = tuple[int, int, int, int]

MOST_REGIONS = 40
SMALLEST = 0.008  # an object shows at least this, squared
UNDER_TABLE = 0.05  # no object that stands on the table reaches this far below it
BEYOND_CELL = 0.1  # how far outside the tool's limits an object is still of interest
MOBILE_RANGE = 1.6  # and how far from the camera, for a robot that drives
NEAR_PIXEL = 3  # a pixel may miss its object by this many
BY_COLOR = "it does not stand out in depth, so it was outlined by colour; it may be a mark, or only a part"
ON_FLOOR = "it is level with the floor, as far as depth can tell, and may be the floor's pattern"


def all_regions(scene: Segmentation) -> list[Region]:
    """The objects, but for specks, walls and furniture."""
    regions = scene_regions(scene)
    if scene.depth is None:
        return regions
    return [each for each in regions if is_solid(each) and each.extent < LARGEST]


@lru_cache(maxsize=6)
def scene_regions(scene: Segmentation) -> list[Region]:
    return regions_of(scene, scene.labels)[: 3 * MOST_REGIONS]


def in_reach(scene: Segmentation, collider: Collider) -> list[Region]:
    """The objects that the robot could handle, and not those on the floor or far away."""
    return [region for region in all_regions(scene) if is_in_reach(region, collider)][:MOST_REGIONS]


def is_in_reach(region: Region, collider: Collider) -> bool:
    """In a picture without depth, it is taken to be on the work surface."""
    cell = collider.cell
    if region.scene.depth is None:
        return bool(within_limits(on_work_surface(region.frame, region.center, cell), cell))
    if len(region.points) == 0:
        return True
    if collider.kinematics.body.base:
        return region.range < MOBILE_RANGE
    under_an_arm = any(((region.low[:2] < foot) & (foot < region.high[:2])).all() for foot in _feet(collider))
    if under_an_arm and region.scene.robot[*region.ring(1, 5).T[::-1]].any():
        return False  # the arm's own pedestal
    if region.high[2] < cell.table_z + NEAR_NOMINAL and region.low[2] < cell.table_z - UNDER_TABLE:
        return False  # what the table or the robot stands on
    outside = np.maximum(cell.box_min - region.high, region.low - cell.box_max).max()
    return bool(outside < BEYOND_CELL and region.high[2] > cell.table_z - 0.03)


def with_floor_note(region: Region, cell: Cell) -> Region:
    """For a robot that drives, whose cell's surface is the floor."""
    if len(region.points) and region.high[2] < cell.table_z + 3 * float(tolerance(region.range)):
        return evolve(region, note=ON_FLOOR)
    return region


@lru_cache(maxsize=1)
def _feet(collider: Collider) -> list[Array]:
    """The place (x, y) of each arm's first joint."""
    kinematics = collider.kinematics
    children = {joint.name: joint.child for joint in kinematics.body.joints}
    poses = kinematics.link_poses(kinematics.body.home)
    return [poses[kinematics.links[children[arm.joints[0]]], :2, 3] for arm in kinematics.body.arms]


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


def is_solid(region: Region) -> bool:
    """Whether it has depth, and is more than a speck."""
    return len(region.points) > 0 and region.area > SMALLEST**2


def _overlap(mask: Mask, bounds: Bounds) -> float:
    """The intersection over union of a mask's bounding rectangle with another."""
    left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
    low = np.maximum((left, top), bounds[:2])
    high = np.minimum((left + width, top + height), bounds[2:])
    shared = np.maximum(high - low, 0).prod()
    return float(shared / (width * height + np.subtract(bounds[2:], bounds[:2]).prod() - shared))
