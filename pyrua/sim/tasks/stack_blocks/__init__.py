"""Build a tower of three cubes, in a given order."""

import numpy as np

from pyrua.contract import Verdict
from pyrua.sim import things
from pyrua.sim.layout import Layout
from pyrua.sim.scene import Scene
from pyrua.sim.task import States, Task, conclude, not_on, unsettled
from pyrua.specs import Body, Cell

ORDER = ("red", "green", "blue")
SIDE, WITHIN = 0.04, 0.01


def generate(rng: np.random.Generator, body: Body, cell: Cell) -> Scene:
    layout = Layout(rng, body, cell)
    for color in ORDER:
        layout.scatter(things.block(f"{color} block", np.full(3, SIDE * layout.scale), color), 0.05)
    layout.add_distractors(0, 2, but=ORDER)
    return layout.scene()


def judge(states: States) -> Verdict:
    bottom, middle, top = (states[f"{color} block"] for color in ORDER)
    return conclude(
        "the three blocks stand in a tower",
        not_on(bottom, states["table"]),
        not_on(middle, bottom, WITHIN),
        not_on(top, middle, WITHIN),
        unsettled(bottom, middle, top),
    )


TASK = Task(
    "stack-blocks",
    "Stack the green block on the red block, then the blue block on the green block. It is done when each "
    "is within 10 mm of the middle of the one below, and the robot has let go.",
    generate,
    judge,
)
