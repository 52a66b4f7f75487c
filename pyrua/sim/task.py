"""A simulator task: a seeded scene generator, an instruction and a judge."""

import math
from collections.abc import Callable, Mapping
from contextlib import suppress

import numpy as np
from attrs import frozen

from pyrua.contract import Verdict
from pyrua.hookspecs import TaskInfo
from pyrua.motion.transforms import apply, inverse
from pyrua.sim.layout import NoRoom
from pyrua.sim.scene import ItemState, Scene
from pyrua.specs import Body, Cell

States = Mapping[str, ItemState]
DRAWS = 6


def has_hand(body: Body) -> bool:
    return any(arm.hand for arm in body.arms)


def has_arm(body: Body) -> bool:
    return bool(body.arms)


def is_mobile(body: Body) -> bool:
    return has_hand(body) and body.base is not None


@frozen
class Task(TaskInfo):
    """`generate` draws only from the generator that it is given, and `judge` sees each item by name.

    The functions cross into the control process, so define them at the top level of a module.
    """

    name: str
    instruction: str
    generate: Callable[[np.random.Generator, Body, Cell], Scene]
    judge: Callable[[States], Verdict]
    suits: Callable[[Body], bool] = has_hand

    def fits(self, body: Body) -> bool:
        return self.suits(body)

    def lay_out(self, rng: np.random.Generator, body: Body, cell: Cell) -> Scene:
        """`generate`, begun again if what it placed first leaves no room for the rest."""
        for _ in range(DRAWS - 1):
            with suppress(NoRoom):
                return self.generate(rng, body, cell)
        return self.generate(rng, body, cell)


def conclude(done: str, *problems: str | None) -> Verdict:
    """Failure with the first problem that there is, or else success."""
    problem = next(filter(None, problems), None)
    return Verdict(problem is None, problem or done)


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
    if (offset := math.dist(upper.position[:2], lower.position[:2])) > within:
        return f"the {top} is {offset * 1000:.1f} mm off the middle of the {bottom}"
    return None


def outside(thing: ItemState, container: ItemState) -> str | None:
    """Why a thing is not in an open container: its centre within the walls, and its foot near the bottom."""
    name, holder, view = thing.item.name, container.item.name, inverse(container.pose)
    low, high = container.item.vertices.min(axis=0), container.item.vertices.max(axis=0)
    center, corners = apply(view, thing.position), apply(view, thing.vertices)
    if container.pose[2, 2] < 0.95:
        return f"the {holder} is not upright"
    if (center[:2] < low[:2]).any() or (center[:2] > high[:2]).any():
        return f"the {name} is {np.linalg.norm(center[:2]) * 1000:.0f} mm from the middle of the {holder}"
    if holder not in thing.touches or not low[2] < corners[:, 2].min() < (2 * low[2] + high[2]) / 3:
        return f"the {name} does not rest on the bottom of the {holder}"
    return None
