"""Finds the table in a recorded frame, to give the camera a pose and the robot a cell."""

import numpy as np
from attrs import evolve

from pyrua.motion.transforms import Array, inverse, transform, unit, vec3
from pyrua.specs import Area, Cell
from pyrua.vision.depth import sample
from pyrua.vision.frame import Frame

TRIES = 300
LEAST_POINTS = 100
BAND = 0.008  # how far from a plane its points may lie
RANGE = 1.5  # how far from the camera the table is taken to go


def pose_over_largest_plane(frame: Frame) -> Array | None:
    """The camera (4, 4) over the origin of a world whose z = 0 is that plane, and whose x is ahead."""
    points = sample(frame, frame.camera.size[0] // 80 + 1)[0]
    if len(points) < LEAST_POINTS:
        return None
    a, b, c = points[np.random.default_rng(0).integers(len(points), size=(3, TRIES))]
    normals = unit(np.cross(b - a, c - a))
    near = (np.abs(points @ normals.T - (a * normals).sum(axis=1)) < BAND) & normals.any(axis=1)
    on = near[:, near.sum(axis=0).argmax()]
    for _ in range(3):
        if on.sum() < LEAST_POINTS / 2:
            return None
        center = points[on].mean(axis=0)
        up = np.linalg.eigh(np.cov(points[on].T))[1][:, 0]
        on = np.abs((points - center) @ up) < BAND
    up *= -np.sign(up @ center)
    left = unit(up * up[0] - (1, 0, 0))  # the picture's own left, laid onto the plane
    return inverse(transform(up * (up @ center), np.column_stack([np.cross(left, up), left, up])))


def cell_in_view(frame: Frame, cell: Cell) -> Cell:
    """A cell whose table is z = 0, whose work area is the part of that in view, and whose box covers it."""
    width, height = frame.camera.size
    pixels = np.mgrid[0 : width : width // 32, 0 : height : height // 32].reshape(2, -1).T
    depths = frame.pose[2, 3] / np.maximum(-frame.rays(pixels)[:, 2], 1e-6)
    spots = frame.unproject(pixels, np.minimum(depths, RANGE))[:, :2]
    on = depths < RANGE
    if frame.depth is not None:
        on &= np.abs(frame.depth[pixels[:, 1], pixels[:, 0]] - depths) < 3 * BAND
    low, high = np.percentile(spots[on] if on.sum() > 20 else spots, (5, 95), axis=0)
    return evolve(
        cell,
        box_min=vec3(np.minimum(cell.box_min, (*spots.min(axis=0), 0))),
        box_max=vec3(np.maximum(cell.box_max, (*spots.max(axis=0), frame.pose[2, 3]))),
        work_area=Area(vec3((*(low + high) / 2, 0)), (float(high[0] - low[0]), float(high[1] - low[1]))),
        table_z=0.0,
        keep_outs=(),
    )
