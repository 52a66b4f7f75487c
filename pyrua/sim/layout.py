"""Lays a scene out: a floor, a table under the work area, and items on it that keep clear of each other."""

import math
from typing import Any

import numpy as np
from attrs import evolve
from numpy.typing import ArrayLike

from pyrua.errors import PyruaError
from pyrua.motion.kinematics import Kinematics
from pyrua.motion.transforms import Array, apply, planar, to_matrix, to_pose, transform, unit
from pyrua.sim.scene import Item, Latch, Scene
from pyrua.sim.things import COLORS, distractor, slab
from pyrua.specs import Body, Cell, Vec3

TABLE_COLORS = (0.7, 0.64, 0.55), (0.6, 0.54, 0.47), (0.62, 0.62, 0.62), (0.5, 0.51, 0.52)
FLOOR_COLOR = (0.42, 0.42, 0.41)
TABLE_HEIGHT, TABLE_TOP, TABLE_BORDER = 0.75, 0.015, 0.06
FULL_STROKE, FULL_AREA = 0.07, 0.3 * 0.4  # things shrink for a hand or an area smaller than this
RAISED = 0.05  # a work area this far above the cell's plane has a table of its own, which the robot stands at
TABLE_FRICTION = 1.0  # high, so that what slides on it does so by its own coefficient
BESIDE = 0.05  # arms that have the work area between them are no further than this from its centre
GAP = 0.03
TRIES = 1000


class NoRoom(PyruaError):
    """An item found no place in the work area."""


def floor(height: float) -> Item:
    return Item("floor", (slab((-10, -10, height - 0.2), (10, 10, height), FLOOR_COLOR),), decor="floor")


def table(name: str, low: ArrayLike, high: ArrayLike, color: Vec3) -> tuple[Item, Item]:
    """A top and its frame. The two fill the box from `low` to `high`."""
    (x0, y0, ground), (x1, y1, top) = np.asarray(low, float), np.asarray(high, float)
    under = top - TABLE_TOP
    legs = [
        slab((x, y, ground), (x + 0.04, y + 0.04, under - 0.02), color)
        for x in (x0 + 0.01, x1 - 0.05)
        for y in (y0 + 0.01, y1 - 0.05)
    ]
    apron = slab((x0, y0, under - 0.02), (x1, y1, under), color)
    surface = Item(
        name, (slab((x0, y0, under), (x1, y1, top), color),), friction=TABLE_FRICTION, decor="table"
    )
    return surface, Item(f"{name} frame", (apron, *legs))


def carried(item: Item, frame: Array) -> Item:
    """An item whose pose was in `frame` (4, 4), with its pose in the world."""
    return evolve(item, pose=to_pose(frame @ to_matrix(item.pose)))


def shifted(item: Item, by: Array) -> Item:
    """An item with all that it is made of moved by `by` (4, 4), in its own frame."""

    def moved(solid: Any) -> Any:
        return evolve(
            solid, geometry=evolve(solid.geometry, pose=to_pose(by @ to_matrix(solid.geometry.pose)))
        )

    inertial = item.inertial and (to_pose(by @ to_matrix(item.inertial[0])), item.inertial[1])
    return evolve(
        item, solids=tuple(map(moved, item.solids)), trim=tuple(map(moved, item.trim)), inertial=inertial
    )


def centered(item: Item) -> Item:
    """An item with the middle of its bounding box at its origin."""
    return shifted(item, transform(-(item.vertices.min(axis=0) + item.vertices.max(axis=0)) / 2))


def footprint(item: Item) -> Array:
    """The corners (4, 2), in order, of the rectangle under an upright item."""
    (x0, y0, _), (x1, y1, _) = item.vertices.min(axis=0), item.vertices.max(axis=0)
    return apply(to_matrix(item.pose), [(x0, y0, 0), (x1, y0, 0), (x1, y1, 0), (x0, y1, 0)])[:, :2]


def gap(a: Array, b: Array) -> float:
    """The widest strip between two footprints along a side of either. It is negative if they overlap."""
    axes = unit(np.vstack([np.diff(a[:3], axis=0), np.diff(b[:3], axis=0)]))
    p, q = a @ axes.T, b @ axes.T
    return float(np.maximum(p.min(axis=0) - q.max(axis=0), q.min(axis=0) - p.max(axis=0)).max())


