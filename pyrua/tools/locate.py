"""Find a thing, as an upright box: its centre, size and yaw.

Every camera's picture is cut into patches of the colour, without the robot. Depth says which patches show
the same thing and how high it is; the box is then fitted to their outlines. A camera that is frozen, or whose
depth disagrees with the others, is left out. With no depth at all, outlines and the work surface are enough.

Nearer cameras count for more. For the last millimetre, use locate_closely.
"""

import math

from attrs import evolve, frozen

from pyrua.results import Box
from pyrua.specs import Vec3
from pyrua.tools.util.looking import chosen_paint, trusted_look
from pyrua.tools.util.moving import check_finite
from pyrua.tools.util.robot import Robot
from pyrua.vision.drawing import draw_box
from pyrua.vision.frame import Frame, Pixels
from pyrua.vision.paint import ColorName
from pyrua.vision.things import Thing, box_corners, find_things


@frozen
class Located:
    """`others` also match, and `colors` are of `box` and those. `cameras` saw `box`."""

    found: bool
    box: Box | None
    others: tuple[Box, ...]
    cameras: tuple[str, ...]
    sequence: int
    note: str | None = None
    colors: tuple[str | None, ...] = ()
    images: tuple[str, ...] = ()


def locate(
    robot: Robot,
    color: ColorName | None = None,
    pixel: tuple[float, float] | None = None,
    camera: str | None = None,
    sequence: int | None = None,
    near: Vec3 | None = None,
    cameras: list[str] | None = None,
    show: bool = False,
) -> Located:
    """A thing's box to about 3 mm (7 with no depth), by color or a pixel; with neither, all on the table.

    Args:
        camera: Whose pixel it is.
        sequence: An earlier observation. A pixel needs it.
        near: Choose the match nearest to this.
        cameras: Default: all.
        show: Draw the boxes, numbered from 0.
    """
    check_finite("near", near or ())
    paint = chosen_paint(robot, color, pixel, camera, sequence)
    if camera and cameras and camera not in cameras:
        cameras = [*cameras, camera]
    frames, notes = trusted_look(robot, cameras, sequence)
    things = find_things(frames, robot.collider, paint)
    if near is not None:
        things.sort(key=lambda thing: math.dist(thing.box.center, near))
    wanted = things
    if pixel is not None:
        wanted = [
            t for t in things if any(b.frame.camera.name == camera and b.covers(pixel) for b in t.blobs)
        ]

    if not wanted and paint.plain and all(frame.depth is None for frame in frames):
        notes.append("without depth, a thing must differ in colour from the table; use triangulate")
    elif not wanted and pixel is not None:
        notes.append("that pixel shows the robot or the table, or lies on an edge; choose another")
    result = located(wanted[0] if wanted else None, things, frames[0].sequence, notes)
    if not show:
        return result
    boxes = [result.box, *result.others] if result.box else []
    images = [robot.save_picture(f"{frame.camera.name}-boxes", _drawn(frame, boxes)) for frame in frames]
    return evolve(result, images=tuple(images))


def located(thing: Thing | None, things: list[Thing], sequence: int, notes: list[str]) -> Located:
    """The result for one among some things."""
    if thing is None:
        note = "; ".join([*notes, "no camera sees such a thing; is the arm in the way?"])
        return Located(False, None, (), (), sequence, note)
    if thing.cut:
        notes.append("part of it may be hidden from every camera")
    if thing.covered:
        notes.append(
            "its top is hidden, as by something on it: the box is a rough one, from the sides in view"
        )
    if not thing.has_depth and thing.views == 1:
        notes.append(
            "one view and no depth: it is taken to stand on the work surface, and its height is rough"
        )
    ordered = [thing, *(other for other in things if other is not thing)]
    others, colors = tuple(each.box for each in ordered[1:]), tuple(each.color for each in ordered)
    return Located(True, thing.box, others, thing.cameras, sequence, "; ".join(notes) or None, colors)


def _drawn(frame: Frame, boxes: list[Box]) -> Pixels:
    picture = frame.rgb.copy()
    for number, box in enumerate(boxes):
        draw_box(picture, frame, box_corners(box), str(number))
    return picture
