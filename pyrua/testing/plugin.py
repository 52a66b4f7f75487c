"""What every robot's plugin must get right, short of its backends."""

import re
import runpy
import tempfile
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np

from pyrua.api.cells.worker import WorkerLimits
from pyrua.api.faces import ToolsFace
from pyrua.body.files import file_stem
from pyrua.body.meshes import triangles
from pyrua.body.scaffold.overlaps import random_poses
from pyrua.body.urdf import read_urdf
from pyrua.contract import Observation, Run
from pyrua.evaluator.gate.gate import Gate
from pyrua.motion import ik
from pyrua.motion.collision import Collider
from pyrua.motion.kinematics import Kinematics
from pyrua.motion.transforms import angle_between
from pyrua.registry import RobotAdapter
from pyrua.specs import Arm
from pyrua.testing.findings import Finding, Skipped, attempt, require
from pyrua.workspace.code import tool_sources
from pyrua.workspace.generator import create_workspace
from pyrua.workspace.prompt import robot_prompt

POSES = 100
LEAST_SOLVED = 0.95
SHIFT = 1e-3
TURN = np.radians(0.5)


def plugin_findings(adapter: RobotAdapter) -> Iterator[Finding]:
    """Checks hooks, model, IK, manual and prompt. It connects to nothing."""
    for name, check in ("hooks", hooks), ("model", model):
        yield (finding := attempt(name, partial(check, adapter)))
        if finding.status == "failed":
            return
    yield attempt("IK", partial(inverse_kinematics, adapter))
    with tempfile.TemporaryDirectory() as scratch:
        yield (finding := attempt("manual", partial(manual, adapter, Path(scratch))))
        if finding.status != "failed":
            yield attempt("prompt", partial(prompt, adapter, Path(scratch)))


def hooks(adapter: RobotAdapter) -> str:
    body = adapter.body
    cameras = [camera.name for camera in adapter.cameras]
    require(adapter.info.summary.strip(), "pyrua_robot gives no summary")
    require(adapter.knowledge.strip(), "pyrua_knowledge gives no text")
    require(len(set(cameras)) == len(cameras), f"two cameras have one name: {', '.join(cameras)}")
    links = {link.name for link in body.links}
    for camera in adapter.cameras:
        require(
            re.fullmatch(r"[A-Za-z][\w-]*", camera.name), f"{camera.name!r} cannot name a camera's folder"
        )
        for link in filter(None, [camera.link, *camera.hides]):
            require(link in links, f"the camera {camera.name} names {link!r}, which is no link")
    for name in adapter.joint_notes:
        require(name in body.space.names, f"pyrua_joint_notes names {name!r}, which is no channel")
    paths = [*adapter.tools.values(), *(folder / "SKILL.md" for folder in adapter.skills.values())]
    for path in filter(None, [*paths, adapter.kinematics]):
        require(path.is_file(), f"{path} does not exist; is it in the package?")
    for name, make in adapter.backends.items():
        require(callable(make), f"the backend {name} must be a class or a function of a BackendConfig")
    counts = {"cameras": cameras, "tools": tool_sources(adapter), "tasks": adapter.tasks}
    return ", ".join(f"{len(each)} {kind}" for kind, each in counts.items())


def model(adapter: RobotAdapter) -> str:
    body = adapter.body
    cell = adapter.cell
    kinematics = Kinematics(adapter.body)
    home = np.array(body.home)
    for name, value, low, high in zip(
        body.space.names, home, kinematics.lower, kinematics.upper, strict=True
    ):
        require(low <= value <= high, f"the home of {name}, {value:g}, is outside {low:g} to {high:g}")
    require(any(link.shapes for link in body.links), "no link has a collision shape")
    collider = Collider(kinematics, cell)
    for pair, room in zip(
        collider.pairs.parts, collider.gaps([home])[0] - collider.pairs.floors, strict=True
    ):
        a, b = (collider.names[part] for part in pair)
        require(room >= 0, f"at home, {a} is {-room * 1000:.1f} mm into {b}; change the home or a margin")
    for arm in body.arms:
        tool = kinematics.tool_pose(home, arm)[:3, 3]
        inside = (tool >= cell.box_min).all() and (tool <= cell.box_max).all()
        require(inside, f"at home, the tool of {arm.name} is at {tool.round(3)}, outside the cell's box")
    command = np.where([channel.kind == "position" for channel in body.space.channels], home, 0.0)
    seen = Observation(0.0, body.home, (0.0,) * len(home))
    Gate(body, cell, 0.02).plan(Run((0.1,), (tuple(command.tolist()),)), np.array([command] * 2), seen)
    faces = sum(len(triangles(each.geometry)[1]) for looks in adapter.visuals.values() for each in looks)
    guesses = f"; hardware needs {len(body.estimates)} estimates accepted" if body.estimates else ""
    return f"{body.space.size} channels, {faces:,} triangles, and a home that the gate passes{guesses}"


def inverse_kinematics(adapter: RobotAdapter) -> str:
    """Poses that the arm is known to reach, solved from home and then measured by forward kinematics."""
    if not adapter.body.arms:
        raise Skipped("the robot has no arm")
    counts = {arm.name: _solved(adapter, arm) for arm in adapter.body.arms}
    summary = ", ".join(f"{name} solved {count} of {POSES}" for name, count in counts.items())
    require(min(counts.values()) >= LEAST_SOLVED * POSES, f"{summary} reachable poses, to 1 mm and 0.5°")
    return f"{summary} reachable poses"


def _solved(adapter: RobotAdapter, arm: Arm) -> int:
    solutions = runpy.run_path(str(adapter.kinematics))["solutions"] if adapter.kinematics else ik.solutions
    kinematics = Kinematics(adapter.body)
    home = np.array(adapter.body.home)
    own = adapter.body.space.indices(arm.joints)
    poses = np.tile(home, (POSES, 1))
    poses[:, own] = random_poses(kinematics, POSES)[:, own]
    targets = kinematics.tool_pose(poses, arm)
    q = np.array([solutions(kinematics, arm, target, home)[0].q for target in targets])
    require(((kinematics.lower <= q) & (q <= kinematics.upper)).all(), f"IK left the limits of {arm.name}")
    tools = kinematics.tool_pose(q, arm)
    tilts, shifts = np.linalg.norm((tools - targets)[:, :3, 2:], axis=1).T
    turns = angle_between(tools, targets) if len(arm.joints) >= 6 else tilts
    return int(((shifts < SHIFT) & (turns < TURN)).sum())


def manual(adapter: RobotAdapter, root: Path) -> str:
    config = create_workspace(root, adapter) / "robot_config"
    body = adapter.body
    page = (config / "joints.md").read_text(encoding="utf-8")
    for picture in (f"joints/{file_stem(name)}.png" for name in body.space.names):
        require(picture in page and (config / picture).is_file(), f"the manual lacks {picture}")
    written = [joint.name for joint in read_urdf(config / "robot.urdf").joints]
    require(written == [joint.name for joint in body.joints], "the workspace's URDF has other joints")
    return f"a workspace with {body.space.size} pictures"


def prompt(adapter: RobotAdapter, root: Path) -> str:
    """Every tool loads from the workspace, and is in the prompt."""
    with closing(ToolsFace(root, WorkerLimits(unconfined=True))) as face:
        offers = face.offers()
    for offer in offers:
        require(not offer.description.startswith("Broken"), f"the tool {offer.name}: {offer.description}")
    text = robot_prompt(adapter)
    for offer in offers:
        require(offer.name in text, f"the prompt lacks the tool {offer.name}")
    return f"{len(offers)} tools in {len(text):,} characters"
