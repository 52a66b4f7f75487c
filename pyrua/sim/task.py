"""A simulator task: a seeded scene generator, an instruction and a judge."""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

import numpy as np
from attrs import frozen

from pyrua.contract import Verdict
from pyrua.hookspecs import TaskInfo
from pyrua.motion.transforms import apply, inverse, unit
from pyrua.sim.layout import NoRoom
from pyrua.sim.scans import Scan
from pyrua.sim.scene import ItemState, Scene
from pyrua.specs import Body, Camera, Cell, Vec3

States = Mapping[str, ItemState]
DRAWS = 6
RIM = 0.005  # metres below its rim at which a container's inside begins
UPRIGHT = math.radians(10)


def has_hand(body: Body) -> bool:
    return any(arm.hand for arm in body.arms)


def has_arm(body: Body) -> bool:
    return bool(body.arms)


def is_mobile(body: Body) -> bool:
    return has_hand(body) and body.base is not None


@frozen
class Task(TaskInfo):
    """`generate` draws only from the generator that it is given, and `judge` sees each item by name.

    The functions cross into the control process, so define them at the top level of a module. A task that
    can use the meshes of `--objects` has a `generate_with`, which is also given those, to use from the first.
    `cameras` are added to the robot's, or replace those of the same name.
    """

    name: str
    instruction: str
    generate: Callable[[np.random.Generator, Body, Cell], Scene]
    judge: Callable[[States], Verdict]
    suits: Callable[[Body], bool] = has_hand
    generate_with: Callable[[np.random.Generator, Body, Cell, Sequence[Scan]], Scene] | None = None
    cameras: tuple[Camera, ...] = ()

    def fits(self, body: Body) -> bool:
        return self.suits(body)

    def lay_out(self, rng: np.random.Generator, body: Body, cell: Cell, scans: Sequence[Scan] = ()) -> Scene:
        """`generate`, begun again if what it placed first leaves no room for the rest."""

        def draw() -> Scene:
            if scans and self.generate_with:
                return self.generate_with(rng, body, cell, scans)
            return self.generate(rng, body, cell)

        for _ in range(DRAWS - 1):
            with suppress(NoRoom):
                return draw()
        return draw()


def conclude(done: str, *problems: str | None) -> Verdict:
    """Failure with the first problem that there is, or else success."""
    problem = next(filter(None, problems), None)
    return Verdict(problem is None, problem or done)


def conclude_all(done: str, *problems: str | None) -> Verdict:
    """Failure with every problem that there is, or else success."""
    return conclude(done, "; ".join(dict.fromkeys(filter(None, problems))))


def unsettled(*states: ItemState) -> str | None:
    """Why items do not yet count as released and at rest."""
    for state in states:
        if state.touched:
            return f"the robot still touches the {state.item.name}"
        if state.moving:
            return f"the {state.item.name} is still moving"
    return None


def not_on(upper: ItemState, lower: ItemState, within: float = math.inf) -> str | None:
    """Why one thing does not stand on another, with their centres no more than `within` out of line."""
    top, bottom = upper.item.name, lower.item.name
    above = upper.vertices[:, 2].min() > lower.vertices[:, 2].max() - 0.006
    if not above or bottom not in upper.touches:
        return f"the {top} does not rest on the {bottom}"
    if (offset := math.dist(upper.center[:2], lower.center[:2])) > within:
        return f"the {top} is {offset * 1000:.1f} mm off the middle of the {bottom}"
    return None


def outside(thing: ItemState, container: ItemState) -> str | None:
    """Why a thing is not in an open container: its centre within the walls, and its foot near the bottom."""
    name, holder, view = thing.item.name, container.item.name, inverse(container.pose)
    low, high = container.item.vertices.min(axis=0), container.item.vertices.max(axis=0)
    center, corners = apply(view, thing.center), apply(view, thing.vertices)
    if container.pose[2, 2] < 0.95:
        return f"the {holder} is not upright"
    if (center[:2] < low[:2]).any() or (center[:2] > high[:2]).any():
        return f"the {name} is {np.linalg.norm(center[:2]) * 1000:.0f} mm from the middle of the {holder}"
    if holder not in thing.touches or not low[2] < corners[:, 2].min() < (2 * low[2] + high[2]) / 3:
        return f"the {name} does not rest on the bottom of the {holder}"
    return None


def not_in(thing: ItemState, container: ItemState, states: States) -> str | None:
    """Why a thing of any shape is not in an open container, where it may lie on others or lean on a wall.

    Its centre is within the walls, its foot is below the rim, and it touches nothing that is outside.
    """
    name = thing.item.name
    holder = container.item.name
    if container.pose[2, 2] < 0.95:
        return f"the {holder} is not upright"
    if not _within_walls(thing, container):
        distance = math.dist(thing.center[:2], container.center[:2])
        return f"the {name} is not in the {holder}, but {distance * 1000:.0f} mm from its middle"
    walls = container.vertices[:, 2]
    if not walls.min() < thing.vertices[:, 2].min() < walls.max() - RIM:
        return f"the {name} is not down inside the {holder}"
    for other in sorted(thing.touches - {holder}):
        if not (states[other].item.mass and _within_walls(states[other], container)):
            return f"the {name} leans out of the {holder}, on the {other}"
    return None if thing.touches else f"the {name} does not rest in the {holder}"


def _within_walls(thing: ItemState, container: ItemState) -> bool:
    corners = container.item.vertices[:, :2]
    center = apply(inverse(container.pose), thing.center)[:2]
    return bool(((center >= corners.min(axis=0)) & (center <= corners.max(axis=0))).all())


def tilted(thing: ItemState, within: float = UPRIGHT, axis: Vec3 = (0.0, 0.0, 1.0)) -> str | None:
    """Why a thing does not stand with its `axis` up, to `within` radians."""
    tilt = math.acos(np.clip(thing.pose[2, :3] @ unit(axis), -1, 1))
    return (
        None if tilt <= within else f"the {thing.item.name} is {math.degrees(tilt):.0f} degrees from upright"
    )
