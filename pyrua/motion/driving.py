"""Routes for a base. A *place* is (x, y, yaw) in the world.

The whole robot is tested in its present posture, so hands may pass over a table that the chassis cannot.
A base that cannot drive sideways turns, goes straight, and turns again.
"""

import heapq
import math
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyrua.motion.collision import NOTCH, Collider
from pyrua.motion.transforms import Array, apply, planar
from pyrua.specs import Body

CLEARANCE = 0.05
TOUCHING = 0.012  # a point this near the robot at the start is the robot's own, or one that it leans on
STEP = 0.06  # metres that the robot's rim moves from one test to the next
RIM = 0.7  # metres from the base's axis to that rim
BLIND = 1.5  # what a metre backwards costs on top of one forwards, since cameras look ahead
STOP = 0.15  # metres that cost as much as a stop
MOST_TESTS = 150
ASIDE = 0.01  # metres to one side for which a base that cannot drive sideways does not turn


def wrapped(angle: ArrayLike) -> Array:
    """The same heading, from -pi to pi."""
    return np.asarray(np.add(angle, np.pi) % (2 * np.pi) - np.pi)


def step_between(start: Array, end: Array) -> Array:
    """From place to place (..., 3), turning the shorter way."""
    step = end - start
    step[..., 2] = wrapped(step[..., 2])
    return step


def offset(place: Array, forward: float, left: float = 0.0, turn: float = 0.0) -> Array:
    """A place that is given in the frame of another."""
    return np.array([*apply(planar(place), (forward, left, 0))[:2], place[2] + turn])


def extent(step: Array) -> float:
    """The most that any part of the robot moves in a step."""
    return math.hypot(*step[:2]) + RIM * abs(float(step[2]))


def sidesteps(body: Body) -> bool:
    return body.base is not None and body.base.limits[1] > 0


def along(start: Array, step: Array, sideways: bool = True) -> Array:
    """Closely spaced places (n, 3) after `start`, on a straight line. With `sideways` it turns as it goes."""
    places = [start[None]]
    for part in [step] if sideways else _turn_go_turn(start, step):
        count = int(extent(part) / STEP) + 1
        places.append(places[-1][-1] + np.outer(np.arange(1, count + 1) / count, part))
    return np.vstack(places[1:])


def _turn_go_turn(start: Array, step: Array) -> Array:
    """A step as three (3, 3), of which the second goes forwards or, if that saves turning, backwards."""
    shift = complex(*step[:2]) * np.exp(-1j * start[2])
    turns = wrapped(np.angle(shift) + np.array([0, np.pi]))
    turn = turns[np.argmin(np.abs(turns) + np.abs(step[2] - turns) + (0, 1e-6))]
    if abs(shift.imag) < ASIDE and abs(shift) < 10 * ASIDE:
        turn = 0.0
    ahead = offset(np.array([0, 0, start[2] + turn]), (shift * np.exp(-1j * turn)).real)
    return np.array([(0, 0, turn), (*ahead[:2], 0), (0, 0, step[2] - turn)])


def velocities(places: Array, limits: Array) -> tuple[Array, Array]:
    """The times and base velocities (n, 3) that lead through closely spaced places (n + 1, 3)."""
    steps = np.diff(places, axis=0)
    shifts = (steps[:, 0] + 1j * steps[:, 1]) * np.exp(-1j * (places[:-1, 2] + steps[:, 2] / 2))
    shifts, speed = (shifts, limits[:2].min()) if limits[1] else (shifts.real, limits[0])
    seconds = np.maximum(np.abs(shifts) / speed, np.abs(steps[:, 2]) / limits[2]) + 1e-6
    return np.cumsum(seconds), np.column_stack([shifts.real, shifts.imag, steps[:, 2]]) / seconds[:, None]


