"""Turn a knob on a box by a quarter of a turn."""

import math

import numpy as np

from pyrua.contract import Verdict
from pyrua.motion.transforms import to_matrix
from pyrua.sim import things
from pyrua.sim.layout import Layout, carried
from pyrua.sim.scene import Item, Mount, Scene
from pyrua.sim.task import States, Task, conclude_all, unsettled
from pyrua.specs import Body, Cell, Pose

GRIP = np.array([0.056, 0.016, 0.028])
DIAL, DIAL_HEIGHT = 0.06, 0.004
TURN, WITHIN, TORQUE = math.radians(90), math.radians(10), 0.15


def generate(rng: np.random.Generator, body: Body, cell: Cell) -> Scene:
    layout = Layout(rng, body, cell)
    size = layout.scale * np.array([0.1, 0.1, rng.uniform(0.03, 0.06)])
    housing = layout.scatter(Item("housing", (things.box(size, things.COLORS["black"]),)))
    grip = layout.scale * GRIP
    solids = (
        things.disc(DIAL * layout.scale, DIAL_HEIGHT, things.METAL, (0, 0, DIAL_HEIGHT / 2)),
        things.box(grip, things.COLORS["yellow"], (0, 0, DIAL_HEIGHT + grip[2] / 2)),
    )
    hinge = Mount("revolute", (0, 0, -1), math.pi, TORQUE, lower=-math.pi)
    knob = Item("knob", solids, Pose((0, 0, size[2] / 2)), mass=0.05, mount=hinge)
    layout.items.append(carried(knob, to_matrix(housing.pose)))
    return layout.scene()


def judge(states: States) -> Verdict:
    knob = states["knob"]
    way = "clockwise" if knob.travel > -0.005 else "anticlockwise"
    turned = f"the knob is turned {way} by {abs(math.degrees(knob.travel)):.0f} degrees"
    return conclude_all(turned, turned if abs(knob.travel - TURN) > WITHIN else None, unsettled(knob))


TASK = Task(
    "turn-knob",
    "Turn the yellow knob on the black box clockwise, as seen from above, by 90 degrees. It is done when the "
    "knob is within 10 degrees of that and the robot has let go of it.",
    generate,
    judge,
)
