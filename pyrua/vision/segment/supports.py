"""Finds the level surfaces that objects stand on, and which pixels rise above them."""

from collections.abc import Iterator

import cv2
import numpy as np
from attrs import frozen

from pyrua.motion.transforms import Array
from pyrua.vision.segment.surface import Floats, Mask, Surface, components, grown

STRIDE = 8  # pixels between the samples that planes are fitted to
LEAST_SAMPLES, MOST_PLANES = 40, 6
LEAST_AREA = 0.1  # square metres; a smaller level face is taken for the top of an object
NEAR_NOMINAL = 0.03  # how far the work surface may be from the height that the cell gives
MOST_SLOPE = 0.15
LEAST_RISE = 0.0025  # the lowest step that counts as an object, however good the depth


@frozen(eq=False)
class Support:
    """The plane z = `plane` . (x, y, 1), the samples that lie on it, and their median height."""

    plane: Array
    samples: Mask
    height: float


def find_supports(surface: Surface, nominal: float, lowest: float) -> list[Support]:
    """Every large level surface above `lowest`, and the work surface, which is near the height `nominal`."""
    xyz = surface.xyz[:, STRIDE // 2 :: STRIDE, STRIDE // 2 :: STRIDE].astype(float)
    valid = surface.depth[STRIDE // 2 :: STRIDE, STRIDE // 2 :: STRIDE] > 0
    normals = np.cross(np.gradient(xyz, axis=1), np.gradient(xyz, axis=2), axis=0)
    areas = np.linalg.norm(normals, axis=0)
    level = valid & (xyz[2] > lowest) & (np.abs(normals[2]) > 0.85 * areas)

    planes = list(_planes(xyz, level))
    supports = [each for each in planes if _area(areas, each.samples) > LEAST_AREA]
    near = [each for each in planes if abs(each.height - nominal) < NEAR_NOMINAL]
    if near and not any(each in supports for each in near):
        supports.append(min(near, key=lambda each: each.height))
    return supports


def rise(surface: Surface, support: Support) -> tuple[Floats, Mask]:
    """Each pixel's height over a support, in units of the least that depth can tell; and its outline.

    Real cameras warp a plane by millimetres, so the height and its noise are both measured locally.
    """
    x, y, z = surface.xyz
    a, b, c = support.plane.tolist()
    heights = z - (a * x + b * y + c)
    sampled = heights[STRIDE // 2 :: STRIDE, STRIDE // 2 :: STRIDE]
    weights = support.samples.astype(np.float32)
    total = cv2.blur(weights, (21, 21)) + 1e-3

    def local(values: Floats, default: float) -> Floats:
        return np.asarray((cv2.blur(values * weights, (21, 21)) + 1e-3 * default) / total, np.float32)

    warp = local(sampled, 0.0)
    errors = np.abs(sampled - warp)
    least = np.maximum(4 * local(errors, float(errors[support.samples].mean())), LEAST_RISE)
    size = surface.frame.camera.size
    outline = np.zeros(heights.shape, np.uint8)
    corners = cv2.convexHull(np.argwhere(grown(support.samples, 2))[:, ::-1].astype(np.int32))
    cv2.fillConvexPoly(outline, corners * STRIDE + STRIDE // 2, 1)
    scaled = (heights - cv2.resize(warp, size)) / cv2.resize(least, size)
    return np.asarray(scaled, np.float32), grown(outline.view(bool), STRIDE // 2)


def _planes(xyz: Array, level: Mask) -> Iterator[Support]:
    """Level planes, by the commonest height among the samples that no earlier plane has taken."""
    terms = np.stack([xyz[0], xyz[1], np.ones_like(xyz[0])], axis=-1)
    left = level.copy()
    for _ in range(MOST_PLANES):
        heights = np.sort(xyz[2, left])
        if len(heights) < LEAST_SAMPLES:
            return
        counts = np.searchsorted(heights, heights + 0.01) - np.arange(len(heights))
        seed = left & (np.abs(xyz[2] - heights[np.argmax(counts)] - 0.005) <= 0.0051)
        on = seed
        for _ in range(6):
            plane = np.linalg.lstsq(terms[on], xyz[2, on])[0]
            errors = np.abs(terms @ plane - xyz[2])
            band = max(4 * float(np.median(errors[on])), LEAST_RISE / 2)
            fitted = on
            on = left & (errors <= min(band, 0.015))
            if np.array_equal(on, fitted):
                break
        left &= ~(seed | (errors < 2 * band))
        on = components(on, LEAST_SAMPLES // 4) > 0
        if on.sum() >= LEAST_SAMPLES and np.hypot(*plane[:2]) < MOST_SLOPE:
            yield Support(plane, on, float(np.median(xyz[2, on])))


def _area(areas: Array, samples: Mask) -> float:
    """The area of the largest connected piece of some samples."""
    pieces = components(grown(samples, 1))[samples]
    return float(np.bincount(pieces, np.minimum(areas[samples], 4 * np.median(areas[samples]))).max())
