"""Lays a scene file's objects out, from a seed."""

from collections.abc import Mapping

import numpy as np
from attrs import evolve, frozen

from pyrua.motion.transforms import Array, planar, to_pose, transform
from pyrua.sim import things
from pyrua.sim.layout import GAP, TRIES, Layout, NoRoom, carried, footprint, gap, table
from pyrua.sim.scene import Item, Scene
from pyrua.sim.scene_file.objects import color_of
from pyrua.sim.scene_file.schema import ObjectEntry, TableEntry
from pyrua.specs import Body, Cell

REGION_GAP = 0.005  # between an object that is drawn from a region, and others


@frozen
class SceneGenerator:
    """`entries` and `objects` are by name, and a parent comes before its children."""

    surface: TableEntry
    entries: Mapping[str, ObjectEntry]
    objects: Mapping[str, tuple[Item, ...]]

    def __call__(self, rng: np.random.Generator, body: Body, cell: Cell) -> Scene:
        layout = Layout(rng, body, cell)
        self._set_table(layout)
        frames: dict[str, Array] = {}
        bounds: dict[str, Item] = {}
        for entry in sorted(self.entries.values(), key=self._freedom):
            items = self.objects[entry.name]
            corners = np.vstack([item.placed_vertices for item in items])
            box = Item(entry.name, (things.slab(corners.min(axis=0), corners.max(axis=0), things.WOOD),))
            others = [footprint(each) for name, each in bounds.items() if self._competes(name, entry)]
            base = frames[entry.parent] if entry.parent else None
            frames[entry.name] = _place(layout, entry, box, base, others)
            bounds[entry.name] = evolve(box, pose=to_pose(frames[entry.name]))
            for item in items:
                layout.add(carried(item, frames[entry.name]))
        return layout.scene()

    def _set_table(self, layout: Layout) -> None:
        surface = self.surface
        center = np.array(surface.center or layout.table_corners.mean(axis=0))
        low, high = center + np.outer((-0.5, 0.5), surface.size or np.ptp(layout.table_corners, axis=0))
        color = color_of(surface.color or layout.table_color)
        top, frame = table("table", (*low, layout.ground), (*high, layout.top), color)
        layout.items[1:] = evolve(top, decor=None) if surface.color else top, frame
        layout.low = np.maximum(layout.low, low)
        layout.high = np.minimum(layout.high, high)

    def _freedom(self, entry: ObjectEntry) -> int:
        """Objects with a position come first, then those with a region; a child never before its parent."""
        own = 0 if entry.position else 1 if entry.region else 2
        return max(own, self._freedom(self.entries[entry.parent])) if entry.parent else own

    def _competes(self, name: str, entry: ObjectEntry) -> bool:
        """Whether an object keeps clear of another. One that is drawn with a height may stand on any."""
        raised = entry.region is not None and len(entry.region.center) > 2 and entry.parent is None
        return self.entries[name].parent == entry.parent and not raised


def _place(layout: Layout, entry: ObjectEntry, box: Item, base: Array | None, others: list[Array]) -> Array:
    """The pose (4, 4) of the middle of an object's foot. `base` is that of its parent."""

    def frame(place: tuple[float, ...], yaw: float) -> Array:
        x, y, z = (*place, layout.top if base is None else 0.0)[:3]
        pose = transform((0, 0, z)) @ planar((x, y, yaw))
        return pose if base is None else base @ pose

    if entry.position:
        return frame(entry.position, entry.yaw or 0.0)
    region = entry.region
    low, high = (
        region.center[:2] + np.outer((-0.5, 0.5), region.size) if region else (layout.low, layout.high)
    )
    clearance = REGION_GAP if region else GAP * layout.scale
    for _ in range(TRIES if (low <= high).all() else 0):
        x, y, yaw = layout.rng.uniform((*low, -np.pi), (*high, np.pi))
        pose = frame((x, y, *(region.center[2:] if region else ())), yaw if entry.yaw is None else entry.yaw)
        corners = footprint(evolve(box, pose=to_pose(pose)))
        inside = region is not None or ((corners >= low) & (corners <= high)).all()
        if inside and all(gap(corners, other) >= clearance for other in others):
            return pose
    if region:
        raise NoRoom(f"the region of the {entry.name} has no room for it; enlarge the region")
    raise NoRoom(
        f"the work area has no room for the {entry.name}; give it a position, or enlarge the work_area"
    )
