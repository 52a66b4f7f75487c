"""Robots and items as a physics engine wants them: trees of rigid segments, written as URDF."""

from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

import numpy as np
from attrs import define, evolve, field

from pyrua.body.meshes import triangles
from pyrua.motion.transforms import Array, apply, to_matrix, to_pose
from pyrua.sim.scene import Item
from pyrua.specs import Body, Joint, Link, Mesh, Shape

# Geared motors add inertia (kg m^2, kg) that a URDF leaves out. The solver converges much faster with it.
ARM_ROTOR = 0.01
HAND_ROTOR = 1e-3
LEAST_MASS = {"revolute": 0.05, "prismatic": 0.3}
LIGHTEST = 0.03  # the solver cannot pass a grip's force through less mass, and fingers would sink in


@define(eq=False)
class Segment:
    """Links that move as one. `inertia` (3, 3) is about the origin, and `moment` is mass times its centre."""

    name: str
    joint: Joint | None = None
    solids: list[tuple[Shape | Mesh, Array]] = field(factory=list)
    mass: float = 0.0
    moment: Array = field(factory=lambda: np.zeros(3))
    inertia: Array = field(factory=lambda: np.zeros((3, 3)))

    def add(self, link: Link, pose: Array) -> None:
        """Takes in a link that is fixed at `pose` in this segment."""
        frame = pose @ to_matrix(link.center_of_mass)
        turn, center = frame[:3, :3], frame[:3, 3]
        self.solids += [(shape, pose) for shape in link.shapes]
        self.mass += link.mass
        self.moment += link.mass * center
        self.inertia += turn @ np.diag(link.inertia) @ turn.T + link.mass * _point_inertia(center)


def _point_inertia(point: Array) -> Array:
    return np.asarray(point @ point * np.eye(3) - np.outer(point, point))


def robot_segments(body: Body) -> list[Segment]:
    """The robot, root first, with a segment for each joint that moves. Three more joints carry a base."""
    in_hands = {joint for arm in body.arms if arm.hand for joint in arm.hand.joints}
    in_hands |= {joint for arm in body.arms for joint in arm.digits}
    moving, root = {*in_hands, *body.space.names, *body.followers}, body.links[0].name
    segments = [Segment(root)]
    if body.base:
        x, y, yaw = body.base.channels
        segments = [
            Segment("(floor)"),
            Segment("(x)", Joint(x, "prismatic", "(floor)", "(x)", axis=(1, 0, 0)), mass=1.0),
            Segment("(y)", Joint(y, "prismatic", "(x)", "(y)", axis=(0, 1, 0)), mass=1.0),
            Segment(root, Joint(yaw, "revolute", "(y)", root)),
        ]
    placed = {root: (segments[-1], np.eye(4))}
    segments[-1].add(body.links[0], np.eye(4))
    for joint, link in zip(body.joints, body.links[1:], strict=True):
        segment, parent = placed[joint.parent]
        pose = parent @ to_matrix(joint.origin)
        if joint.kind != "fixed" and joint.name in moving:
            hinge = evolve(_freed(joint, body), parent=segment.name, origin=to_pose(pose))
            segment = Segment(link.name, hinge)
            segment.inertia += np.eye(3) * (HAND_ROTOR if joint.name in in_hands else ARM_ROTOR)
            segment.mass += max(LEAST_MASS[joint.kind] - link.mass, 0)
            segments.append(segment)
            pose = np.eye(4)
        segment.add(link, pose)
        placed[link.name] = segment, pose
    return segments


def _freed(joint: Joint, body: Body) -> Joint:
    """A geared joint goes where its leader takes it. Makers' files may give it limits that forbid that."""
    tables = {name: table for arm in body.arms if arm.hand for name, table in arm.hand.joints.items()}
    if joint.name in body.followers or joint.lower is None or joint.upper is None:
        return evolve(joint, lower=None, upper=None)
    ends = joint.lower, joint.upper, *tables.get(joint.name, ())
    return evolve(joint, lower=min(ends), upper=max(ends))


