"""Measure where a pixel is in the world.

It takes the median of the valid depths round the pixel, so it survives small holes. The result is a
point on the surface that the camera saw, not the centre of the object. Keep away from edges.
"""

import numpy as np
from attrs import frozen

from pyrua.motion.transforms import vec3
from pyrua.specs import Vec3
from pyrua.tools.util.looking import trusted_frame
from pyrua.tools.util.robot import Robot

NEEDS = ("depth",)


@frozen
class Measured:
    """`valid` is the share of the window that has depth."""

    found: bool
    position: Vec3 | None
    depth: float | None
    valid: float
    note: str | None = None


def pixel_to_position(
    robot: Robot, camera: str, pixel: tuple[float, float], sequence: int, radius: int = 3
) -> Measured:
    """The world position of the surface at a pixel.

    Args:
        radius: Half the window's side, in pixels.
    """
    frame, outvoted = trusted_frame(robot, camera, sequence)
    u, v = frame.index(pixel)
    if not 0 <= radius <= 50:
        raise ValueError(f"radius {radius} must be from 0 to 50")
    if frame.depth is None:
        why = outvoted or f"{camera} gives no depth"
        return Measured(False, None, None, 0.0, f"{why}; use another camera, triangulate or locate")
    window = frame.depth[max(v - radius, 0) : v + radius + 1, max(u - radius, 0) : u + radius + 1]
    depths = np.sort(window[window > 0])
    if depths.size == 0:
        return Measured(False, None, None, 0.0, "no depth there; try a larger radius or another camera")
    depth = float(depths[depths.size // 2])
    spread = float(np.ptp(np.percentile(depths, [10, 90])))
    note = f"the window spans {spread:.2f} m of depth: the pixel is on an edge" if spread > 0.03 else None
    return Measured(True, vec3(frame.unproject(pixel, depth)), depth, depths.size / window.size, note)
