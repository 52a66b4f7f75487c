"""A robot and a scene as MJCF, in the part of the format that MuJoCo 3.3 and later share."""

from collections.abc import Iterable
from xml.etree.ElementTree import Element, SubElement, tostring

from pyrua.sim.convex import Hull
from pyrua.sim.engines.base import (
    FLOOR,
    GRAVITY,
    ROBOT_FRICTION,
    ROLLING_FRICTION,
    SPINNING_FRICTION,
    RobotModel,
)
from pyrua.sim.model import Assembly, Segment, assemblies
from pyrua.sim.scene import Item, Scene
from pyrua.specs import Pose, Shape

IMPEDANCE = 0.95
# MuJoCo makes a contact as soft as its bodies are light. Every body is given this inverse mass (1/kg) for
# that purpose, so that a grip sinks no further into 5 g than into 1 kg.
CONTACT_INVERSE_MASS = 1.0
SOFT_DAMPING = 20.0  # N s/m
STIFF = "0.9999 0.9999 0.001"  # the impedance of gears, joint limits and joint friction
GEAR_ARMATURE = {"revolute": 1e-4, "prismatic": 0.02}
# Collision groups. An item with a latch has a group of its own after these, so that it can leave a pair.
GROUND, FIXED, FREE, ROBOT, LATCHED = 1, 2, 4, 8, 16
EVERYTHING = 2**31 - 1


def robot_name(name: str) -> str:
    return f"robot/{name}"


def item_name(name: str) -> str:
    return f"item/{name}"


def latch_groups(scene: Scene) -> dict[str, int]:
    names = dict.fromkeys(name for latch in scene.latches for name in (latch.upper, latch.lower))
    return {name: LATCHED << (index % 26) for index, name in enumerate(names)}


def write_mjcf(robot: RobotModel, scene: Scene, step: float) -> str:
    """Actuators are in the order of the robot's servos; the engine sets their gains."""
    writer = _Writer(scene, step)
    writer.add_robot(robot)
    for assembly in assemblies(scene):
        writer.add_assembly(assembly)
    for latch in scene.latches:
        pair = {"body1": item_name(latch.lower), "body2": item_name(latch.upper)}
        SubElement(writer.equality, "weld", pair, name=" on ".join(pair.values()), active="false")
    return tostring(writer.root, encoding="unicode")


def _text(values: Iterable[float]) -> str:
    return " ".join(f"{value:.10g}" for value in values)


def _placed(pose: Pose) -> dict[str, str]:
    x, y, z, w = pose.quat_xyzw
    return {"pos": _text(pose.position), "quat": _text((w, x, y, z))}


