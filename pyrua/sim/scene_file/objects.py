"""From a scene file's objects to items."""

from pathlib import Path

import numpy as np
from attrs import evolve

from pyrua.body.search import MeshSearch
from pyrua.body.urdf import read_urdf
from pyrua.errors import unknown
from pyrua.motion.transforms import to_matrix, to_pose, transform, unit, vec3
from pyrua.sim import things
from pyrua.sim.layout import carried, shifted
from pyrua.sim.scans import MESH_SUFFIXES, checked_vertices, usual_mass
from pyrua.sim.scene import Item, Mount, Solid
from pyrua.sim.scene_file.articulated import JOINT_FRICTION, articulated_items
from pyrua.sim.scene_file.schema import LARGEST, SMALLEST, Color, ObjectEntry
from pyrua.specs import Mesh, Pose, Shape, Vec3, Visual

SHAPES = ("box", "tray", "cylinder", "sphere", "mesh", "urdf", "mjcf")
WALL = 0.004
# Keys that do not go together.
CONFLICTS = (
    ("position", "region"),
    ("hinge", "slide"),
    *(("fixed", key) for key in ("mass", "hinge", "slide")),
    *((model, key) for model in ("urdf", "mjcf") for key in ("mass", "hinge", "slide", "color")),
)


def color_of(color: Color) -> Vec3:
    if isinstance(color, str) and color not in things.COLORS:
        raise unknown("color", color, things.COLORS)
    return things.COLORS[color] if isinstance(color, str) else color


def find_file(folder: Path, written: str) -> Path:
    path = (folder / Path(written.replace("\\", "/")).expanduser()).absolute()
    if not path.is_file():
        raise ValueError(f"there is no file {path}")
    return path


def build(entry: ObjectEntry, folder: Path) -> tuple[Item, ...]:
    """An object's items, the one with its name first, posed with the middle of their foot at the origin."""
    _check(entry)
    root, *parts = _model(entry, folder) if entry.urdf or entry.mjcf else [_shape(entry, folder)]
    turn = to_matrix(Pose.from_rpy((0, 0, 0), entry.rpy))
    items = [shifted(root, turn), *(carried(part, turn) for part in parts)]
    corners = np.vstack([item.placed_vertices for item in items])
    low = corners.min(axis=0)
    size = np.ptp(corners, axis=0)
    if not SMALLEST <= size.max() <= LARGEST:
        raise ValueError(
            f"it is {size.max():.4g} m across, and must be from {SMALLEST} to {LARGEST:g} m; "
            "a mesh in millimetres needs scale = 0.001"
        )
    to_foot = transform(-(low + size * (0.5, 0.5, 0)))
    joint = entry.hinge or entry.slide
    origin = np.array(joint.at if joint else (0, 0, size[2] / 2))
    root = evolve(shifted(items[0], transform(-origin) @ to_foot), pose=to_pose(transform(origin)))
    if not entry.collides:
        root = evolve(root, solids=(), trim=root.solids)
    elif not (entry.fixed or root.mass):
        root = evolve(root, mass=entry.mass or usual_mass(root))
    root = evolve(root, mount=_mount(entry), mass=0.0 if entry.fixed else root.mass)
    return tuple(
        evolve(item, friction=entry.friction) for item in (root, *(carried(p, to_foot) for p in items[1:]))
    )


def _check(entry: ObjectEntry) -> None:
    if sum(getattr(entry, shape) is not None for shape in SHAPES) != 1:
        raise ValueError(f"it needs exactly one of: {', '.join(SHAPES)}")
    for first, second in CONFLICTS:
        if getattr(entry, first) and getattr(entry, second):
            raise ValueError(f"with {first} it takes no {second}")
    if not entry.collides and any((entry.mass, entry.hinge, entry.slide, entry.urdf, entry.mjcf)):
        raise ValueError(
            "with collides = false it is a fixed mark, and takes no mass, hinge, slide, urdf or mjcf"
        )
    if entry.parent and not (entry.position or entry.region):
        raise ValueError(
            "with a parent it needs a position or a region, from the middle of the parent's foot"
        )
    if entry.joint_friction is not None and not (entry.urdf or entry.mjcf):
        raise ValueError("joint_friction is for a urdf or an mjcf; a hinge or a slide has its own friction")


def _shape(entry: ObjectEntry, folder: Path) -> Item:
    scale = entry.scale
    color = color_of(entry.color or "white")
    solids: tuple[Visual | Solid, ...]
    if entry.box:
        solids = (things.box(np.multiply(entry.box, scale), color),)
    elif entry.tray:
        solids = things.open_box(
            np.multiply(entry.tray, scale), min(WALL, scale * min(entry.tray) / 4), color
        )
    elif entry.cylinder:
        solids = (things.disc(entry.cylinder[0] * scale, entry.cylinder[1] * scale, color),)
    elif entry.sphere:
        solids = (Visual(Shape("capsule", (entry.sphere * scale, entry.sphere * scale, 0.0)), color),)
    else:
        if (suffix := Path(str(entry.mesh)).suffix.lower()) not in MESH_SUFFIXES:
            raise unknown("kind of mesh", suffix, MESH_SUFFIXES)
        mesh = Mesh(str(find_file(folder, str(entry.mesh))), (scale, scale, scale))
        checked_vertices(mesh)
        solids = (Solid(mesh, color if entry.color else None),)
    return Item(entry.name, solids)


def _model(entry: ObjectEntry, folder: Path) -> list[Item]:
    path = find_file(folder, entry.urdf or str(entry.mjcf))
    if entry.urdf:
        model = read_urdf(path)
    else:
        from pyrua.sim.engines.mujoco.reader import read_mjcf

        model = read_mjcf(path)
    return articulated_items(entry.name, model, MeshSearch(path.parent), entry.scale, entry.joint_friction)


def _mount(entry: ObjectEntry) -> Mount | None:
    if (joint := entry.hinge or entry.slide) is None:
        return None
    lower, upper = joint.range
    if not np.any(joint.axis):
        raise ValueError("its axis has no direction; [0, 0, 1] is up")
    if not (lower <= 0 <= upper and lower < upper):
        raise ValueError(f"its range {list(joint.range)} must rise and take in 0, which is where it starts")
    if entry.hinge:
        friction = JOINT_FRICTION["revolute"] if joint.friction is None else joint.friction
        return Mount("revolute", vec3(unit(joint.axis)), upper, friction, lower, entry.parent)
    friction = JOINT_FRICTION["prismatic"] if joint.friction is None else joint.friction
    return Mount("prismatic", vec3(unit(joint.axis)), upper, friction, lower, entry.parent)
