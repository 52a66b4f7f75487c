"""Measure a point from its pixel in two or more pictures. It needs no depth.

The pictures may be from several cameras, or from one that has moved. Choose a corner or a mark that is the
same spot in each. The wider the angle between the rays, the better: under 3 degrees there is no answer.
"""

import numpy as np
from attrs import frozen

from pyrua.motion.transforms import unit, vec3
from pyrua.specs import Vec3
from pyrua.tools.util.looking import trusted_frame
from pyrua.tools.util.robot import Robot
from pyrua.vision.depth import tolerance
from pyrua.vision.rays import crossing

LEAST_ANGLE, NARROW = 3.0, 15.0  # degrees
MOST_VIEWS = 16


@frozen
class Sighting:
    camera: str
    pixel: tuple[float, float]
    sequence: int


@frozen
class Triangulated:
    """`miss`: how far the worst ray passes from `position`."""

    found: bool
    position: Vec3 | None
    miss: float | None
    note: str | None = None


def triangulate(robot: Robot, views: list[Sighting]) -> Triangulated:
    """The world point seen at a pixel in two or more pictures. Needs no depth."""
    if not 2 <= len(views) <= MOST_VIEWS:
        raise ValueError(f"give from 2 to {MOST_VIEWS} views of the point, not {len(views)}")
    frames = [trusted_frame(robot, view.camera, view.sequence)[0] for view in views]
    for frame, view in zip(frames, views, strict=True):
        frame.index(view.pixel)
    rays = unit([frame.rays(view.pixel) for frame, view in zip(frames, views, strict=True)])
    angle = np.degrees(np.arccos(min(np.abs(rays @ rays.T).min(), 1)))
    if angle < LEAST_ANGLE:
        note = f"the rays are only {angle:.1f} degrees apart; use another camera, or move this one sideways"
        return Triangulated(False, None, None, note)

    point, misses = crossing(frames, [view.pixel for view in views])
    depths = np.array([frame.project(point)[1] for frame in frames])
    miss = float(misses.max())
    if (depths <= 0).any() or (misses > tolerance(depths)).any():
        return Triangulated(False, None, miss, "the rays do not meet, so the pixels are not of the same spot")
    narrow = f"the rays are only {angle:.0f} degrees apart, so the range is rough" if angle < NARROW else None
    return Triangulated(True, vec3(point), miss, narrow)
