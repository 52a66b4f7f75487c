"""Follows a point through the object that it is on, which is found again by its appearance and size."""

import math
from collections.abc import Sequence
from typing import Literal

import numpy as np
from attrs import evolve, frozen
from numpy.typing import NDArray

from pyrua.motion.collision import Collider
from pyrua.motion.transforms import Array, apply, inverse, planar, to_matrix, to_pose, transform, vec3
from pyrua.results import Box
from pyrua.specs import Pose, Vec3
from pyrua.vision.colors import HUES, color_bins, histogram, main_color
from pyrua.vision.frame import Pixels
from pyrua.vision.objects.detection import Detection
from pyrua.vision.objects.fusion import fuse, work_surface
from pyrua.vision.objects.sightings import in_sight, seen_in
from pyrua.vision.segment.by_color import OUTSIDE, of_color
from pyrua.vision.segment.regions import evenly
from pyrua.vision.segment.scene import Segmentation
from pyrua.vision.segment.selection import in_reach

Status = Literal["seen", "held", "hidden", "lost", "fixed"]
SLACK = 0.01  # how far a point may lie outside its object
JITTER = 0.006  # an object that seems to have moved less than this has not
ALIKE = 0.6  # the least overlap of two histograms of one object


@frozen
class Mark:
    """A point at `offset` in an object of `size` at `pose`. `rivals` are where others like it were.

    `palette` is a sample of the object's pixels, and is empty for a point on no object. `color` is that of a
    plain object or part, which tells it from what it is stacked on. `holder` is the arm that has it.
    """

    status: Status
    pose: Pose
    offset: Vec3 = (0.0, 0.0, 0.0)
    size: Vec3 = (0.0, 0.0, 0.0)
    palette: bytes = b""
    color: str | None = None
    rivals: tuple[Vec3, ...] = ()
    holder: str | None = None

    @property
    def position(self) -> Vec3:
        return vec3(apply(to_matrix(self.pose), self.offset))

    @property
    def histogram(self) -> Array:
        return histogram(np.frombuffer(self.palette, np.uint8).reshape(-1, 3))

    def looks(self, colors: Pixels) -> NDArray[np.bool_]:
        """Which pixels (n, 3) have a colour that is common on the object."""
        shares = self.histogram**2
        return np.asarray(shares[color_bins(colors)] > 0.01 * shares.max())


def new_mark(scenes: Sequence[Segmentation], collider: Collider, point: Vec3) -> Mark:
    """Ties a point to the smallest object that it is on or in."""
    views = [each.frame for each in scenes if in_sight(each.frame, collider, point, within=0.04) is not False]
    pixels = [frame.rgb[frame.index(tuple(frame.project(point)[0]))[::-1]] for frame in views]
    colors = [color for pixel in pixels if (color := main_color(pixel[None])) in HUES]
    for color in dict.fromkeys([*colors, None]):
        found = _objects(scenes, collider, color)
        for detection in sorted(found, key=lambda each: math.prod(each.box.size)):
            box = detection.box
            offset = apply(inverse(_pose(box)), point)
            if (np.abs(offset) < np.divide(box.size, 2) + SLACK).all():
                mark = Mark(
                    "seen", to_pose(_pose(box)), vec3(offset), box.size, _palette(detection).tobytes()
                )
                plain = color is not None and all(each.color == color for each in detection.regions)
                rivals = (
                    each.box.center for each in found if each is not detection and _resembles(each, mark)
                )
                return evolve(mark, color=color if plain else None, rivals=tuple(rivals))
    return Mark("fixed", Pose(point))


def followed(mark: Mark, scenes: Sequence[Segmentation], collider: Collider, loads: dict[str, Array]) -> Mark:
    """The mark as it is now. `loads` has, by arm, the pose (4, 4) of what each hand holds."""
    if not mark.palette:
        return mark
    was = to_matrix(mark.pose)
    frames = [scene.frame for scene in scenes]

    def in_hand(arm: str) -> Mark:
        return evolve(mark, status="held", holder=arm, pose=to_pose(_aligned(loads[arm], was, mark.size)))

    if mark.holder in loads:
        return in_hand(mark.holder)
    found = [each for each in _objects(scenes, collider, mark.color) if _resembles(each, mark)]
    reach = max(mark.size) / 2 + SLACK  # the ends of a held object show on either side of the fingers
    away = [d for d in found if all(math.dist(d.box.center, load[:3, 3]) > reach for load in loads.values())]
    ours = [each for each in away if _fits(each, mark) and not _among(each, mark.rivals)]
    match = min(ours, key=lambda each: math.dist(each.box.center, mark.pose.position), default=None)
    if match is None:
        there = seen_in(frames, collider, mark.looks, was, mark.size)
        for arm, load in loads.items():
            gripped_there = math.dist(load[:3, 3], mark.pose.position) < max(mark.size) / 2
            seen = seen_in(frames, collider, mark.looks, load, mark.size)
            if (seen and (gripped_there or not there)) or (seen is None and there is False):
                return in_hand(arm)
        return evolve(mark, status="lost" if there is False else "hidden", holder=None)

    now = _aligned(_pose(match.box), was, mark.size)
    shift = np.linalg.norm((now - was)[:3] @ (*np.divide(mark.size, 2), 1))
    partial = match.cut and math.dist(match.box.center, mark.pose.position) < max(mark.size) / 2
    pose = mark.pose if mark.holder is None and (shift < JITTER or partial) else to_pose(now)
    rivals = [other.box.center for other in away if other is not match]
    rivals += [old for old in mark.rivals if not any(_among(other, [old]) for other in found)]
    return evolve(mark, status="seen", pose=pose, holder=None, rivals=tuple(rivals))


def _objects(scenes: Sequence[Segmentation], collider: Collider, color: str | None) -> list[Detection]:
    regions = [
        each for scene in scenes for each in (of_color(scene, color) if color else in_reach(scene, collider))
    ]
    whole = [each for each in regions if each.note in (None, OUTSIDE)]
    return fuse(whole, work_surface(scenes, collider.cell))


def _palette(detection: Detection) -> Pixels:
    return evenly(np.vstack([region.colors for region in detection.regions[:3]]), 300)


def _resembles(detection: Detection, mark: Mark) -> bool:
    return bool(histogram(_palette(detection)) @ mark.histogram > ALIKE)


def _pose(box: Box) -> Array:
    return transform(box.center) @ planar((0, 0, box.yaw))


def _aligned(pose: Array, was: Array, size: Vec3) -> Array:
    """Of the poses in which a box looks as it does at `pose`, the one that has turned least from `was`."""
    turns = np.arange(0, 4, 1 if size[0] < 1.15 * size[1] else 2) * np.pi / 2
    poses = pose @ planar(np.outer(turns, (0, 0, 1)))
    return np.asarray(poses[np.argmax(poses[:, :3, 0] @ was[:3, 0])])


def _fits(detection: Detection, mark: Mark) -> bool:
    """Whether an object has the marked one's size, allowing for it to be tipped over or partly hidden."""
    ratio = float(np.linalg.norm(detection.box.size) / np.linalg.norm(mark.size))
    return (0.3 if detection.cut else 0.7) < ratio < 1.4


def _among(detection: Detection, centers: Sequence[Vec3]) -> bool:
    return any(math.dist(detection.box.center, center) < SLACK + JITTER for center in centers)
