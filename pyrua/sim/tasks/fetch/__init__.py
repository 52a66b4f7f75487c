"""Bring a brick from a table that is out of reach, past a crate on the floor."""

import math

import numpy as np
from attrs import evolve

from pyrua.motion.transforms import planar, transform
from pyrua.sim import things
from pyrua.sim.layout import Layout, carried
from pyrua.sim.scene import Item, Scene
from pyrua.sim.task import Task, is_mobile
from pyrua.sim.tasks.brick_in_tray import judge
from pyrua.specs import Body, Cell


def generate(rng: np.random.Generator, body: Body, cell: Cell) -> Scene:
    here, there = Layout(rng, body, cell), Layout(rng, body, cell)
    here.scatter(things.tray(here.scale))
    there.scatter(things.brick(rng, there.scale))
    there.add_distractors(1, 2, but=("red", "blue"))

    # The second table stands as the first does, before a robot that has turned and driven away.
    bearing, distance = rng.choice((-1, 1)) * rng.uniform(1.9, math.pi), rng.uniform(1.2, 1.6)
    away = planar((0, 0, bearing))
    frame = away @ planar((distance, 0, rng.uniform(-0.25, 0.25)))
    _, top, legs, *objects = (carried(item, frame) for item in there.items)
    far = evolve(top, name="far table"), evolve(legs, name="far table frame")
    crate = Item("crate", (things.slab((-0.15, -0.15, 0), (0.15, 0.15, 0.4), things.WOOD),))
    beside = planar((distance / 2, rng.choice((-1, 1)) * rng.uniform(0.75, 0.9), rng.uniform(0, math.pi)))
    crate = carried(crate, transform((0, 0, cell.table_z)) @ away @ beside)
    return Scene((*here.items, *far, *objects, crate))


TASK = Task(
    "fetch",
    "The red brick is on another table, behind the robot and out of its reach. Drive there, pick it up, "
    "bring it back, and put it in the blue tray on the table that the robot starts at. It is done when the "
    "brick rests on the bottom of the tray and the robot has let go of it.",
    generate,
    judge,
    is_mobile,
)
