"""How each link looks: as its URDF says, or as its maker's meshes do."""

import hashlib
import uuid
from collections.abc import Mapping
from difflib import SequenceMatcher
from pathlib import Path

import numpy as np
from attrs import evolve

from pyrua._util.paths import home
from pyrua.body.files import write_stl
from pyrua.body.meshes import triangles
from pyrua.body.search import MeshSearch, files_under
from pyrua.body.urdf import UrdfError, read_urdf
from pyrua.errors import PyruaError
from pyrua.motion.transforms import Array
from pyrua.specs import BodySpec, Mesh, Visual

Visuals = dict[str, tuple[Visual, ...]]

FORMATS = (".stl", ".obj", ".dae", ".ply", ".glb")
STRAY = 0.05  # triangles that lie this far outside a link's own visuals are no part of it
LEAST_SIZE = 0.7  # of those visuals; a smaller mesh is a placeholder


def load_visuals(spec: BodySpec, meshes: Path | None = None) -> Visuals:
    """Each link's visuals, with absolute paths.

    `meshes` is a folder of the maker's meshes, which take the place of a link's visuals and keep its colour.
    A URDF in the folder says which file is whose; without one, files are named after their links.
    """
    own = {
        link: tuple(_anchored(visual, spec.urdf.parent) for visual in visuals)
        for link, visuals in read_urdf(spec.urdf).visuals.items()
    }
    if meshes is None:
        return own
    if not meshes.is_dir():
        raise PyruaError(f"the folder of meshes {meshes} does not exist")
    files = files_under(meshes.resolve())
    aliases = {link: [link, *map(link.removeprefix, spec.prefixes)] for link in own if own[link]}
    offered, theirs = _by_urdf(files, aliases, spec.urdf.stem) or _by_name(files), {}
    for link, names in aliases.items():
        solids = next((offered[name] for name in names if offered.get(name)), [])
        if solids and (mesh := _fitted(solids, _extent(own[link]))):
            theirs[link] = (Visual(mesh, own[link][0].color),)
    if not theirs:
        raise PyruaError(
            f"no mesh in {meshes} fits this robot; give the folder with the maker's URDF, or one with files "
            f"in metres ({', '.join(FORMATS)}) named after the links: {', '.join(aliases)}"
        )
    return own | theirs


def _anchored(visual: Visual, folder: Path) -> Visual:
    if isinstance(visual.geometry, Mesh):
        return evolve(visual, geometry=evolve(visual.geometry, path=str(folder / visual.geometry.path)))
    return visual


def _by_urdf(files: list[Path], aliases: Mapping[str, list[str]], name: str) -> dict[str, list[Mesh]]:
    """The meshes of the URDF that has most of our links and, among equals, the name most like ours."""
    offers = []
    for path in (file for file in files if file.suffix.lower() == ".urdf"):
        try:
            visuals, search = read_urdf(path).visuals, MeshSearch(path.parent)
        except UrdfError:
            continue
        offer = {
            link: [
                evolve(each.geometry, path=str(found))
                for each in visuals[link]
                if isinstance(each.geometry, Mesh) and (found := search.find(each.geometry.path).path)
            ]
            for link in visuals
        }
        count = sum(any(map(offer.get, names)) for names in aliases.values())
        offers.append(((count, SequenceMatcher(None, name, path.stem).ratio()), offer))
    (count, _), best = max(offers, key=lambda offer: offer[0], default=((0, 0.0), {}))
    return best if count else {}


def _by_name(files: list[Path]) -> dict[str, list[Mesh]]:
    best_last = sorted(files, key=lambda file: ("collision" not in file.parts, file.suffix.lower() == ".stl"))
    return {file.stem: [Mesh(str(file))] for file in best_last if file.suffix.lower() in FORMATS}


def _extent(visuals: tuple[Visual, ...]) -> Array:
    points = np.vstack([triangles(visual.geometry)[0] for visual in visuals])
    return np.array([points.min(axis=0), points.max(axis=0)])


def _fitted(solids: list[Mesh], extent: Array) -> Mesh | None:
    """The meshes as one cached file without stray fragments, unless they are not of the link's size."""
    digest = hashlib.sha256(repr((solids, extent.tolist())).encode())
    for solid in solids:
        digest.update(Path(solid.path).read_bytes())
    path = home() / "cache" / "meshes" / f"{digest.hexdigest()[:24]}.stl"
    if not path.is_file():
        corners = np.concatenate([vertices[faces] for vertices, faces in map(triangles, solids)])
        inside = ((corners > extent[0] - STRAY) & (corners < extent[1] + STRAY)).all(axis=(1, 2))
        points = corners[inside].reshape(-1, 3)
        if inside.mean() < 0.5 or np.ptp(points, axis=0).max() < LEAST_SIZE * np.ptp(extent, axis=0).max():
            return None
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(f".{uuid.uuid4().hex}")
        write_stl(draft, corners[inside])
        draft.replace(path)
    return Mesh(str(path))
