"""Grasps on an object's surface, ranked by their contacts, their room and their balance."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from attrs import field, frozen
from numpy.typing import NDArray

from pyrua.motion.transforms import Array, transform
from pyrua.results import Box
from pyrua.vision.cloud import thin
from pyrua.vision.grasps.boxes import UP, box_points
from pyrua.vision.grasps.jaws import AMPLE, LEAST_ROOM, Grasps, Jaws
from pyrua.vision.grasps.orientations import Turns
from pyrua.vision.grasps.pinches import BITE, CELL, LEAST_BITE, SNUG, STRIP, pinches, spare_room
from pyrua.vision.grasps.shape import Surface

FLOOR_ROOM = 0.005  # under the fingertips; a fifth of a lower object's height
HAND_REACH = 0.22  # how far from an object the hand that grips it may be
OWN_ROOM = 0.001  # between the open hand and the object itself
OPENING_STEP = 0.008
WIDE, CHORD = 0.05, 0.012  # a pinch wider than this must be the widest within this of its contacts
WEDGE = 0.02  # a pinch that widens by this, this far past the fingertips, is on a corner
BRIM, FLAT = 0.08, 3.0  # no brim holds a weight that is this far in, and this many times the object's height
ROUND = 1.15  # a round object's box is at most this many times as long as it is wide
BODY = 0.8  # a pinch of this share of its width is on its body, and not on a rim or a neck
EACH_TURN = 4  # how many of one rotation's pinches are tried before the next best of another's
BATCH, BATCHES, ENOUGH = 24, 5, 16  # pinches are tested in batches until there are enough grasps
SWAP = np.diag([-1.0, -1.0, 1.0])  # half a turn about the approach
# Costs per metre: of the weight's lever about the jaws, which only friction resists, and about other axes.
TWIST, LEAN = 25.0, 8.0
TAPER, ASKED_TAPER = 0.35, 0.8  # slopes: more is risked where a point was asked for
AWAY = 200.0  # per metre from the point that was asked for
AT_POINT, ELSEWHERE = 0.015, 3.0  # a grip that is further from it than this costs that much more
BLIND = 2.0  # for a finger that goes where the object may be, unseen
GRAZING = 400.0  # per metre by which the hand has less room than the pinch promised, of the last 5 mm
AGAIN = 1.5  # for a grasp like one that has failed

# The columns of a candidate: its rotation's number, the point between its fingertips, and its measures.
CANDIDATE = np.dtype([("turn", int), ("tip", float, 3), ("width", float), ("spare", float), ("cost", float)])


@frozen(eq=False, slots=False)
class Request:
    """To grip `surface` among the points `others` (n, 3), at `point` if given.

    `failed` (n, 4, 4) are tool poses that missed or lost it before. The gate lets no finger go below the
    height `limit`, though the surface may be seen there.
    """

    surface: Surface
    others: Array
    point: Array | None = None
    failed: Array = field(factory=lambda: np.zeros((0, 4, 4)))
    limit: float = -np.inf

    @cached_property
    def sparse(self) -> Array:
        """Enough of the object's points to test a hand or an arm against."""
        return thin(self.surface.points, 0.007) if not self.surface.square else box_points(self.surface.box)

    @property
    def floor(self) -> float:
        """The height below which no part of the hand may go."""
        return max(self.surface.floor + min(FLOOR_ROOM, self.surface.box.size[2] / 5), self.limit)


def sample(jaws: Jaws, request: Request, turns: Turns) -> Iterator[list[Grasps]]:
    """Grasps in some rotations of the hand, in which no part of it meets a point: the best, then more."""
    surface = request.surface
    reach = HAND_REACH + np.linalg.norm(surface.box.size) / 2
    others = request.others[np.linalg.norm(request.others - surface.box.center, axis=1) < reach]
    found = [_candidates(jaws, request, others, number, *turn) for number, turn in enumerate(turns)]
    candidates = np.concatenate(found)
    candidates = candidates[np.argsort(candidates["cost"], kind="stable")]
    rotations = np.array([turn for turn, _ in turns])
    grasps: list[Grasps] = []
    for start in range(0, min(len(candidates), BATCH * BATCHES), BATCH):
        grasps += _clear(jaws, request, others, candidates[start : start + BATCH], rotations)
        if sum(len(each.poses) for each in grasps) >= max(ENOUGH, len(turns)):
            yield grasps
            grasps = []
    yield grasps


