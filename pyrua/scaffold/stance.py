"""Where a robot works, and how it waits: its work area, its home and the box around its reach."""

from collections.abc import Mapping

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from pyrua.motion.chain import solve_each
from pyrua.motion.collision import Collider
from pyrua.motion.kinematics import Kinematics
from pyrua.motion.transforms import Array, rotation, transform, unit, vec3
from pyrua.scaffold.overlaps import random_poses, room
from pyrua.specs import Area, Arm, Vec3

GRID = 20  # steps from the shoulders to full reach
FULL_AREA = np.array([0.3, 0.4])
TILTS = (0.0, 0.8, 1.5)  # of the approach, from straight down
CLEARANCE = 0.01


class Reach:
    """One arm of a robot that stands at `q`: where its `shoulder` is, and its `length` from there."""

    def __init__(self, collider: Collider, arm: Arm, q: Array) -> None:
        self.collider, self.kinematics, self.arm, self.q = collider, collider.kinematics, arm, q
        kinematics, body = self.kinematics, self.kinematics.body
        self.channels, self.links = body.space.indices(arm.joints), kinematics.carried_by(arm.joints[0])
        self.poses = np.tile(q, (600, 1))
        self.poses[:, self.channels] = random_poses(kinematics, 600)[:, self.channels]
        self.shoulder = kinematics.link_poses(q)[self.links[0], :3, 3]
        self.tips = kinematics.tool_pose(self.poses, arm)[:, :3, 3]
        self.length = max(float(np.linalg.norm(self.tips - self.shoulder, axis=1).max()), 0.05)

    def pairs(self, but: list[Arm]) -> NDArray[np.bool_]:
        """The pairs that this arm is in, without those with the other arms named."""
        kinematics = self.kinematics
        links = np.array([kinematics.links.get(name, -1) for name in self.collider.names])[
            self.collider.pairs.parts
        ]
        others = [link for arm in but if arm != self.arm for link in kinematics.carried_by(arm.joints[0])]
        return np.asarray(np.isin(links, self.links).any(axis=1) & ~np.isin(links, others).any(axis=1))

    def solve(
        self, points: Array, tilt: float, starts: int, turn: float = 0
    ) -> tuple[NDArray[np.intp], Array]:
        """Configurations with the tool at the points, leaning outward by `tilt`, and the point of each."""
        x, y, _ = (points - self.shoulder).T
        heading = rotation(np.outer(np.arctan2(y, x), (0, 0, 1)))
        turns = heading @ rotation((0, np.pi - tilt, 0)) @ rotation((0, 0, turn))
        return solve_each(self.kinematics, self.arm, transform(points, turns), self.q, starts)

    def covers(self, points: Array, tilt: float) -> NDArray[np.bool_]:
        covered = np.zeros(len(points), bool)
        pairs = self.pairs(but=list(self.kinematics.body.arms))
        for turn in 0, np.pi:
            near = np.flatnonzero(~covered & (np.linalg.norm(points - self.shoulder, axis=1) < self.length))
            if len(near):
                which, q = self.solve(points[near], tilt, 5, turn)
                if len(q):
                    covered[near[which[(room(self.collider, q)[:, pairs] >= 0).all(axis=1)]]] = True
        return covered


def find_area(reaches: list[Reach], table_z: float) -> tuple[Area, float] | None:
    """The largest rectangle that tools reach from above, at the table and a lift higher, and their tilt.

    A robot whose shoulders are high above its floor gets a work surface at a height that suits them.
    """
    middle, length = (
        np.mean([each.shoulder for each in reaches], axis=0),
        max(each.length for each in reaches),
    )
    step = min(length / GRID, 0.05)
    ticks = np.arange(-GRID, GRID + 1) * step
    grid = np.stack(np.meshgrid(middle[0] + ticks, middle[1] + ticks, [0.0], indexing="ij"), axis=-1)[:, :, 0]
    mobile = reaches[0].kinematics.body.base is not None
    raised = mobile or middle[2] - table_z > 0.6 * length
    heights = (
        [max(middle[2] - share * length, table_z + 0.3) for share in (0.5, 0.3)] if raised else [table_z]
    )
    ahead = np.flatnonzero((grid[..., 0] > middle[0] - 0.2 * length).ravel() | (not raised))
    found = []
    for tilt in TILTS:
        for height in dict.fromkeys(heights):
            covered = np.zeros(grid.shape[:2], bool)
            for reach in reaches:
                spots = ahead[~covered.ravel()[ahead]]
                for lift in np.array([0.04 + 0.04 * tilt, 0.13]) * min(length, 1.0):
                    spots = spots[reach.covers(grid.reshape(-1, 3)[spots] + (0, 0, height + lift), tilt)]
                covered.flat[spots] = True
            covered = _without_gaps(covered)
            if rectangle := _rectangle(covered, grid[..., :2] - middle[:2], step, length):
                center, size = rectangle
                area = Area(vec3(np.round((*center + middle[:2], height), 3)), (size[0], size[1]))
                found.append((size[0] * size[1] / (1 + 3 * tilt), area, tilt))
        if found and max(each[0] for each in found) > 0.04 * length**2:
            break
    return max(found, key=lambda each: each[0])[1:] if found else None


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


def find_home(reaches: list[Reach], area: Area, tilt: float, q: Array, fixed: Mapping[str, float]) -> Array:
    """Each arm in turn, clear of all else: its tool above the near edge of the area, and its elbow up."""
    for index, reach in enumerate(reaches):
        kinematics, reach.q = reach.kinematics, q
        if set(reach.arm.joints) <= set(fixed):
            continue
        toward, length = (area.center - reach.shoulder) * (1, 1, 0), reach.length
        if len(reaches) > 1:  # straight ahead of its own shoulder, and a little outside it
            across = reach.shoulder - np.mean([each.shoulder for each in reaches], axis=0)
            toward = toward + (across + 0.15 * length * unit(across)) * (1, 1, 0)
        spots = [(share, lift) for share in (0.7, 0.85, 0.55, 1.0) for lift in (0.3, 0.22, 0.15)]
        points = np.array([reach.shoulder + share * toward for share, _ in spots])
        points[:, 2] = [area.center[2] + lift * min(length, 1.0) for _, lift in spots]
        solved = [
            (lean, *reach.solve(points, tilt + lean, 16, turn)) for lean in (0, 0.5) for turn in (0, np.pi)
        ]
        spare = reach.poses.copy()
        spare[:, np.setdiff1d(np.arange(len(q)), reach.channels)] = np.delete(q, reach.channels)
        rows = np.vstack([*(each for _, _, each in solved), spare])
        missed = 10 + 10 * np.linalg.norm(reach.tips - points[0], axis=1) / length
        costs = np.concatenate([*(0.05 * which + 2 * lean for lean, which, _ in solved), missed])
        rows = kinematics.with_values(rows.round(3), fixed)
        rows = np.clip(rows, kinematics.lower, kinematics.upper)
        gaps = room(reach.collider, rows, CLEARANCE)[
            :, reach.pairs(but=[r.arm for r in reaches[index + 1 :]])
        ]
        costs += 100 * (gaps < 0).sum(axis=1) + 0.5 * (gaps < CLEARANCE).sum(axis=1)
        q = rows[np.argmin(costs + _awkwardness(reach, rows))]
    return q


def _awkwardness(reach: Reach, rows: Array) -> Array:
    """More for joints far from 0 or near a limit, and for an arm that hangs low."""
    kinematics, angles = reach.kinematics, rows[:, reach.channels]
    low, high = kinematics.lower[reach.channels], kinematics.upper[reach.channels]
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
