"""Drive up to a cupboard and swing its door open. The hinge is on either side."""

import math

import numpy as np

from pyrua.contract import Verdict
from pyrua.motion.transforms import planar, transform
from pyrua.sim import things
from pyrua.sim.layout import carried, floor
from pyrua.sim.scene import Item, Mount, Scene
from pyrua.sim.task import States, Task, conclude, is_mobile, unsettled
from pyrua.sim.things import WOOD, slab
from pyrua.specs import Body, Cell, Pose

DEPTH, DOOR_HEIGHT, WALL = 0.35, 0.5, 0.018
STANDOFF, TRAVEL, TORQUE = 0.06, math.radians(110), 1.0
OPEN = math.radians(60)


def cupboard(width: float, level: float, side: float) -> tuple[Item, Item]:
    """The cupboard, and in its frame a door with its handle at `level`, hinged left if `side` is 1."""
    y, z = width / 2, DOOR_HEIGHT / 2
    case = (
        slab((0, -y, 0), (DEPTH, y, level - z), WOOD),
        slab((0, -y, level + z), (DEPTH, y, level + z + WALL), WOOD),
        slab((DEPTH - WALL, WALL - y, level - z), (DEPTH, y - WALL, level + z), WOOD),
        *(slab((0, s * y, level - z), (DEPTH, s * (y - WALL), level + z), WOOD) for s in (-1, 1)),
    )
    panel = slab((0, 0, -z), (WALL, -side * width, z), things.COLORS["green"])
    door = Item(
        "door",
        (panel, *things.handle((0, -side * (width - 0.05), 0), (0, 0, 0.16), STANDOFF)),
        Pose((-WALL, side * y, level)),
        mass=2.0,
        mount=Mount("revolute", (0, 0, -side), TRAVEL, TORQUE),
    )
    return Item("cupboard", case), door


def generate(rng: np.random.Generator, body: Body, cell: Cell) -> Scene:
    beyond, across, turn, width, rise = rng.uniform((0.5, -0.3, -0.3, 0.34, 0.2), (0.9, 0.3, 0.3, 0.42, 0.3))
    x, y, top = cell.work_area.center
    case, door = cupboard(width, top + rise - cell.table_z, float(rng.choice((-1, 1))))
    frame = transform((0, 0, cell.table_z)) @ planar((x + beyond, y + across, turn))
    return Scene((floor(cell.table_z), carried(case, frame), carried(door, frame)))


def judge(states: States) -> Verdict:
    door = states["door"]
    swung = f"the door is open by {abs(math.degrees(door.travel)):.0f} degrees"
    return conclude(swung, swung if door.travel < OPEN else None, unsettled(door))


TASK = Task(
    "open-door",
    "Drive to the cupboard ahead, and pull its green door open by the yellow handle. The hinge is at the "
    "edge that is further from the handle. It is done when the door is open by at least 60 degrees and the "
    "robot has let go of it.",
    generate,
    judge,
    is_mobile,
)
