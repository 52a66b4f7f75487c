"""Put five to eight household objects, some of which touch, in a bin."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np
from attrs import evolve

from pyrua.sim.layout import Layout, NoRoom
from pyrua.sim.scans import Scan
from pyrua.sim.scene import Item, Scene
from pyrua.sim.task import Task
from pyrua.sim.tasks.clutter import Clutter, judge
from pyrua.sim.tasks.household import KINDS, household
from pyrua.specs import Body, Cell

BIN = (0.34, 0.24, 0.09)
FEWEST, MOST = 5, 8
CANDIDATES = 24  # objects that are tried, since a large one may find no room
TOUCHING = 0.35  # the chance that an object is put against another; the second always is


def _candidates(layout: Layout, scans: Sequence[Scan]) -> Iterator[Item]:
    """Objects with names of their own. The first scan comes first, and none comes twice until all have."""
    rng = layout.rng
    kinds = rng.permutation(list(KINDS)).tolist()
    order = [0, *(1 + rng.permutation(max(len(scans) - 1, 0)))]
    for index in range(CANDIDATES):
        rounds, turn = divmod(index, len(scans or kinds))
        item = scans[order[turn]].item() if scans else household(rng, kinds[turn], layout.scale)
        yield evolve(item, name=f"{item.name} {rounds + 1}") if rounds else item


def generate(rng: np.random.Generator, body: Body, cell: Cell, scans: Sequence[Scan] = ()) -> Scene:
    layout = Layout(rng, body, cell)
    count = rng.integers(FEWEST, MOST + 1)
    candidates = _candidates(layout, scans)
    first = next(candidates)
    clutter = Clutter(layout, BIN, first)
    clutter.add(first)
    room = np.ptp(clutter.bin.vertices[:, :2], axis=0)
    for item in candidates:
        if (np.ptp(item.vertices[:, :2], axis=0) < room).all():
            with suppress(NoRoom):
                clutter.add(item, touching=len(clutter.objects) == 1 or rng.random() < TOUCHING)
        if len(clutter.objects) == count:
            break
    if len(clutter.objects) < FEWEST:
        raise NoRoom(f"the work area has no room for {FEWEST} of these objects; enlarge the cell's work_area")
    return layout.scene()


TASK = Task(
    "clear-table",
    "Five to eight objects lie on the table, beside a large blue bin, and some touch each other. Put them "
    "all in the bin. It is done when every object rests inside the bin and the robot has let go.",
    generate,
    judge,
    generate_with=generate,
)
