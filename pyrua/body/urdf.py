"""Reads a URDF into plain data, and refuses one that is not a single tree of links."""

import json
import math
import re
from collections import Counter
from pathlib import Path
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

import numpy as np
from attrs import frozen

from pyrua.errors import PyruaError
from pyrua.motion.transforms import to_matrix, to_pose, unit, vec3
from pyrua.specs import Joint, Link, Mesh, Mimic, Pose, Shape, Vec3, Visual

GREY = (0.7, 0.7, 0.72)
MAX_BYTES, MAX_NESTING, MAX_LINKS, MAX_NAME = 10_000_000, 100, 500, 200
LARGEST = 1e9  # of any number. A joint's limit may be more, or infinite, and is cut to this


class UrdfError(PyruaError):
    """A robot description that cannot be used."""


@frozen
class Urdf:
    """A robot's tree, in the order of a `Body`. Meshes have their paths as written.

    A link's `shapes` are its collision primitives; its collision meshes are in `collision_meshes`.
    """

    name: str
    links: tuple[Link, ...]
    joints: tuple[Joint, ...]
    visuals: dict[str, tuple[Visual, ...]]
    collision_meshes: dict[str, tuple[Mesh, ...]]


def read_urdf(path: Path) -> Urdf:
    try:
        return parse_urdf(parse_xml(read_text(path)))
    except UrdfError as error:
        raise UrdfError(f"cannot read {path}: {error}") from error


def read_text(path: Path) -> str:
    """An XML file's text, without its declaration, which editors leave unchanged when they re-encode."""
    if not path.is_file():
        raise UrdfError("it is not a file")
    try:
        if (size := path.stat().st_size) > MAX_BYTES:
            raise UrdfError(f"it has {size:,} bytes, and the limit is {MAX_BYTES:,}")
        data = path.read_bytes()
        declared = re.match(rb"\s*<\?xml[^>]*encoding=[\"'](?!(?i:utf))([\w-]+)", data)
        text = data.decode(declared[1].decode() if declared else json.detect_encoding(data))
    except OSError as error:
        raise UrdfError(error.strerror) from error
    except (UnicodeError, LookupError) as error:
        raise UrdfError(f"{error}; save it as UTF-8") from error
    return re.sub(r"^(\s*)<\?xml[^>]*>", r"\1", text)


def parse_xml(text: str) -> Element:
    """The root element. Prefixes stay part of the tags, since makers seldom declare them."""
    parser, builder, depth = expat.ParserCreate(), TreeBuilder(), 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        if (depth := depth + 1) > MAX_NESTING:
            raise UrdfError(f"its elements nest deeper than the limit of {MAX_NESTING}")
        builder.start(tag, attributes)

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(tag)

    def refuse(name: str, *_: object) -> None:
        raise UrdfError(f"it declares the XML entity {name!r}; entities can expand without end, so remove it")

    parser.StartElementHandler, parser.EndElementHandler, parser.EntityDeclHandler = start, end, refuse
    try:
        parser.Parse(text, True)
    except expat.ExpatError as error:
        raise UrdfError(f"its XML is broken: {error}") from error
    return builder.close()


def parse_urdf(robot: Element) -> Urdf:
    if robot.tag != "robot":
        raise UrdfError(f"its root element is <{robot.tag}>, and a URDF's is <robot>")
    for tag in "link", "joint":
        if (count := len(robot.findall(tag))) > MAX_LINKS:
            raise UrdfError(f"it has {count} {tag}s, and the limit is {MAX_LINKS}")
    colors = {
        material.get("name"): vec3(_numbers(color, "rgba", 4)[:3])
        for material in robot.iter("material")
        if (color := material.find("color")) is not None
    }
    links, visuals, meshes, joints = [], {}, {}, []
    for element in robot:
        name = element.get("name", "")
        if len(name) > MAX_NAME:
            raise UrdfError(f"the name {name[:40]!r}... is longer than the limit of {MAX_NAME} characters")
        try:
            if element.tag == "link":
                solids = [_geometry(collision) for collision in element.findall("collision")]
                links.append(_link(element, tuple(each for each in solids if isinstance(each, Shape))))
                meshes[name] = tuple(each for each in solids if isinstance(each, Mesh))
                visuals[name] = tuple(_visual(visual, colors) for visual in element.findall("visual"))
            elif element.tag == "joint":
                joints.append(_joint(element))
        except UrdfError as error:
            raise UrdfError(f"{element.tag} {name!r}: {error}") from None
    return Urdf(robot.get("name", ""), *_ordered(links, joints), visuals, meshes)


def _ordered(links: list[Link], joints: list[Joint]) -> tuple[tuple[Link, ...], tuple[Joint, ...]]:
    """Links depth first from the root, and the joint that carries each."""
    for kind, names in ("link", [link.name for link in links]), ("joint", [joint.name for joint in joints]):
        if repeated := [name for name, count in Counter(names).items() if count > 1]:
            raise UrdfError(f"two {kind}s are named {repeated[0]!r}; rename one")
    named = {link.name: link for link in links}
    carriers: dict[str, Joint] = {}
    for joint in joints:
        if missing := {joint.parent, joint.child} - named.keys():
            raise UrdfError(f"joint {joint.name!r} names the link {missing.pop()!r}, which is not defined")
        if (other := carriers.setdefault(joint.child, joint)) is not joint:
            raise UrdfError(
                f"joints {other.name!r} and {joint.name!r} both carry {joint.child!r}, which closes a "
                "kinematic loop; a URDF is a tree, so remove one and let a <mimic> stand for it"
            )
    roots = [name for name in named if name not in carriers]
    if len(roots) > 1:
        raise UrdfError(
            f"no joint connects the links {', '.join(roots)}; join them, or remove the spare ones"
        )
    order, waiting = [], roots
    while waiting:
        order.append(waiting.pop())
        waiting += [joint.child for joint in reversed(joints) if joint.parent == order[-1]]
    if looped := [name for name in named if name not in order]:
        raise UrdfError(f"the links {', '.join(looped)} hang from a kinematic loop; a URDF is a tree")
    if not order:
        raise UrdfError("it has no links")
    return tuple(named[name] for name in order), tuple(carriers[name] for name in order[1:])


