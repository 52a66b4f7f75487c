"""Measure a flat surface: a table, a door, the front of a drawer.

Many planes are tried through the depths round the pixel, and the one that most of them lie on is refined.
So a handle or a few stray depths do not tilt it. A wider window gives a truer normal.
"""

import numpy as np
from attrs import frozen

from pyrua.motion.solids import length
from pyrua.motion.transforms import Array, unit, vec3
from pyrua.specs import Vec3
from pyrua.tools.util.looking import trusted_frame
from pyrua.tools.util.robot import Robot
from pyrua.vision.depth import depth_at, noise

NEEDS = ("depth",)
TRIES, LEAST_POINTS, LEAST_SHARE = 100, 20, 0.4


@frozen
class Plane:
    """`point` is at the pixel, `normal` faces the camera, and `share` of the depths lie on it."""

    found: bool
    point: Vec3 | None = None
    normal: Vec3 | None = None
    share: float | None = None
    note: str | None = None


def fit_plane(
    robot: Robot, camera: str, pixel: tuple[float, float], sequence: int, radius: int = 30
) -> Plane:
    """The flat surface within `radius` pixels of a pixel."""
    if not 3 <= radius <= 300:
        raise ValueError(f"radius {radius} must be from 3 to 300 pixels")
    frame, outvoted = trusted_frame(robot, camera, sequence)
    middle = frame.index(pixel)
    if frame.depth is None:
        return Plane(False, note=f"{outvoted or f'{camera} gives no depth'}; use another camera")
    steps = np.arange(-radius, radius + 1, max(radius // 20, 1))
    pixels = np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2) + middle
    depths = depth_at(frame, pixels)
    points = frame.unproject(pixels, depths)[depths > 0]
    if len(points) < LEAST_POINTS:
        return Plane(False, note="too little depth there; try a larger radius or another camera")

    center, normal, share = _plane(points, 2.5 * noise(float(np.median(depths[depths > 0]))))
    eye, ray = frame.pose[:3, 3], frame.rays(pixel)
    if share < LEAST_SHARE or abs(normal @ ray) < 0.05:
        return Plane(False, share=share, note="no one plane fills the window; try a smaller radius")
    point = eye + ray * (normal @ (center - eye)) / (normal @ ray)
    return Plane(True, vec3(point), vec3(-np.sign(normal @ ray) * normal), share)


def _plane(points: Array, band: float) -> tuple[Array, Array, float]:
    """A point and the normal of the plane that most points (n, 3) are within `band` of, and their share."""
    a, b, c = points[np.random.default_rng(0).integers(len(points), size=(3, TRIES))]
    normals = unit(np.cross(b - a, c - a))
    near = (np.abs(points @ normals.T - (a * normals).sum(axis=1)) < band) & (length(normals) > 0.5)
    flat = near[:, np.argmax(near.sum(axis=0))] | ~near.any()
    for _ in range(3):
        center = points[flat].mean(axis=0)
        normal = np.linalg.eigh(np.cov(points[flat].T))[1][:, 0]
        flat = np.abs((points - center) @ normal) < band
    return center, normal, float(flat.mean())
