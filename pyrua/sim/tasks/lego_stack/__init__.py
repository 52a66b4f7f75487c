"""Seat one toy brick on another: in line is not enough, it takes a push."""

import math

import numpy as np
from attrs import evolve

from pyrua.contract import Verdict
from pyrua.motion.transforms import angle_between, inverse, rotation
from pyrua.sim import things
from pyrua.sim.layout import Layout
from pyrua.sim.scene import Item, ItemState, Latch, Scene
from pyrua.sim.task import States, Task, conclude, not_on, unsettled
from pyrua.specs import Body, Cell

PITCH, HEIGHT = 0.016, 0.024
STUD = np.array([0.0094, 0.0045])  # diameter and height


def toy_brick(color: str, scale: float) -> Item:
    """A brick with two rows of four studs."""
    brick = things.block(f"{color} brick", scale * np.array([4 * PITCH, 2 * PITCH, HEIGHT]), color)
    (diameter, height), level = scale * STUD, (HEIGHT + STUD[1]) / 2
    places = [(x * PITCH, y * PITCH, level) for x in (-1.5, -0.5, 0.5, 1.5) for y in (-0.5, 0.5)]
    studs = [things.disc(diameter, height, things.COLORS[color], np.multiply(scale, at)) for at in places]
    return evolve(brick, solids=(*brick.solids, *studs))


def generate(rng: np.random.Generator, body: Body, cell: Cell) -> Scene:
    layout = Layout(rng, body, cell)
    lower, upper = (layout.scatter(toy_brick(color, layout.scale), 0.06) for color in ("blue", "red"))
    return layout.scene(Latch(upper.name, lower.name, HEIGHT * layout.scale))


def _unseated(upper: ItemState, lower: ItemState) -> str:
    pose = inverse(lower.pose) @ upper.pose
    angle = math.degrees(angle_between(pose, rotation([(0, 0, 0), (0, 0, math.pi)])).min())
    offset = math.hypot(*pose[:2, 3]) * 1000
    miss = f"{offset:.1f} mm and {angle:.1f} degrees out of line"
    return not_on(upper, lower) or f"the red brick lies on the studs, {miss}, and is not seated"


def judge(states: States) -> Verdict:
    upper, lower = states["red brick"], states["blue brick"]
    return conclude(
        "the red brick is seated on the blue brick",
        None if upper.latched else _unseated(upper, lower),
        not_on(lower, states["table"]),
        unsettled(upper, lower),
    )


TASK = Task(
    "lego-stack",
    "Seat the red toy brick squarely on the blue toy brick, covering all its studs. They latch only when "
    "they are within 2 mm and 3 degrees of being in line, and pressed together with 10 N or more. It is "
    "done when they are latched, stand on the table, and the robot has let go.",
    generate,
    judge,
)
