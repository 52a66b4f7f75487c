"""Finds, scales and thins a maker's meshes, and stands in for those that are missing."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np
from attrs import evolve, frozen

from pyrua.body.files import file_stem, write_stl
from pyrua.body.meshes import triangles
from pyrua.body.scaffold.choices import Choices, ImportReport, some
from pyrua.body.scaffold.fitting import enclose, sample
from pyrua.body.scaffold.thinning import thinned
from pyrua.body.scaffold.tree import Tree
from pyrua.body.search import MeshSearch
from pyrua.body.urdf import GREY
from pyrua.errors import PyruaError
from pyrua.motion.transforms import Array, apply, to_matrix, vec3
from pyrua.specs import Mesh, Shape, Vec3, Visual

MAX_MESH_BYTES = 100_000_000
FACES, FINE_FACES = 80_000, 40_000  # for the looks of a whole robot, and for fitting shapes to one mesh
MARKER = 0.021  # the size of a dot, at most
UNITS = (1e3, 0.0254, 0.01, 1e-3)
Y_UP = np.array([(1, 0, 0), (0, 0, 1), (0, -1, 0)])  # glTF's axes to a URDF's


@frozen(eq=False)
class LinkGeometry:
    """What a link is made of: `shapes` that are ready, and `corners` (n, 3, 3) that shapes must enclose."""

    shapes: tuple[Shape, ...]
    corners: Array
    looks: list[tuple[Shape | Array, Vec3]]

    @property
    def whole(self) -> Array:
        return _joined([self.corners, *map(_corners, self.shapes)])

    def as_drawn(self) -> "LinkGeometry":
        """The same link, made of its visuals."""
        parts = (_corners(solid) if isinstance(solid, Shape) else solid for solid, _ in self.looks)
        return LinkGeometry((), _joined(parts), self.looks)


def load_surfaces(
    tree: Tree, folder: Path, choices: Choices, report: ImportReport
) -> dict[str, LinkGeometry]:
    urdf = tree.urdf
    drawn = {link: [each.geometry for each in visuals] for link, visuals in urdf.visuals.items()}
    named = {
        link: [each for each in (*drawn[link], *urdf.collision_meshes[link]) if isinstance(each, Mesh)]
        for link in tree.paths
    }
    files = _read(named, MeshSearch(folder, choices.packages), report)
    factors = _units(tree, named, files, choices, report)

    def placed(mesh: Mesh) -> Array:
        corners = files[mesh.path] * mesh.scale * factors.get((mesh.path, mesh.scale), 1.0)
        return apply(to_matrix(mesh.pose), corners[:, :: 1 if np.prod(mesh.scale) > 0 else -1])

    surfaces = {}
    from_looks = []
    from_joints = []
    markers = _markers(tree)
    if markers:
        report.repaired.append(f"left out the small visuals that only mark {some(markers)}")
    for link in urdf.links:
        name = link.name
        solids = urdf.collision_meshes[link.name]
        if name in markers:
            surfaces[name] = LinkGeometry((), _joined([]), [])
            continue
        looks: list[tuple[Shape | Array, Vec3]] = [
            (placed(each.geometry) if isinstance(each.geometry, Mesh) else each.geometry, _lit(each.color))
            for each in urdf.visuals[name]
            if isinstance(each.geometry, Shape) or each.geometry.path in files
        ]
        shapes = tuple(shape for shape in link.shapes if shape.size[0] > 0 and max(shape.size) > 1e-3)
        parts = [placed(mesh) for mesh in solids if mesh.path in files]
        lost = len(parts) < len(solids)
        if looks and (lost or not (link.shapes or solids)):
            parts += [_corners(solid) if isinstance(solid, Shape) else solid for solid, _ in looks]
            from_looks.append(name)
        elif lost or (not shapes and not parts and (named[name] or _bare(tree, name))):
            shapes += (_stand_in(tree, name),)
            from_joints.append(name)
        if not looks or any(isinstance(each, Mesh) and each.path not in files for each in drawn[name]):
            color = next((each.color for each in urdf.visuals[name]), GREY)
            if drawn[name] or not looks:
                looks += [(part, color) for part in parts]
                looks += [(shape, color) for shape in shapes]
        surfaces[name] = LinkGeometry(shapes, _joined(parts), looks)
    for links, source in (from_looks, "their visuals"), (from_joints, "where their joints are"):
        if links:
            report.estimates.append(f"the collision shapes of {some(links)} are estimated from {source}")
    return surfaces


def point_clouds(surfaces: Mapping[str, LinkGeometry]) -> dict[str, Array]:
    """Points on each link that has a surface."""
    wholes = {link: whole for link, each in surfaces.items() if len(whole := each.whole)}
    return {
        link: np.vstack([sample(whole, 3000), whole[:: len(whole) // 1000 + 1].reshape(-1, 3)])
        for link, whole in wholes.items()
    }


def _markers(tree: Tree) -> list[str]:
    """Frames that are drawn as a dot and collide with nothing, such as a tool centre between the fingers."""
    urdf = tree.urdf
    solid = {link.name for link in urdf.links if link.shapes or urdf.collision_meshes[link.name]}
    frames = (joint.child for joint in urdf.joints if joint.kind == "fixed" and joint.child not in solid)
    return [
        link
        for link in frames
        if solid
        and (drawn := [each.geometry for each in urdf.visuals[link]])
        and all(isinstance(each, Shape) and max(each.size) <= MARKER for each in drawn)
    ]


def _lit(color: Vec3) -> Vec3:
    """Pure black shows no shape."""
    return vec3(np.clip(color, 0.15, 1.0)) if max(color) < 0.15 else vec3(np.clip(color, 0.0, 1.0))


def _read(named: dict[str, list[Mesh]], search: MeshSearch, report: ImportReport) -> dict[str, Array]:
    """The triangles (n, 3, 3) of each mesh that can be had, by its path as written."""
    files = {}
    moved = []
    missing = []
    searched = list[Path]()
    for written in dict.fromkeys(mesh.path for meshes in named.values() for mesh in meshes):
        found = search.find(written)
        if found.path is None:
            missing.append(written)
            searched += found.searched
            continue
        try:
            if found.path.stat().st_size > MAX_MESH_BYTES:
                raise PyruaError(f"{found.path} is larger than the limit of {MAX_MESH_BYTES:,} bytes")
            vertices, faces = triangles.__wrapped__(Mesh(str(found.path)))
        except PyruaError as error:
            report.warnings.append(str(error))
            continue
        corners = vertices[faces] @ (Y_UP if found.path.suffix.lower() in (".glb", ".gltf") else np.eye(3))
        corners = corners[np.isfinite(corners).all(axis=(1, 2))]
        if len(corners) and np.ptp(corners, axis=(0, 1)).max() > 0:
            files[written] = thinned(corners, FINE_FACES)
        if not found.as_written:
            moved.append(f"{written} as {found.path}")
    if moved:
        report.repaired.append(f"found {len(moved)} meshes by the ends of their paths: {some(moved, 2)}")
    if missing:
        report.warnings.append(
            f"missing meshes: {some(missing, 4)}; looked in {some([*map(str, dict.fromkeys(searched))])}, "
            "and for packages beside the parent folders and on ROS_PACKAGE_PATH and AMENT_PREFIX_PATH; "
            "--package NAME=FOLDER says where one is"
        )
    return files


def _units(
    tree: Tree, named: dict[str, list[Mesh]], files: dict[str, Array], choices: Choices, report: ImportReport
) -> dict[tuple[str, Vec3], float]:
    """A further scale for each mesh whose size does not fit the length of its link."""
    sizes = {}
    ratios = {}
    for link, meshes in named.items():
        length = max(float(np.linalg.norm(_joints_on(tree, link), axis=1).max()), 0.15 * tree.span)
        for mesh in (mesh for mesh in meshes if mesh.path in files):
            key = mesh.path, mesh.scale
            sizes[key] = np.abs(np.ptp(files[mesh.path], axis=(0, 1)) * mesh.scale).max() + 1e-12
            ratios[key] = sizes[key] / length
    if choices.mesh_scale is not None:
        return dict.fromkeys(sizes, choices.mesh_scale)
    typical = np.median([*ratios.values()] or [1.0])
    factors = dict[tuple[str, Vec3], float]()
    large = [
        key for key in sizes if (ratios[key] > 3 if typical > 12 else ratios[key] > 12 and sizes[key] > 4)
    ]
    for keys in large, [key for key in sizes if sizes[key] < 1e-3 * min(tree.span, 1)]:
        if keys:
            ratio = np.median([ratios[key] for key in keys])
            factor = min(UNITS, key=lambda unit: abs(np.log(ratio * unit)) - (unit == 1e-3))
            factors |= dict.fromkeys(keys, factor)
            names = some([path for path, _ in keys], 3)
            report.repaired.append(f"scaled {names} by {factor:g} to the size of their links (--mesh-scale)")
    return factors


def _joints_on(tree: Tree, link: str) -> Array:
    """A link's own origin and those of its children (n, 3)."""
    return np.array([(0, 0, 0), *(each.origin.position for each in tree.urdf.joints if each.parent == link)])


