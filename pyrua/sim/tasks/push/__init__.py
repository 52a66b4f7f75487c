"""Push a box that is too wide to grip on to a mark."""

import math

import numpy as np

from pyrua.contract import Verdict
from pyrua.motion.transforms import vec3
from pyrua.sim import things
from pyrua.sim.layout import Layout
from pyrua.sim.scene import Item, Scene
from pyrua.sim.task import States, Task, conclude_all, has_arm, not_on, tilted, unsettled
from pyrua.specs import Body, Cell

MARK, WITHIN = 0.08, 0.02


def generate(rng: np.random.Generator, body: Body, cell: Cell) -> Scene:
    layout = Layout(rng, body, cell)
    size = layout.scale * rng.uniform((0.11, 0.105, 0.04), (0.14, 0.12, 0.07))
    solid = things.box(vec3(size), things.COLORS["red"])
    box = Item("box", (solid,), mass=rng.uniform(0.2, 0.6), friction=rng.uniform(0.3, 0.6))
    mark = Item("mark", (), trim=(things.disc(MARK * layout.scale, things.PAINT, things.COLORS["green"]),))
    layout.scatter(box)
    layout.scatter(mark)
    return layout.scene()


def judge(states: States) -> Verdict:
    box = states["box"]
    distance = math.dist(box.position[:2], states["mark"].position[:2])
    place = f"the box is {distance * 1000:.0f} mm from the middle of the mark"
    problems = place if distance > WITHIN else None, not_on(box, states["table"]), tilted(box)
    return conclude_all(place, *problems, unsettled(box))


TASK = Task(
    "push",
    "Push the red box, which is too wide to grip, on to the green mark. It is done when the middle of the "
    "box is within 20 mm of the middle of the mark, the same side is up, and the robot no longer touches it.",
    generate,
    judge,
    has_arm,
)
