"""Tells the robot in a compiled model from the scene around it, and names its bodies and joints."""

from typing import Any

import mujoco
import numpy as np
from attrs import frozen

from pyrua.body.scaffold.choices import ImportReport, some, unused_name
from pyrua.body.urdf import UrdfError
from pyrua.motion.transforms import Array, apply, from_quat, transform

HINGE = int(mujoco.mjtJoint.mjJNT_HINGE)
SLIDE = int(mujoco.mjtJoint.mjJNT_SLIDE)
BALL = int(mujoco.mjtJoint.mjJNT_BALL)
BASE_WIDTH = 0.75  # a geom of the world that is wider is furniture
BASE_GAP = 0.1  # and so is one that is further aside from the robot's first body


@frozen
class Parts:
    """The robot's `bodies` (the world first) and hinges and slides, each with a name by id, and its geoms."""

    bodies: dict[int, str]
    joints: dict[int, str]
    geoms: list[int]


def placement(position: Array, quat_wxyz: Array) -> Array:
    """A MuJoCo position and quaternion as a pose (4, 4)."""
    return transform(position, from_quat(np.roll(quat_wxyz, -1)))


def find_parts(model: Any, actuated: set[int], report: ImportReport) -> Parts:
    """The robot is each tree of bodies that has an `actuated` joint or, if none does, any joint."""
    movable = [joint for joint in range(model.njnt) if model.jnt_type[joint] in (HINGE, SLIDE)]
    root_of = model.body_rootid[model.jnt_bodyid]
    roots = sorted({int(root_of[joint]) for joint in (actuated & set(movable) or movable)})
    if not roots:
        raise UrdfError("it has no hinge or slide joint")
    bodies: dict[int, str] = {}
    for body in range(model.nbody):
        if body == 0 or model.body_rootid[body] in roots:
            bodies[body] = model.body(body).name or unused_name(f"body{body}", _names(model, "body"))
    joints = {
        joint: model.joint(joint).name or unused_name(f"joint{joint}", _names(model, "joint"))
        for joint in movable
        if root_of[joint] in roots
    }
    for joint in range(model.njnt):
        if joint not in joints and root_of[joint] in roots:
            ball = model.jnt_type[joint] == BALL
            note = f"the {'ball' if ball else 'free'} joint of {bodies[model.jnt_bodyid[joint]]} is now fixed"
            (report.estimates if ball else report.repaired).append(note)

    geoms = []
    scenery = []
    for geom, body in enumerate(model.geom_bodyid):
        if mujoco.mjtGeom(model.geom_type[geom]) in (
            mujoco.mjtGeom.mjGEOM_PLANE,
            mujoco.mjtGeom.mjGEOM_HFIELD,
        ):
            continue
        if body in bodies and (body or _is_base(model, geom, roots)):
            geoms.append(geom)
        elif model.geom_contype[geom] or model.geom_conaffinity[geom]:
            scenery.append(model.body(body).name if body else model.geom(geom).name)
    if scenery:
        names = list(dict.fromkeys(name or "unnamed geoms" for name in scenery))
        report.estimates.append(f"the scene around the robot is left out, and is no keep-out: {some(names)}")
    return Parts(bodies, joints, geoms)


def _names(model: Any, kind: str) -> set[str]:
    count = model.nbody if kind == "body" else model.njnt
    return {getattr(model, kind)(index).name for index in range(count)}


def _is_base(model: Any, geom: int, roots: list[int]) -> bool:
    """Whether a geom of the world is the robot's base, as it is in a model that was made from a URDF."""
    pose = placement(model.geom_pos[geom], model.geom_quat[geom])
    center = apply(pose, model.geom_aabb[geom, :3])
    half = np.abs(pose[:3, :3]) @ model.geom_aabb[geom, 3:]
    jointed = [root for root in roots if model.body_jntnum[root]]
    over = (np.abs(model.body_pos[jointed] - center) < half + BASE_GAP)[:, :2].all(axis=1)
    return bool(half[:2].max() < BASE_WIDTH / 2 and over.any())
