"""Outline the objects in one camera's picture, and write a mask for each.

Objects are cut from the surfaces that they stand on, and from each other, at jumps and creases in depth. The
robot, walls and what is out of reach are left out. Without depth, objects are told from the table by colour.
Where the operator has set up SAM, it outlines what a pixel, a rectangle or a text asks for.

A mask is a PNG of the picture's size, 255 on the object. A region that was asked for has a box too, from this
camera alone. For boxes from all cameras, use locate.
"""

import cv2
import numpy as np
from attrs import frozen

from pyrua.results import Box
from pyrua.tools.util.finding import Query, find_regions, segmented
from pyrua.tools.util.looking import trusted_frame
from pyrua.tools.util.objects import remember_objects
from pyrua.tools.util.robot import Robot
from pyrua.vision.colors import ColorName
from pyrua.vision.drawing import MARK, label
from pyrua.vision.objects.detection import Detection
from pyrua.vision.objects.fusion import work_surface
from pyrua.vision.segment.doubts import doubt


@frozen
class Region:
    """`pixel` is well inside it; `bounds` is (u_min, v_min, u_max, v_max); `mask` is a PNG."""

    pixel: tuple[int, int]
    bounds: tuple[int, int, int, int]
    area: int
    mask: str
    box: Box | None


@frozen
class Segmented:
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
    bounds: tuple[int, int, int, int] | None = None,
    text: str | None = None,
) -> Segmented:
    """The objects in one picture, chosen as by locate, largest first."""
    query = Query(color, pixel, bounds, text)
    query.check(camera, sequence)
    frame, outvoted = trusted_frame(robot, camera, sequence)
    scene = segmented(robot, frame)
    found = find_regions(robot, scene, query)
    if color is not None:
        found = [each for each in found if not each.note] or found
    boxes: list[Box | None] = [None] * len(found)
    if query != Query():
        surface = work_surface([scene], robot.cell)
        boxes = [*remember_objects(robot, [Detection((each,), surface) for each in found])]

    picture = frame.rgb.copy()
    masks = [each.mask.view(np.uint8) * np.uint8(255) for each in found]
    for mask in masks:
        cv2.drawContours(picture, cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0], -1, MARK)
    regions = []
    doubted: dict[str, list[str]] = {}
    for number, (each, path, box) in enumerate(
        zip(found, robot.save_masks(camera, masks), boxes, strict=True)
    ):
        regions.append(Region(each.inner_pixel(), each.bounds, len(each.pixels), path, box))
        label(picture, str(number), (int(each.pixels[0, 0]) - 4, each.bounds[1] - 3))
        if reason := doubt(each):
            doubted.setdefault(reason, []).append(str(number))

    notes = [outvoted] if outvoted else []
    notes += [f"{', '.join(numbers)}: {reason}" for reason, numbers in doubted.items()]
    if not found and query.points_at_one:
        notes.append("that shows the robot or the table, or clear glass")
    images = (robot.save_picture(f"{camera}-segments", picture),)
    return Segmented(tuple(regions), frame.sequence, images, "; ".join(notes) or None)
