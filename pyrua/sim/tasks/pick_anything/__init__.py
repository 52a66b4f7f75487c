"""Put one household object, of a shape and a look that are not told, in a bin."""

from collections.abc import Sequence

import numpy as np

from pyrua.sim.layout import Layout
from pyrua.sim.scans import Scan
from pyrua.sim.scene import Scene
from pyrua.sim.task import Task
from pyrua.sim.tasks.clutter import Clutter, judge
from pyrua.sim.tasks.household import KINDS, household
from pyrua.specs import Body, Cell

BIN = (0.28, 0.2, 0.07)


def generate(rng: np.random.Generator, body: Body, cell: Cell, scans: Sequence[Scan] = ()) -> Scene:
    layout = Layout(rng, body, cell)
    item = scans[0].item() if scans else household(rng, str(rng.choice(list(KINDS))), layout.scale)
    Clutter(layout, BIN, item).add(item)
    return layout.scene()


TASK = Task(
    "pick-anything",
    "One object lies on the table, beside a large blue bin. Put it in the bin. It is done when the object "
    "rests inside the bin and the robot has let go of it.",
    generate,
    judge,
    generate_with=generate,
)