def _link(element: Element, shapes: tuple[Shape, ...]) -> Link:
    inertial = element.find("inertial")
    if inertial is None:
        return Link(_text(element, "name"), shapes)
    terms = _child(inertial, "inertia")
    tensor = [[_number(terms, f"i{min(a, b)}{max(a, b)}", "0") for a in "xyz"] for b in "xyz"]
    moments, axes = np.linalg.eigh(tensor)
    frame = to_matrix(_origin(inertial))
    frame[:3, :3] = frame[:3, :3] @ axes * np.sign(np.linalg.det(axes))
    mass = _number(_child(inertial, "mass"), "value", "0")
    return Link(_text(element, "name"), shapes, mass, to_pose(frame), vec3(moments))


def _joint(element: Element) -> Joint:
    name, kind = _text(element, "name"), _text(element, "type")
    ends = _text(_child(element, "parent"), "link"), _text(_child(element, "child"), "link")
    if kind == "fixed":
        return Joint(name, "fixed", *ends, _origin(element))
    if kind not in ("revolute", "continuous", "prismatic"):
        raise UrdfError(f"its type is {kind!r}; choose from: fixed, revolute, continuous, prismatic")
    axis, limit = _numbers(_child(element, "axis"), "xyz", 3, "1 0 0"), _child(element, "limit")
    if math.hypot(*axis) < 1e-6:
        raise UrdfError("its axis is 0 0 0; give the direction that it moves about or along")
    lower, upper, velocity, effort = (
        _number(limit, key, "0") for key in ("lower", "upper", "velocity", "effort")
    )
    bounded = kind != "continuous" and ("lower" in limit.attrib or "upper" in limit.attrib)
    return Joint(
        name,
        "prismatic" if kind == "prismatic" else "revolute",
        *ends,
        _origin(element),
        vec3(unit(axis)),
        lower if bounded else None,
        upper if bounded else None,
        velocity if velocity > 0 else None,
        effort if effort > 0 else None,
        next(map(_mimic, element.iterfind("mimic")), None),
    )


def _mimic(element: Element) -> Mimic:
    return Mimic(
        _text(element, "joint"), _number(element, "multiplier", "1"), _number(element, "offset", "0")
    )


def _visual(element: Element, colors: dict[str | None, Vec3]) -> Visual:
    material = _child(element, "material")
    if (color := material.find("color")) is not None:
        return Visual(_geometry(element), vec3(_numbers(color, "rgba", 4)[:3]))
    return Visual(_geometry(element), colors.get(material.get("name"), GREY))


def _geometry(element: Element) -> Shape | Mesh:
    solid, pose = next(iter(_child(element, "geometry")), Element("nothing")), _origin(element)
    if solid.tag == "mesh":
        return Mesh(_text(solid, "filename"), vec3(_numbers(solid, "scale", 3, "1 1 1")), pose)
    if solid.tag == "box":
        return Shape("box", vec3(_numbers(solid, "size", 3)), pose)
    if solid.tag not in ("cylinder", "capsule", "sphere"):
        raise UrdfError(f"a <geometry> holds {solid.tag}; choose from: box, cylinder, sphere, capsule, mesh")
    diameter, length = (
        2 * _number(solid, "radius"),
        0.0 if solid.tag == "sphere" else _number(solid, "length"),
    )
    return Shape("cylinder" if solid.tag == "cylinder" else "capsule", (diameter, diameter, length), pose)


def _origin(element: Element) -> Pose:
    origin = _child(element, "origin")
    return Pose.from_rpy(vec3(_numbers(origin, "xyz", 3, "0 0 0")), vec3(_numbers(origin, "rpy", 3, "0 0 0")))


def _child(element: Element, tag: str) -> Element:
    """The first child with that tag, or an empty one."""
    return next(element.iterfind(tag), Element(tag))


def _text(element: Element, key: str, default: str = "") -> str:
    if not (text := element.get(key) or default):
        raise UrdfError(f"<{element.tag} {key}=...> is missing")
    return text


def _numbers(element: Element, key: str, count: int, default: str = "") -> list[float]:
    text = _text(element, key, default)
    try:
        numbers = [float(word) for word in text.split()]
    except ValueError:
        numbers = []
    if element.tag == "limit":
        numbers = np.clip(numbers, -LARGEST, LARGEST).tolist()
    if len(numbers) != count or not all(abs(number) <= LARGEST for number in numbers):
        wanted = f"{count} finite number{'s' * (count > 1)}, of at most {LARGEST:g}"
        raise UrdfError(f"<{element.tag} {key}={text[:60]!r}> should be {wanted}")
    return numbers


def _number(element: Element, key: str, default: str = "") -> float:
    return _numbers(element, key, 1, default)[0]
