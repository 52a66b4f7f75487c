"""The keys of a scene file."""

from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, Struct

from pyrua.errors import unknown

FORMAT = 1
MAX_OBJECTS, MAX_CAMERAS = 50, 8
SMALLEST, LARGEST = 0.002, 5.0

Name = Annotated[str, Meta(min_length=1, max_length=80)]
Length = Annotated[float, Meta(ge=SMALLEST, le=LARGEST)]
Extent = Annotated[float, Meta(ge=0, le=LARGEST)]
Height = Annotated[float, Meta(gt=0, le=LARGEST)]
Number = Annotated[float, Meta(ge=-10, le=10)]
Travel = Annotated[float, Meta(ge=-100, le=100)]
Effort = Annotated[float, Meta(ge=0, le=1000)]
Share = Annotated[float, Meta(ge=0, le=1)]
Pixels = Annotated[int, Meta(ge=16, le=2048)]
Vector = tuple[Number, Number, Number]
Place = Annotated[tuple[Number, ...], Meta(min_length=2, max_length=3)]
Color = str | tuple[Share, Share, Share]

S = TypeVar("S", bound=Struct)


class TableEntry(Struct):
    """Its top is at the height of the cell's work area, where the gate and the tools take it to be."""

    center: tuple[Number, Number] | None = None
    size: tuple[Length, Length] | None = None
    color: Color | None = None


class RegionEntry(Struct):
    """A level rectangle along x and y."""

    center: Place
    size: tuple[Extent, Extent]


class JointEntry(Struct):
    """A hinge or a slide. `axis` and `at` are in the object's frame, from the middle of its foot."""

    axis: Vector
    range: tuple[Travel, Travel]
    at: Vector = (0.0, 0.0, 0.0)
    friction: Effort | None = None


class ObjectEntry(Struct):
    """One shape. `rpy` turns it, `position` is then the middle of its foot, and `yaw` turns it about that."""

    name: Name
    box: tuple[Length, Length, Height] | None = None
    tray: tuple[Length, Length, Length] | None = None
    cylinder: tuple[Length, Height] | None = None
    sphere: Length | None = None
    mesh: str | None = None
    urdf: str | None = None
    mjcf: str | None = None
    scale: Annotated[float, Meta(gt=0, le=1000)] = 1.0
    rpy: Vector = (0.0, 0.0, 0.0)
    position: Place | None = None
    region: RegionEntry | None = None
    yaw: Number | None = None
    parent: str | None = None
    color: Color | None = None
    fixed: bool = False
    collides: bool = True
    mass: Annotated[float, Meta(ge=0.001, le=100)] | None = None
    friction: Annotated[float, Meta(ge=0, le=2)] = 0.7
    hinge: JointEntry | None = None
    slide: JointEntry | None = None
    joint_friction: Effort | None = None


class GoalEntry(Struct):
    """What must hold of an object. Every condition that is given must."""

    object: str
    on: str | None = None
    inside: str | None = None
    through: str | None = None
    region: RegionEntry | None = None
    upright: bool | Vector = False
    joint_position: tuple[Travel, Travel] | None = None
    within: Length | None = None
    depth: Length | None = None
    joint: str | None = None


class CameraEntry(Struct):
    """A fixed camera. `fov` is its field of view from left to right."""

    name: Annotated[str, Meta(pattern=r"^[A-Za-z0-9_-]{1,40}\Z")]
    position: Vector
    look_at: Vector
    size: tuple[Pixels, Pixels] = (640, 480)
    fov: Annotated[float, Meta(ge=0.1, le=2.8)] = 0.98
    depth: bool = True


class SceneFile(Struct):
    format: int
    instruction: Annotated[str, Meta(max_length=4000)] = "The scene has no set task."
    judge: str | None = None
    table: TableEntry = msgspec.field(default_factory=TableEntry)
    object: Annotated[tuple[ObjectEntry, ...], Meta(max_length=MAX_OBJECTS)] = ()
    goal: Annotated[tuple[GoalEntry, ...], Meta(max_length=MAX_OBJECTS)] = ()
    camera: Annotated[tuple[CameraEntry, ...], Meta(max_length=MAX_CAMERAS)] = ()


LISTS: dict[str, type[Struct]] = {"object": ObjectEntry, "goal": GoalEntry, "camera": CameraEntry}
TABLES: dict[str, type[Struct]] = {
    "table": TableEntry,
    "region": RegionEntry,
    "hinge": JointEntry,
    "slide": JointEntry,
}


def parse(tables: dict[str, Any]) -> SceneFile:
    """Raises ValueError, which names the entry that is wrong and, for a wrong key, the right ones."""
    for key, kind in LISTS.items():
        entries = tables.get(key, [])
        if not isinstance(entries, list):
            raise ValueError(f"begin each {key} with the line [[{key}]], in double brackets")
        for number, entry in enumerate(entries, 1):
            name = entry.get("name", entry.get("object")) if isinstance(entry, dict) else None
            label = f"{'for ' * (key == 'goal')}{name!r:.80}" if name else f"number {number}"
            try:
                _convert(entry, kind)
            except ValueError as error:
                raise ValueError(f"the {key} {label}: {error}") from None
    return _convert(tables, SceneFile)


def _convert(entry: object, kind: type[S]) -> S:
    _check_keys(entry, kind, "key")
    try:
        return msgspec.convert(entry, kind)
    except msgspec.ValidationError as error:
        raise ValueError(str(error).replace("`$.", "`")) from None


def _check_keys(entry: object, kind: type[Struct], what: str) -> None:
    for key, value in entry.items() if isinstance(entry, dict) else ():
        if key not in kind.__struct_fields__:
            raise unknown(what, key, kind.__struct_fields__)
        if key in TABLES:
            _check_keys(value, TABLES[key], f"key of {key}:")