class _Writer:
    def __init__(self, scene: Scene, step: float) -> None:
        self.root = Element("mujoco")
        bounds = {"boundmass": "1e-4", "boundinertia": "1e-9", "balanceinertia": "true"}
        SubElement(self.root, "compiler", bounds, angle="radian", inertiafromgeom="false")
        solver = {"cone": "elliptic", "impratio": "10", "tolerance": "1e-7", "iterations": "30"}
        option = SubElement(self.root, "option", solver, timestep=repr(step), gravity=f"0 0 {-GRAVITY}")
        SubElement(option, "flag", multiccd="enable")
        SubElement(self.root, "size", memory="256M")
        default = SubElement(self.root, "default")
        quick = f"{2 * step} 1"  # the shortest time constant that is stable
        SubElement(default, "geom", solref=quick, solimp=f"{IMPEDANCE} {IMPEDANCE} 0.001", condim="6")
        friction = {"solreffriction": quick, "solimpfriction": STIFF}
        SubElement(default, "joint", friction, solreflimit=quick, solimplimit=STIFF)
        SubElement(default, "equality", solref=quick, solimp=STIFF)
        self.asset = SubElement(self.root, "asset")
        self.world = SubElement(self.root, "worldbody")
        self.contact = SubElement(self.root, "contact")
        self.equality = SubElement(self.root, "equality")
        self.actuator = SubElement(self.root, "actuator")
        self._latched = latch_groups(scene)
        # Of two surfaces, the one with the higher priority sets the friction.
        self._frictions = sorted({ROBOT_FRICTION, *(item.friction for item in scene.items)}, reverse=True)

    def add_robot(self, robot: RobotModel) -> None:
        bodies: dict[str, Element] = {}
        for segment in robot.segments:
            joint = segment.joint
            meets = EVERYTHING & ~ROBOT & ~(GROUND if segment.name in robot.grounded else 0)
            surface = self._surface(ROBOT_FRICTION) | {"contype": str(ROBOT), "conaffinity": str(meets)}
            parent = bodies[joint.parent] if joint else self.world
            body = self._body(parent, robot_name(segment.name), segment, Pose(), surface)
            body.set("gravcomp", "1")
            bodies[segment.name] = body
            if joint:
                armature = GEAR_ARMATURE[joint.kind]
                body[0].attrib |= {"name": robot_name(joint.name), "armature": repr(armature)}
        for follower, gear in robot.gears.items():
            pair = {"joint1": robot_name(follower), "joint2": robot_name(gear.joint)}
            SubElement(self.equality, "joint", pair, polycoef=_text((gear.offset, gear.multiplier, 0, 0, 0)))
        for name in robot.servos:
            kinds = {"dyntype": "integrator", "biastype": "affine"}
            SubElement(self.actuator, "general", kinds, joint=robot_name(name), forcerange="-1 1")

    def add_assembly(self, assembly: Assembly) -> None:
        bodies: dict[str, Element] = {}
        for segment in assembly.segments:
            item = assembly.items.get(segment.name)
            name = item_name(segment.name)
            surface = self._item_surface(item, assembly.free) if item else {}
            parent = bodies[segment.joint.parent] if segment.joint else self.world
            body = self._body(parent, name, segment, assembly.pose, surface)
            for other in bodies:
                SubElement(self.contact, "exclude", body1=item_name(other), body2=name)
            bodies[segment.name] = body
            if item and item.mount:
                body[0].attrib |= {"name": name, "frictionloss": repr(float(item.mount.friction))}
            elif assembly.free:
                SubElement(body, "freejoint")

    def _surface(self, friction: float) -> dict[str, str]:
        spinning = min(friction, 1.0) * SPINNING_FRICTION
        coefficients = _text((friction, spinning, min(ROLLING_FRICTION, spinning)))
        return {"friction": coefficients, "priority": str(self._frictions.index(friction))}

    def _item_surface(self, item: Item, free: bool) -> dict[str, str]:
        surface = self._surface(item.friction)
        if free:
            group = self._latched.get(item.name, FREE)
            surface |= {"contype": str(group), "conaffinity": str(EVERYTHING)}
        else:
            surface |= {"contype": str(GROUND if item.name == FLOOR else FIXED), "conaffinity": "0"}
        if item.stiffness:
            per_mass = 2 * CONTACT_INVERSE_MASS * (1 - IMPEDANCE)
            surface["solref"] = _text((-item.stiffness * per_mass, -SOFT_DAMPING * per_mass))
            surface["priority"] = str(len(self._frictions))
        return surface

    def _body(
        self, parent: Element, name: str, segment: Segment, root: Pose, surface: dict[str, str]
    ) -> Element:
        """A body, whose first child is its joint if it has one. Without one it is at `root`."""
        joint = segment.joint
        body = SubElement(parent, "body", _placed(joint.origin if joint else root), name=name)
        if joint:
            kind = "hinge" if joint.kind == "revolute" else "slide"
            element = SubElement(body, "joint", type=kind, axis=_text(joint.axis))
            if joint.lower is not None and joint.upper is not None:
                element.set("range", _text((joint.lower, max(joint.upper, joint.lower + 1e-6))))
        center, moments = segment.inertial()
        SubElement(body, "inertial", _placed(center), mass=_text([segment.mass]), diaginertia=_text(moments))
        for solid in segment.solids:
            SubElement(body, "geom", surface | self._geometry(solid))
        return body

    def _geometry(self, solid: Shape | Hull) -> dict[str, str]:
        if isinstance(solid, Hull):
            name = str(len(self.asset))
            SubElement(self.asset, "mesh", name=name, inertia="shell", vertex=_text(solid.points.ravel()))
            return {"type": "mesh", "mesh": name}
        x, y, z = (max(extent / 2, 1e-5) for extent in solid.size)
        if solid.kind == "box":
            return _placed(solid.pose) | {"type": "box", "size": _text((x, y, z))}
        kind = "sphere" if solid.kind == "capsule" and solid.size[2] == 0 else solid.kind
        return _placed(solid.pose) | {"type": kind, "size": _text((x, z))}
