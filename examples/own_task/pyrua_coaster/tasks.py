"""Stand a can on a coaster."""

from pathlib import Path

from pyrua.sim import things
from pyrua.sim.layout import Layout
from pyrua.sim.scene import Item
from pyrua.sim.task import Task, conclude_all, not_on, tilted, unsettled


def generate(rng, body, cell):
    layout = Layout(rng, body, cell)
    scale = layout.scale
    can = things.disc(0.04 * scale, rng.uniform(0.04, 0.07) * scale, things.COLORS["red"])
    coaster = things.disc(0.09 * scale, 0.015, things.COLORS["green"])
    layout.scatter(Item("coaster", (coaster,)))
    layout.scatter(Item("can", (can,), mass=0.1))
    layout.add_distractors(1, 2, but=("red", "green"))
    return layout.scene()


def judge(states):
    can = states["can"]
    problems = not_on(can, states["coaster"], within=0.02), tilted(can), unsettled(can)
    return conclude_all("the can stands on the coaster", *problems)


TASK = Task(
    "can-on-coaster",
    "Stand the red can on the green coaster, within 20 mm of its middle, and let go.",
    generate,
    judge,
    controller=Path(__file__).parent / "controllers/can_on_coaster.py",
)
