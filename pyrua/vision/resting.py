"""Where a held object can come to rest: on a surface, or in a container among what is there."""

import itertools
from collections.abc import Iterable

import numpy as np
from attrs import evolve, frozen

from pyrua.motion.solids import local
from pyrua.motion.transforms import Array, apply, rotation, transform, vec3
from pyrua.results import Box
from pyrua.specs import Vec3
from pyrua.vision.frame import Frame
from pyrua.vision.free_space import seen_through
from pyrua.vision.grasps import UP, beyond, box_points, box_pose

WALL = 0.005  # how thick a container's walls and bottom are taken to be
BLUR = 0.012  # how far from a surface the cameras may put its points
UNDER = 0.025  # a surface that bears an object is this near to the point given
SIDE_ROOM = 0.004  # beside an object, as it goes down into a container
LINK, LONGEST, STRAYS = (
    0.017,
    0.35,
    3,
)  # a held object's points: their spacing and reach, and how many may err
BIN = 0.21  # a container that is wider than this is filled from its corners
SHARES = np.array(list(itertools.product(np.linspace(-1, 1, 7), np.linspace(-1, 1, 5))))  # of the slack
CROWDED = 0.015  # less room than this beside it costs something


@frozen(eq=False)
class Rests:
    """Poses (n, 4, 4) in which an object would rest, and their costs (n,)."""

    poses: Array
    costs: Array


def is_borne(points: Array, spot: Vec3) -> bool:
    """Whether any of the points (n, 3) is on a surface at `spot`."""
    return bool((np.linalg.norm(points - spot, axis=1) < UNDER).any())


def is_midair(frames: Iterable[Frame], spot: Vec3) -> bool:
    """Whether the cameras see through the space just under `spot`."""
    offsets = np.array([(x, y, -1.0) for x in (-0.5, 0, 0.5) for y in (-0.5, 0, 0.5)])
    return bool(seen_through(frames, spot + UNDER * offsets, BLUR).all())


def is_filled(points: Array, box: Box) -> bool:
    """Whether the points (n, 3) close the whole top of a box, as they do on a solid or under a lid."""
    local = (points - box.center) @ box_pose(box)[:3, :3]
    middle = (np.abs(local[:, :2]) < np.multiply(box.size[:2], 0.3)).all(axis=1)
    heights = local[middle & (np.abs(local[:, 2]) < box.size[2] / 2 + BLUR), 2]
    level = box.size[2] / 2 - min(BLUR, box.size[2] / 3)
    cells = 0.36 * box.size[0] * box.size[1] / 0.01**2  # scene points are a centimetre apart
    return bool((heights > level).sum() > cells / 2 and (heights > level).mean() > 0.9)


def hanging(points: Array, pose: Array, size: Array, floor: float) -> tuple[Array, Array] | None:
    """The pose and size of a held box, grown to enclose the points (n, 3) that hang together with it.

    It is None where they add nothing, or reach the `floor` or far away, and so may be something else.
    """
    seen = local(pose, points[np.linalg.norm(points - pose[:3, 3], axis=1) < LONGEST])
    joined = (np.abs(seen) - size / 2).max(axis=1) < BLUR
    front = seen[joined]
    while len(front) and not joined.all():
        free = np.flatnonzero(
            ~joined & (seen > front.min(0) - LINK).all(1) & (seen < front.max(0) + LINK).all(1)
        )
        squares = (seen[free] ** 2).sum(axis=1)[:, None] + (front**2).sum(axis=1) - 2 * seen[free] @ front.T
        reached = free[squares.min(axis=1) < LINK**2]
        joined[reached] = True
        front = seen[reached]
        if (apply(pose, front)[:, 2] < floor + 2 * BLUR).any() or (np.abs(front) > LONGEST - LINK).any():
            return None
    if joined.sum() < 4 * STRAYS:
        return None
    ordered = np.sort(seen[joined], axis=0)
    low = np.where(ordered[STRAYS] < -size / 2 - BLUR, ordered[0], -size / 2)
    high = np.where(ordered[-STRAYS - 1] > size / 2 + BLUR, ordered[-1], size / 2)
    return None if np.allclose(high - low, size) else (pose @ transform((low + high) / 2), high - low)


def with_container(points: Array, box: Box) -> Array:
    """The points, with clean walls in place of the container's blurred ones. What lies in it stays."""
    beside = np.abs((points - box.center) @ box_pose(box)[:3, :2]) - np.divide(box.size[:2], 2)
    below_rim = points[:, 2] < box.center[2] + box.size[2] / 2 + BLUR
    walls = (np.abs(beside.max(axis=1)) < BLUR + WALL) & below_rim
    inner = evolve(box, size=vec3(np.maximum(np.subtract(box.size, (2 * WALL, 2 * WALL, 0)), 0)))
    return np.vstack([points[~walls], box_points(box, hollow=True), box_points(inner, hollow=True)])


def rests_on(spot: Vec3, size: Array, turns: Array, costs: Array) -> Rests:
    """A box of `size`, at each of the rotations `turns` (n, 3, 3), standing centred on a spot."""
    heights = np.abs(turns[:, 2]) @ size / 2
    return Rests(transform(spot + np.outer(heights, UP), turns), costs)


def rests_in(container: Box, points: Array, size: Array, turns: Array, costs: Array) -> Rests:
    """A box of `size`, at each rotation, lowered at many places until it meets the bottom or a point.

    Low places cost least, then those with room at the sides. In a small container the middle is best, and in
    a bin a corner, which leaves room for what follows.
    """
    floor = container.center[2] - container.size[2] / 2 + WALL
    rim = container.center[2] + container.size[2] / 2
    points = points[
        (points[:, 2] > floor) & (points[:, 2] < rim + 0.2) & (beyond(_column(container), points) < 0.1)
    ]
    sides = box_pose(container)[:3, :3]
    off_centre = np.linalg.norm(SHARES, axis=1) * (-0.7 if container.size[1] > BIN else 0.7)
    poses, totals = [], []
    for turn, cost in zip(turns, costs, strict=True):
        slack = (container.size - np.abs(sides.T @ turn) @ size)[:2] / 2 - WALL - CROWDED
        spots = container.center[:2] + SHARES * np.maximum(slack, SIDE_ROOM) @ sides[:2, :2].T
        longest = turn[:, np.argmax(np.linalg.norm(turn[:2], axis=0) * size)]
        axes = rotation(np.arctan2(longest[1], longest[0]) * UP)
        half = np.abs(axes.T @ turn) @ size / 2
        x, y = (points[:, :2] @ axes[:2, :2]).T[:, None] - (spots @ axes[:2, :2]).T[..., None]
        beside = np.maximum(np.abs(x) - half[0], np.abs(y) - half[1])
        heights = np.where(beside < SIDE_ROOM, points[:, 2], floor).max(axis=1, initial=floor)
        rooms = np.where(points[:, 2] > heights[:, None], beside, CROWDED).min(axis=1, initial=CROWDED)
        poses.append(transform(np.column_stack([spots, heights + half[2]]), turn))
        crowding = 1.5 * (1 - rooms / CROWDED) ** 2
        totals.append(cost + 50 * (heights - floor) + 3 * (heights > rim - WALL) + crowding + off_centre)
    return Rests(np.concatenate(poses), np.concatenate(totals))


def _column(box: Box) -> Box:
    return evolve(box, size=(box.size[0], box.size[1], 2.0))
