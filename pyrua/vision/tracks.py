"""Follows a point through the thing that it is on, which is found again by its colour and size."""

import math
from collections.abc import Sequence
from typing import Literal

import numpy as np
from attrs import evolve, frozen

from pyrua.motion.collision import Collider
from pyrua.motion.transforms import Array, apply, inverse, planar, to_matrix, to_pose, transform, vec3
from pyrua.results import Box
from pyrua.specs import Pose, Vec3
from pyrua.vision.frame import Frame
from pyrua.vision.paint import Paint, paint_at
from pyrua.vision.sightings import in_sight, seen_in
from pyrua.vision.things import Thing, find_things

Status = Literal["seen", "held", "hidden", "lost", "fixed"]
SLACK = 0.01  # how far a point may lie outside its thing
JITTER = 0.006  # a thing that seems to have moved less than this has not


@frozen
class Mark:
    """A point at `offset` in a thing of `size` at `pose`. `rivals` are where others like it were.

    A point on nothing that can be found has no `paint`. `holder` is the arm that has the thing.
    """

    status: Status
    pose: Pose
    offset: Vec3 = (0.0, 0.0, 0.0)
    size: Vec3 = (0.0, 0.0, 0.0)
    paint: Paint | None = None
    rivals: tuple[Vec3, ...] = ()
    holder: str | None = None

    @property
    def position(self) -> Vec3:
        return vec3(apply(to_matrix(self.pose), self.offset))


def new_mark(frames: Sequence[Frame], collider: Collider, point: Vec3) -> Mark:
    """Ties a point to the smallest thing that it is on or in."""
    views = [frame for frame in frames if in_sight(frame, collider, point, within=0.04) is not False]
    paints = dict.fromkeys(paint_at(frame, tuple(frame.project(point)[0])) for frame in views)
    for paint in sorted(paints, key=lambda each: each.plain):
        things = find_things(frames, collider, paint)
        for thing in sorted(things, key=lambda each: math.prod(each.box.size)):
            pose = _pose(thing.box)
            offset = apply(inverse(pose), point)
            if (np.abs(offset) < np.divide(thing.box.size, 2) + SLACK).all():
                rivals = tuple(other.box.center for other in things if other is not thing)
                return Mark("seen", to_pose(pose), vec3(offset), thing.box.size, paint, rivals)
    return Mark("fixed", Pose(point))


def followed(mark: Mark, frames: Sequence[Frame], collider: Collider, loads: dict[str, Array]) -> Mark:
    """The mark as it is now. `loads` has, by arm, the pose (4, 4) of what each hand holds."""
    if mark.paint is None:
        return mark
    was = to_matrix(mark.pose)

    def in_hand(arm: str) -> Mark:
        return evolve(mark, status="held", holder=arm, pose=to_pose(_aligned(loads[arm], was, mark.size)))

    if mark.holder in loads:
        return in_hand(mark.holder)
    things = find_things(frames, collider, mark.paint)
    reach = max(mark.size) / 2 + SLACK  # the ends of a held thing show on either side of the fingers
    away = [t for t in things if all(math.dist(t.box.center, load[:3, 3]) > reach for load in loads.values())]
    ours = [t for t in away if _alike(t, mark) and not _among(t, mark.rivals)]
    thing = min(ours, key=lambda each: math.dist(each.box.center, mark.pose.position), default=None)
    if thing is None:
        there = seen_in(frames, collider, mark.paint, was, mark.size)
        for arm, load in loads.items():
            gripped_there = math.dist(load[:3, 3], mark.pose.position) < max(mark.size) / 2
            if (gripped_there or not there) and seen_in(frames, collider, mark.paint, load, mark.size):
                return in_hand(arm)
        return evolve(mark, status="lost" if there is False else "hidden", holder=None)

    now = _aligned(_pose(thing.box), was, mark.size)
    shift = np.linalg.norm((now - was)[:3] @ (*np.divide(mark.size, 2), 1))
    partial = thing.cut and math.dist(thing.box.center, mark.pose.position) < max(mark.size) / 2
    pose = mark.pose if mark.holder is None and (shift < JITTER or partial) else to_pose(now)
    rivals = [other.box.center for other in away if other is not thing]
    rivals += [old for old in mark.rivals if not any(_among(other, [old]) for other in things)]
    return evolve(mark, status="seen", pose=pose, holder=None, rivals=tuple(rivals))


def _pose(box: Box) -> Array:
    return transform(box.center) @ planar((0, 0, box.yaw))


def _aligned(pose: Array, was: Array, size: Vec3) -> Array:
    """Of the poses in which a box looks as it does at `pose`, the one that has turned least from `was`."""
    turns = np.arange(0, 4, 1 if size[0] < 1.15 * size[1] else 2) * np.pi / 2
    poses = pose @ planar(np.outer(turns, (0, 0, 1)))
    return np.asarray(poses[np.argmax(poses[:, :3, 0] @ was[:3, 0])])


def _alike(thing: Thing, mark: Mark) -> bool:
    """Whether a thing could be the marked one, which may have been tipped over or be partly hidden."""
    ratio = float(np.linalg.norm(thing.box.size) / np.linalg.norm(mark.size))
    return (0.3 if thing.cut else 0.7) < ratio < 1.4


def _among(thing: Thing, centers: Sequence[Vec3]) -> bool:
    return any(math.dist(thing.box.center, center) < SLACK + JITTER for center in centers)
