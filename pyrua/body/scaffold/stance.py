"""Where a robot works, and how it waits: its work area, its home and the box around its reach."""

from collections.abc import Mapping
from itertools import product

import numpy as np
from attrs import evolve
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from pyrua.body.scaffold.overlaps import random_poses, room
from pyrua.body.scaffold.reach import Reach
from pyrua.motion.chain import arrived, solve_each
from pyrua.motion.collision import Collider
from pyrua.motion.kinematics import Kinematics
from pyrua.motion.transforms import Array, rotation, transform, unit, vec3
from pyrua.specs import Area, Body, Pose, Shape, Vec3

GRID = 20  # steps from the shoulders to full reach
FULL_AREA = np.array([0.3, 0.4])
# Tilts of the approach from straight down, None being any, and the share of a full area that ends the search.
TILTS = {0.0: 0.75, 0.4: 0.2, 0.8: 0.15, 1.5: 0.1, None: 0.0}
CLEARANCE = 0.01
TABLE_EDGE = 0.1  # between the robot and a work area that has a table of its own
SPARE = 300  # postures from which a home is taken if IK finds none


def find_area(collider: Collider, reaches: list[Reach]) -> tuple[Area, float | None] | None:
    """The largest rectangle that tools reach from above, at the table and a lift higher, and their tilt."""
    body, length = collider.kinematics.body, max(each.length for each in reaches)
    shoulders = np.array([each.shoulder[:2] for each in reaches])
    middle, ahead, heights = shoulders.mean(axis=0), facing(reaches), work_heights(collider, reaches)
    step = 0.05 * np.ceil(length / 1.5) if length > 0.7 else 0.025 if length > 0.5 else length / GRID
    extent = length + np.abs(shoulders - middle).max()
    step = max(step, extent / (2 * GRID))
    count = round(extent / step)
    grid = np.moveaxis(np.mgrid[-count : count + 1, -count : count + 1] * step, 0, -1)
    places, allowed = grid.reshape(-1, 2), np.ones(len(grid) ** 2, bool)
    if raised := heights != [collider.cell.table_z]:
        forward, aside = places @ ahead, np.abs(places @ (ahead[1], -ahead[0]))
        allowed = (forward > 0) & (aside < 0.35) if len(reaches) > 1 else forward > -0.2 * length
    found, reached = [], {height: np.zeros(len(places), bool) for height in heights}
    for tilt, enough in TILTS.items():
        for height in heights:
            points = np.column_stack([places + middle, np.full(len(places), height)])
            clear = (
                collider.distances(body.home, points, trunk(body, reaches), TABLE_EDGE) >= TABLE_EDGE * raised
            )
            reached[height] |= _covered(reaches, points, allowed & clear & ~reached[height], tilt)
            covered = _without_gaps(reached[height].reshape(grid.shape[:2]))
            if rectangle := _rectangle(covered, grid, shoulders - middle, ahead, length):
                (x, y), (dx, dy) = rectangle[0] + middle, rectangle[1].round(3).tolist()
                area = Area(vec3(np.round((x, y, height), 3)), (dx, dy))
                found.append((dx * dy / (1 + (3 if tilt is None else tilt)), area, tilt))
        if found and max(each[0] for each in found) > enough * min(FULL_AREA.prod(), length**2 / 2):
            break
    return max(found, key=lambda each: each[0])[1:] if found else None


def trunk(body: Body, reaches: list[Reach]) -> list[str]:
    """The links that no arm carries."""
    return [link.name for i, link in enumerate(body.links) if not any(i in each.links for each in reaches)]


def facing(reaches: list[Reach]) -> Array:
    """The level direction (x, y) in which a robot works: +x, unless its arms say otherwise."""
    if len(reaches) != 2:
        offsets = reaches[0].tools[:, :2, 3] - reaches[0].shoulder[:2]
        ahead = (unit(offsets)[:, 0] > 0.9).mean() > 0.02
        return np.array([1.0, 0.0]) if ahead else unit(np.median(offsets, axis=0))
    x, y, _ = reaches[0].shoulder - reaches[1].shoulder
    return unit((y + 1e-3, -x))


