"""Pull out the drawer of a small cabinet that is fixed to the table."""

import numpy as np

from pyrua.contract import Verdict
from pyrua.sim import things
from pyrua.sim.layout import Layout
from pyrua.sim.scene import Item, Mount, Scene
from pyrua.sim.task import States, Task, conclude, unsettled
from pyrua.sim.things import WOOD, slab
from pyrua.specs import Body, Cell, Pose

DEPTH, WIDTH, DRAWER_HEIGHT, WALL = 0.16, 0.22, 0.07, 0.008
STANDOFF, TRAVEL, FORCE = 0.055, 0.13, 4.0


def cabinet(height: float, scale: float) -> tuple[Item, Item]:
    """The cabinet, with its origin under the middle of its front, and in its frame the drawer at its top."""
    depth, y, opening, height = scale * np.array([DEPTH, WIDTH / 2, DRAWER_HEIGHT, height])
    sill = height - WALL - opening
    case = (
        slab((0, -y, 0), (depth, y, sill), WOOD),
        slab((0, -y, height - WALL), (depth, y, height), WOOD),
        slab((depth - WALL, WALL - y, sill), (depth, y - WALL, height - WALL), WOOD),
        *(slab((0, s * y, sill), (depth, s * (y - WALL), height - WALL), WOOD) for s in (-1, 1)),
    )
    size = np.array([depth - WALL, 2 * (y - WALL), opening]) - 0.004
    handle = things.handle((-size[0] / 2, 0, 0), (0, 0.12 * scale, 0), STANDOFF)
    drawer = Item(
        "drawer",
        (*things.open_box(size, 0.006, things.COLORS["white"]), *handle),
        Pose((size[0] / 2 - 0.002, 0, sill + opening / 2)),
        mass=0.5,
        mount=Mount("prismatic", (-1, 0, 0), TRAVEL * scale, FORCE),
    )
    return Item("cabinet", case), drawer


def generate(rng: np.random.Generator, body: Body, cell: Cell) -> Scene:
    layout = Layout(rng, body, cell)
    case, drawer = cabinet(rng.uniform(0.12, 0.16), layout.scale)
    along, across, turn = rng.uniform((0.1, -0.1, -0.35), (0.16, 0.1, 0.35))
    place = layout.facing(along * layout.scale, across * layout.scale, turn)
    layout.fix(layout.standing(case, *place), drawer)
    return layout.scene()


def judge(states: States) -> Verdict:
    drawer, enough = states["drawer"], np.ptp(states["cabinet"].item.vertices[:, 0]) / 2
    out = f"the drawer is out by {abs(drawer.travel) * 1000:.0f} mm"
    return conclude(out, out if drawer.travel < enough else None, unsettled(drawer))


TASK = Task(
    "open-drawer",
    "Pull out the white drawer by its yellow handle. It is done when the drawer is out by at least half "
    "the cabinet's depth and the robot has let go of it.",
    generate,
    judge,
)
