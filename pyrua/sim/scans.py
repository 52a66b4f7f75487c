"""A user's own meshes as objects: the folder that `--objects` names, and the limits on any mesh file."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np
from attrs import evolve, frozen

from pyrua.body.meshes import triangles
from pyrua.errors import PyruaError
from pyrua.motion.transforms import Array, planar, rotation, transform
from pyrua.sim.convex import mesh_pieces
from pyrua.sim.inertia import mass_properties
from pyrua.sim.layout import centered, shifted
from pyrua.sim.scene import Item, Solid
from pyrua.sim.things import DENSITY
from pyrua.specs import Mesh

MESH_SUFFIXES = (".glb", ".obj", ".dae", ".ply", ".stl")  # those that can have textures come first
MAX_MESH_BYTES, MAX_TRIANGLES = 2**26, 600_000
MAX_SCANS = 5000
PREPARED = 100  # objects beyond these are prepared when a scene first has them
SMALLEST, LARGEST = 0.005, 0.6
HEADINGS = np.radians(np.arange(0, 180, 5))
TIP = np.radians(4)  # an object stands if tipping it this far, any way, raises its centre
TALL = 2.0  # times as high as it is thick
INDEX = "objects.json"
RESERVED = ("floor", "table", "table frame", "bin")


class Entry(msgspec.Struct):
    mass_kg: Annotated[float, msgspec.Meta(ge=0.001, le=100)] | None = None


@frozen
class Scan:
    """A mesh file in metres, with z up. With no `mass` it has the usual density."""

    name: str
    path: Path
    mass: float | None = None

    def item(self) -> Item:
        """The object, centred, and turned about z so that its bounding box is small and longest along x."""
        mesh = Mesh(str(self.path))
        vertices = checked_vertices(mesh)
        if not SMALLEST <= (size := np.ptp(vertices, axis=0).max()) <= LARGEST:
            raise PyruaError(
                f"{self.path} is {size:.4g} m across, and must be from {SMALLEST} to {LARGEST} m; "
                "save it in metres"
            )
        laid = _laid_down(vertices, mass_properties([mesh])[1])
        turns = [planar((0, 0, yaw)) @ laid for yaw in HEADINGS]
        length, width = np.transpose([np.ptp(vertices @ turn[:2, :3].T, axis=0) for turn in turns])
        best = turns[np.where(length >= width, length * width, np.inf).argmin()]
        item = centered(shifted(Item(self.name, (Solid(mesh),)), best))
        return evolve(item, mass=self.mass or usual_mass(item))


def _laid_down(vertices: Array, center: Array) -> Array:
    """The turn (4, 4) that lays a tall object on its flattest side, if it would fall over as it is."""
    ways = np.column_stack([np.cos(HEADINGS), np.sin(HEADINGS), np.zeros(len(HEADINGS))])
    widths = np.ptp(vertices @ ways.T, axis=0)
    tipped = np.sin(TIP) * np.vstack([ways, -ways]) + (0, 0, np.cos(TIP))
    stands = ((center - vertices) @ tipped.T).max(axis=0).min() > center[2] - vertices[:, 2].min()
    if stands or np.ptp(vertices[:, 2]) < TALL * widths.min():
        return transform()
    return transform(turn=rotation(np.cross(ways[widths.argmin()], (0, 0, np.pi / 2))))


def usual_mass(item: Item) -> float:
    """What an item weighs if its solids have the density of wood."""
    return max(DENSITY * mass_properties(solid.geometry for solid in item.solids or item.trim)[0], 0.001)


def checked_vertices(mesh: Mesh) -> Array:
    """A mesh's vertices, if its file is within the limits."""
    path = Path(mesh.path)
    if path.is_file() and path.stat().st_size > MAX_MESH_BYTES:
        raise PyruaError(f"{path} is larger than {MAX_MESH_BYTES:,} bytes; simplify the mesh")
    vertices, faces = triangles(mesh)
    if len(faces) > MAX_TRIANGLES:
        raise PyruaError(f"{path} has over {MAX_TRIANGLES:,} triangles; simplify the mesh")
    if not np.isfinite(vertices).all():
        raise PyruaError(f"{path} has vertices that are not numbers")
    return vertices


def find_objects(folder: Path) -> list[Scan]:
    """An object for each mesh file in a folder, and for each subfolder that has one, in order of name."""
    if not folder.is_dir():
        raise PyruaError(f"the folder of objects {folder} does not exist")
    entries = sorted(entry for entry in folder.iterdir() if not entry.name.startswith("."))
    if len(entries) > MAX_SCANS:
        raise PyruaError(f"{folder} has over {MAX_SCANS:,} entries")
    masses = _read_index(folder / INDEX)
    found: dict[str, list[Path]] = {}
    for entry in entries:
        files = [entry] if entry.is_file() else [*entry.glob("*"), *entry.glob("*/*")]
        if meshes := [f for f in files if f.suffix.lower() in MESH_SUFFIXES and not f.name.startswith(".")]:
            found.setdefault(entry.stem if entry.is_file() else entry.name, []).extend(meshes)
    if not found:
        kinds = ", ".join(MESH_SUFFIXES)
        raise PyruaError(f"{folder} has no objects; give each a subfolder with a mesh in it ({kinds})")
    return [
        Scan(f"{name} object" if name in RESERVED else name, min(files, key=_rank), masses.get(name))
        for name, files in found.items()
    ]


def prepare_objects(folder: Path, on_progress: Callable[[int, int], None]) -> None:
    """Checks a folder's first objects and splits them into convex pieces, so that no episode waits."""
    scans = find_objects(folder)[:PREPARED]
    for done, scan in enumerate(scans, 1):
        scan.item()
        mesh_pieces(Mesh(str(scan.path)))
        on_progress(done, len(scans))


def _rank(path: Path) -> tuple[bool, bool, int, Path]:
    """Of an object's several files, the one that is meant to be seen."""
    preferred = path.stem.lower() in ("model", "textured")
    return (
        not preferred,
        "collision" in f"{path.parent.name}/{path.name}".lower(),
        MESH_SUFFIXES.index(path.suffix.lower()),
        path,
    )


def _read_index(path: Path) -> dict[str, float | None]:
    if not path.is_file():
        return {}
    try:
        entries = msgspec.convert(json.loads(path.read_bytes()), dict[str, Entry])
    except (OSError, ValueError, RecursionError, msgspec.ValidationError) as error:
        raise PyruaError(f'cannot read {path}: {error}; it holds {{"NAME": {{"mass_kg": 0.1}}}}') from error
    return {name: entry.mass_kg for name, entry in entries.items()}
