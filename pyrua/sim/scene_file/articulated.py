"""From a URDF's tree of links to items that are mounted on each other."""

from pathlib import Path

import numpy as np
from attrs import define, evolve, field

from pyrua.body.search import MeshSearch
from pyrua.body.textures import file_textures
from pyrua.body.urdf import GREY, Urdf
from pyrua.motion.transforms import Array, to_matrix, to_pose, transform, vec3
from pyrua.sim.model import Segment
from pyrua.sim.scans import checked_vertices, usual_mass
from pyrua.sim.scene import Item, Mount, Solid
from pyrua.specs import Link, Mesh, Pose, Shape, Vec3

JOINT_FRICTION = {"revolute": 0.05, "prismatic": 1.0}  # N m and N
ENDLESS = 100.0  # the travel either way of a joint that has no limits
SPECK = Solid(Shape("box", (1e-4, 1e-4, 1e-4)))  # stands for a link that has no geometry


@define
class _Group:
    """Links that move as one, at `pose` (4, 4) in the root's frame."""

    name: str
    pose: Array
    mount: Mount | None = None
    solids: list[Solid] = field(factory=list)
    trim: list[Solid] = field(factory=list)
    segment: Segment = field(factory=lambda: Segment(""))

    def item(self) -> Item:
        """A link with no collision geometry collides as it looks, and one with no mass has the usual."""
        item = Item(self.name, tuple(self.solids), to_pose(self.pose), self.segment.mass, mount=self.mount)
        if self.solids and self.trim:
            item = evolve(item, trim=tuple(self.trim), solids_drawn=False)
        elif not self.solids:
            item = evolve(item, solids=tuple(self.trim), trim=() if self.trim else (SPECK,))
        center, moments = self.segment.inertial()
        if item.mass and min(moments) > 0:
            return evolve(item, inertial=(center, moments))
        return item if item.mass or not self.mount else evolve(item, mass=usual_mass(item))


def articulated_items(
    name: str, model: Urdf, meshes: MeshSearch, scale: float, friction: float | None
) -> list[Item]:
    """The root, which has that `name`, and an item "NAME JOINT" for each joint that moves."""

    def scaled(pose: Pose) -> Array:
        return to_matrix(evolve(pose, position=vec3(np.multiply(pose.position, scale))))

    def solid(geometry: Shape | Mesh, color: Vec3, frame: Array) -> Solid:
        pose = to_pose(frame @ scaled(geometry.pose))
        if isinstance(geometry, Shape):
            return Solid(Shape(geometry.kind, vec3(np.multiply(geometry.size, scale)), pose), color)
        path = Path(geometry.path) if Path(geometry.path).is_file() else meshes.find(geometry.path).path
        if path is None:
            raise ValueError(f"its mesh {geometry.path} is not found")
        mesh = Mesh(str(path.absolute()), vec3(np.multiply(geometry.scale, scale)), pose)
        checked_vertices(mesh)
        textured = any(texture.image.shape[0] > 1 for texture in file_textures(mesh.path))
        return Solid(mesh, None if textured or color == GREY else color)

    def add(group: _Group, link: Link, frame: Array) -> None:
        collisions: list[Shape | Mesh] = [*link.shapes, *model.collision_meshes.get(link.name, ())]
        group.solids += [solid(each, GREY, frame) for each in collisions]
        group.trim += [solid(each.geometry, each.color, frame) for each in model.visuals.get(link.name, ())]
        inertia = vec3(np.multiply(link.inertia, scale**2))
        group.segment.add(Link("", (), link.mass, to_pose(scaled(link.center_of_mass)), inertia), frame)
        placed[link.name] = group, frame

    groups = [_Group(name, transform())]
    placed: dict[str, tuple[_Group, Array]] = {}
    add(groups[0], model.links[0], transform())
    for joint, link in zip(model.joints, model.links[1:], strict=True):
        group, frame = placed[joint.parent]
        frame = frame @ scaled(joint.origin)
        if joint.kind == "fixed":
            add(group, link, frame)
            continue
        stretch = scale if joint.kind == "prismatic" else 1.0
        lower = -ENDLESS if joint.lower is None else stretch * joint.lower
        upper = ENDLESS if joint.upper is None else stretch * joint.upper
        if not lower <= 0 <= upper:
            raise ValueError(
                f"the limits of its joint {joint.name!r} must take in 0, which is where it starts"
            )
        brake = JOINT_FRICTION[joint.kind] if friction is None else friction
        mount = Mount(joint.kind, joint.axis, upper, brake, lower, group.name)
        groups.append(_Group(f"{name} {joint.name}", group.pose @ frame, mount))
        add(groups[-1], link, transform())
    return [group.item() for group in groups]
