"""A user's own scene: a TOML file with a table, objects and goals, which becomes a task."""

import math
from collections import Counter
from functools import partial
from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np
from attrs import evolve
from msgspec import Meta, Struct

from pyrua._util.settings_file import read_settings_file
from pyrua.body.meshes import triangles
from pyrua.contract import Verdict
from pyrua.errors import PyruaError, unknown
from pyrua.motion.transforms import planar, to_matrix, to_pose, transform, vec3
from pyrua.sim import things
from pyrua.sim.layout import Layout, table
from pyrua.sim.scene import Item, Scene, Solid
from pyrua.sim.task import States, Task, conclude, has_arm, not_on, outside, unsettled
from pyrua.specs import Body, Cell, Mesh, Pose, Shape, Vec3, Visual

FORMAT = 1
MOST_MESH_BYTES, MOST_TRIANGLES, MOST_OBJECTS = 2**25, 300_000, 50
SMALLEST, LARGEST = 0.002, 5.0
MESH_SUFFIXES = (".stl", ".obj", ".ply", ".glb", ".dae")
BUILT_IN = ("floor", "table", "table frame")
WALL = 0.004

Length = Annotated[float, Meta(ge=SMALLEST, le=LARGEST)]
Number = Annotated[float, Meta(ge=-10, le=10)]
Share = Annotated[float, Meta(ge=0, le=1)]
Color = str | tuple[Share, Share, Share]


class TableEntry(Struct, forbid_unknown_fields=True):
    """Its top is at the height of the cell's work area, where the gate and the tools take it to be."""

    center: tuple[Number, Number] | None = None
    size: tuple[Length, Length] | None = None
    color: Color | None = None


class Object(Struct, forbid_unknown_fields=True):
    """One shape. `rpy` stands it upright, `position` is the middle of its foot, and `yaw` then turns it."""

    name: Annotated[str, Meta(min_length=1, max_length=80)]
    box: tuple[Length, Length, Length] | None = None
    tray: tuple[Length, Length, Length] | None = None
    cylinder: tuple[Length, Length] | None = None
    sphere: Length | None = None
    mesh: str | None = None
    scale: Annotated[float, Meta(gt=0, le=1000)] = 1.0
    rpy: tuple[Number, Number, Number] = (0.0, 0.0, 0.0)
    position: Annotated[tuple[Number, ...], Meta(min_length=2, max_length=3)] | None = None
    yaw: Number | None = None
    color: Color = "white"
    fixed: bool = False
    mass: Annotated[float, Meta(ge=0.001, le=100)] | None = None
    friction: Annotated[float, Meta(ge=0, le=2)] = 0.7


class Goal(Struct, forbid_unknown_fields=True):
    """An object rests `on` another, with their middles no more than `within` apart, or `inside` it."""

    object: str
    on: str | None = None
    inside: str | None = None
    within: Length = math.inf


class SceneFile(Struct, forbid_unknown_fields=True):
    format: int
    instruction: Annotated[str, Meta(max_length=4000)] = "The scene has no set task."
    table: TableEntry = msgspec.field(default_factory=TableEntry)
    object: Annotated[tuple[Object, ...], Meta(max_length=MOST_OBJECTS)] = ()
    goal: Annotated[tuple[Goal, ...], Meta(max_length=MOST_OBJECTS)] = ()


def load_scene(path: Path) -> Task:
    """The task of a scene file. Meshes are found from the file's folder."""
    try:
        spec = msgspec.convert(read_settings_file(path, FORMAT), SceneFile)
        _check_names(spec)
        items = tuple(_item(entry, path.parent) for entry in spec.object)
        if sum(len(triangles(solid.geometry)[1]) for item in items for solid in item.solids) > MOST_TRIANGLES:
            raise ValueError(f"its objects have over {MOST_TRIANGLES:,} triangles; simplify the meshes")
        surface = msgspec.structs.replace(spec.table, color=spec.table.color and _color(spec.table.color))
    except RecursionError:
        raise PyruaError(f"cannot use the scene file {path}: its values are nested too deeply") from None
    except (OSError, ValueError, msgspec.ValidationError, PyruaError) as error:
        raise PyruaError(f"cannot use the scene file {path}: {error}") from error
    generate = partial(_generate, surface, spec.object, items)
    return Task(path.stem, spec.instruction, generate, partial(_judge, spec.goal), has_arm)


def _check_file(path: Path, most: int) -> None:
    if not path.is_file():
        raise ValueError(f"there is no file {path}")
    if path.stat().st_size > most:
        raise ValueError(f"{path.name} is larger than {most:,} bytes")


def _check_names(spec: SceneFile) -> None:
    names = [entry.name for entry in spec.object]
    for name, count in Counter([*BUILT_IN, *names]).items():
        if count > 1:
            raise ValueError(f"the name {name!r} is taken; give each object a name of its own")
    for goal in spec.goal:
        if (goal.on is None) == (goal.inside is None):
            raise ValueError(f"the goal for {goal.object!r} needs exactly one of: on, inside")
        others = [name for name in names if name != goal.object] + ["table"] * (goal.on is not None)
        for name, choices in (goal.object, names), (str(goal.on or goal.inside), others):
            if name not in choices:
                raise unknown("object in a goal:", name, choices)


