"""Paths for one arm that keep clear of the robot, its cell and obstacle points.

A path is rows of whole configurations (n, size), straight from each to the next.
"""

from collections.abc import Iterator

import numpy as np
from attrs import evolve, frozen
from numpy.typing import NDArray

from pyrua.motion.chain import solve_each
from pyrua.motion.collision import Collider
from pyrua.motion.kinematics import Kinematics
from pyrua.motion.lines import line
from pyrua.motion.timing import subdivide
from pyrua.motion.transforms import Array, inverse, transform
from pyrua.specs import Arm, Cell

CLEARANCE, TOUCH = 0.015, 0.002  # how far a path keeps from points, and from those close to its ends
COARSE, FINE = 0.03, 0.008  # radians between the configurations that are tested for each
STANDOFF, LEAST_STANDOFF = 0.1, 0.04  # the length of the straight way in to a pose, and out of it
STRIDE, SEARCH = 0.8, 120  # the random search's step (rad), and how many it takes before it gives up
SKEW = 0.1  # radians by which an arm of fewer than six joints may miss the rotation of a pose that it visits
RAD = 0.15  # what a radian of joint travel adds to a pose's cost


def outside_box(kinematics: Kinematics, cell: Cell, arm: Arm, q: Array) -> Array:
    """How far the tool centre is outside the cell's box, negative inside, for each of q (n, size)."""
    centers = (inverse(kinematics.base_pose(q)) @ kinematics.tool_pose(q, arm))[:, :3, 3]
    return np.asarray(np.maximum(cell.box_min - centers, centers - cell.box_max).max(axis=1))


