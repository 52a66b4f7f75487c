"""Fits an upright box to its outlines in several pictures.

Outlines are sharper than depth, and are there without it. Each is described by how far it reaches in a few
directions. Each picture may slide a little, which keeps the errors of calibration out of size and yaw.

A box is six numbers and a yaw here: x, y, length, width, bottom, top, yaw.
"""

from collections.abc import Sequence

import numpy as np

from pyrua.motion.transforms import Array, inverse
from pyrua.vision.blobs import Blob

_ANGLES = np.arange(32) * np.pi / 16
DIRECTIONS = np.array([np.cos(_ANGLES), np.sin(_ANGLES)])
SIGNS = np.array([(x, y, z) for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (0, 1)])
SHIFT, SHIFT_A_METRE = 0.0012, 0.005  # deviation of what a camera sees, through its calibration
BLUR = 1.5  # deviation of an outline, in pixels
STEP = 1e-5


def corners(boxes: Array) -> Array:
    """The corners (..., 8, 3) of boxes (..., 7)."""
    x, y, length, width, bottom, top, yaw = np.moveaxis(boxes[..., None], -2, 0)
    along, across, cos, sin = SIGNS[:, 0] * length, SIGNS[:, 1] * width, np.cos(yaw), np.sin(yaw)
    heights = bottom + SIGNS[:, 2] * (top - bottom)
    return np.stack([x + cos * along - sin * across, y + sin * along + cos * across, heights], axis=-1)


class Outlines:
    """The outlines of one thing. Blobs from the same picture are pieces of one outline."""

    def __init__(self, blobs: Sequence[Blob]) -> None:
        views = {blob.frame: blob for blob in blobs}
        reach, hidden = [], []
        for frame, view in views.items():
            hull = np.vstack([blob.hull for blob in blobs if blob.frame is frame])
            farthest = hull[np.argmax(hull @ DIRECTIONS, axis=0)]
            reach.append((hull @ DIRECTIONS).max(axis=0) + 0.4)  # a pixel's centre is inside the edge
            hidden.append(view.hidden[farthest[:, 1], farthest[:, 0]] > 0)
        self.reach, self.hidden = np.array(reach), np.array(hidden)
        self.views = inverse(np.array([view.frame.pose for view in views.values()]))
        self.focal = np.array([view.frame.camera.focal for view in views.values()])[:, None]
        self.center = np.array([view.frame.camera.center for view in views.values()])[:, None]

    def excess(self, boxes: Array) -> Array:
        """By how many pixels boxes (n, 7) reach past each outline (n, views, directions)."""
        local = corners(boxes)[:, None] @ self.views[:, :3, :3].swapaxes(1, 2) + self.views[:, None, :3, 3]
        pixels = local[..., :2] / np.maximum(local[..., 2:], 0.01) * self.focal + self.center
        return np.asarray((pixels @ DIRECTIONS).max(axis=2) - self.reach)

    def fit(self, guess: Array, doubt: Array) -> tuple[Array, float]:
        """The best box near a guess, which may be off by `doubt` (7,), and the cost of its misfit.

        Things in front cut outlines short, so reaching past one costs little, and nothing where it is hidden.
        """
        count = len(self.views)
        ranges = np.maximum(self.views[:, 2] @ (*guess[:2], guess[5], 1), 0.05)
        slide = self.focal[:, 0, 0] * (SHIFT / ranges + SHIFT_A_METRE)
        prior = np.concatenate([guess, np.zeros(2 * count)])
        firmness = np.concatenate([doubt, slide.repeat(2)]) ** -2.0
        sliding = np.kron(np.eye(count), DIRECTIONS.T)
        state, nudges = prior.copy(), np.vstack([np.zeros(7), STEP * np.eye(7)])
        for scale in BLUR * np.array([16, 8, 8, 4, 4, 2, 2, 1, 1, 0.7, 0.7, 0.7]):
            excess = self.excess(state[:7] + nudges).reshape(8, -1)
            slopes = np.hstack([(excess[1:] - excess[0]).T / STEP, sliding])
            miss = excess[0] + sliding @ state[7:]
            past = np.where(self.hidden.ravel(), 0.01, 1) / (1 + (miss / scale) ** 2)
            weights = np.where(miss > 0, past, 1 / np.hypot(1, miss / (3 * scale))) / BLUR**2
            hessian = slopes.T * weights @ slopes + np.diag(firmness)
            state -= np.linalg.solve(hessian, slopes.T @ (weights * miss) + firmness * (state - prior))
            state[2:4], state[5] = np.maximum(state[2:4], 0.001), max(state[5], state[4] + 0.001)
        return state[:7], float(weights @ miss**2 + firmness @ (state - prior) ** 2)
