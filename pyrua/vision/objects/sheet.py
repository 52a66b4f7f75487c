"""One picture that shows several objects: their boxes in a camera's view, and a numbered close-up of each."""

from collections.abc import Sequence

import cv2
import numpy as np

from pyrua.vision.drawing import draw_box, label
from pyrua.vision.frame import Pixels
from pyrua.vision.objects.detection import Detection, box_corners
from pyrua.vision.segment.regions import Region
from pyrua.vision.segment.surface import grown

TILE, ROWS = 160, 3
AMPLE = 0.8  # of the largest area that any camera sees of an object
DIMMED = 0.55  # the brightness of what is round the object in a close-up


def contact_sheet(detections: Sequence[Detection]) -> Pixels:
    """The view is that of the camera which sees the most objects."""
    seen = [frame for each in detections for frame in dict.fromkeys(region.frame for region in each.regions)]
    frame = max(seen, key=seen.count)
    view = frame.rgb.copy()
    for number, detection in enumerate(detections):
        draw_box(view, frame, box_corners(detection.box), str(number))
    scale = ROWS * TILE / len(view)
    view = np.asarray(
        cv2.resize(view, (round(view.shape[1] * scale), ROWS * TILE), interpolation=cv2.INTER_AREA)
    )
    label(view, frame.camera.name, (4, 16))

    columns = -(-len(detections) // ROWS)
    tiles = np.zeros((ROWS * TILE, columns * TILE, 3), np.uint8)
    for number, detection in enumerate(detections):
        top, left = np.multiply(divmod(number, columns), TILE)
        tile = _close_up(_best_view(detection))
        label(tile, str(number), (4, 16))
        tiles[top + 1 : top + TILE - 1, left + 2 : left + TILE] = tile
    return np.hstack([view, tiles])


def _best_view(detection: Detection) -> Region:
    """The sharpest of the views that show most of the object: a can's label, and not its lid from nearer."""
    most = max(region.area for region in detection.regions)
    ample = [region for region in detection.regions if region.area >= AMPLE * most]
    return max(ample, key=lambda region: len(region.pixels))


def _close_up(region: Region) -> Pixels:
    left, top, right, bottom = region.bounds
    scale = (TILE - 2) / (1.15 * max(right - left, bottom - top) + 6)
    offset = TILE / 2 - 1 - scale * np.array([left + right - 1, top + bottom - 1]) / 2
    warp = np.column_stack([scale * np.eye(2), offset])
    size = TILE - 2, TILE - 2
    tile = cv2.warpAffine(region.frame.rgb, warp, size, flags=cv2.INTER_CUBIC)
    inside = cv2.warpAffine(grown(region.mask, 1).astype(np.float32), warp, size)
    return np.asarray(tile * (DIMMED + (1 - DIMMED) * inside[..., None]), np.uint8)