@frozen(eq=False)
class Space:
    """Where an arm may go: `CLEARANCE` from the points `far` (n, 3), and `TOUCH` from those `near`."""

    collider: Collider
    arm: Arm
    far: Array
    near: Array

    @classmethod
    def empty(cls, collider: Collider, arm: Arm) -> "Space":
        return cls(collider, arm, np.zeros((0, 3)), np.zeros((0, 3)))

    @classmethod
    def among(cls, collider: Collider, arm: Arm, points: Array, q: Array) -> "Space":
        """The space among points, less those that the arm already touches at `q`, so that it can leave."""
        space = cls.empty(collider, arm)
        return evolve(space, far=points[collider.distances(q, points, space.links, CLEARANCE) > TOUCH])

    @property
    def kinematics(self) -> Kinematics:
        return self.collider.kinematics

    @property
    def links(self) -> list[str]:
        kinematics = self.kinematics
        return [kinematics.body.links[index].name for index in kinematics.carried_by(self.arm.joints[0])]

    def eased(self, *ends: Array) -> "Space":
        """The space in which a path may come as close as `TOUCH` to what is close at its ends."""
        distances = [self.collider.distances(q, self.far, self.links, 2 * CLEARANCE) for q in ends]
        close = np.min(distances, axis=0) < 1.3 * CLEARANCE
        return evolve(self, far=self.far[~close], near=np.concatenate([self.near, self.far[close]]))

    def tight(self) -> "Space":
        return evolve(self, far=self.far[:0], near=np.concatenate([self.near, self.far]))

    def clear(self, *rows: Array) -> bool:
        """Whether nothing is in the way of the path through these rows."""
        path = np.vstack(rows)
        coarse = subdivide(path, COARSE)[0]
        outside = outside_box(self.kinematics, self.collider.cell, self.arm, coarse)
        if outside.max() > max(outside[0], outside[-1], -TOUCH) or outside[-1] > max(outside[0], 0):
            return False
        for points, clearance, step in (self.far, CLEARANCE, COARSE), (self.near, TOUCH, FINE):
            if self._touches(subdivide(path, step)[0], points, clearance):
                return False
        return self.collider.first_contact(path) is None

    def admits(self, q: Array, clearance: float = 0.0) -> NDArray[np.bool_]:
        """Whether each of q (n, size) is in the box, and that far from the robot itself and the cell."""
        inside = outside_box(self.kinematics, self.collider.cell, self.arm, q) <= 0
        return np.asarray(inside & self.collider.free(q, clearance))

    def fault(self, q: Array) -> str | None:
        """Why a path cannot end at `q`, or None."""
        room = self.collider.gaps(q)[0] - self.collider.pairs.floors
        if room.min(initial=0) < 0:
            parts = self.collider.pairs.parts[room.argmin()]
            return " would meet ".join(self.collider.names[part] for part in parts)
        if outside_box(self.kinematics, self.collider.cell, self.arm, q[None])[0] > 0:
            cell = self.collider.cell
            return f"the tool would be outside the cell's box, {list(cell.box_min)} to {list(cell.box_max)}"
        return "the arm would meet an obstacle" if self._touches(q[None], self.tight().near, TOUCH) else None

    def _touches(self, rows: Array, points: Array, clearance: float) -> bool:
        links = self.links
        parts = np.array_split(rows, len(rows) // 64 + 1) if len(points) else []
        return any(self.collider.touches(part, points, clearance, links).any() for part in parts)


def connect(space: Space, start: Array, goal: Array, search: bool = True) -> Array | None:
    """A clear path from `start` to `goal`: straight, or else over the top, or else by random search."""
    space = space.eased(start, goal)
    if space.clear(start, goal):
        return np.array([start, goal])
    for height in STANDOFF, 2.5 * STANDOFF:
        up, down = (straight(space, q, np.array([0, 0, height])) for q in (start, goal))
        if space.clear(up, down[::-1]):
            return shorten(space, np.vstack([up, down[::-1]]), [0, len(up) - 1, len(up)])
    path = _search(space, start, goal) if search else None
    return None if path is None else shorten(space, path, list(range(len(path) - 1)))


def straight(space: Space, q: Array, shift: Array) -> Array:
    """The path from `q` that shifts the tool along a line, as far as the arm and the cell's box let it."""
    kinematics, arm = space.kinematics, space.arm
    rows = np.vstack([q, line(kinematics, arm, transform(shift) @ kinematics.tool_pose(q, arm), q)[0]])
    outside = outside_box(kinematics, space.collider.cell, arm, rows)
    return np.asarray(rows[np.logical_and.accumulate(outside <= max(outside[0], -TOUCH))])


def shorten(space: Space, path: Array, corners: list[int]) -> Array:
    """The path, cutting straight from each of the rows `corners` to the last one that is in clear view."""
    corners, rows, at = [*corners, len(path) - 1], [path[:1]], 0
    while at < len(path) - 1:
        ahead = [corner for corner in corners if corner > at]
        cut = next((corner for corner in ahead[:0:-1] if space.clear(path[at], path[corner])), None)
        rows.append(path[at + 1 : ahead[0] + 1] if cut is None else path[cut : cut + 1])
        at = ahead[0] if cut is None else cut
    return np.vstack(rows)


def _search(space: Space, start: Array, goal: Array) -> Array | None:
    """RRT-Connect (Kuffner and LaValle, 2000): a tree grows from each end until the two see each other."""
    kinematics, random = space.kinematics, np.random.default_rng(0)
    joints = kinematics.body.space.indices(space.arm.joints)
    low = np.maximum(kinematics.lower, np.minimum(start, goal) - 1.5)[joints]
    high = np.minimum(kinematics.upper, np.maximum(start, goal) + 1.5)[joints]
    trees = [[start[None]], [goal[None]]]  # a node is the path to it from its tree's root

    def nearest(tree: list[Array], q: Array) -> Array:
        return min(tree, key=lambda path: float(np.linalg.norm(path[-1] - q)))

    for step in range(SEARCH):
        growing, other = trees[step % 2], trees[1 - step % 2]
        aim = start.copy()
        aim[joints] = random.uniform(low, high)
        branch = nearest(growing, aim)
        q = branch[-1] + (aim - branch[-1]) * min(1.0, STRIDE / float(np.linalg.norm(aim - branch[-1])))
        if space.admits(q[None], CLEARANCE)[0] and space.clear(branch[-1], q):
            growing.append(np.vstack([branch, q]))
            if space.clear(q, (bridge := nearest(other, q))[-1]):
                path = np.vstack([growing[-1], bridge[::-1]])
                return path[::-1] if step % 2 else path
    return None


@frozen(eq=False)
class Visit:
    """The way to pose `index`: a `transit` to stand off from it, a line `inward`, and a line `outward`."""

    index: int
    transit: Array
    inward: Array
    outward: Array


def visit(
    space: Space,
    q: Array,
    poses: Array,
    costs: Array,
    ways: Array,
    tries: int = 8,
    start: Array | None = None,
) -> Visit | None:
    """The cheapest of the tool poses (n, 4, 4) that the arm can get to from `q` and leave again.

    `ways` (n, 2, 3) are the directions in which the lines in and out lie from each pose. The transit
    begins at `start`, if that differs from `q` by the hand's opening.
    """
    kinematics, blocked, start = space.kinematics, [], q if start is None else start
    which, goals = solve_each(kinematics, space.arm, poses, q, skew=SKEW)
    cramped = np.maximum(0.25 - np.minimum(goals - kinematics.lower, kinematics.upper - goals), 0)
    joints = kinematics.body.space.indices(space.arm.joints)
    effort = np.linalg.norm(goals - q, axis=1) + 8 * cramped[:, joints].sum(axis=1)
    order = np.argsort(costs[which] + RAD * effort)
    for index in _admitted(space, goals, order):
        lines = _lines(space.tight(), goals[index], ways[which[index]])
        if lines is not None:
            if (transit := connect(space, start, lines[0][0], search=False)) is not None:
                return Visit(int(which[index]), transit, *lines)
            blocked.append((int(which[index]), lines))
        tries -= 1
        if tries == 0 or len(blocked) == 3:
            break
    for number, lines in blocked[:1]:
        if (transit := connect(space, start, lines[0][0])) is not None:
            return Visit(number, transit, *lines)
    return None


def hindrance(space: Space, q: Array, poses: Array) -> Array | None:
    """A point that the arm would meet at, or on the way in to, one of the tool poses that it can reach."""
    backed = poses @ transform((0, 0, -LEAST_STANDOFF))
    goals = solve_each(space.kinematics, space.arm, np.concatenate([poses, backed]), q, skew=SKEW)[1]
    for goal in goals[space.admits(goals)][:20] if len(goals) and len(space.far) else ():
        distances = space.collider.distances(goal, space.far, space.links, CLEARANCE)
        if distances.min() < TOUCH:
            return np.asarray(space.far[distances.argmin()])
    return None


def _admitted(space: Space, goals: Array, order: NDArray[np.intp]) -> Iterator[int]:
    for start in range(0, len(order), 6):
        some = order[start : start + 6]
        some = some[space.admits(goals[some])]
        if len(some) and len(space.far):
            some = some[~space.collider.touches(goals[some], space.far, TOUCH, space.links)]
        yield from some.tolist()


def _lines(space: Space, q: Array, ways: Array) -> tuple[Array, Array] | None:
    """The line in to `q` and the line out, if both are clear and long enough."""
    lines: list[Array] = []
    for way in ways[: 1 if np.allclose(*ways) else 2]:
        rows = straight(space, q, STANDOFF * way)
        ends = space.kinematics.tool_pose(rows[[0, -1]], space.arm)[:, :3, 3]
        if np.linalg.norm(ends[1] - ends[0]) < LEAST_STANDOFF or not space.clear(rows):
            return None
        lines.append(rows)
    return lines[0][::-1], lines[-1]
