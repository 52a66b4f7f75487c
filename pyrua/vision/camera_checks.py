"""Which cameras to believe, and a correction of their tilt from the level surface that they see."""

from collections.abc import Iterable
from itertools import permutations

import numpy as np
from attrs import evolve

from pyrua.motion.collision import Collider
from pyrua.motion.solids import length
from pyrua.motion.transforms import Array, rotation, transform
from pyrua.vision.depth import depth_at, sample
from pyrua.vision.frame import Frame

FROZEN_AFTER = 0.5  # the age of a picture, in seconds
DISAGREEMENT = 0.06  # metres of depth
ENOUGH = 25  # points that make a vote
MOST_TILT, MOST_RISE = np.radians(1.2), 0.008  # more than this is the scene's doing, not calibration's
STRIDE = 12


def trusted(frames: Iterable[Frame], collider: Collider) -> tuple[list[Frame], list[str]]:
    """The frames that are not frozen, levelled, and without depth that is outvoted; and what was left out.

    Two cameras vote against each other when one sees through what the other sees. The cell's table votes too.
    """
    frames = list(frames)
    live = {f.camera.name: f for f in frames if f.age <= FROZEN_AFTER}
    notes = [f"{f.camera.name} is frozen and was left out" for f in frames if f.camera.name not in live]
    points = {name: sample(frame, STRIDE)[0] for name, frame in live.items() if frame.depth is not None}
    counts = {(a, b): _tally(_beyond(live[a], points[b])) for a, b in permutations(points, 2)}
    table = {name: _table_vote(live[name], seen, collider) for name, seen in points.items()}

    def standing(a: str) -> tuple[int, int]:
        others = [b for b in points if b != a]
        votes = sum(_vote(counts[a, b] + counts[b, a]) for b in others)
        return table[a] + votes, -sum(counts[a, b][1] for b in others)

    while points and standing(worst := min(points, key=standing))[0] < 0:
        del points[worst]
        live[worst] = evolve(live[worst], depth=None)
        notes.append(f"the depth of {worst} disagrees with the rest and was left out")
    return list((live | _levelled(live, points)).values()), notes


def _beyond(frame: Frame, points: Array) -> Array:
    """How far a camera sees past each of the points for which it has depth."""
    pixels, depths = frame.project(points)
    measured = depth_at(frame, pixels) * (depths > 0)
    return np.asarray((measured - depths)[measured > 0])


def _tally(beyond: Array) -> Array:
    """How many points are confirmed, and how many are seen through. Hidden ones say nothing."""
    return np.array([(np.abs(beyond) < DISAGREEMENT).sum(), (beyond >= DISAGREEMENT).sum()])


def _vote(tally: Array) -> int:
    return 0 if tally.sum() < ENOUGH else 1 if tally[0] > tally[1] else -1


def _table_vote(frame: Frame, points: Array, collider: Collider) -> int:
    """Nothing can be seen under the work area, or under a mobile robot's floor."""
    cell, eye = collider.cell, frame.pose[:3, 3]
    rays = (points - eye)[points[:, 2] < eye[2] - 0.01]
    share = (cell.table_z - eye[2]) / rays[:, 2]
    beyond = length(rays) * (1 - share)
    if collider.kinematics.body.base:
        return _vote(_tally(beyond[length(rays) < 2.5] / 2))  # far floor is seen at a slant, so allow more
    offsets = (eye + rays * share[:, None] - cell.work_area.center)[:, :2]
    return _vote(_tally(beyond[(2 * np.abs(offsets) < cell.work_area.size).all(axis=1)]))


def _levelled(frames: dict[str, Frame], points: dict[str, Array]) -> dict[str, Frame]:
    """The frames that see a flat surface, turned until it is level, and moved to agree on its height."""
    planes = {name: _flat_surface(seen - frames[name].pose[:3, 3]) for name, seen in points.items()}
    slopes = {name: plane for name, plane in planes.items() if plane is not None}
    levels = {name: frames[name].pose[2, 3] + plane[2] for name, plane in slopes.items()}
    levelled = {}
    for name, plane in slopes.items():
        pose = frames[name].pose
        rise = np.mean(
            [each - levels[name] for each in levels.values() if abs(each - levels[name]) < MOST_RISE]
        )
        turn = rotation((-plane[1], plane[0], 0)) @ pose[:3, :3]
        levelled[name] = evolve(frames[name], pose=transform(pose[:3, 3] + (0, 0, rise), turn))
    return levelled


def _flat_surface(points: Array) -> Array | None:
    """The commonest nearly level plane, z = plane . (x, y, 1), among points (n, 3) round the origin."""
    near = points[length(points) < 1.6]
    if len(near) < 4 * ENOUGH:
        return None
    heights = np.sort(near[:, 2])
    level = heights[np.argmax(np.searchsorted(heights, heights + 0.015) - np.arange(len(heights)))] + 0.0075
    terms = np.column_stack([near[:, :2], np.ones(len(near))])
    plane = np.array([0, 0, level])
    for band in (0.012, 0.008, 0.004, 0.003, 0.003):
        flat = np.abs(terms @ plane - near[:, 2]) < band
        if flat.sum() < 4 * ENOUGH:
            return None
        plane = np.linalg.lstsq(terms[flat], near[flat, 2])[0]
    if np.hypot(*plane[:2]) > MOST_TILT or np.linalg.eigvalsh(np.cov(near[flat, :2].T))[0] < 0.025**2:
        return None
    return plane
