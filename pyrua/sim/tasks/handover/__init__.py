"""Pass a bar from one hand to the other, on its way across the table."""

import numpy as np
from attrs import evolve

from pyrua.contract import Verdict
from pyrua.sim import things
from pyrua.sim.layout import Layout
from pyrua.sim.scene import Scene
from pyrua.sim.task import States, Task, conclude, outside, unsettled
from pyrua.specs import Body, Cell

BAR = np.array([0.18, 0.025, 0.025])
TRAY = np.array([0.24, 0.14, 0.025])
SIDES = np.array([(0, 0.3), (0.7, 1)])


def generate(rng: np.random.Generator, body: Body, cell: Cell) -> Scene:
    layout = Layout(rng, body, cell)
    here, there = rng.permutation(SIDES)
    solids = things.open_box(TRAY * layout.scale, 0.004, things.COLORS["blue"])
    layout.scatter(evolve(things.tray(layout.scale), solids=solids), span=tuple(there))
    layout.scatter(things.block("bar", BAR * layout.scale, "red"), 0.05, span=tuple(here))
    return layout.scene()


def judge(states: States) -> Verdict:
    bar, tray = states["bar"], states["tray"]
    return conclude(
        "the bar changed hands and rests in the tray",
        None if bar.handed else "the bar has not passed from one hand to the other in the air",
        outside(bar, tray),
        unsettled(bar, tray),
    )


def two_hands(body: Body) -> bool:
    return sum(arm.hand is not None for arm in body.arms) > 1


TASK = Task(
    "handover",
    "Pick up the red bar with one hand, pass it to the other hand in the air, and put it in the blue tray. "
    "It is done when the bar has changed hands without touching anything else, rests on the bottom of the "
    "tray, and the robot has let go of it.",
    generate,
    judge,
    two_hands,
)