def _candidates(
    jaws: Jaws, request: Request, others: Array, number: int, turn: Array, cost: float
) -> np.ndarray:
    """One rotation's pinches that have room, with their costs."""
    surface = request.surface
    origin = surface.balance
    if request.point is not None:  # every other rotation has its strips between those of its neighbours
        origin = request.point + number % 2 * STRIP / 2 * turn[:, 0]
    own = (surface.points - origin) @ turn
    deepest = own[:, 2].max()
    if turn[2, 2] < -0.999:
        deepest = origin[2] - request.floor
    found = pinches(
        jaws, own, (others - origin) @ turn, deepest, TAPER if request.point is None else ASKED_TAPER
    )
    tips = origin + found.tips @ turn.T
    closed = jaws.hand.openings[0]
    below = -jaws.lowest(transform(-jaws.tip(closed) * turn[:, 2], turn)[None], closed)[0]
    above = tips[:, 2] - np.maximum(below, abs(turn[2, 1]) * found.widths / 2) >= request.floor - 1e-6
    spare = spare_room(jaws, found.widths, found.gaps)

    pads = tips - np.outer(np.minimum(found.bites, BITE) / 2, turn[:, 2])
    torques = np.cross(surface.balance - pads, UP)
    bite = min(BITE, surface.box.size[2] - (request.floor - surface.floor))
    costs = cost + found.costs + 3 * (1 - spare / AMPLE) ** 2 + 6 * found.widths
    costs += 2 * (1 - np.minimum(found.bites / bite, 1)) ** 2 + 10 * np.maximum(found.bites - 1.3 * BITE, 0)
    costs += TWIST * np.abs(torques @ turn[:, 1]) + LEAN * np.linalg.norm(torques, axis=1)
    for side in -1, 1:
        fingers = pads + np.outer(side * (found.widths / 2 + STRIP), turn[:, 1])
        costs += BLIND * surface.may_fill(fingers)
    if request.point is not None:
        costs += 2 * np.maximum(1 - spare / STRIP, 0)
        costs += _point_costs((tips - request.point) @ turn, found.widths, found.bites)
    for pose in request.failed:
        alike = abs(pose[:3, 1] @ turn[:, 1]) > 0.9 and pose[:3, 2] @ turn[:, 2] > 0.95
        costs += AGAIN * alike * (np.linalg.norm(tips - pose[:3, 3], axis=1) < 0.025)

    by_brim = np.abs((surface.balance - pads) @ turn[:, 1]) > max(BRIM, FLAT * surface.box.size[2])
    unsound = (by_brim | _jams(jaws, surface.box, found.widths)) & (request.point is None)
    best = np.flatnonzero(above & (spare >= LEAST_ROOM) & ~unsound)
    best = best[np.argsort(costs[best], kind="stable")][: 4 * EACH_TURN]
    candidates = np.zeros(len(best), CANDIDATE)
    candidates["turn"] = number
    candidates["tip"] = tips[best]
    candidates["width"] = found.widths[best]
    candidates["spare"] = spare[best]
    candidates["cost"] = costs[best] + 0.5 * (np.arange(len(best)) // EACH_TURN)
    return candidates


def _jams(jaws: Jaws, box: Box, widths: Array) -> NDArray[np.bool_]:
    """Which pinches span a round object that is as wide as the hand. They fit only where depth has gaps."""
    across, along = sorted(box.size[:2])
    too_wide = across > jaws.hand.openings[-1] - OWN_ROOM and along < ROUND * across
    return (widths > BODY * across) & too_wide


def miss(jaws: Jaws, pose: Array, width: float, point: Array) -> float:
    """How far a point is from the space between the fingers, when they close to `width` at a tool pose."""
    x, y, z = (point - pose[:3, 3]) @ pose[:3, :3] - (0, jaws.middle(width), jaws.tip(width))
    return float(np.linalg.norm([x, max(abs(y) - width / 2, 0), max(z, -z - jaws.throat, 0)]))


def _point_costs(tips: Array, widths: Array, bites: Array) -> Array:
    """The costs of the origin's distance from what each pinch holds, and a little, from its middle."""
    x, y, z = tips.T
    sideways = np.maximum(np.abs(y) - widths / 2, 0)
    lengthways = np.maximum(np.maximum(-z, z - bites - STRIP), 0)
    outside = np.sqrt(x**2 + sideways**2 + lengthways**2)
    return np.asarray(AWAY * (outside + 0.2 * np.hypot(x, y)) + ELSEWHERE * (outside > AT_POINT))


def _clear(
    jaws: Jaws, request: Request, others: Array, candidates: np.ndarray, rotations: Array
) -> list[Grasps]:
    """The candidates' tool poses, with the jaws both ways round, where the whole hand has room."""
    most = jaws.hand.openings[-1]
    turns = rotations[candidates["turn"]]
    tips, widths = _measured(request.surface.points, candidates["tip"], turns, candidates["width"])
    openings = np.minimum(np.round((widths + 2 * candidates["spare"]) / OPENING_STEP) * OPENING_STEP, most)
    openings[widths + 2 * candidates["spare"] > most - CELL] = most
    found = []
    for opening in np.unique(openings).tolist():
        chosen = np.flatnonzero((openings == opening) & (widths <= opening - SNUG)).repeat(2)
        if len(chosen) == 0:
            continue
        turn = turns[chosen]
        turn[1::2] = turn[1::2] @ SWAP
        # Fingers that swing reach further as they close, so it is closed that their tips are placed.
        narrowest = round(float(widths[chosen].min()), 3)
        fingertips = np.array([0, jaws.aim(opening, narrowest), jaws.tip(narrowest)])
        poses = transform(tips[chosen] - turn @ fingertips, turn)
        poses[:, 2, 3] += np.maximum(request.limit - jaws.lowest(poses, jaws.hand.openings[0]), 0)
        lowest = np.minimum(jaws.lowest(poses, opening), jaws.lowest(poses, narrowest))
        rooms = np.where(lowest >= request.floor - 1e-6, jaws.room(poses, opening, request.sparse), 0)
        kept = rooms >= OWN_ROOM
        around = jaws.room(poses[kept], opening, others)
        rooms[kept] = np.where(around >= LEAST_ROOM, np.minimum(rooms[kept], around), 0)
        spare = candidates["spare"][chosen]
        crowded = (1 - np.minimum(rooms, spare) / AMPLE) ** 2 - (1 - spare / AMPLE) ** 2
        costs = candidates["cost"][chosen] + 2 * crowded
        costs += GRAZING * np.maximum(np.minimum(spare, FLOOR_ROOM) - rooms, 0)
        if request.point is not None:  # nearness is not worth a finger that lands on the object
            costs += 6 * np.maximum(1 - rooms / STRIP, 0)
        if (kept := rooms >= OWN_ROOM).any():
            found.append(Grasps(opening, narrowest, poses, rooms, costs, widths[chosen]).only(kept))
    return found


def _measured(points: Array, tips: Array, turns: Array, widths: Array) -> tuple[Array, Array]:
    """The pinches' middles and widths from the points themselves, which the depth map has rounded.

    A wide pinch beside a wider part is a chord of something round, which would squirt out: its width is inf.
    So is that of a corner between sloping jaws, which the map of a sparse surface can take for a wall.
    """
    x, y, z = ((points - tips[:, None]) @ turns).transpose(2, 0, 1)
    held = (np.abs(x) <= 1.5 * STRIP + 1e-9) & (z <= 0) & (np.abs(y) <= widths[:, None] / 2 + CELL)
    low = np.where(held, y, np.inf).min(axis=1)
    high = np.where(held, y, -np.inf).max(axis=1)
    low, high = np.nan_to_num([low, high], posinf=0, neginf=0)
    beside = (np.abs(x) <= 2.5 * STRIP) & (z <= CHORD) & (np.abs(y) <= widths[:, None] / 2 + CHORD)
    wider = np.where(beside, y, 0).max(axis=1) - np.where(beside, y, 0).min(axis=1) - (high - low)
    chord = (high - low > WIDE) & (wider > 0.7 * CHORD) & (np.where(held, z, 0).min(axis=1) < -LEAST_BITE)
    past = (np.abs(x) <= STRIP) & (z <= WEDGE) & (np.abs(y) <= widths[:, None] / 2 + 2 * WEDGE)
    flares = np.array([np.where(past, y, 0).max(axis=1) - high, low - np.where(past, y, 0).min(axis=1)])
    corner = (np.abs(turns[:, 2, 1]) > 0.5) & (flares.sum(axis=0) > WEDGE) & (flares.min(axis=0) > 2 * CELL)
    return tips + turns[:, :, 1] * (low + high)[:, None] / 2, np.where(chord | corner, np.inf, high - low)
