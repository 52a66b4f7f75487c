"""Reads a description as its maker ships it, and repairs its joints."""

import math
import re
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement

from attrs import evolve

from pyrua.body.scaffold.choices import Choices, ImportReport, some
from pyrua.body.scaffold.expand import expand
from pyrua.body.search import MeshSearch, files_under
from pyrua.body.urdf import MAX_BYTES, Urdf, UrdfError, parse_urdf, parse_xml, read_text
from pyrua.specs import Joint, Mimic

MAX_MOVING = 150
MAX_OFFSET = 20.0
ENDLESS = 1e3  # radians or metres of travel that stand for no limit
UNKNOWN_TRAVEL = {"revolute": math.pi, "prismatic": 0.05}
SOLIDS = ("box", "cylinder", "sphere", "capsule", "mesh")


def load(path: Path, choices: Choices, report: ImportReport, shown: Path | None = None) -> Urdf:
    """`shown` is the file that errors name, if this one was made from it."""
    try:
        text = read_text(path)
        robot = parse_xml(text)
        if any(each.tag.startswith("xacro:") for each in robot.iter()) or re.search(
            r'="[^"]*\$\(find ', text
        ):
            robot = parse_xml(expand(path, choices.xacro, choices.packages))
        elif choices.xacro:
            raise ValueError(f"{path} is no xacro file, so it takes no {some(list(choices.xacro))}")
        if robot.tag == "robot" and robot.find("link") is None:
            raise UrdfError(_why_empty(path, text))
        _mend(robot, report)
        urdf = parse_urdf(robot)
        moving = {joint.name: joint for joint in urdf.joints if joint.kind != "fixed"}
        if not 0 < len(moving) <= MAX_MOVING:
            raise UrdfError(f"it has {len(moving)} moving joints, and a robot has 1 to {MAX_MOVING}")
        if far := [joint.name for joint in urdf.joints if math.hypot(*joint.origin.position) > MAX_OFFSET]:
            raise UrdfError(f"joint {far[0]!r} is over {MAX_OFFSET:g} m from its parent; a URDF is in metres")
    except UrdfError as error:
        raise UrdfError(f"cannot read {shown or path}: {error}") from error
    joints = [with_leader(joint, moving, report) for joint in urdf.joints]
    return evolve(urdf, joints=tuple(_with_limits(joint, choices, report) for joint in joints))


def _why_empty(path: Path, text: str) -> str:
    """Names the files nearby that call this one's macros, or else those that look like whole robots."""
    if not (macros := re.findall(r"<xacro:macro\s[^>]*?name=[\"']([\w-]+)", text)):
        return "it has no links"
    callers = []
    entries = []
    for file in files_under(MeshSearch(path.parent).own_folder):
        if file.suffix in (".xacro", ".urdf") and file != path and file.stat().st_size < MAX_BYTES:
            other = re.sub(r"(?s)<xacro:macro\s.*</xacro:macro>", "", file.read_text(errors="replace"))
            if any(f"<xacro:{macro}" in other for macro in macros):
                callers.append(str(file))
            elif re.search(r"<robot\s[^>]*name=", other) and re.search(
                r"<link|<xacro:(?!inc|prop|arg)", other
            ):
                entries.append(str(file))
    likely = f", such as {some(callers or entries, 5)}" if callers or entries else ""
    return f"it only defines macros ({some(macros)}) and has no links; give a file that calls them{likely}"


def _mend(robot: Element, report: ImportReport) -> None:
    """What other readers let pass: free roots, an undeclared world, strays and empty geometry."""
    joints = robot.findall("joint")
    frozen = []
    for joint in joints:
        if joint.get("type") in ("floating", "planar"):
            report.repaired.append(f"the {joint.get('type')} joint {joint.get('name')} is now fixed")
            joint.set("type", "fixed")
        if joint.get("type") == "fixed" and joint.find("mimic") is not None:
            frozen.append(joint.get("name", ""))
    if frozen:
        report.estimates.append(
            f"{some(frozen)} are fixed though they have a <mimic>, and are taken not to move"
        )
    parents, children = (
        {each.get("link") for joint in joints for each in joint.iterfind(end)} for end in ("parent", "child")
    )
    if "world" in parents - {link.get("name") for link in robot.iterfind("link")}:
        SubElement(robot, "link", name="world")
        report.repaired.append("added the link world, which a joint names")
    for link in robot.findall("link"):
        name = link.get("name")
        if joints and name not in parents | children:
            robot.remove(link)
            report.repaired.append(f"left out the link {name}, which no joint connects")
        for solid in link.findall("visual") + link.findall("collision"):
            shape = next(solid.iterfind("geometry/*"), Element(""))
            shape.tag = shape.tag.removeprefix("drake:")
            if shape.tag not in SOLIDS or (shape.tag == "mesh" and not shape.get("filename")):
                link.remove(solid)
                report.repaired.append(f"left out a {solid.tag} of {name}, which has no usable geometry")
            elif len(scale := shape.get("scale", "").split()) == 1:
                shape.set("scale", " ".join(scale * 3))


def with_leader(joint: Joint, moving: dict[str, Joint], report: ImportReport) -> Joint:
    """A joint that mimics a mimic follows the independent joint at the end of the chain."""
    mimic = joint.mimic
    seen = {joint.name}
    while mimic:
        if mimic.joint not in moving or mimic.joint in seen:
            report.repaired.append(f"{joint.name} is now independent: its mimic leads to no moving joint")
            return evolve(joint, mimic=None)
        seen.add(mimic.joint)
        if not (after := moving[mimic.joint].mimic) or after.joint not in moving:
            break
        offset = mimic.multiplier * after.offset + mimic.offset
        mimic = Mimic(after.joint, mimic.multiplier * after.multiplier, offset)
    return evolve(joint, mimic=mimic)


def no_travel(joint: str) -> str:
    return f"the file gives {joint} no travel, so its limits are made up"


def _with_limits(joint: Joint, choices: Choices, report: ImportReport) -> Joint:
    velocity, effort = choices.ratings.get(joint.name, (joint.velocity, joint.effort))
    lower, upper = choices.limits.get(joint.name, (joint.lower, joint.upper))
    if lower is not None and upper is not None and lower > upper:
        lower, upper = upper, lower
        report.repaired.append(f"swapped the limits of {joint.name}")
    if lower is not None and upper is not None and upper - lower > ENDLESS:
        lower = upper = None
    if joint.kind != "fixed" and lower == upper and (lower is not None or joint.kind == "prismatic"):
        lower, upper = (lower or 0) - UNKNOWN_TRAVEL[joint.kind], (lower or 0) + UNKNOWN_TRAVEL[joint.kind]
        if not joint.mimic:
            report.estimates.append(no_travel(joint.name))
    return evolve(joint, lower=lower, upper=upper, velocity=velocity, effort=effort)
