"""Press one of three buttons, which stay down once pressed."""

import numpy as np

from pyrua.contract import Verdict
from pyrua.motion.transforms import to_matrix, vec3
from pyrua.sim import things
from pyrua.sim.layout import Layout, carried
from pyrua.sim.scene import Item, Mount, Scene
from pyrua.sim.task import States, Task, conclude, has_arm, unsettled
from pyrua.specs import Body, Cell, Pose

COLORS = ("green", "red", "yellow")
DIAMETER, HEIGHT, TRAVEL, FORCE = 0.036, 0.014, 0.008, 6.0


def generate(rng: np.random.Generator, body: Body, cell: Cell) -> Scene:
    layout = Layout(rng, body, cell)
    for color in COLORS:
        size = layout.scale * np.array([0.06, 0.06, rng.uniform(0.025, 0.06)])
        housing = Item(f"{color} housing", (things.box(size, things.COLORS["black"]),))
        button = Item(
            f"{color} button",
            (things.disc(DIAMETER * layout.scale, HEIGHT, things.COLORS[color]),),
            Pose(vec3((0, 0, (size[2] + HEIGHT) / 2))),
            mass=0.05,
            mount=Mount("prismatic", (0, 0, -1), TRAVEL, FORCE),
        )
        layout.items.append(carried(button, to_matrix(layout.scatter(housing, 0.04).pose)))
    return layout.scene()


def judge(states: States) -> Verdict:
    wanted, *others = (states[f"{color} button"] for color in COLORS)
    short = f"the green button is down by {abs(wanted.travel) * 1000:.1f} of {TRAVEL * 1000:.0f} mm"
    return conclude(
        "only the green button is down",
        *(f"the {other.item.name} was pressed" for other in others if other.travel > TRAVEL / 4),
        short if wanted.travel < TRAVEL - 0.001 else None,
        unsettled(wanted),
    )


TASK = Task(
    "press-button",
    "Press the green button all the way down; it takes about 6 N, and stays down. Leave the red and the "
    "yellow button alone. It is done when only the green button is down and the robot no longer touches it.",
    generate,
    judge,
    has_arm,
)