def item_segments(item: Item) -> list[Segment]:
    """An item, with the inertia of a box of its size, and before it the anchor of its mount."""
    squares, mass = np.ptp(item.vertices, axis=0) ** 2, item.mass and max(item.mass, LIGHTEST)
    segment = Segment("item", solids=[(solid.geometry, np.eye(4)) for solid in item.solids], mass=mass)
    segment.inertia = np.diag(squares.sum() - squares) * mass / 12
    if item.mount is None:
        return [segment]
    segment.joint = Joint(
        "mount", item.mount.kind, "anchor", "item", axis=item.mount.axis, lower=0.0, upper=item.mount.travel
    )
    return [Segment("anchor"), segment]


def write_urdf(segments: list[Segment], folder: Path) -> Path:
    """Writes a URDF and its meshes. Links and joints are named by their segment's index."""
    robot, numbers = Element("robot", name="model"), {s.name: str(i) for i, s in enumerate(segments)}
    for segment in segments:
        link = SubElement(robot, "link", name=numbers[segment.name])
        _write_inertial(link, segment)
        for index, (solid, pose) in enumerate(segment.solids):
            collision = SubElement(link, "collision")
            if isinstance(solid, Mesh):
                _write_mesh(collision, solid, pose, folder / f"{numbers[segment.name]}-{index}.obj")
                if segment.mass == 0:
                    collision.set("concave", "yes")
            else:
                _write_shape(collision, solid, pose)
        if segment.joint:
            _write_joint(robot, segment.joint, numbers)
    indent(robot)  # the engine misreads very long lines
    ElementTree(robot).write(folder / "model.urdf")
    return folder / "model.urdf"


def _text(*values: float) -> str:
    return " ".join(repr(float(value)) for value in values)


def _write_origin(parent: Element, pose: Array) -> None:
    # Roll comes from what is left after yaw, which stays exact at a pitch of 90 degrees.
    yaw = np.arctan2(pose[1, 0], pose[0, 0])
    c, s = np.cos(yaw), np.sin(yaw)
    forward, left = c * pose[0] + s * pose[1], c * pose[1] - s * pose[0]
    rpy = np.arctan2(-left[2], left[1]), np.arctan2(-pose[2, 0], forward[0]), yaw
    SubElement(parent, "origin", xyz=_text(*pose[:3, 3]), rpy=_text(*rpy))


def _write_inertial(link: Element, segment: Segment) -> None:
    center = segment.moment / (segment.mass or 1.0)
    inertia = segment.inertia - segment.mass * _point_inertia(center)
    inertial = SubElement(link, "inertial")
    SubElement(inertial, "origin", xyz=_text(*center))
    SubElement(inertial, "mass", value=_text(segment.mass))
    terms = {f"i{'xyz'[i]}{'xyz'[j]}": _text(inertia[i, j]) for i in range(3) for j in range(i, 3)}
    SubElement(inertial, "inertia", terms)


def _write_shape(collision: Element, shape: Shape, pose: Array) -> None:
    _write_origin(collision, pose @ to_matrix(shape.pose))
    geometry, radius = SubElement(collision, "geometry"), _text(shape.size[0] / 2)
    if shape.kind == "box":
        SubElement(geometry, "box", size=_text(*shape.size))
    elif shape.size[2] == 0:
        SubElement(geometry, "sphere", radius=radius)
    else:
        SubElement(geometry, shape.kind, radius=radius, length=_text(shape.size[2]))


def _write_mesh(collision: Element, mesh: Mesh, pose: Array, path: Path) -> None:
    vertices, faces = triangles(mesh)
    with path.open("w") as file:
        np.savetxt(file, apply(pose, vertices), "v %.6f %.6f %.6f")
        np.savetxt(file, faces + 1, "f %d %d %d")
    SubElement(SubElement(collision, "geometry"), "mesh", filename=path.name)


def _write_joint(robot: Element, joint: Joint, numbers: dict[str, str]) -> None:
    element = SubElement(robot, "joint", name=numbers[joint.child], type=joint.kind)
    SubElement(element, "parent", link=numbers[joint.parent])
    SubElement(element, "child", link=numbers[joint.child])
    _write_origin(element, to_matrix(joint.origin))
    SubElement(element, "axis", xyz=_text(*joint.axis))
    lower, upper = (1, -1) if joint.lower is None or joint.upper is None else (joint.lower, joint.upper)
    SubElement(element, "limit", lower=_text(lower), upper=_text(upper), effort="0", velocity="0")
