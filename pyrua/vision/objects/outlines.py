"""Fits an upright solid to its outlines in several pictures.

Outlines are sharper than depth, and are there without it. Each is described by how far it reaches in a few
directions. Each picture may slide a little, which keeps the errors of calibration out of size and yaw.

A solid is a unit shape, stretched to an extent: x, y, length, width, bottom, top and yaw.
"""

from collections.abc import Sequence

import numpy as np
from attrs import frozen

from pyrua.motion.transforms import Array, inverse, unit
from pyrua.vision.segment.regions import Region

X, Y, LENGTH, WIDTH, BOTTOM, TOP, YAW = range(7)
_ANGLES = np.arange(32) * np.pi / 16
DIRECTIONS = np.array([np.cos(_ANGLES), np.sin(_ANGLES)])
CUBOID = np.array([(x, y, z) for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (0, 1)])
CYLINDER = np.array([(x / 2, y / 2, z) for x, y in DIRECTIONS.T[::2] for z in (0, 1)])
BALL = np.array(
    [(x * r / 2, y * r / 2, (1 + z) / 2) for x, y in DIRECTIONS.T[::2] for z, r in DIRECTIONS.T[1:16:2]]
)
SHIFT, SHIFT_A_METRE = 0.0012, 0.005  # deviation of what a camera sees, through its calibration
BLUR = 1.5  # deviation of an outline, in pixels
SCALES = 16, 8, 8, 4, 4, 2, 2, 1, 1, 0.7, 0.7, 0.7  # of the misses that count, in each round of a fit
STEP = 1e-5


@frozen(eq=False)
class OutlineFit:
    """`misfit` is by how many pixels the solid misses the outlines, in nine of ten directions."""

    extent: Array
    cost: float
    misfit: float


def vertices(extents: Array, shape: Array = CUBOID) -> Array:
    """The vertices (..., n, 3) of a shape (n, 3) that is stretched to extents (..., 7)."""
    x, y, length, width, bottom, top, yaw = np.moveaxis(extents[..., None], -2, 0)
    along = shape[:, 0] * length
    across = shape[:, 1] * width
    cos, sin = np.cos(yaw), np.sin(yaw)
    heights = bottom + shape[:, 2] * (top - bottom)
    return np.stack([x + cos * along - sin * across, y + sin * along + cos * across, heights], axis=-1)


class Outlines:
    """The outlines of one object. Regions of the same picture are pieces of one outline.

    `hidden` (views, directions) is where one ends at the robot or the picture's edge, and may go on unseen.
    """

    def __init__(self, regions: Sequence[Region]) -> None:
        scenes = list(dict.fromkeys(region.scene for region in regions))
        reach, hidden = [], []
        for scene in scenes:
            hull = np.vstack([region.hull for region in regions if region.scene is scene])
            reach.append((hull @ DIRECTIONS).max(axis=0) + 0.4)  # a pixel's centre is inside the edge
            farthest = hull[np.argmax(hull @ DIRECTIONS, axis=0)]
            around = farthest[:, None] + np.round(4 * DIRECTIONS.T[::4]).astype(int)
            inside = scene.frame.contains(around)
            u, v = np.moveaxis(around * inside[..., None], -1, 0)
            hidden.append((~inside | scene.robot[v, u]).any(axis=1))
        self._largest = [next(each for each in regions if each.scene is scene) for scene in scenes]
        self.reach = np.array(reach)
        self.hidden = np.array(hidden)
        self.views = inverse(np.array([scene.frame.pose for scene in scenes]))
        self.focal = np.array([scene.frame.camera.focal for scene in scenes])[:, None]
        self.center = np.array([scene.frame.camera.center for scene in scenes])[:, None]

    def excess(self, extents: Array, shape: Array) -> Array:
        """By how many pixels solids (n, 7) reach past each outline (n, views, directions)."""
        turns = self.views[:, :3, :3].swapaxes(1, 2)
        local = vertices(extents, shape)[:, None] @ turns + self.views[:, None, :3, 3]
        pixels = local[..., :2] / np.maximum(local[..., 2:], 0.01) * self.focal + self.center
        return np.asarray((pixels @ DIRECTIONS).max(axis=2) - self.reach)

    def diameters(self, x: float, y: float) -> Array:
        """How wide a solid that is round about an upright axis looks, from the cameras that see all of it."""
        widths = []
        for region, hidden in zip(self._largest, self.hidden, strict=True):
            pixels = (region.hull[:, None] + 0.4 * DIRECTIONS.T[::8]).reshape(-1, 2)
            rays = unit(region.frame.rays(pixels)[:, :2])
            offset = (x, y) - region.frame.pose[:2, 3]
            if not hidden.any() and (rays @ unit(offset)).min() > 0.8:
                widths.append(np.ptp(rays @ (offset[1], -offset[0])))
        return np.array(widths)

    def fit(self, guess: Array, doubt: Array, shape: Array = CUBOID) -> OutlineFit:
        """The best extent near a guess, which may be off by `doubt` (7,).

        What is in front cuts outlines short, so reaching past one costs little, and less where it is hidden.
        """
        count = len(self.views)
        ranges = np.maximum(self.views[:, 2] @ (*guess[[X, Y, TOP]], 1), 0.05)
        slide = self.focal[:, 0, 0] * (SHIFT / ranges + SHIFT_A_METRE)
        prior = np.concatenate([guess, np.zeros(2 * count)])
        firmness = np.concatenate([doubt, slide.repeat(2)]) ** -2.0
        sliding = np.kron(np.eye(count), DIRECTIONS.T)
        nudges = np.vstack([np.zeros(7), STEP * np.eye(7)])
        state = prior.copy()
        for scale in BLUR * np.array(SCALES if doubt[TOP] > 0.001 else SCALES[3::2] + SCALES[-1:]):
            excess = self.excess(state[:7] + nudges, shape).reshape(8, -1)
            slopes = np.hstack([(excess[1:] - excess[0]).T / STEP, sliding])
            miss = excess[0] + sliding @ state[7:]
            past = np.where(self.hidden.ravel(), 0.01, 1) / (1 + (miss / scale) ** 2)
            weights = np.where(miss > 0, past, 1 / np.hypot(1, miss / (3 * scale))) / BLUR**2
            hessian = slopes.T * weights @ slopes + np.diag(firmness)
            state -= np.linalg.solve(hessian, slopes.T @ (weights * miss) + firmness * (state - prior))
            state[[LENGTH, WIDTH]] = np.maximum(state[[LENGTH, WIDTH]], 0.001)
            state[TOP] = max(state[TOP], state[BOTTOM] + 0.001)
        cost = weights @ miss**2 + firmness @ (state - prior) ** 2
        seen = np.abs(miss[~self.hidden.ravel()])
        return OutlineFit(state[:7], float(cost), float(np.percentile(seen, 90)) if len(seen) else np.inf)
