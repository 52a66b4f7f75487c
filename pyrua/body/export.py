"""Writes a body as a standard URDF, which any other tool can read."""

import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

import numpy as np
from attrs import evolve

from pyrua.body.files import file_stem, write_stl
from pyrua.body.meshes import triangles
from pyrua.body.urdf import Urdf
from pyrua.motion.transforms import apply, from_quat, to_matrix, vec3
from pyrua.specs import Body, Joint, Link, Mesh, Mimic, Pose, Shape, Visual


def write_urdf(body: Body, visuals: Mapping[str, tuple[Visual, ...]], folder: Path) -> Path:
    """Writes `robot.urdf` and `meshes/` in a folder, and returns the URDF's path."""
    (folder / "meshes").mkdir(parents=True, exist_ok=True)
    links = tuple(
        evolve(link, shapes=tuple(part for shape in link.shapes for part in _standard(shape)))
        for link in body.links
    )
    looks = {link.name: _stored(link.name, visuals.get(link.name, ()), folder) for link in links}
    mimics = _mimics(body)
    joints = tuple(evolve(joint, mimic=mimics.get(joint.name, joint.mimic)) for joint in body.joints)
    save(Urdf(body.name, links, joints, looks, {}), folder / "robot.urdf")
    return folder / "robot.urdf"


def save(urdf: Urdf, path: Path) -> None:
    """The inverse of `read_urdf`."""
    robot = Element("robot", name=urdf.name)
    for link in urdf.links:
        _write_link(robot, link, urdf.visuals.get(link.name, ()), urdf.collision_meshes.get(link.name, ()))
    for joint in urdf.joints:
        _write_joint(robot, joint)
    indent(robot)
    ElementTree(robot).write(path, encoding="utf-8", xml_declaration=True)


def _standard(shape: Shape) -> list[Shape]:
    """A capsule is no URDF shape, so it becomes a cylinder and two spheres."""
    diameter, _, length = shape.size
    if shape.kind != "capsule" or length == 0:
        return [shape]
    ends = apply(to_matrix(shape.pose), [(0, 0, -length / 2), (0, 0, length / 2)])
    spheres = [Shape("capsule", (diameter, diameter, 0.0), Pose(vec3(end))) for end in ends]
    return [evolve(shape, kind="cylinder"), *spheres]


def _stored(link: str, visuals: Sequence[Visual], folder: Path) -> tuple[Visual, ...]:
    """A link's visuals as STL files in the folder: its own files, and one for all else of each colour."""
    stored: list[Visual] = []
    loose: dict[tuple[float, float, float], list[Shape | Mesh]] = {}
    for visual in visuals:
        mesh, path = visual.geometry, f"meshes/{file_stem(link)}.{len(stored)}.stl"
        if isinstance(mesh, Mesh) and mesh.path.lower().endswith(".stl"):
            shutil.copyfile(mesh.path, folder / path)
            stored.append(Visual(evolve(mesh, path=path), visual.color))
        else:
            loose.setdefault(visual.color, []).append(mesh)
    for color, solids in loose.items():
        corners = np.vstack([vertices[faces] for vertices, faces in map(triangles, solids)])
        path = f"meshes/{file_stem(link)}.{len(stored)}.stl"
        write_stl(folder / path, corners)
        stored.append(Visual(Mesh(path), color))
    return tuple(stored)


def _mimics(body: Body) -> dict[str, Mimic]:
    mimics = {}
    for hand in (arm.hand for arm in body.arms if arm.hand and len(arm.hand.channels) == 1):
        (driver, table), *followers = hand.joints.items()
        for joint, positions in followers:
            ratio = (positions[-1] - positions[0]) / (table[-1] - table[0])
            mimics[joint] = Mimic(driver, ratio, positions[0] - ratio * table[0])
    return mimics


def _text(*values: float) -> str:
    return " ".join(f"{round(float(value), 12) + 0.0:.12g}" for value in values)


def _write_origin(parent: Element, pose: Pose) -> None:
    # Roll comes from what is left after yaw, which stays exact at a pitch of 90 degrees.
    turn = from_quat(pose.quat_xyzw)
    yaw = np.arctan2(turn[1, 0], turn[0, 0])
    c, s = np.cos(yaw), np.sin(yaw)
    forward, left = c * turn[0] + s * turn[1], c * turn[1] - s * turn[0]
    rpy = np.arctan2(-left[2], left[1]), np.arctan2(-turn[2, 0], forward[0]), yaw
    SubElement(parent, "origin", xyz=_text(*pose.position), rpy=_text(*rpy))


def _write_link(robot: Element, link: Link, visuals: Sequence[Visual], meshes: Sequence[Mesh]) -> None:
    element = SubElement(robot, "link", name=link.name)
    if link.mass:
        inertial = SubElement(element, "inertial")
        _write_origin(inertial, link.center_of_mass)
        SubElement(inertial, "mass", value=_text(link.mass))
        x, y, z = map(_text, link.inertia)
        SubElement(inertial, "inertia", ixx=x, ixy="0", ixz="0", iyy=y, iyz="0", izz=z)
    for visual in visuals:
        name = "".join(f"{round(255 * part):02x}" for part in visual.color)
        material = SubElement(_write_solid(element, "visual", visual.geometry), "material", name=name)
        SubElement(material, "color", rgba=_text(*(round(255 * part) / 255 for part in visual.color), 1))
    solids: list[Shape | Mesh] = [*link.shapes, *meshes]
    for solid in solids:
        _write_solid(element, "collision", solid)


def _write_solid(link: Element, tag: str, solid: Shape | Mesh) -> Element:
    element = SubElement(link, tag)
    _write_origin(element, solid.pose)
    geometry = SubElement(element, "geometry")
    if isinstance(solid, Mesh):
        SubElement(geometry, "mesh", filename=solid.path, scale=_text(*solid.scale))
    elif solid.kind == "box":
        SubElement(geometry, "box", size=_text(*solid.size))
    elif solid.kind == "capsule" and solid.size[2] == 0:
        SubElement(geometry, "sphere", radius=_text(solid.size[0] / 2))
    else:
        SubElement(geometry, solid.kind, radius=_text(solid.size[0] / 2), length=_text(solid.size[2]))
    return element


def _write_joint(robot: Element, joint: Joint) -> None:
    kind = "continuous" if joint.kind == "revolute" and joint.lower is None else joint.kind
    element = SubElement(robot, "joint", name=joint.name, type=kind)
    SubElement(element, "parent", link=joint.parent)
    SubElement(element, "child", link=joint.child)
    _write_origin(element, joint.origin)
    if kind == "fixed":
        return
    SubElement(element, "axis", xyz=_text(*joint.axis))
    # The format demands a velocity and an effort, and 0 is how it says that they are unknown.
    limits = {"lower": joint.lower, "upper": joint.upper}
    limits |= {"velocity": joint.velocity or 0.0, "effort": joint.effort or 0.0}
    SubElement(element, "limit", {key: _text(value) for key, value in limits.items() if value is not None})
    if mimic := joint.mimic:
        multiplier, offset = _text(mimic.multiplier), _text(mimic.offset)
        SubElement(element, "mimic", joint=mimic.joint, multiplier=multiplier, offset=offset)
