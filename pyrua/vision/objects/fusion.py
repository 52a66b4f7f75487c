"""Tells which regions, in the pictures of several cameras, show the same object."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations

import cv2
import numpy as np

from pyrua.specs import Cell
from pyrua.vision.depth import depth_at, tolerance
from pyrua.vision.objects.detection import Detection
from pyrua.vision.objects.without_depth import apparent_size, partner, shows
from pyrua.vision.segment.parts import FRAGMENT, SIMILAR_COLOR
from pyrua.vision.segment.regions import Region, evenly
from pyrua.vision.segment.scene import Segmentation

SAMPLES = 150
SHARED = 0.2  # two objects are one if the cameras see this share of the smaller on both
WALL = 0.012  # the thickness of a vessel's wall, with the cameras' errors
UNLIKE = 0.2  # regions whose colours agree less have no surface in common
MOST_UNMEASURED = 20  # objects without depth, each of which takes a search

Link = tuple[float, Region, Region]  # the area that one region has on another


def fuse(regions: Sequence[Region], surface: float, trusted: Sequence[Region] = ()) -> list[Detection]:
    """The objects that the regions show. Those that several cameras see come first, and then the larger.

    A region that other cameras contradict is left out, unless it is `trusted`.
    """
    measured = [region for region in regions if len(region.points)]
    links = sorted(_links(measured), key=lambda link: -link[0])
    outvoted = _outvoted(links) - set(trusted)
    groups = {region: [region] for region in measured if region not in outvoted}

    def join(a: Region, b: Region) -> None:
        whole = sorted(dict.fromkeys(groups[a] + groups[b]), key=lambda region: -region.area)
        groups.update(dict.fromkeys(whole, whole))

    def leaders() -> list[Region]:
        return sorted(dict.fromkeys(group[0] for group in groups.values()), key=lambda region: -region.area)

    for area, a, b in links:
        if {a, b} <= groups.keys() and area > SHARED * min(groups[a][0].area, groups[b][0].area):
            join(a, b)
    for a, b in combinations(leaders(), 2):
        if not {each.frame for each in groups[a]} & {each.frame for each in groups[b]} and _coincide(a, b):
            join(a, b)

    for small, large in combinations(leaders()[::-1], 2):
        if (
            groups[small] is not groups[large]
            and groups[small][0] is small
            and any(belongs(groups[small], groups[large]) for belongs in (_is_end, _adheres, _same_walls))
        ):
            join(small, large)

    found = [Detection(tuple(groups[leader]), surface) for leader in leaders()]
    left = [region for region in regions if len(region.points) == 0]
    left.sort(key=lambda region: (region not in trusted, bool(region.note), -apparent_size(region, surface)))
    found = [_with_outlines(each, left) for each in found]
    for _ in range(MOST_UNMEASURED):
        if left:
            first = left.pop(0)
            other = partner(first, left, surface)
            left = [region for region in left if region is not other]
            found.append(_with_outlines(Detection((first, other) if other else (first,), surface), left))
    return sorted(found, key=lambda each: each.views < 2)


def work_surface(scenes: Sequence[Segmentation], cell: Cell) -> float:
    """Its height as measured or, with no depth, as the cell gives it."""
    levels = [scene.level for scene in scenes if scene.level is not None]
    return float(np.mean(levels)) if levels else cell.work_area.center[2]


def _links(regions: Sequence[Region]) -> Iterator[Link]:
    """Each region's points are projected into the other pictures, and count where the depth agrees."""
    for frame in dict.fromkeys(region.frame for region in regions):
        owners = np.full(frame.rgb.shape[:2], -1, np.int16)
        for number, region in enumerate(regions):
            if region.frame is frame:
                owners[region.pixels[:, 1], region.pixels[:, 0]] = number
        for region in regions:
            if region.frame is not frame:
                pixels, depths = frame.project(evenly(region.points, SAMPLES))
                agrees = np.abs(depth_at(frame, pixels) - depths) < 0.7 * tolerance(depths)
                u, v = (pixels[agrees & frame.contains(pixels)] + 0.5).astype(int).T
                for number, count in Counter(owners[v, u][owners[v, u] >= 0].tolist()).items():
                    other = regions[number]
                    unlike = min(region.area, other.area) > FRAGMENT**2 and region.likeness(other) < UNLIKE
                    if count >= agrees.sum() / 3 and not unlike:
                        yield region.area * count / len(pixels), region, other


