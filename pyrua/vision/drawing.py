"""Marks on pictures, for an agent to read."""

import cv2
import numpy as np
from numpy.typing import ArrayLike

from pyrua.vision.frame import Frame, Pixels

Color = tuple[int, int, int]
MARK: Color = (255, 0, 255)


def label(picture: Pixels, text: str, at: tuple[int, int]) -> None:
    """Writes white text on a black patch, with its lower left corner at a pixel, or as near as fits."""
    (width, height), below = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, 0.45, 1)
    at = max(min(at[0], picture.shape[1] - width), 1), max(at[1], height)
    cv2.rectangle(picture, (at[0] - 1, at[1] - height), (at[0] + width, at[1] + below - 1), (0, 0, 0), -1)
    cv2.putText(picture, text, at, cv2.FONT_HERSHEY_SIMPLEX, 0.45, (255, 255, 255), 1, cv2.LINE_AA)


def ring(picture: Pixels, pixel: ArrayLike, name: str) -> None:
    """Draws a named ring round a pixel, if that is in the picture."""
    u, v = np.round(np.asarray(pixel, float)).astype(int).tolist()
    if 0 <= u < picture.shape[1] and 0 <= v < picture.shape[0]:
        cv2.circle(picture, (u, v), 5, MARK, 1, cv2.LINE_AA)
        picture[v, u] = MARK
        label(picture, name, (u + 8, v - 8))


def draw_line(picture: Pixels, frame: Frame, points: ArrayLike, color: Color = MARK) -> None:
    """Draws the line through world points (n, 3) that are in front of the camera."""
    pixels, depths = frame.project(points)
    corners = np.round(pixels[depths > 0.02]).astype(np.int32)
    cv2.polylines(picture, [corners], False, color, 2, cv2.LINE_AA)


def draw_box(picture: Pixels, frame: Frame, corners: ArrayLike, name: str) -> None:
    """Draws a box from its world corners (8, 3) in binary order, if it is in front of the camera."""
    pixels, depths = frame.project(corners)
    if depths.min() > 0.02 and frame.contains(pixels).any():
        edges = [(a, a | bit) for a in range(8) for bit in (1, 2, 4) if not a & bit]
        cv2.polylines(picture, list(np.round(pixels[edges]).astype(np.int32)), False, MARK, 1, cv2.LINE_AA)
        u, v = np.round(pixels[1::2].mean(axis=0)).astype(int).tolist()
        label(picture, name, (u - 4, v + 5))  # on its top, where no neighbour can claim it


def zoom(picture: Pixels, crop: tuple[int, int, int, int]) -> tuple[Pixels, float]:
    """A part of a picture, enlarged to the whole's size with rulers in the whole's pixels, and its scale."""
    left, top, right, bottom = crop
    height, width = picture.shape[:2]
    if not (0 <= left <= right - 8 and 0 <= top <= bottom - 8 and right <= width and bottom <= height):
        raise ValueError(
            f"crop {list(crop)} must be (u_min, v_min, u_max, v_max), at least 8 pixels each way, "
            f"inside {width} x {height}"
        )
    scale = min(width / (right - left), height / (bottom - top))
    part = cv2.resize(
        picture[top:bottom, left:right], None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC
    )
    part = np.asarray(part, np.uint8)
    step = next(step for step in (1, 2, 5, 10, 20, 50, 100, 200, 500) if step * scale >= 60)
    for u in range(left - left % step + step, right, step):
        if 40 < (x := round((u - left + 0.5) * scale)) < part.shape[1] - 36:
            cv2.line(part, (x, 0), (x, 20), MARK)
            label(part, str(u), (x + 3, 13))
    for v in range(top - top % step + step, bottom, step):
        if (y := round((v - top + 0.5) * scale)) > 20:
            cv2.line(part, (0, y), (34, y), MARK)
            label(part, str(v), (2, y - 6))
    return part, scale
