"""From what a tool was asked for (a colour, a pixel, a rectangle or a text) to regions and objects."""

from collections.abc import Sequence

import numpy as np
from attrs import frozen

from pyrua.tools.util.robot import Robot
from pyrua.tools.util.sam import has_sam, sam_at, sam_matches
from pyrua.vision.colors import color_range
from pyrua.vision.frame import Frame
from pyrua.vision.objects.detection import Detection
from pyrua.vision.objects.fusion import fuse, work_surface
from pyrua.vision.segment.by_color import OUTSIDE, of_color
from pyrua.vision.segment.regions import Region
from pyrua.vision.segment.scene import Segmentation, segment_frame
from pyrua.vision.segment.selection import (
    ON_FLOOR,
    Bounds,
    all_regions,
    at_pixel,
    in_bounds,
    in_reach,
    is_in_reach,
    with_floor_note,
)

KEPT_SCENES = 6
LONGEST_TEXT = 200

_scenes: list[Segmentation] = []  # a controller often asks several times about one observation


@frozen
class Query:
    """At most one of these. With none, it asks for every object in reach."""

    color: str | None = None
    pixel: tuple[float, float] | None = None
    bounds: Bounds | None = None
    text: str | None = None

    @property
    def points_at_one(self) -> bool:
        return self.pixel is not None or self.bounds is not None

    def check(self, camera: str | None, sequence: int | None) -> None:
        given = [name for name in ("color", "pixel", "bounds", "text") if getattr(self, name) is not None]
        if len(given) > 1:
            raise ValueError(f"give either {given[0]} or {given[1]}, not both")
        if self.color is not None:
            color_range(self.color)
        if self.text is not None and not 0 < len(self.text.strip()) <= LONGEST_TEXT:
            raise ValueError(f"text must have from 1 to {LONGEST_TEXT} characters")
        if self.points_at_one and (camera is None or sequence is None):
            missing = " and the ".join(["camera"] * (camera is None) + ["sequence"] * (sequence is None))
            raise ValueError(f"{given[0]} needs the {missing} of the observation that it is from")


def segmented(robot: Robot, frame: Frame) -> Segmentation:
    """A frame's segmentation. The last few are kept."""
    for scene in _scenes:
        old = scene.frame
        same_view = (old.camera, old.sequence) == (frame.camera, frame.sequence) and np.array_equal(
            old.pose, frame.pose
        )
        if same_view and np.array_equal(old.rgb, frame.rgb) and (old.depth is None) == (frame.depth is None):
            return scene
    scene = segment_frame(frame, robot.collider)
    _scenes[:] = [scene, *_scenes[: KEPT_SCENES - 1]]
    return scene


def find_regions(robot: Robot, scene: Segmentation, query: Query) -> list[Region]:
    """The regions of one picture that answer a query, the best or the largest first."""
    if query.text is not None:
        return sam_matches(robot, scene, query.text)
    if query.color is not None:
        regions = of_color(scene, query.color)
        if robot.body.base:  # it looks for them across the room
            return [with_floor_note(each, robot.cell) for each in regions]
        return [each for each in regions if is_in_reach(each, robot.collider)]
    if query.pixel is not None:
        region = at_pixel(scene, query.pixel)
    elif query.bounds is not None:
        region = in_bounds(scene, query.bounds)
    else:
        return in_reach(scene, robot.collider)
    if has_sam(robot):
        region = sam_at(robot, scene, query.pixel, query.bounds, region)
    return [] if region is None else [region]


def find_objects(
    robot: Robot, frames: Sequence[Frame], query: Query, camera: str | None = None
) -> list[Detection]:
    """The objects that answer a query. A pixel or a rectangle is in the picture of `camera`."""
    scenes = [segmented(robot, frame) for frame in frames]
    if query.points_at_one:
        pointed = next(scene for scene in scenes if scene.frame.camera.name == camera)
        return objects_of(robot, scenes, find_regions(robot, pointed, query))
    regions = [region for scene in scenes for region in find_regions(robot, scene, query)]
    if query.text is not None:
        return objects_of(robot, scenes, sorted(regions, key=lambda region: -region.score))
    found = fuse(regions, work_surface(scenes, robot.cell))
    marks = [each for each in found if _may_be_a_mark(each)]
    certain = [each for each in found if each not in marks and not all(part.note for part in each.regions)]
    if robot.body.base:  # what is across the room may be larger, but is less likely to be meant
        certain.sort(key=lambda each: not is_in_reach(each.regions[0], robot.collider))
    return certain + marks or found


def _may_be_a_mark(detection: Detection) -> bool:
    notes = [region.note for region in detection.regions]
    return notes[0] == ON_FLOOR or set(notes) == {OUTSIDE}


def objects_of(robot: Robot, scenes: Sequence[Segmentation], chosen: Sequence[Region]) -> list[Detection]:
    """The objects that some regions show, in their order, with what the other pictures have of them."""
    others = []
    for scene in scenes if chosen else ():
        if not any(region.scene is scene for region in chosen):
            others += all_regions(scene)
        elif len(scenes) > 1:
            taken = np.any([region.mask for region in chosen if region.scene is scene], axis=0)
            rest = all_regions(scene)
            others += [each for each in rest if taken[each.pixels[:, 1], each.pixels[:, 0]].mean() < 0.2]
    found = fuse([*chosen, *others], work_surface(scenes, robot.cell), trusted=chosen)
    return list(dict.fromkeys(each for region in chosen for each in found if region in each.regions))