def _bare(tree: Tree, link: str) -> bool:
    """Whether a link has a length, and nothing that is fixed to it has any geometry."""
    urdf = tree.urdf
    path = tree.paths[link]
    group = [each for each in urdf.links if tree.paths[each.name] == path]
    if any(each.shapes or urdf.visuals[each.name] or urdf.collision_meshes[each.name] for each in group):
        return False
    nothing = not any(each.shapes or urdf.visuals[each.name] for each in urdf.links)
    return bool(path) and (np.ptp(_joints_on(tree, link), axis=0).max() > 0.05 or nothing)


def _stand_in(tree: Tree, link: str) -> Shape:
    """A box around a link's joints, the thicker the longer it is."""
    points = _joints_on(tree, link).astype(float)
    for joint in tree.moving.values():
        travel = (joint.upper or 0.0) - (joint.lower or 0.0)
        if joint.child == link and joint.kind == "prismatic" and tree.after(joint.name) and travel < 0.2:
            points = np.vstack([points, np.multiply(joint.axis, -travel)])  # a section of a telescope
    box = enclose(points, np.eye(3), round_too=False)
    thickness = np.clip(0.12 * max(box.size), 0.016, 0.08)
    return evolve(box, size=vec3(np.add(box.size, thickness)))


def _corners(shape: Shape) -> Array:
    vertices, faces = triangles(shape)
    return vertices[faces]


def _joined(parts: Iterable[Array]) -> Array:
    return np.concatenate([np.zeros((0, 3, 3)), *parts])


def write_looks(surfaces: dict[str, LinkGeometry], folder: Path) -> dict[str, tuple[Visual, ...]]:
    """Writes each link's meshes as thinned STL files in `meshes/`, one for each colour."""
    (folder / "meshes").mkdir(parents=True)
    most = int(np.clip(FACES / max(sum(bool(each.looks) for each in surfaces.values()), 1), 1500, 8000))
    visuals = {}
    for link, surface in surfaces.items():
        found = [Visual(solid, color) for solid, color in surface.looks if isinstance(solid, Shape)]
        meshes = [(solid, color) for solid, color in surface.looks if not isinstance(solid, Shape)]
        for index, color in enumerate(dict.fromkeys(color for _, color in meshes)):
            path = f"meshes/{file_stem(link)}.{index}.stl"
            write_stl(folder / path, thinned(_joined(m for m, c in meshes if c == color), most))
            found.append(Visual(Mesh(path), color))
        visuals[link] = tuple(found)
    return visuals