def _outvoted(links: Sequence[Link]) -> set[Region]:
    """The regions that two other cameras both divide, at a gap, or from nearer into unlike parts."""
    parts = defaultdict(list)
    for area, part, whole in links:
        if min(area / SHARED, part.area) > SHARED * whole.area / 2:
            parts[whole, part.frame].append(part)
    divided = [(whole, each) for (whole, _), each in parts.items() if len(each) > 1]
    votes = Counter(whole for whole, _ in divided)

    def distinct(a: Region, b: Region, whole: Region) -> bool:
        unlike = a.range < 0.8 * whole.range and a.likeness(b) < SIMILAR_COLOR / 2
        return unlike or a.distance_to(b) > 2 * float(tolerance(a.range))

    return {whole for whole, (a, b, *_) in divided if votes[whole] > 1 and distinct(a, b, whole)}


def _coincide(a: Region, b: Region) -> bool:
    """Whether two regions fill much the same place, or are sides that meet and look alike."""
    lows = np.array([a.low, b.low])
    highs = np.array([a.high, b.high])
    slack = float(tolerance(max(a.range, b.range)))
    overlap = highs.min(axis=0) - lows.max(axis=0) + slack
    shared = overlap / ((highs - lows).min(axis=0) + slack)
    if shared.min() > 0.5 or shared.min() < 0 or shared[2] < 0.8:
        return bool(shared.min() > 0.5)
    return a.likeness(b) > SIMILAR_COLOR


def _is_end(small: list[Region], large: list[Region]) -> bool:
    """Whether a level face fills the top or the bottom of a deep object: a can's lid, or a mug's floor."""
    if np.maximum(small[0].low - large[0].high, large[0].low - small[0].high).max() > WALL:
        return False
    (low, high), (bottom, top) = (
        np.percentile(np.vstack([evenly(region.points, 60) for region in group]), (2, 98), axis=0)
        for group in (small, large)
    )
    width = (top - bottom)[:2].max()
    centred = np.abs(low + high - bottom - top)[:2].max() < width
    fills = 0.4 * width < (high - low)[:2].max() < 1.25 * width
    level = high[2] - low[2] < WALL
    deep = top[2] - bottom[2] > 0.7 * width
    at_an_end = -WALL / 2 < top[2] - high[2] < WALL or abs(low[2] - bottom[2]) < WALL
    return bool(centred and fills and level and deep and at_an_end)


def _adheres(small: list[Region], large: list[Region]) -> bool:
    """Whether an object lies right on a larger one, and looks like it or is seen by one camera alone."""
    views = [len({region.frame for region in group}) for group in (small, large)]
    reach = float(tolerance(small[0].range))
    if np.maximum(small[0].low - large[0].high, large[0].low - small[0].high).max() > 3 * reach:
        return False
    likeness = small[0].likeness(large[0])
    unconfirmed = views[0] == 1 < views[1] and (
        small[0].area < 1.5 * FRAGMENT**2 or likeness > SIMILAR_COLOR / 2
    )
    beneath = small[0].high[2] < min(region.low[2] for region in large) + reach / 2
    if likeness < SIMILAR_COLOR and (beneath or not unconfirmed):
        return False
    piece = np.vstack([evenly(region.points, 30) for region in small[:3]])
    whole = np.vstack([evenly(region.points, 1000) for region in large])
    whole = whole[((whole > piece.min(axis=0) - reach) & (whole < piece.max(axis=0) + reach)).all(axis=1)]
    return bool(np.median(np.linalg.norm(piece[:, None] - whole, axis=2).min(axis=1, initial=1)) < reach)


def _same_walls(a: list[Region], b: list[Region]) -> bool:
    """Whether one object runs along the outline of another of much its size, as a mug's inside does."""
    if np.maximum(a[0].low - b[0].high, b[0].low - a[0].high).max() > 2 * WALL:
        return False
    clouds = [np.vstack([evenly(region.points, SAMPLES) for region in group]) for group in (a, b)]
    bottoms, tops = np.array([np.percentile(cloud[:, 2], (3, 97)) for cloud in clouds]).T
    if tops.min() - bottoms.max() < max((tops - bottoms).min() / 2, WALL):
        return False
    hulls = [cv2.convexHull(cloud[:, :2].astype(np.float32)) for cloud in clouds]
    inner, outer = np.argsort([cv2.contourArea(hull) for hull in hulls])
    if cv2.arcLength(hulls[inner], True) < 0.45 * cv2.arcLength(hulls[outer], True):
        return False
    inside = np.array(
        [cv2.pointPolygonTest(hulls[outer], each, True) for each in clouds[inner][:, :2].tolist()]
    )
    return bool((inside > -WALL).mean() > 0.8 and (np.abs(inside) < WALL).mean() > 0.4)


def _with_outlines(detection: Detection, left: list[Region]) -> Detection:
    """The object, with the regions without depth that show it. Those are taken out of `left`."""
    while more := [each for each in left if shows(each, detection.measurement.extent, detection.regions[0])]:
        left[:] = [each for each in left if each not in more]
        detection = Detection((*detection.regions, *more), detection.surface)
    return detection