class Surroundings:
    """Points (n, 3) to keep `clearance` from. Those that are nearer at `q` may come only a little nearer."""

    def __init__(self, collider: Collider, q: Array, points: Array, clearance: float = CLEARANCE) -> None:
        self.collider = collider
        self.q = q
        body = collider.kinematics.body
        self.base = body.space.indices(body.base.channels if body.base else ())
        gaps = collider.distances(q, points, within=clearance + 0.01)
        near = (gaps < clearance + 0.01) & (gaps > TOUCHING)
        # As in the gate, parts that overlap at `q` may stay so, and get no deeper.
        self._floors = np.minimum(collider.pairs.floors, collider.gaps(q)[0] - NOTCH)
        self._groups = [
            (points[gaps >= clearance + 0.01], clearance),
            (points[near], 0.6 * gaps[near].min(initial=clearance)),
        ]

    def hit(self, q: Array) -> NDArray[np.bool_]:
        """Which of the configurations (n, size) come too near a point, or hit a part of the cell."""
        cell = self.collider.cell
        hits = np.zeros(len(q), bool)
        if cell.keep_outs or cell.work_surface:
            hits |= (self.collider.gaps(q) < self._floors).any(axis=1)
        for points, clearance in self._groups:
            hits |= self.collider.touches(q, points, clearance)
        return hits

    def blocked(self, places: Array) -> NDArray[np.bool_]:
        q = np.tile(self.q, (len(places), 1))
        q[:, self.base] = places
        return self.hit(q)

    def passable(self, start: Array, end: Array) -> bool:
        places = along(start, step_between(start, end), sidesteps(self.collider.kinematics.body))
        return not (self.blocked(places[::-5]).any() or self.blocked(places).any())

    def allows(self, places: list[Array]) -> bool:
        return all(self.passable(start, end) for start, end in pairwise(places))


def route(surroundings: Surroundings, start: Array, goal: Array) -> list[Array] | None:
    """The places to drive through after `start`, or None.

    It takes the cheapest way through a few hundred places, and tests a stretch only when it is next in line.
    """
    places = _places(start, goal)
    places = places[np.r_[True, True, ~surroundings.blocked(places[2:])]]
    costs = _costs(places)
    remaining = np.min(costs + costs[:, 1], axis=1).tolist()  # if nothing were in the way
    remaining[1] = 0.0
    queue, before, tests = [(0.0, 0.0, 0, 0)], dict[int, int](), 0
    while queue and tests < MOST_TESTS:
        _, spent, parent, node = heapq.heappop(queue)
        if node in before:
            continue
        tests += 1
        if node == 0 or surroundings.passable(places[parent], places[node]):
            before[node] = parent
            if node == 1:
                way = [1]
                while before[way[-1]]:
                    way.append(before[way[-1]])
                return list(places[way[::-1]])
            for other in set(range(len(places))) - before.keys():
                cost = spent + costs[node, other]
                heapq.heappush(queue, (cost + remaining[other], cost, node, other))
    return None


def _places(start: Array, goal: Array) -> Array:
    """The two ends, places from which to back out and to drive in, and others scattered round the line."""
    x, y, _ = goal - start
    heading, length = math.atan2(y, x), math.hypot(x, y)
    ends = [offset(end, -back) for end in (start, goal) for back in (0, 0.3, 0.6)]
    turned = [(*end[:2], yaw) for end in ends for yaw in (start[2], goal[2], heading)]
    low, high = (-0.8, -1.8, -1.0), (length + 0.8, 1.8, 1.0)
    draws = np.random.default_rng(0).uniform(low, high, (80, 3))
    scattered = [offset(np.array([*start[:2], heading]), *draw) for draw in draws]
    others = np.unique(np.array([*turned, *scattered]), axis=0)
    return np.array([start, goal, *others])


def _costs(places: Array) -> Array:
    """What it costs to drive from each place to each other (n, n)."""
    steps = step_between(places[:, None], places)
    lengths, bearings = np.hypot(steps[..., 0], steps[..., 1]), np.arctan2(steps[..., 1], steps[..., 0])
    sideways = sum(np.abs(np.sin((bearings - yaw) / 2)) for yaw in (places[:, None, 2], places[:, 2])) / 2
    return np.asarray(
        lengths * (1 + BLIND * sideways) + RIM * np.abs(steps[..., 2]) + STOP * (1 - np.eye(len(places)))
    )
