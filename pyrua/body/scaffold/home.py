"""The home: elbow up, clear of collisions, and a straight line away from all of the work area."""

from collections.abc import Mapping
from itertools import product

import numpy as np
from attrs import evolve
from numpy.typing import NDArray

from pyrua.body.scaffold.area import ReachableArea, spots
from pyrua.body.scaffold.overlaps import room
from pyrua.body.scaffold.reach import Reach
from pyrua.motion.chain import arrived, solve_each
from pyrua.motion.collision import Collider
from pyrua.motion.transforms import Array, rotation, transform, unit
from pyrua.specs import Area, Pose, Shape

CLEARANCE = 0.01
ANY_TILT = 1.2  # how the tool leans at home, for an arm that cannot choose
SPARE = 300  # postures from which a home is taken if IK finds none
FINALISTS = 10  # postures from which the straight lines are tried
UNLIKE = 0.35  # radians by which some joint of each finalist differs from every better one
COLLISION_COST = 100
ELBOW_DOWN_COST = 8
TUCKED_COST = 15  # for a wrist that is folded back under the forearm, by the share of the reach
SIDEWAYS_COST = 1.5  # for jaws that point at the shoulder
UNREACHED_COST = 12


def find_home(
    collider: Collider, reaches: list[Reach], place: ReachableArea, ahead: Array, fixed: Mapping[str, float]
) -> Array:
    """Each arm in turn, with its tool above the near edge of the area. The `fixed` joints stay as given."""
    kinematics = collider.kinematics
    area = place.area
    x, y, top = area.center
    q = np.array(kinematics.body.home)
    if raised := top > collider.cell.table_z + 0.05:
        table = Shape("box", (area.size[0] + 0.14, area.size[1] + 0.3, 0.1), Pose((x, y, top - 0.04)))
        collider = Collider(kinematics, evolve(collider.cell, keep_outs=(table,)))
    for index, reach in enumerate(reaches):
        if set(reach.arm.joints) <= set(fixed):
            continue
        toward = _waiting_place(reach, reaches, area, ahead)
        rows, costs = _candidates(reach, toward, top, ANY_TILT if place.tilt is None else place.tilt, q)
        rows = np.clip(kinematics.with_values(rows.round(3), fixed), kinematics.lower, kinematics.upper)
        gaps = room(reach.own_pairs(collider, [each.arm for each in reaches[index + 1 :]]), rows, CLEARANCE)
        costs += COLLISION_COST * (gaps < 0).sum(axis=1) + 0.5 * (gaps < CLEARANCE).sum(axis=1)
        costs += _awkwardness(reach, rows, raised)
        best = _finalists(rows, costs)
        if reach in place.workers:
            reached = reach.lines(rows[best][:, reach.chain.channels], spots(area), place.tilt)
            costs[best] += UNREACHED_COST * (1 - reached.mean(axis=1))
        q = rows[min(best, key=costs.__getitem__)]
    return q


def _waiting_place(reach: Reach, reaches: list[Reach], area: Area, ahead: Array) -> Array:
    """The level way from an arm's shoulder to the area. One of several keeps to its own side."""
    toward = (area.center - reach.shoulder) * (1, 1, 0)
    if len(reaches) == 1 or not ahead.any():
        return np.asarray(toward * (1.0 if len(reaches) == 1 else 0.8))
    aside = (reach.shoulder - np.mean([each.shoulder for each in reaches], axis=0)) * (1, 1, 0)
    return np.asarray(np.append(ahead, 0) * (toward[:2] @ ahead) + 0.15 * reach.length * unit(aside))


def _finalists(rows: Array, costs: Array) -> list[int]:
    best: list[int] = []
    for index in np.argsort(costs):
        if len(best) < FINALISTS and (np.abs(rows[best] - rows[index]).max(axis=1) > UNLIKE).all():
            best.append(index)
    return best


def _candidates(reach: Reach, toward: Array, top: float, tilt: float, q: Array) -> tuple[Array, Array]:
    """Configurations with the tool some way `toward` the area and above its `top`, and their costs."""
    places = [(share, lift) for share in (0.7, 0.85, 0.55, 1.0) for lift in (0.3, 0.22, 0.15)]
    points = np.array([reach.shoulder + share * toward for share, _ in places])
    points[:, 2] = [top + lift * min(reach.length, 1.0) for _, lift in places]
    missed = np.linalg.norm(reach.tools[:, :3, 3] - points[0], axis=1) / reach.length
    spare = np.argsort(missed)[:SPARE]
    rows = [reach.chain.configurations(reach.angles[spare], q)]
    costs = [20 + 10 * missed[spare]]
    for lean, turn in [*product((0, 0.4, 0.8, 1.2), (0, np.pi)), (0, np.pi / 2), (0, -np.pi / 2)]:
        targets = transform(points, reach.leaning(points, max(tilt - 0.4, 0) + lean) @ rotation((0, 0, turn)))
        which, found = solve_each(reach.kinematics, reach.arm, targets, q, 16)
        rows.append(found)
        costs.append(0.05 * which + 2 * lean + SIDEWAYS_COST * abs(np.sin(turn)))
        if len(found) and len(reach.arm.joints) > 6:  # the same poses, with the joints to spare nearer to 0
            chain = reach.chain
            angles, misses = chain.descend(
                found[:, chain.channels], targets[which], 12, toward=chain.within(0 * q[chain.channels])
            )
            rows.append(chain.configurations(angles, q)[arrived(misses)])
            costs.append(costs[-1][arrived(misses)])
    return np.vstack(rows), np.concatenate(costs)


def elbow_down(reach: Reach, rows: Array) -> NDArray[np.bool_]:
    """Whether the arm bends further below the line from its shoulder to its wrist than above it."""
    pivots = _pivots(reach, rows)
    if pivots.shape[1] < 4:
        return np.zeros(len(rows), bool)
    offsets = pivots[:, 2:] - pivots[:, 1:2]
    along = unit(offsets[:, -1])
    up = unit((0, 0, 1) - along[:, 2:] * along)
    heights = (offsets * up[:, None]).sum(axis=2)
    return np.asarray(-heights.min(axis=1) > heights.max(axis=1))


def _pivots(reach: Reach, rows: Array) -> Array:
    """Where the arm's joints are (n, joints, 3)."""
    links = [reach.kinematics.carried_by(joint)[0] for joint in reach.arm.joints]
    return np.asarray(reach.kinematics.link_poses(rows)[..., :3, 3][:, links])


def _awkwardness(reach: Reach, rows: Array, hangs: bool) -> Array:
    """More for joints far from 0 or near a limit, and for a low elbow, unless the arm `hangs` by design."""
    angles = rows[:, reach.chain.channels]
    low = reach.kinematics.lower[reach.chain.channels]
    high = reach.kinematics.upper[reach.chain.channels]
    slack = np.minimum(angles - low, high - angles) / np.minimum(high - low, np.pi)
    posture = np.abs(angles - np.clip(0, low, high)).sum(axis=1)
    if not hangs:
        pivots = _pivots(reach, rows) / reach.length
        heights = pivots[..., 2]
        radii = np.linalg.norm(pivots[..., :2] - pivots[:, :1, :2], axis=2)
        posture = 0.3 * posture - 6 * heights.mean(axis=1) - 3 * heights.max(axis=1)
        posture += TUCKED_COST * (radii.max(axis=1) - radii[:, -1])
        posture += ELBOW_DOWN_COST * elbow_down(reach, rows)
    return np.asarray(posture + 8 * np.maximum(0.15 - slack, 0).sum(axis=1))