class Layout:
    """A scene in the making. `scale` is 1 unless the hand or the work area is too small for life size.

    `low` and `high` are the corners (x, y) of the area in which items are put, and `top` is its height.
    `robot` is where (x, y) the arms reach from.
    """

    def __init__(self, rng: np.random.Generator, body: Body, cell: Cell) -> None:
        self.rng, area = rng, cell.work_area
        self.low, self.high = area.center[:2] + np.outer((-0.5, 0.5), area.size)
        self.top = area.center[2]
        stroke = min((arm.hand.openings[-1] for arm in body.arms if arm.hand), default=FULL_STROKE)
        self.scale = min(1.0, stroke / FULL_STROKE, math.sqrt(math.prod(area.size) / FULL_AREA))
        self.table_color = TABLE_COLORS[rng.integers(len(TABLE_COLORS))]
        if body.base or self.top > cell.table_z + RAISED:
            ground = cell.table_z
            borders, axis = np.full((2, 2), 0.15), int(np.argmax(np.abs(area.center[:2])))
            borders[:, axis] = (TABLE_BORDER, 0.2) if area.center[axis] >= 0 else (0.2, TABLE_BORDER)
            low, high = self.low - borders[0], self.high + borders[1]
        else:
            ground = self.top - TABLE_HEIGHT
            low = np.minimum(np.minimum(self.low, cell.box_min[:2]), -0.1) - TABLE_BORDER
            high = np.maximum(np.maximum(self.high + 0.15, cell.box_max[:2]), 0.1) + TABLE_BORDER
        self.ground, self.table_corners = ground, np.array([low, high])
        top, frame = table("table", (*low, ground), (*high, self.top), self.table_color)
        self.items = [floor(ground), evolve(top, depth_valid=rng.uniform(0.85, 1)), frame]
        self._taken: list[Array] = []
        kinematics = Kinematics(body)
        links = kinematics.link_poses(np.array(body.home))
        shoulders = np.array([links[min(kinematics.carried_by(arm.joints[0])), :2, 3] for arm in body.arms])
        between = shoulders.mean(axis=0) if body.arms else np.zeros(2)
        self.robot = between if math.dist(between, area.center[:2]) > BESIDE else np.zeros(2)

    def standing(self, item: Item, x: float, y: float, yaw: float) -> Item:
        """The item, standing on the table at that place."""
        height = self.top - item.vertices[:, 2].min()
        return evolve(item, pose=to_pose(transform((0, 0, height)) @ planar((x, y, yaw))))

    def fits(self, item: Item, clearance: float) -> bool:
        """Whether an item is inside the area, and that far from all that has been added."""
        corners = footprint(item)
        inside = bool(((corners >= self.low) & (corners <= self.high)).all())
        return inside and all(gap(corners, other) >= clearance for other in self._taken)

    def add(self, item: Item) -> Item:
        """Adds an item where it is. One in four is so shiny or dark that depth misses up to 60% of it."""
        valid = self.rng.uniform(0.4, 0.8) if self.rng.random() < 0.25 else 1.0
        self.items.append(evolve(item, depth_valid=valid))
        self._taken.append(footprint(item))
        return self.items[-1]

    def fix(self, body: Item, *parts: Item) -> None:
        """Adds a piece of furniture where it is, with the `parts` whose poses are in its frame."""
        self.items += [body, *(carried(part, to_matrix(body.pose)) for part in parts)]
        self._taken.append(footprint(body))

    def facing(self, along: float, across: float, turn: float) -> tuple[float, float, float]:
        """A place (x, y, yaw) that far beyond and left of the area's centre, with x away from the robot."""
        x, y = (self.low + self.high) / 2
        heading = math.atan2(y - self.robot[1], x - self.robot[0])
        x, y, _ = apply(planar((x, y, heading)), (along, across, 0))
        return x, y, heading + turn

    def scatter(self, item: Item, clearance: float = GAP, span: tuple[float, float] = (0, 1)) -> Item:
        """Adds an item where there is room, at any yaw, with its centre in that `span` of the area's y."""
        y0, y1 = np.interp(span, (0, 1), (self.low[1], self.high[1]))
        for _ in range(TRIES if (self.low < self.high).all() else 0):
            place = self.rng.uniform((self.low[0], y0, -np.pi), (self.high[0], y1, np.pi))
            placed = self.standing(item, *place)
            if self.fits(placed, clearance * self.scale):
                return self.add(placed)
        raise NoRoom(f"the work area has no room for the {item.name}; enlarge the cell's work_area")

    def add_distractors(self, least: int, most: int, but: tuple[str, ...]) -> None:
        """Scatters things in colours other than those in `but`."""
        colors = self.rng.permutation([color for color in COLORS if color not in but]).tolist()
        for color in colors[: self.rng.integers(least, most + 1)]:
            self.scatter(distractor(self.rng, self.scale, color))

    def scene(self, *latches: Latch) -> Scene:
        return Scene(tuple(self.items), latches)
