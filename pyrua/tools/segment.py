"""Outline everything of one colour in one camera's picture.

The robot is left out, and depth parts things that overlap in the picture. White and grey things are told
from the table by their height, or without depth by their shade. For a place in the world, use locate.
"""

import cv2
import numpy as np
from attrs import frozen

from pyrua.tools.util.looking import chosen_paint, trusted_frame
from pyrua.tools.util.robot import Robot
from pyrua.vision.blobs import Blob, find_blobs
from pyrua.vision.drawing import MARK, label
from pyrua.vision.paint import ColorName


@frozen
class Region:
    """`pixel` is well inside it; `bounds` is (u_min, v_min, u_max, v_max)."""

    pixel: tuple[int, int]
    bounds: tuple[int, int, int, int]
    area: int


@frozen
class Segmented:
    """The region at the pixel comes first, then the largest."""

    regions: tuple[Region, ...]
    sequence: int
    images: tuple[str, ...]
    note: str | None = None


def segment(
    robot: Robot,
    camera: str,
    color: ColorName | None = None,
    pixel: tuple[float, float] | None = None,
    sequence: int | None = None,
) -> Segmented:
    """Every region of a color, or of a pixel's color, in one picture."""
    paint = chosen_paint(robot, color, pixel, camera, sequence)
    frame, note = trusted_frame(robot, camera, sequence)
    blobs = find_blobs(frame, robot.collider, paint)
    blobs.sort(key=lambda blob: pixel is None or not blob.covers(pixel))

    picture, regions = frame.rgb.copy(), []
    for number, blob in enumerate(blobs):
        region, outline = _region(blob)
        cv2.drawContours(picture, outline, -1, MARK)
        label(picture, str(number), (int(blob.pixels[0, 0]) - 4, region.bounds[1] - 5))
        regions.append(region)
    images = (robot.save_picture(f"{camera}-segments", picture),)
    return Segmented(tuple(regions), frame.sequence, images, note)


def _region(blob: Blob) -> tuple[Region, list[cv2.typing.MatLike]]:
    (left, top), (right, bottom) = blob.pixels.min(axis=0).tolist(), blob.pixels.max(axis=0).tolist()
    corner, mask = (left - 1, top - 1), np.zeros((bottom - top + 3, right - left + 3), np.uint8)
    mask[tuple((blob.pixels - corner).T[::-1])] = 1
    u, v = np.add(cv2.minMaxLoc(cv2.distanceTransform(mask, cv2.DIST_L2, 3))[3], corner).tolist()
    outline = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE, offset=corner)[0]
    return Region((u, v), (left, top, right + 1, bottom + 1), len(blob.pixels)), list(outline)
