"""Pick a brick from among other things, and put it in a tray."""

import numpy as np

from pyrua.contract import Verdict
from pyrua.motion.transforms import unit
from pyrua.sim import things
from pyrua.sim.layout import TRIES, Layout, footprint
from pyrua.sim.scene import Item, Scene
from pyrua.sim.task import States, Task, conclude, outside, unsettled
from pyrua.specs import Body, Cell


def generate(rng: np.random.Generator, body: Body, cell: Cell) -> Scene:
    layout = Layout(rng, body, cell)
    brick, crowded = things.brick(rng, layout.scale), rng.random() < 0.25
    tray = layout.scatter(things.tray(layout.scale))
    if not (crowded and _put_beside(layout, brick, tray)):
        layout.scatter(brick)
    layout.add_distractors(2, 4, but=("red", "blue"))
    return layout.scene()


def _put_beside(layout: Layout, brick: Item, tray: Item) -> bool:
    """Adds the brick with its nearest corner 10 to 30 mm from a wall of the tray, if there is room."""
    rng = layout.rng
    for _ in range(TRIES):
        start, end = np.roll(footprint(tray), rng.integers(4), axis=0)[:2]
        outwards = unit((end - start)[::-1] * (1, -1))
        corner = start + rng.random() * (end - start) + outwards * rng.uniform(0.01, 0.03) * layout.scale
        yaw = rng.uniform(-np.pi, np.pi)
        corners = footprint(layout.standing(brick, 0, 0, yaw))
        x, y = corner - corners[np.argmin(corners @ outwards)]
        if layout.fits(placed := layout.standing(brick, x, y, yaw), 0):
            layout.add(placed)
            return True
    return False


def judge(states: States) -> Verdict:
    brick, tray = states["brick"], states["tray"]
    return conclude("the brick rests in the tray", outside(brick, tray), unsettled(brick, tray))


TASK = Task(
    "brick-in-tray",
    "Put the red brick in the blue tray. It is done when the brick rests on the bottom of the tray and the "
    "robot has let go of it.",
    generate,
    judge,
)
