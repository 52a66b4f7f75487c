"""The shape of a two-fingered hand at any opening, and how much room it has among points."""

from functools import cache, cached_property

import numpy as np
from attrs import Factory, evolve, field, frozen
from numpy.typing import NDArray

from pyrua.motion.kinematics import Kinematics
from pyrua.motion.solids import Solids
from pyrua.motion.transforms import Array, inverse
from pyrua.specs import Arm, Hand

AMPLE = 0.018  # more room than this, beside a finger, is worth nothing
LEAST_ROOM = 0.0025
PUSH = 0.005  # the room that is left beside a fixed jaw


@frozen(eq=False)
class Grasps:
    """Tool `poses` (n, 4, 4) for one `opening` on the way in, with their `rooms` and `costs` (n,).

    They grip across `width`, or across `widths` (n,) where those differ. The object will hang from a grip
    that is `hinged`.
    """

    opening: float
    width: float
    poses: Array
    rooms: Array
    costs: Array
    widths: Array = field(default=Factory(lambda self: np.full(len(self.poses), self.width), takes_self=True))
    hinged: bool = False

    def only(self, kept: NDArray[np.bool_]) -> "Grasps":
        return evolve(
            self,
            poses=self.poses[kept],
            rooms=self.rooms[kept],
            costs=self.costs[kept],
            widths=self.widths[kept],
        )


class Jaws:
    """A hand, with all that is fixed to it, in its tool frame."""

    def __init__(self, kinematics: Kinematics, arm: Arm, hand: Hand) -> None:
        self.kinematics = kinematics
        self.arm = arm
        self.hand = hand
        links = kinematics.body.links
        carried = kinematics.carried_by(arm.joints[-1])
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

    @cached_property
    def thickness(self) -> float:
        """That of the thicker finger's last centimetre, along the jaws."""
        closed = self.hand.openings[0]
        solids = self.solids(closed, True)
        at_tip = _extents(solids, 2)[1] > self.tip(closed) - 0.01
        return float(np.abs(np.subtract(_extents(solids[at_tip], 1), self.middle(closed))).max() - closed / 2)

    @cached_property
    def throat(self) -> float:
        """How deep something can lie between the open fingers before it meets the palm."""
        most = self.hand.openings[-1]
        depths = np.arange(0.01, 0.15, 0.002)
        axis = np.column_stack([0 * depths, 0 * depths + self.middle(most), self.tip(most) - depths])
        met = self.solids(most)[:, None].distance(axis).min(axis=0) < LEAST_ROOM
        return float(depths[np.argmax(met)] if met.any() else depths[-1])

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
