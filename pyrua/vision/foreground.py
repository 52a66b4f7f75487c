"""Which pixels show something other than the work surface."""

import cv2
import numpy as np
from numpy.typing import NDArray

from pyrua.specs import Area
from pyrua.vision.frame import Frame, Pixels
from pyrua.vision.paint import VIVID, Paint

REACH = 1.6  # how far off a raised thing is looked for
BORDER = 0.045  # how far outside the work area a thing is told by its colour alone
UNLIKE = 14  # levels of red, green or blue that set a thing apart from an even table
STRIDE, LEAST_SAMPLES = 8, 100


def standing_out(frame: Frame, area: Area, robot: Pixels) -> Pixels:
    """255 on what is raised, or is not of the table's colour. With depth, a stain or a shadow is left out."""
    vivid = Paint(saturation=(VIVID, 255)).mask(frame.rgb)
    region, like = _table(frame, area, robot, vivid)
    if frame.depth is None:
        return region & ~like
    holes_in_table = like * (frame.depth == 0)
    return np.asarray(
        (_raised(frame, frame.depth, area.center[2]) & ~holes_in_table) | (region & ~like & vivid)
    )


def _table(frame: Frame, area: Area, robot: Pixels, vivid: Pixels) -> tuple[Pixels, Pixels]:
    """Masks of the work area and of its colour: the commonest there, and a dull one if much of it is dull."""
    rows, columns = np.indices(robot.shape)[:, STRIDE // 2 :: STRIDE, STRIDE // 2 :: STRIDE]
    eye, rays = frame.pose[:3, 3], frame.rays(np.stack([columns, rows], axis=-1))
    spots = eye + rays * (area.center[2] - eye[2]) / np.minimum(rays[..., 2:], -1e-3)
    within = (np.abs(spots - area.center)[..., :2] < np.divide(area.size, 2) + BORDER).all(axis=-1)
    clear = within & (robot[rows, columns] == 0)
    dull = clear & (vivid[rows, columns] == 0)
    table = frame.rgb[rows, columns][dull if 5 * dull.sum() > clear.sum() else clear]
    if len(table) < LEAST_SAMPLES:
        return np.zeros_like(robot), np.zeros_like(robot)
    color = np.median(table, axis=0)
    spread = UNLIKE + 4 * np.median(np.abs(table - color), axis=0)
    region = cv2.resize(within.view(np.uint8) * 255, frame.camera.size, interpolation=cv2.INTER_NEAREST)
    like = cv2.inRange(frame.rgb, color - spread, color + spread)
    return np.asarray(region, np.uint8), np.asarray(like, np.uint8)


def _raised(frame: Frame, depth: NDArray[np.float32], surface: float) -> Pixels:
    """Holes in the depth take after what is round them."""
    width, height = frame.camera.size
    across = frame.rays(np.outer(np.arange(width), (1, 0)))[:, 2]
    down = frame.rays(np.outer(np.arange(height), (0, 1)))[:, 2] - across[0]
    heights = (across + down[:, None]).astype(np.float32) * depth + float(frame.pose[2, 3] - surface)
    high = (depth > 0) & (depth < REACH) & (heights > 0.004 + 0.006 * depth * depth)
    votes = cv2.blur(np.where(high, np.float32(1), -np.sign(depth)), (9, 9))
    return np.asarray(((votes > 0) & (high | (depth == 0))).view(np.uint8) * np.uint8(255))
