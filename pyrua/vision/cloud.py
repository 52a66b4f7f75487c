"""What the depth cameras see of the scene, as world points."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from pyrua.motion.collision import Collider
from pyrua.motion.transforms import Array
from pyrua.vision.camera_checks import trusted
from pyrua.vision.depth import sample, tolerance
from pyrua.vision.frame import Frame


def scene_points(frames: Iterable[Frame], collider: Collider, spacing: float = 0.01) -> Array:
    """World points (n, 3), about `spacing` apart, without the robot, speckle or a faulty camera's."""
    clouds = [np.zeros((0, 3))]
    for frame in trusted(frames, collider)[0]:
        stride = round(np.clip(0.7 * spacing * frame.camera.focal[0], 1, 4))
        points, depths = sample(frame, stride)
        merged = thin(np.column_stack([points, depths]), spacing)
        clouds.append(merged[~on_robot(frame, collider, merged[:, :3], merged[:, 3]), :3])
    return thin(np.vstack(clouds), spacing)


def on_robot(frame: Frame, collider: Collider, points: Array, depths: Array) -> NDArray[np.bool_]:
    """Which points (n, 3), seen at those depths, may be the robot's own."""
    allowed = tolerance(np.minimum(depths, 1.5))
    return collider.distances(frame.q, points, within=allowed.max(initial=0)) < allowed


def thin(points: Array, spacing: float) -> Array:
    """The mean of the points (n, 3 or more) in each cube of a grid. Further columns are averaged too."""
    cells = np.round(points[:, :3] / spacing).astype(np.int64)
    _, cell, counts = np.unique(cells @ (1 << 42, 1 << 21, 1), return_inverse=True, return_counts=True)
    return np.column_stack([np.bincount(cell, column) / counts for column in points.T])
