"""Find objects, each as an upright box that encloses it: its centre, size and yaw.

Each camera's picture is cut into objects: depth gives the surfaces that they stand on, and the creases and
edges between them. The cameras' masks and points are then fused. A pixel, or a rectangle, selects the whole
object there. A color selects the objects that are mainly of it, and plain parts such as a handle or a button.
With no depth at all, outlines and the work surface are enough.

Each call gives each box a new id, by which other tools find the object's points for the rest of the episode.
Pass a box on unchanged. Of the `cameras` (by default all), one that is frozen, or whose depth disagrees with
the others, is left out. For the last millimetre, use locate_closely.
"""

import math

from attrs import evolve, frozen

from pyrua.errors import ToolError
from pyrua.results import Box
from pyrua.specs import Vec3
from pyrua.tools.util.finding import Query, find_objects
from pyrua.tools.util.looking import trusted_look
from pyrua.tools.util.moving import check_finite
from pyrua.tools.util.objects import remember_objects
from pyrua.tools.util.robot import Robot
from pyrua.vision.colors import ColorName
from pyrua.vision.objects.detection import Detection
from pyrua.vision.objects.sheet import contact_sheet
from pyrua.vision.segment.doubts import doubt

MOST_OBJECTS = 21


@frozen
class Located:
    """`.boxes` is `box` and the `others` that match, in the order of `colors` and the close-ups."""

    found: bool
    box: Box | None
    others: tuple[Box, ...]
    cameras: tuple[str, ...]
    sequence: int
    note: str | None = None
    colors: tuple[str | None, ...] = ()
    images: tuple[str, ...] = ()

    @property
    def boxes(self) -> tuple[Box, ...]:
        return (self.box, *self.others) if self.box else ()


def locate(
    robot: Robot,
    color: ColorName | None = None,
    pixel: tuple[float, float] | None = None,
    camera: str | None = None,
    sequence: int | None = None,
    near: Vec3 | None = None,
    cameras: list[str] | None = None,
    show: bool = False,
    bounds: tuple[int, int, int, int] | None = None,
    text: str | None = None,
) -> Located:
    """An object's box to about 3 mm (7 with no depth), by color, pixel, bounds or text; else all in reach.

    Args:
        pixel: Needs `camera` and `sequence`.
        near: Puts the nearest match first.
        show: Numbered close-ups.
        text: Needs a model.
    """
    check_finite("near", near or ())
    query = Query(color, pixel, bounds, text)
    query.check(camera, sequence)
    if camera and cameras and camera not in cameras:
        cameras = [*cameras, camera]
    frames, notes = trusted_look(robot, cameras, sequence)
    if query.points_at_one and camera not in [frame.camera.name for frame in frames]:
        robot.look([str(camera)], sequence)
        raise ToolError(f"{camera} is frozen; use another camera")

    found = find_objects(robot, frames, query, camera)
    if near is not None:
        found.sort(key=lambda each: math.dist(each.box.center, near))
    if len(found) > MOST_OBJECTS:
        notes.append(f"{len(found) - MOST_OBJECTS} more are left out; give near, or a pixel")
        del found[MOST_OBJECTS:]
    if not found and query.points_at_one:
        notes.append("that shows the robot or the table, or clear glass; choose another place")
    elif not found and all(frame.depth is None for frame in frames):
        notes.append("without depth, an object must differ in colour from the table; use triangulate")
    result = located(robot, found, frames[0].sequence, notes)
    if show and found:
        return evolve(result, images=(robot.save_picture("objects", contact_sheet(found)),))
    return result


def located(robot: Robot, found: list[Detection], sequence: int, notes: list[str]) -> Located:
    """The result for the first of some objects."""
    if not found:
        note = "; ".join([*notes, "no camera sees such an object; is the arm in the way?"])
        return Located(False, None, (), (), sequence, note)
    box, *others = remember_objects(robot, found)
    colors = tuple(each.color for each in found)
    doubts = "; ".join([*notes, *(f"`box`: {each}" if others else each for each in _doubts(found[0]))])
    return Located(True, box, tuple(others), found[0].cameras, sequence, doubts or None, colors)


def _doubts(detection: Detection) -> list[str]:
    notes: list[str] = []
    largest = {region.frame: region for region in reversed(detection.regions)}
    doubts = [doubt(region) for region in reversed(largest.values())]
    if all(doubts):
        notes.append(str(doubts[0]))
    if detection.cut:
        notes.append("part of it may be hidden from every camera")
    if detection.covered:
        notes.append("its top is hidden, as by something on it: the box is from the sides in view")
    if not detection.has_depth and detection.views == 1:
        notes.append(
            "one view and no depth: it is taken to stand on the work surface, and its height is rough"
        )
    return notes
