"""Where a two-fingered hand can grip an upright box, and how much room it has there."""

from functools import cache

import numpy as np
from attrs import evolve, frozen
from numpy.typing import NDArray

from pyrua.motion.kinematics import Kinematics
from pyrua.motion.solids import Solids, local
from pyrua.motion.transforms import Array, apply, inverse, rotation, skew, transform, unit
from pyrua.results import Box
from pyrua.specs import Arm, Hand

UP = np.array([0.0, 0.0, 1.0])
AMPLE = 0.018  # more room than this, beside a finger, is worth nothing
LEAST_ROOM = 0.0025
FLOOR_ROOM = 0.005
PUSH = 0.005  # the room that is left beside a fixed jaw
BITES = (0.022, 0.014, 0.008)  # how far fingertips reach below an object's top, best first
TILTS = ((0,), (20, 40), (60, 85))  # degrees from straight down, tried in rounds


def box_pose(box: Box) -> Array:
    return transform(box.center, rotation(box.yaw * UP))


def box_points(box: Box, spacing: float = 0.008, hollow: bool = False) -> Array:
    """Points (n, 3) on a box's four walls and, unless it is `hollow`, on its top and bottom."""
    half, spacing = np.divide(box.size, 2), max(spacing, max(box.size) / 60)
    ticks = [np.linspace(-each, each, int(2 * each / spacing) + 2) for each in half]
    grid = np.stack(np.meshgrid(*ticks), axis=-1).reshape(-1, 3)
    return apply(box_pose(box), grid[(np.abs(grid) == half)[:, : 2 if hollow else 3].any(axis=1)])


def beyond(box: Box, points: Array) -> Array:
    """How far points (n, 3) are outside a box, along the axis on which they are most. Negative is inside."""
    return np.asarray((np.abs(local(box_pose(box), points)) - np.divide(box.size, 2)).max(axis=-1))


class Jaws:
    """A hand, with all that is fixed to it, in its tool frame."""

    def __init__(self, kinematics: Kinematics, arm: Arm, hand: Hand) -> None:
        self.kinematics, self.arm, self.hand = kinematics, arm, hand
        links, carried = kinematics.body.links, kinematics.carried_by(arm.joints[-1])
        self._shapes = Solids.of([shape for index in carried for shape in links[index].shapes])
        self._owners = [index for index in carried for _ in links[index].shapes]
        self._fingers = np.array([links[index].name in hand.fingers for index in self._owners])
        self.solids = cache(self._solids)

    def _solids(self, opening: float, fingers: bool = False) -> Solids:
        if fingers:
            return self.solids(opening)[self._fingers]
        kinematics = self.kinematics
        q = kinematics.with_opening(kinematics.body.home, self.hand, opening)
        poses = inverse(kinematics.tool_pose(q, self.arm)) @ kinematics.link_poses(q)
        return self._shapes.moved(poses[self._owners])

    def tip(self, opening: float) -> float:
        """How far the fingers reach past the tool centre."""
        return float(_extents(self.solids(opening, True), 2)[1].max())

    def middle(self, opening: float) -> float:
        """Where along y the middle of the gap is. It is not 0 on a hand with one fixed jaw."""
        closed, solids = self.solids(self.hand.openings[0], True), self.solids(opening, True)
        tips = _extents(closed, 2)[1] > self.tip(self.hand.openings[0]) - 0.008
        (low, high), left = _extents(solids, 1), closed.center[:, 1] < 0
        if not ((tips & left).any() and (tips & ~left).any()):
            return 0.0
        return float(high[tips & left].max() + low[tips & ~left].min()) / 2

    def aim(self, opening: float, width: float) -> float:
        """Where along y an object should be as the hand comes in. Closing pushes it `PUSH` at most."""
        return self.middle(width) + float(np.clip(self.middle(opening) - self.middle(width), -PUSH, PUSH))

    def room(self, poses: Array, opening: float, points: Array) -> Array:
        return room(self.solids(opening), poses, points)

    def lowest(self, poses: Array, opening: float) -> Array:
        """The height of the hand's lowest point at each tool pose (n, 4, 4)."""
        return np.asarray(_extents(self.solids(opening).moved(poses[:, None]), 2)[0].min(axis=1))


def _extents(solids: Solids, axis: int) -> tuple[Array, Array]:
    """Where each solid begins and ends along an axis."""
    reach = solids.reach(solids.pose[..., axis : axis + 1, :3])[..., 0]
    return solids.center[..., axis] - reach, solids.center[..., axis] + reach


