"""Take a package from under a shelf's top board, which takes a grip from the side."""

import numpy as np
from attrs import evolve

from pyrua.contract import Verdict
from pyrua.motion.transforms import planar, to_pose, transform
from pyrua.sim.layout import Layout
from pyrua.sim.patterns import Pattern
from pyrua.sim.scene import Item, Scene, Solid
from pyrua.sim.task import States, Task, conclude_all, not_on, tilted, unsettled
from pyrua.sim.tasks.household import PACKAGES, household
from pyrua.sim.things import WOOD, slab
from pyrua.specs import Body, Cell

DEPTH, WIDTH, BOARD, POST = 0.16, 0.36, 0.012, 0.02
HEADROOM = 0.06, 0.09  # over the package: enough to lift it, and too little for a hand from above
LOWEST_OPENING = 0.18


def shelf(level: float, opening: float, scale: float, paint: Pattern) -> Item:
    """Two boards on four posts, with the origin under the middle of the front. The lower is at `level`."""
    depth = scale * DEPTH
    y = scale * WIDTH / 2
    top = level + opening + BOARD
    boards = [slab((0, -y, height - BOARD), (depth, y, height), WOOD) for height in (level, top)]
    posts = [
        slab((x, s * y, 0), (x + POST, s * (y + POST), top), WOOD) for x in (0, depth - POST) for s in (-1, 1)
    ]
    return Item("shelf", tuple(Solid(part.geometry, pattern=paint) for part in (*boards, *posts)))


def generate(rng: np.random.Generator, body: Body, cell: Cell) -> Scene:
    layout = Layout(rng, body, cell)
    scale = layout.scale
    package = household(rng, str(rng.choice(PACKAGES)), scale, upright=True)
    height = np.ptp(package.vertices[:, 2])
    level = scale * rng.uniform(0.14, 0.18)
    opening = max(height + scale * rng.uniform(*HEADROOM), scale * LOWEST_OPENING)
    paint = Pattern("wood", ((0.78, 0.64, 0.45), (0.52, 0.38, 0.24)), int(rng.integers(2**31)))
    inward, across = scale * rng.uniform((0.04, -0.07), (0.06, 0.07))
    pose = transform((inward, across, level + height / 2)) @ planar((0, 0, rng.uniform(-np.pi, np.pi)))
    along, aside = scale * rng.uniform((0.14, -0.05), (0.18, 0.05))
    place = layout.facing(along, aside, rng.uniform(-0.2, 0.2))
    layout.fix(
        layout.standing(shelf(level, opening, scale, paint), *place), evolve(package, pose=to_pose(pose))
    )
    return layout.scene()


def judge(states: States) -> Verdict:
    (package,) = (state for state in states.values() if state.item.mass)
    done = f"the {package.item.name} stands on the table"
    return conclude_all(done, not_on(package, states["table"]), tilted(package), unsettled(package))


TASK = Task(
    "shelf",
    "A bottle, can or carton stands in the wooden shelf, under its top board. Take it out and stand it on "
    "the table. It is done when it stands upright on the table and the robot has let go of it.",
    generate,
    judge,
)
