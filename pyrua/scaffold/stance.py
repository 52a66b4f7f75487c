"""Where a robot works, and how it waits: its work area, its home and the box around its reach."""

from collections.abc import Mapping
from itertools import product

import numpy as np
from attrs import evolve
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from pyrua.motion.chain import solve_each
from pyrua.motion.collision import Collider
from pyrua.motion.kinematics import Kinematics
from pyrua.motion.transforms import Array, rotation, transform, unit, vec3
from pyrua.scaffold.overlaps import random_poses, room
from pyrua.scaffold.reach import Reach
from pyrua.specs import Area, Pose, Shape, Vec3

GRID = 20  # steps from the shoulders to full reach
FULL_AREA = np.array([0.3, 0.4])
TILTS = (0.0, 0.8, 1.5, None)  # of the approach, from straight down; None is any
CLEARANCE = 0.01
TABLE_EDGE = 0.1  # between the robot and a work area that has a table of its own
SPARE = 300  # postures from which a home is taken if IK finds none


def find_area(collider: Collider, reaches: list[Reach]) -> tuple[Area, float | None] | None:
    """The largest rectangle that tools reach from above, at the table and a lift higher, and their tilt.

    A robot whose shoulders are high above its floor gets a work surface at a height that suits them.
    """
    body, floor = collider.kinematics.body, collider.cell.table_z
    middle, length = (
        np.mean([each.shoulder for each in reaches], axis=0),
        max(each.length for each in reaches),
    )
    step = 0.05 * np.ceil(length / 1.5) if length > 0.7 else 0.025 if length > 0.5 else length / GRID
    ticks = np.arange(-round(length / step), round(length / step) + 1) * step
    grid = np.stack(np.meshgrid(ticks, ticks, [0.0], indexing="ij"), axis=-1)[:, :, 0]
    raised = body.base is not None or middle[2] - floor > 0.6 * length
    heights = {max(middle[2] - share * length, floor + 0.3) for share in (0.5, 0.3)} if raised else {floor}
    trunk = [link.name for i, link in enumerate(body.links) if not any(i in each.links for each in reaches)]
    found = []
    for tilt in TILTS:
        for height in heights:
            points = grid.reshape(-1, 3) + np.array([*middle[:2], height])
            clear = collider.distances(body.home, points, trunk, TABLE_EDGE) >= TABLE_EDGE * raised
            clear &= (grid[..., 0].ravel() > -0.2 * length) | (not raised)
            covered = _without_gaps(_covered(reaches, points, clear, tilt).reshape(grid.shape[:2]))
            if rectangle := _rectangle(covered, grid[..., :2], step, length):
                center, size = rectangle
                area = Area(vec3(np.round((*center + middle[:2], height), 3)), (size[0], size[1]))
                found.append((size[0] * size[1] / (1 + 3 * (3 if tilt is None else tilt)), area, tilt))
        if found and max(each[0] for each in found) > 0.03 * min(length, 1) ** 2:
            break
    return max(found, key=lambda each: each[0])[1:] if found else None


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
    return np.asarray(covered | (around >= 7))


def _rectangle(
    covered: NDArray[np.bool_], places: Array, step: float, length: float
) -> tuple[Array, list[float]] | None:
    """The centre and size of the best covered rectangle: large, ahead, and at about half of the reach."""
    best, found = -np.inf, None
    most = np.round(FULL_AREA / step).astype(int)
    for shape in (
        (x, y) for x in range(2, most[1] + 1) for y in range(2, most[1] + 1) if min(x, y) <= most[0]
    ):
        corners = np.argwhere(sliding_window_view(covered, (shape[0] + 1, shape[1] + 1)).all(axis=(2, 3)))
        if len(corners):
            size = np.multiply(shape, step)
            centers = places[tuple(corners.T)] + size / 2
            distance = np.linalg.norm(centers, axis=1)
            nearest = np.linalg.norm(np.maximum(np.abs(centers) - size / 2, 0), axis=1)
            scores = (
                np.log(size.prod() * size.min() ** 0.6)
                + 0.6 * unit(centers)[:, 0]
                + 0.01 * (size[1] > size[0])
                + 0.15 * (np.abs(centers).min(axis=1) < step / 4)
            )
            scores -= 2 * np.abs(distance / length - 0.45) + 8 * np.maximum(0.25 - nearest / length, 0)
            if scores.max() > best:
                best, found = scores.max(), (centers[scores.argmax()], size.round(3).tolist())
    return found


def find_home(
    collider: Collider, reaches: list[Reach], area: Area, tilt: float, fixed: Mapping[str, float]
) -> Array:
    """Each arm in turn, clear of all else: its tool above the near edge of the area, and its elbow up."""
    kinematics, (x, y, top) = collider.kinematics, area.center
    q = np.array(kinematics.body.home)
    if top > collider.cell.table_z + 0.05:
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
        q = rows[np.argmin(costs + _awkwardness(reach, rows))]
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
    for lean, turn in product((0, 0.5), (0, np.pi)):
        targets = transform(points, reach.leaning(points, tilt + lean) @ rotation((0, 0, turn)))
        which, found = solve_each(reach.kinematics, reach.arm, targets, q, 16)
        rows.append(found)
        costs.append(0.05 * which + 2 * lean)
    return np.vstack(rows), np.concatenate(costs)


def _awkwardness(reach: Reach, rows: Array) -> Array:
    """More for joints far from 0 or near a limit, and for an arm that hangs low."""
    kinematics, angles = reach.kinematics, rows[:, reach.chain.channels]
    low, high = kinematics.lower[reach.chain.channels], kinematics.upper[reach.chain.channels]
    slack = np.minimum(angles - low, high - angles) / np.minimum(high - low, np.pi)
    heights = kinematics.link_poses(rows)[:, reach.links, 2, 3].mean(axis=1) / reach.length
    turned = np.abs(angles - np.clip(0, low, high)).sum(axis=1)
    return np.asarray(0.3 * turned + 8 * np.maximum(0.15 - slack, 0).sum(axis=1) - 5 * heights)


def reach_box(kinematics: Kinematics, table_z: float) -> tuple[Vec3, Vec3]:
    """A box around all that the tools reach above the table."""
    q = np.vstack([kinematics.body.home, random_poses(kinematics, 2000)])
    tips = [kinematics.tool_pose(q, arm)[:, :3, 3] for arm in kinematics.body.arms]
    points = np.vstack(tips or list(kinematics.link_poses(q)[..., :3, 3]))
    low, high = points.min(axis=0) - 0.05, points.max(axis=0) + 0.05
    return vec3((*low[:2].round(2), round(table_z - 0.015, 3))), vec3(high.round(2))