def room(solids: Solids, poses: Array, points: Array) -> Array:
    """The distance, up to `AMPLE`, from solids in each frame of `poses` (n, 4, 4) to the nearest point."""
    seen = np.ascontiguousarray(((points - poses[:, None, :3, 3]) @ poses[:, :3, :3]).reshape(-1, 3).T)
    extent, found = solids.reach(solids.pose[:, :3, :3]) + AMPLE, np.full(len(poses), AMPLE)
    low, high = (solids.center - extent)[..., None], (solids.center + extent)[..., None]
    close = np.flatnonzero(((seen > low.min(axis=0)) & (seen < high.max(axis=0))).all(axis=0))
    seen = seen[:, close]
    for index in range(len(extent)):
        near = ((seen > low[index]) & (seen < high[index])).all(axis=0)
        np.minimum.at(found, close[near] // max(len(points), 1), solids[index].distance(seen[:, near].T))
    return found


def leanings(across: Array, outward: Array, tilts: tuple[int, ...]) -> list[tuple[Array, float]]:
    """Tool rotations with the jaws along `across`, each with its tilt in radians.

    The hand leans about the jaws, which keeps the pads flat on their faces. It also leans a little
    toward `outward`, the only way in which an arm of five joints can.
    """
    found, along = [], skew(across) @ UP
    for tilt in np.radians(tilts):
        sides = [along, -along][: 2 if tilt else 1]
        if tilt and np.sin(tilt) * abs(outward @ across) < 0.45:
            sides += [outward, -outward]
        for side in sides:
            approach = np.sin(tilt) * side - np.cos(tilt) * UP
            jaws = unit(across - (across @ approach) * approach)
            found.append((np.column_stack([skew(jaws) @ approach, jaws, approach]), float(tilt)))
    return found


@frozen(eq=False)
class Grasps:
    """Tool `poses` (n, 4, 4) for one `opening` on the way in, with their `rooms` and `costs` (n,)."""

    opening: float
    width: float
    poses: Array
    rooms: Array
    costs: Array

    def only(self, kept: NDArray[np.bool_]) -> "Grasps":
        return evolve(self, poses=self.poses[kept], rooms=self.rooms[kept], costs=self.costs[kept])


def grasps(jaws: Jaws, box: Box, points: Array, outward: Array, tilts: tuple[int, ...]) -> list[Grasps]:
    """Grips on a box across each side that fits the hand, in which no part of the hand meets a point.

    The fingers are tested open and closed, so all that they sweep is clear.
    """
    found, most, own = [], jaws.hand.openings[-1], box_points(box, 0.012)
    points = points[np.linalg.norm(points - box.center, axis=1) < 0.25]
    for side in 1, 0:
        width = box.size[side]
        openings = {min(width + 2 * spare, most) for spare in (AMPLE, 0.011, 0.006)}
        for opening in sorted(each for each in openings if each >= width + 2 * LEAST_ROOM):
            poses, costs = _candidates(jaws, box, side, opening, outward, tilts)
            floor = np.minimum(jaws.lowest(poses, opening), jaws.lowest(poses, width))
            fits = floor >= box.center[2] - box.size[2] / 2 + min(FLOOR_ROOM, box.size[2] / 5) - 1e-6
            fits[fits] = jaws.room(poses[fits], opening, own) >= LEAST_ROOM
            poses, costs = poses[fits], costs[fits]
            rooms = np.minimum(jaws.room(poses, opening, points), (opening - width) / 2)
            rooms = np.minimum(rooms, jaws.room(poses, width, points))
            keep = rooms >= LEAST_ROOM - 1e-9
            if keep.any():
                costs = costs + 3 * (1 - rooms / AMPLE) ** 2 + 0.4 * width / box.size[1]
                found.append(Grasps(opening, width, poses, rooms, costs).only(keep))
    return found


def _candidates(
    jaws: Jaws, box: Box, side: int, opening: float, outward: Array, tilts: tuple[int, ...]
) -> tuple[Array, Array]:
    """Tool poses at several depths and places along a box, with the jaws both ways round, and their costs."""
    axes, height = box_pose(box)[:3, :3].T, box.size[2]
    slide = max(box.size[1 - side] / 2 - 0.012, 0) * 0.7
    deepest = height - min(FLOOR_ROOM + 0.004, height / 3)
    spots, costs = [], []
    for bite in {min(bite, deepest) for bite in BITES}:
        for along in (0, slide, -slide) if slide > 0.005 else (0,):
            spots.append(box.center + (height / 2 - bite) * UP + along * axes[1 - side])
            costs.append(1.5 * (1 - bite / min(BITES[0], deepest)) ** 2 + 25 * abs(along))
    fingertips = np.array([0, jaws.aim(opening, box.size[side]), jaws.tip(box.size[side])])
    turns = [each for sign in (1, -1) for each in leanings(sign * axes[side], outward, tilts)]
    poses = []
    for turn, tilt in turns:
        level = turn[:, 2] * (1, 1, 0) * 0.012  # a leaning hand reaches past the spot, to cover it
        poses.append(transform(np.array(spots) + level + np.sin(tilt) * 0.004 * UP - turn @ fingertips, turn))
    skews = [tilt + 3 * abs(turn[2, 1]) for turn, tilt in turns]
    return np.concatenate(poses), np.add.outer(skews, costs).ravel()
