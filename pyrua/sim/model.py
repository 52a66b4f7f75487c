"""Robots and items as a physics engine wants them: trees of rigid segments, made of convex solids."""

import numpy as np
from attrs import define, evolve, field, frozen

from pyrua.motion.transforms import Array, inverse, to_matrix, to_pose, transform, vec3
from pyrua.sim.convex import Hull, convex_solids
from pyrua.sim.inertia import mass_properties, point_inertia
from pyrua.sim.scene import Item, Scene
from pyrua.specs import Body, Joint, Link, Pose, Shape, Vec3


@define(eq=False)
class Segment:
    """Links that move as one. `inertia` (3, 3) is about the origin, and `moment` is mass times its centre."""

    name: str
    joint: Joint | None = None
    solids: list[Shape | Hull] = field(factory=list)
    mass: float = 0.0
    moment: Array = field(factory=lambda: np.zeros(3))
    inertia: Array = field(factory=lambda: np.zeros((3, 3)))

    def add(self, link: Link, pose: Array) -> None:
        """Takes in a link that is fixed at `pose` in this segment."""
        frame = pose @ to_matrix(link.center_of_mass)
        turn = frame[:3, :3]
        self.solids += [evolve(shape, pose=to_pose(pose @ to_matrix(shape.pose))) for shape in link.shapes]
        self.add_mass(link.mass, frame[:3, 3], turn @ np.diag(link.inertia) @ turn.T)

    def add_mass(self, mass: float, center: Array, inertia: Array) -> None:
        """`inertia` (3, 3) is about `center`."""
        self.mass += mass
        self.moment += mass * center
        self.inertia += inertia + mass * point_inertia(center)

    def inertial(self) -> tuple[Pose, Vec3]:
        """The centre of mass with the principal axes, and the moments about them."""
        center = self.moment / (self.mass or 1.0)
        moments, axes = np.linalg.eigh(self.inertia - self.mass * point_inertia(center))
        return to_pose(transform(center, axes * np.linalg.det(axes))), vec3(np.maximum(moments, 0))


@frozen(eq=False)
class Assembly:
    """Items that are mounted on each other, as a tree of segments with its root at `pose`.

    Segments are named after `items`, but for the anchor of an item that is mounted on the world.
    """

    segments: list[Segment]
    items: dict[str, Item]
    pose: Pose

    @property
    def free(self) -> bool:
        return self.segments[0].mass > 0


def robot_segments(body: Body) -> list[Segment]:
    """The robot, root first, with a segment for each joint that moves. Three more joints carry a base."""
    in_hands = {joint for arm in body.arms if arm.hand for joint in arm.hand.joints}
    moving = {*in_hands, *body.space.names, *body.followers}
    root = body.links[0].name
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


def assemblies(scene: Scene) -> list[Assembly]:
    """The items that collide. Every joint is named after the item that it carries."""
    owners: dict[str, Assembly] = {}
    for item in scene.items:
        mount = item.mount
        if mount and mount.parent:
            owner = owners[mount.parent]
            parent = owner.items[mount.parent]
            origin = to_pose(inverse(to_matrix(parent.pose)) @ to_matrix(item.pose))
        elif mount:
            owner = Assembly([Segment(f"(anchor of {item.name})")], {}, item.pose)
            origin = Pose()
        else:
            owner = Assembly([], {}, item.pose)
        segment = _item_segment(item)
        if mount:
            above = mount.parent or owner.segments[0].name
            segment.joint = Joint(
                item.name, mount.kind, above, item.name, origin, mount.axis, mount.lower, mount.travel
            )
        owner.segments.append(segment)
        owner.items[item.name] = item
        owners[item.name] = owner
    return [each for each in dict.fromkeys(owners.values()) if any(s.solids or s.mass for s in each.segments)]


def _item_segment(item: Item) -> Segment:
    geometries = [solid.geometry for solid in item.solids]
    segment = Segment(item.name, solids=[piece for each in geometries for piece in convex_solids(each)])
    if item.inertial:
        segment.add(Link(item.name, (), item.mass, *item.inertial), np.eye(4))
    elif item.mass:
        _, center, inertia = mass_properties(geometries or [solid.geometry for solid in item.trim])
        segment.add_mass(item.mass, center, item.mass * inertia)
    return segment
