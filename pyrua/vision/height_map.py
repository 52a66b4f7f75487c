"""A picture of points from straight above, in which an agent can read off walls, floors and gaps."""

import cv2
import numpy as np

from pyrua.motion.transforms import Array
from pyrua.vision.drawing import label
from pyrua.vision.frame import Pixels

SIDE = 640  # pixels
MARGIN = 48  # for the rulers
CELLS = 96  # along the longer side
LEAST_CELL = 0.004  # a camera's points leave smaller cells empty
STEPS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0, 2.0, 5.0)  # between the rulers' marks, in metres
MOST_MARKS = 12


def height_map(points: Array, low: Array, high: Array) -> Pixels:
    """The highest of some points (n, 3) over each place between two corners, with x up and y to the left.

    Colour runs from blue at the lowest to red at the highest, and is black where nothing was seen.
    The numbers on the grid are heights in millimetres.
    """
    span = (high - low)[:2]
    cell = max(span.max() / CELLS, LEAST_CELL)
    inside = points[((points > low) & (points < high)).all(axis=1)]
    heights = np.full((span // cell).astype(int) + 1, -np.inf)
    np.maximum.at(heights, tuple(((high - inside)[:, :2] // cell).astype(int).T), inside[:, 2])

    seen = np.isfinite(heights)
    shades = np.zeros(heights.shape, np.uint8)
    if seen.any():
        shades[seen] = 20 + 220 * (heights[seen] - heights[seen].min()) / max(np.ptp(heights[seen]), 0.01)
    colors = cv2.applyColorMap(shades, cv2.COLORMAP_TURBO)[..., ::-1] * seen[..., None]
    zoom = SIDE // max(heights.shape)
    picture: Pixels = np.pad(colors.repeat(zoom, 0).repeat(zoom, 1), ((MARGIN // 2, 0), (MARGIN, 0), (0, 0)))

    step = next((step for step in STEPS if span.max() / step <= MOST_MARKS), span.max() / MOST_MARKS)
    xs, ys = (np.arange(np.ceil(low[axis] / step), high[axis] / step) * step for axis in (0, 1))
    rows = (high[0] - xs) / cell
    columns = (high[1] - ys) / cell
    for y, column in zip(ys, columns, strict=True):
        label(picture, f"y{y + 0.0:.2f}", (MARGIN + int(column * zoom) - 20, 14))
    for x, row in zip(xs, rows, strict=True):
        v = MARGIN // 2 + int(row * zoom)
        label(picture, f"x{x + 0.0:.2f}", (0, v + 5))
        for column in columns:
            u = MARGIN + int(column * zoom)
            if np.isfinite(height := heights[int(row), int(column)]):
                cv2.drawMarker(picture, (u, v), (255, 255, 255), cv2.MARKER_CROSS, 7)
                label(picture, str(round(1000 * height)), (u + 4, v - 5))
    return picture
