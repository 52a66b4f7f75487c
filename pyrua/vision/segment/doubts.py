"""Why a region may not be one whole object."""

import cv2
import numpy as np

from pyrua.vision.segment.joining import LARGEST
from pyrua.vision.segment.regions import Region

TOUCHED, CROWDED = 0.3, 0.7  # shares of an outline that lie against other objects
CONVEX = 0.88  # the share of its hull that a simple object fills


def doubt(region: Region) -> str | None:
    if region.note or region.scene.depth is None:
        return region.note
    if region.sparse:
        return "most of it gives no depth, as glass and metal do, so it is roughly placed"
    if region.extent > LARGEST:
        return "it is as large as furniture, and may be several objects"
    u, v = region.ring(2, 4).T
    around = region.scene.labels[v, u]
    own = np.bincount(region.scene.labels[region.pixels[:, 1], region.pixels[:, 0]]).argmax()
    against_others = np.count_nonzero((around > 0) & (around != own)) / max(len(around), 1)
    convex = len(region.pixels) > CONVEX * cv2.contourArea(region.hull.astype(np.int32))
    if against_others > (CROWDED if convex else TOUCHED):
        return "it is among other objects, and may be part of one, or two"
    return None
