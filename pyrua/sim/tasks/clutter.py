"""A bin beside the work area and objects of any shape within it, as two tasks lay out and judge them."""

import numpy as np

from pyrua.contract import Verdict
from pyrua.motion.transforms import Array
from pyrua.sim import things
from pyrua.sim.layout import GAP, Layout, NoRoom
from pyrua.sim.scene import Item
from pyrua.sim.task import States, conclude_all, not_in, unsettled

BIN_WALL = 0.006
BIN_MARGIN = 0.04  # by which the bin is longer and wider than what must go in it
BIN_REACHES_IN = 0.06  # how far the bin stands into the work area
BIN_FROM_ROBOT = 0.12
OVERHANG = 0.04  # by which an object may stand out of the work area, but for its middle
TOUCHING = 0.0005
TRIES = 300
# Outlines are convex polygons with these outward normals, and so are kept as an extent along each.
ANGLES = np.arange(32) * 2 * np.pi / 32
DIRECTIONS = np.column_stack([np.cos(ANGLES), np.sin(ANGLES)])


def outline(item: Item) -> Array:
    """How far an item reaches along each of `DIRECTIONS`, in the world."""
    return np.asarray((item.placed_vertices[:, :2] @ DIRECTIONS.T).max(axis=0))


def gaps(a: Array, b: Array) -> Array:
    """The strip between two outlines along each direction, from `a` to `b`. Any over 0 parts them."""
    return np.asarray(-np.roll(b, len(DIRECTIONS) // 2, axis=-1) - a)


class Clutter:
    """Lays objects out on a `Layout`, with a bin of at least `size` that is large enough for `item`."""

    def __init__(self, layout: Layout, size: tuple[float, float, float], item: Item) -> None:
        self.layout = layout
        self.objects: list[Item] = []
        extents = np.sort(np.ptp(item.vertices[:, :2], axis=0))[::-1]
        length, width, height = layout.scale * np.array(size)
        length, width = np.maximum((length, width), extents + BIN_MARGIN)
        solids = things.open_box((length, width, height), BIN_WALL, things.COLORS["blue"])

        # The bin is to the robot's left or right, with its length along the way that the robot faces.
        x, y, heading = layout.facing(0, 0, 0)
        half = np.abs([np.sin(heading), np.cos(heading)]) @ (layout.high - layout.low) / 2
        aside = layout.rng.choice((-1, 1)) * (half + width / 2 - BIN_REACHES_IN * layout.scale)
        along = max(BIN_FROM_ROBOT * layout.scale + length / 2 - np.linalg.norm((x, y) - layout.robot), 0)
        place = layout.facing(along, aside, layout.rng.uniform(-0.1, 0.1))
        self.bin = layout.standing(Item("bin", solids), *place)
        layout.fix(self.bin)
        self._taken = [outline(self.bin)]

    def add(self, item: Item, touching: bool = False) -> None:
        """Puts an object anywhere that is clear, or else against one that is there already."""
        layout = self.layout
        rng = layout.rng
        margin = max(OVERHANG, np.ptp(item.vertices[:, 0]) / 2 - min(layout.high - layout.low) / 4)
        for attempt in range(TRIES):
            if attempt % 10 == 0:
                yaw = rng.uniform(-np.pi, np.pi)
                shape = outline(layout.standing(item, 0, 0, yaw))
            against = touching and bool(self.objects) and attempt < TRIES / 2
            place = self._against(shape) if against else rng.uniform(layout.low, layout.high)
            placed = shape + DIRECTIONS @ place
            right, top, left, bottom = placed[:: len(DIRECTIONS) // 4]
            overhang = np.max([(right, top) - layout.high, np.add(layout.low, (left, bottom))])
            if overhang > margin or (place < layout.low).any() or (place > layout.high).any():
                continue
            to_bin, *to_others = gaps(np.array(self._taken), placed).max(axis=1)
            clearance = TOUCHING / 2 if against else GAP * layout.scale * (1 - attempt / TRIES)
            if to_bin >= GAP * layout.scale and min(to_others, default=np.inf) >= clearance:
                self.objects.append(layout.add(layout.standing(item, place[0], place[1], yaw)))
                self._taken.append(placed)
                return
        raise NoRoom(f"the work area has no room for the {item.name}; enlarge the cell's work_area")

    def _against(self, shape: Array) -> Array:
        """Where an outline comes to touch one of the objects, from any side."""
        rng = self.layout.rng
        index = rng.integers(len(self.objects))
        start = np.array(self.objects[index].pose.position[:2])
        way = DIRECTIONS[rng.integers(len(DIRECTIONS))]
        rates = DIRECTIONS @ way
        short = TOUCHING - gaps(self._taken[index + 1], shape + DIRECTIONS @ start)
        return np.asarray(start + way * (short[rates > 0.1] / rates[rates > 0.1]).min())


def judge(states: States) -> Verdict:
    """Whether every object that can move rests in the bin. The reason names each one that does not."""
    objects = [state for state in states.values() if state.item.mass]
    problems = [not_in(state, states["bin"], states) or unsettled(state) for state in objects]
    if len(objects) == 1:
        return conclude_all(f"the {objects[0].item.name} rests in the bin", *problems)
    count = f"{problems.count(None)} of {len(objects)} objects rest in the bin"
    names = ", ".join(state.item.name for state in objects)
    return conclude_all(f"{count}: {names}", count if any(problems) else None, *problems)
