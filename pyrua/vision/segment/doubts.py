"""Why a region may not be one whole object."""

from pyrua.vision.segment.joining import LARGEST
from pyrua.vision.segment.regions import Region

HIDDEN = 0.3  # the share of an outline that nearer objects may take up
SOLID = 0.8  # the share of its convex hull that a simple object fills


def doubt(region: Region) -> str | None:
    if region.note or region.scene.depth is None:
        return region.note
    if region.sparse:
        return "most of it gives no depth, as glass and metal do, so its outline is rough"
    if region.extent > LARGEST:
        return "it is as large as furniture, and may be several objects"
    return None