def work_heights(collider: Collider, reaches: list[Reach]) -> list[float]:
    """The table's height or, for shoulders high above a floor, heights that would suit a work surface."""
    floor, shoulder, length = collider.cell.table_z, reaches[0].shoulder[2], reaches[0].length
    if collider.kinematics.body.base is None and shoulder - floor < 0.6 * length:
        return [floor]
    least = floor + (0.3 if shoulder - floor > length or collider.kinematics.body.base else 0.0)
    return sorted({round(max(shoulder - share * length, least), 3) for share in (0.55, 0.35)})


def _covered(
    reaches: list[Reach], points: Array, chosen: NDArray[np.bool_], tilt: float | None
) -> NDArray[np.bool_]:
    covered = np.zeros(len(points), bool)
    for reach in reaches:
        near = np.linalg.norm(points - reach.shoulder, axis=1) < reach.length
        spots = np.flatnonzero(chosen & near & ~covered)
        for lift in np.array([0.13, 0.04 + 0.04 * (tilt or 0)]) * min(reach.length, 1.0):
            spots = spots[reach.covers(points[spots] + (0, 0, lift), tilt)]
        covered[spots] = True
    return covered


def _without_gaps(covered: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """A lone point that was missed is the quick solver's fault."""
    around = sliding_window_view(np.pad(covered, 1), (3, 3)).sum(axis=(2, 3))
    return np.asarray(covered | (around >= 6))


def _rectangle(
    covered: NDArray[np.bool_], places: Array, shoulders: Array, ahead: Array, length: float
) -> tuple[Array, Array] | None:
    """The centre and size of the best covered rectangle: large, ahead, and at about half of the reach."""
    best, found, step = -np.inf, None, places[1, 0, 0] - places[0, 0, 0]
    short, long = np.minimum(np.round(FULL_AREA / step).astype(int), len(covered) - 1)
    for shape in (each for each in product(range(2, long + 1), repeat=2) if min(each) <= short):
        rows = sliding_window_view(covered, shape[0] + 1, axis=0).all(axis=2)
        corners = np.argwhere(sliding_window_view(rows, shape[1] + 1, axis=1).all(axis=2))
        if len(corners):
            size = np.multiply(shape, step)
            centers = places[tuple(corners.T)] + size / 2
            offsets = np.abs(centers[:, None] - shoulders)
            distance = np.linalg.norm(offsets, axis=2).max(axis=1) / length
            nearest = np.linalg.norm(np.maximum(offsets - size / 2, 0), axis=2).min(axis=1) / length
            scores = np.log(size.prod() * size.min() ** 0.6) + 0.6 * unit(centers) @ ahead
            scores += 0.01 * (size[1] > size[0]) + 0.15 * (np.abs(centers).min(axis=1) < step / 4)
            scores -= 2 * np.abs(distance - 0.45) + 8 * np.maximum(0.25 - nearest, 0)
            if scores.max() > best:
                best, found = scores.max(), (centers[scores.argmax()], size)
    return found


def find_home(
    collider: Collider, reaches: list[Reach], area: Area, tilt: float, fixed: Mapping[str, float]
) -> Array:
    """Each arm in turn, clear of all else: its tool above the near edge of the area, and its elbow up."""
    kinematics, (x, y, top) = collider.kinematics, area.center
    q = np.array(kinematics.body.home)
    if raised := top > collider.cell.table_z + 0.05:
        table = Shape("box", (area.size[0] + 0.14, area.size[1] + 0.3, 0.1), Pose((x, y, top - 0.04)))
        collider = Collider(kinematics, evolve(collider.cell, keep_outs=(table,)))
    middle = np.mean([each.shoulder for each in reaches], axis=0)
    for index, reach in enumerate(reaches):
        if set(reach.arm.joints) <= set(fixed):
            continue
        rows, costs = _candidates(reach, area, (reach.shoulder - middle) * (1, 1, 0), tilt, q)
        rows = np.clip(kinematics.with_values(rows.round(3), fixed), kinematics.lower, kinematics.upper)
        gaps = room(reach.own_pairs(collider, [each.arm for each in reaches[index + 1 :]]), rows, CLEARANCE)
        costs += 100 * (gaps < 0).sum(axis=1) + 0.5 * (gaps < CLEARANCE).sum(axis=1)
        q = rows[np.argmin(costs + _awkwardness(reach, rows, raised))]
    return q


def _candidates(reach: Reach, area: Area, aside: Array, tilt: float, q: Array) -> tuple[Array, Array]:
    """Configurations and their costs. One of several arms waits ahead of its shoulder, which is `aside`."""
    toward = (area.center - reach.shoulder) * (1, 1, 0) + aside + 0.15 * reach.length * unit(aside)
    spots = [(share, lift) for share in (0.7, 0.85, 0.55, 1.0) for lift in (0.3, 0.22, 0.15)]
    points = np.array([reach.shoulder + share * toward for share, _ in spots])
    points[:, 2] = [area.center[2] + lift * min(reach.length, 1.0) for _, lift in spots]
    missed = np.linalg.norm(reach.tools[:, :3, 3] - points[0], axis=1) / reach.length
    spare = np.argsort(missed)[:SPARE]
    rows, costs = [reach.chain.configurations(reach.angles[spare], q)], [10 + 10 * missed[spare]]
    for lean, turn in product((0, 0.4, 0.8, 1.2), (0, np.pi)):
        targets = transform(points, reach.leaning(points, max(tilt - 0.4, 0) + lean) @ rotation((0, 0, turn)))
        which, found = solve_each(reach.kinematics, reach.arm, targets, q, 16)
        rows.append(found)
        costs.append(0.05 * which + 2 * lean)
        if len(found) and len(reach.arm.joints) > 6:  # the same poses, with the joints to spare nearer to 0
            chain = reach.chain
            angles, misses = chain.descend(
                found[:, chain.channels], targets[which], 12, toward=chain.within(0 * q[chain.channels])
            )
            rows.append(chain.configurations(angles, q)[arrived(misses)])
            costs.append(costs[-1][arrived(misses)])
    return np.vstack(rows), np.concatenate(costs)


def _awkwardness(reach: Reach, rows: Array, hangs: bool) -> Array:
    """More for joints far from 0 or near a limit, and for a low elbow, unless the arm `hangs` by design."""
    kinematics, angles = reach.kinematics, rows[:, reach.chain.channels]
    low, high = kinematics.lower[reach.chain.channels], kinematics.upper[reach.chain.channels]
    slack = np.minimum(angles - low, high - angles) / np.minimum(high - low, np.pi)
    pivots = [kinematics.carried_by(joint)[0] for joint in reach.arm.joints]
    heights = kinematics.link_poses(rows)[:, pivots, 2, 3] / reach.length
    turned = np.abs(angles - np.clip(0, low, high)).sum(axis=1)
    posture = turned if hangs else 0.3 * turned - 6 * heights.mean(axis=1) - 3 * heights.max(axis=1)
    return np.asarray(posture + 8 * np.maximum(0.15 - slack, 0).sum(axis=1))


def reach_box(kinematics: Kinematics, table_z: float) -> tuple[Vec3, Vec3]:
    """A box around all that the tools reach above the table."""
    q = np.vstack([kinematics.body.home, random_poses(kinematics, 2000)])
    tips = [kinematics.tool_pose(q, arm)[:, :3, 3] for arm in kinematics.body.arms]
    points = np.vstack(tips or list(kinematics.link_poses(q)[..., :3, 3]))
    low, high = points.min(axis=0) - 0.05, points.max(axis=0) + 0.05
    return vec3((*low[:2].round(2), round(table_z - 0.015, 3))), vec3(high.round(2))
