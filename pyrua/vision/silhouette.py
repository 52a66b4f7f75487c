"""Which pixels of a picture may show the robot itself."""

import cv2
import numpy as np
from attrs import evolve

from pyrua.motion.collision import Collider
from pyrua.motion.solids import length
from pyrua.motion.transforms import Array, inverse, unit
from pyrua.vision.frame import Frame, Pixels

NEAR = 0.02
SLACK, SLACK_A_METRE = 0.002, 0.008  # for the error of a camera's calibration
_AROUND = (np.arange(12) + 0.5) * np.pi / 6
DIRECTIONS = unit([(np.cos(a), np.sin(a), rise) for a in _AROUND for rise in (-2, -0.1, 0.1, 2)])


def robot_mask(frame: Frame, collider: Collider, before: float = np.inf) -> Pixels:
    """255 inside the outline of the shapes that begin `before` a depth, unless something is seen in front."""
    solids = collider.solids(frame.q, but=frame.camera.hides).moved(inverse(frame.pose))
    solids = solids[solids.distance(np.zeros(3)) > NEAR / 4]  # the lens looks out of those that it is in
    solids = evolve(solids, ball=solids.ball + SLACK + SLACK_A_METRE * length(solids.center))
    corners = solids.farthest(DIRECTIONS)
    slopes = np.divide(frame.camera.size, frame.camera.focal) * 0.6
    reach = corners[..., 2:] * slopes
    outside = np.asarray((corners[..., :2] > reach).all(axis=1) | (corners[..., :2] < -reach).all(axis=1))
    corners = corners[~outside.any(axis=1) & (corners[..., 2] > NEAR).any(axis=1)]

    nearest = np.zeros(frame.rgb.shape[:2], np.float32)
    for points in corners[np.argsort(-corners[..., 2].min(axis=1))]:
        ahead = _clipped(points)
        pixels = ahead[:, :2] / ahead[:, 2:] * frame.camera.focal + frame.camera.center
        cv2.fillConvexPoly(nearest, cv2.convexHull(np.round(pixels).astype(np.int32)), ahead[:, 2].min())
    covered = (nearest > 0) & (nearest < np.float32(before))
    if frame.depth is not None:
        covered &= (frame.depth >= nearest) | (frame.depth == 0)
    return np.asarray(covered.view(np.uint8) * np.uint8(255))


def _clipped(points: Array) -> Array:
    """Points whose hull is the part of that of `points` which is in front of the camera."""
    behind = points[:, 2] <= NEAR
    if not behind.any():
        return points
    a, b = points[~behind, None], points[behind]
    crossings = a + (b - a) * (NEAR - a[..., 2:]) / (b[..., 2:] - a[..., 2:])
    return np.vstack([points[~behind], crossings.reshape(-1, 3)])
