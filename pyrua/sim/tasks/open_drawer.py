"""Pull out the drawer of a small cabinet that is fixed to the table."""

import numpy as np

from pyrua.contract import Verdict
from pyrua.sim import things
from pyrua.sim.layout import Layout
from pyrua.sim.scene import Item, Mount, Scene
from pyrua.sim.task import States, Task, conclude, unsettled
from pyrua.sim.things import SOFT, WOOD, slab
from pyrua.specs import Body, Cell, Pose

DEPTH, WIDTH, DRAWER_HEIGHT, WALL = 0.16, 0.22, 0.07, 0.008
STANDOFF, TRAVEL, FORCE = 0.055, 0.13, 4.0
OPEN = 0.08


def cabinet(height: float) -> tuple[Item, Item]:
    """The cabinet, with its origin under the middle of its front, and in its frame the drawer at its top."""
    y, sill, white = WIDTH / 2, height - WALL - DRAWER_HEIGHT, things.COLORS["white"]
    case = (
        slab((0, -y, 0), (DEPTH, y, sill), WOOD),
        slab((0, -y, height - WALL), (DEPTH, y, height), WOOD),
        slab((DEPTH - WALL, WALL - y, sill), (DEPTH, y - WALL, height - WALL), WOOD),
        *(slab((0, s * y, sill), (DEPTH, s * (y - WALL), height - WALL), WOOD) for s in (-1, 1)),
    )
    size = np.array([DEPTH - WALL, WIDTH - 2 * WALL, DRAWER_HEIGHT]) - 0.004
    drawer = Item(
        "drawer",
        (*things.open_box(size, 0.006, white), *things.handle((-size[0] / 2, 0, 0), (0, 0.12, 0), STANDOFF)),
        Pose((size[0] / 2 - 0.002, 0, sill + DRAWER_HEIGHT / 2)),
        mass=0.5,
        stiffness=SOFT,
        mount=Mount("prismatic", (-1, 0, 0), TRAVEL, FORCE),
    )
    return Item("cabinet", case, stiffness=SOFT), drawer


def generate(rng: np.random.Generator, body: Body, cell: Cell) -> Scene:
    layout = Layout(rng, body, cell)
    case, drawer = cabinet(rng.uniform(0.12, 0.16))
    along, across, turn = rng.uniform((0.1, -0.1, -0.35), (0.16, 0.1, 0.35))
    layout.fix(layout.standing(case, *layout.facing(along, across * layout.scale, turn)), drawer)
    return layout.scene()


def judge(states: States) -> Verdict:
    drawer = states["drawer"]
    out = f"the drawer is out by {abs(drawer.travel) * 1000:.0f} mm"
    return conclude(out, out if drawer.travel < OPEN else None, unsettled(drawer))


TASK = Task(
    "open-drawer",
    "Pull out the white drawer by its yellow handle. It is done when the drawer is out by at least 80 mm "
    "and the robot has let go of it.",
    generate,
    judge,
)