def _color(color: Color) -> Vec3:
    if isinstance(color, str) and color not in things.COLORS:
        raise unknown("color", color, things.COLORS)
    return things.COLORS[color] if isinstance(color, str) else color


def _solids(entry: Object, folder: Path) -> tuple[Visual, ...]:
    shapes = entry.box, entry.tray, entry.cylinder, entry.sphere, entry.mesh
    if sum(shape is not None for shape in shapes) != 1:
        raise ValueError(f"the object {entry.name!r} needs exactly one of: box, tray, cylinder, sphere, mesh")
    color, scale = _color(entry.color), entry.scale
    if entry.box:
        return (things.box(np.multiply(entry.box, scale), color),)
    if entry.tray:
        return things.open_box(np.multiply(entry.tray, scale), min(WALL, scale * min(entry.tray) / 4), color)
    if entry.cylinder:
        return (things.disc(entry.cylinder[0] * scale, entry.cylinder[1] * scale, color),)
    if entry.sphere:
        return (Visual(Shape("capsule", (entry.sphere * scale, entry.sphere * scale, 0.0)), color),)
    path = (folder / str(entry.mesh).replace("\\", "/")).absolute()
    if path.suffix.lower() not in MESH_SUFFIXES:
        raise unknown(f"kind of mesh for {entry.name!r}:", path.suffix, MESH_SUFFIXES)
    _check_file(path, MOST_MESH_BYTES)
    return (Visual(Mesh(str(path), (scale, scale, scale)), color),)


def _item(entry: Object, folder: Path) -> Item:
    """An object stood upright, with the middle of its bounding box at its origin."""
    item = _moved(Item(entry.name, _solids(entry, folder)), Pose.from_rpy((0, 0, 0), entry.rpy))
    low, high = item.vertices.min(axis=0), item.vertices.max(axis=0)
    if not SMALLEST <= (high - low).max() <= LARGEST:
        raise ValueError(
            f"the object {entry.name!r} is {(high - low).max():.4g} m across, and must be from {SMALLEST} to "
            f"{LARGEST:g} m; a mesh in millimetres needs scale = 0.001"
        )
    if entry.fixed and entry.mass:
        raise ValueError(f"the object {entry.name!r} is fixed, so it takes no mass")
    if entry.yaw is not None and entry.position is None:
        raise ValueError(
            f"the object {entry.name!r} has a yaw but no position; without both the seed decides"
        )
    mass = entry.mass or max(things.DENSITY * float(np.prod(high - low)), 0.001)
    centred = _moved(item, Pose(vec3(-(low + high) / 2)))
    return evolve(centred, mass=0.0 if entry.fixed else mass, friction=entry.friction)


def _moved(item: Item, by: Pose) -> Item:
    """The item with its solids moved in its own frame."""
    shapes = (
        evolve(s.geometry, pose=to_pose(to_matrix(by) @ to_matrix(s.geometry.pose))) for s in item.solids
    )
    return evolve(item, solids=tuple(Solid(shape, item.solids[0].color) for shape in shapes))


def _generate(
    surface: TableEntry,
    entries: tuple[Object, ...],
    items: tuple[Item, ...],
    rng: np.random.Generator,
    body: Body,
    cell: Cell,
) -> Scene:
    layout = Layout(rng, body, cell)
    center = np.array(surface.center or layout.table_corners.mean(axis=0))
    low, high = center + np.outer((-0.5, 0.5), surface.size or np.ptp(layout.table_corners, axis=0))
    color = _color(surface.color or layout.table_color)
    layout.items[1:] = table("table", (*low, layout.ground), (*high, layout.top), color)
    if surface.color:
        layout.items[1] = evolve(layout.items[1], decor=None)
    layout.low, layout.high = np.maximum(layout.low, low), np.minimum(layout.high, high)
    for entry, item in sorted(zip(entries, items, strict=True), key=lambda pair: pair[0].position is None):
        if entry.position is None:
            layout.scatter(item)
        else:
            x, y, foot = (*entry.position, layout.top)[:3]
            pose = transform((0, 0, foot - item.vertices[:, 2].min())) @ planar((x, y, entry.yaw or 0))
            layout.add(evolve(item, pose=to_pose(pose)))
    return layout.scene()


def _judge(goals: tuple[Goal, ...], states: States) -> Verdict:
    if not goals:
        return Verdict(False, "the scene file sets no goal")
    problems = []
    for goal in goals:
        thing, other = states[goal.object], states[str(goal.on or goal.inside)]
        problems += [
            not_on(thing, other, goal.within) if goal.on else outside(thing, other),
            unsettled(thing),
        ]
    return conclude("every goal is met", *problems)
