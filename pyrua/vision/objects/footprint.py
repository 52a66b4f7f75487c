"""The rectangle that an object covers, seen from above: x, y, length, width and yaw.

Cameras see only the near side of a can, a bottle or a ball, so a round object is completed about its axis.
"""

import numpy as np

from pyrua.motion.transforms import Array
from pyrua.vision.segment.regions import evenly

YAWS = np.radians(np.arange(0, 90, 2))
AXES = np.stack([[np.cos(YAWS), np.sin(YAWS)], [-np.sin(YAWS), np.cos(YAWS)]]).transpose(2, 0, 1)
SLICE = 0.005  # thickness of the slices across an axis, each of which has a radius of its own
LEAST_POINTS = 40
ROUGH = 0.05  # a round object's points miss their circle by less than this share of its radius


def footprint(points: Array, normals: Array, rim: Array, noise: float) -> tuple[Array, bool]:
    """The rectangle round points (n, 3) and their `rim`, and whether it is round an upright circle."""
    points, normals = np.split(evenly(np.hstack([points, normals]), 1500), 2, axis=1)
    axes = AXES[best := _best_yaw(points[:, :2], normals)]
    local = np.column_stack([points[:, :2] @ axes.T, points[:, 2]])
    normals = np.column_stack([normals[:, :2] @ axes.T, normals[:, 2]])
    low, high = np.array([_limits(column, noise) for column in local.T]).T

    # Upright, or lying along its longer side. Either way, a circle must fit better than the box's faces.
    upright_circle = False
    for axis in 2, int(np.argmax((high - low)[:2])):
        across = [each for each in range(3) if each != axis]
        facing = np.abs(normals[:, axis]) < 0.7
        section = local[facing][:, across]
        if len(section) < max(LEAST_POINTS, len(local) / 8):
            continue
        center, radius, miss = _circles(section, local[facing, axis])
        from_faces = np.abs([section - low[across], section - high[across]]).min(axis=(0, 2))
        fits = miss < min(ROUGH * radius + noise / 2, 0.5 * np.mean(from_faces))
        narrow, wide = np.sort((high - low)[across])
        if fits and 0.35 * wide < radius < min(0.62 * wide, 1.2 * narrow, 2.5 * (high - low)[axis]):
            # What reaches well past the circle, such as a handle, still counts.
            past = np.array([center - low[across], high[across] - center]) > radius + 0.004 + 2 * noise
            low[across] = np.where(past[0], low[across], center - radius)
            high[across] = np.where(past[1], high[across], center + radius)
            upright_circle = axis == 2 and not past.any()
            break
    if not upright_circle:
        low[:2] = np.minimum(low[:2], (rim[:, :2] @ axes.T).min(axis=0, initial=np.inf) + noise)
        high[:2] = np.maximum(high[:2], (rim[:, :2] @ axes.T).max(axis=0, initial=-np.inf) - noise)
    size = np.maximum(high - low, 0.002)
    return np.array([*(low + high)[:2] / 2 @ axes, *size[:2], YAWS[best]]), upright_circle


def _best_yaw(places: Array, normals: Array) -> int:
    """The least rectangle, and of those nearly as small, the one whose edges the sides lie nearest to."""
    sides = np.abs(normals[:, 2]) < 0.7
    sample = evenly(np.arange(len(places)), 500)
    turned = AXES @ places[sample].T
    rank = len(sample) // 100
    low, high = np.moveaxis(np.sort(turned)[..., [rank, -1 - rank]], -1, 0)
    costs = (high - low + 0.002).prod(axis=1)
    if sides[sample].sum() >= LEAST_POINTS:
        turned = turned[..., sides[sample]]
        from_edges = np.abs([turned - low[..., None], turned - high[..., None]]).min(axis=(0, 2))
        costs *= (from_edges.mean(axis=1) + 0.003) ** 0.5
        # Two sides with no top fit a diagonal rectangle too, so the way that flat sides face also counts.
        facing = np.exp(4j * np.arctan2(normals[sides, 1], normals[sides, 0])).sum() / len(normals)
        costs *= np.exp(-np.real(facing * np.exp(-4j * YAWS)))
    return int(np.argmin(costs))


def _limits(values: Array, noise: float) -> tuple[float, float]:
    """The least and the greatest value, each in the middle of its noise."""
    ordered = np.sort(values)
    rank = len(ordered) // 500
    low = ordered[: np.searchsorted(ordered, ordered[rank] + 1.5 * noise, "right")]
    high = ordered[np.searchsorted(ordered, ordered[-1 - rank] - 1.5 * noise) :]
    return float(np.median(low)), float(np.median(high))


def _circles(section: Array, along: Array) -> tuple[Array, float, float]:
    """Concentric circles, one for each slice: their centre, the greatest radius, and the mean miss."""
    slices = np.unique((along / SLICE).round(), return_inverse=True)[1]
    weights = np.ones(len(section))

    def spread(values: Array) -> Array:
        """Values less the mean of their slice."""
        return np.asarray(
            values - (np.bincount(slices, values * weights) / np.bincount(slices, weights))[slices]
        )

    # The algebraic fit starts it. It makes an arc too small, which fitting the true distances then mends.
    terms = np.column_stack([spread(column) for column in section.T])
    center = np.linalg.lstsq(2 * terms, spread((section**2).sum(axis=1)))[0]
    for _ in range(4):
        radii = np.maximum(np.linalg.norm(section - center, axis=1), 1e-6)
        misses = spread(radii)
        weights = 1 / (1 + (misses / (2 * np.median(np.abs(misses)) + 1e-4)) ** 2)
        terms = np.column_stack([spread(column / radii) for column in (section - center).T])
        root = np.sqrt(weights)
        center = center + np.linalg.lstsq(terms * root[:, None], spread(radii) * root)[0]
    counts = np.bincount(slices)
    means = np.bincount(slices, radii * weights) / np.bincount(slices, weights)
    miss = np.sort(np.abs(misses))[: len(misses) * 9 // 10].mean()
    return np.asarray(center, float), float(means[counts >= np.median(counts) / 3].max()), float(miss)
