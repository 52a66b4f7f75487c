"""Writes a compiled model's tree as a URDF. Each body is a link of the same name, at the same pose."""

import sys
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from attrs import evolve

from pyrua.body.export import save
from pyrua.body.scaffold.choices import ImportReport, some, unused_name
from pyrua.body.scaffold.limbs import says
from pyrua.body.scaffold.limited import serve
from pyrua.body.scaffold.mjcf.actuators import joint_effort, joint_limits, read_actuators
from pyrua.body.scaffold.mjcf.compiling import LEAST_INERTIA, LEAST_MASS, compile_model
from pyrua.body.scaffold.mjcf.couplings import Couplings
from pyrua.body.scaffold.mjcf.geoms import Geoms, read_cameras
from pyrua.body.scaffold.mjcf.parts import HINGE, find_parts, placement
from pyrua.body.scaffold.mjcf.read import Converted
from pyrua.body.urdf import Urdf, UrdfError
from pyrua.motion.transforms import Array, rotation, to_pose, transform, vec3
from pyrua.specs import Joint, Link, Mesh, Shape, Visual

FRAME_SITES = "attachment|flange|tool|tcp|ee|eef"  # sites that are kept, as links


class UrdfBuilder:
    """The robot of a compiled model, body by body."""

    def __init__(self, model: Any, geoms: Geoms, report: ImportReport) -> None:
        self._model = model
        self._geoms = geoms
        self._actuators = read_actuators(model)
        self.parts = find_parts(model, {joint for each in self._actuators for joint in each.joints}, report)
        self._mimics = Couplings(model, self.parts.joints, self._actuators).mimics(report)
        self._sprung = self._find_sprung(report)
        self._taken = {*self.parts.bodies.values(), *self.parts.joints.values()}
        self._links: list[Link] = []
        self._joints: list[Joint] = []
        self._visuals: dict[str, tuple[Visual, ...]] = {}
        self._meshes: dict[str, tuple[Mesh, ...]] = {}

    def _find_sprung(self, report: ImportReport) -> list[int]:
        """Joints that only a spring holds, such as those of a soft pad. No command could move them."""
        driven = {joint for each in self._actuators for joint in each.joints} | self._mimics.keys()
        leaders = {mimic.joint for mimic in self._mimics.values()}
        sprung = {
            joint: name
            for joint, name in self.parts.joints.items()
            if self._actuators
            and self._model.jnt_stiffness[joint]
            and joint not in driven
            and name not in leaders
        }
        if sprung:
            report.estimates.append(f"{some(list(sprung.values()))} have only a spring, and are now fixed")
        return list(sprung)

    def build(self) -> Urdf:
        model = self._model
        for body in self.parts.bodies:
            self._add_link(body)
            if body:
                self._add_joints(body)
        for site, body in enumerate(model.site_bodyid):
            if body and body in self.parts.bodies and says(FRAME_SITES, name := model.site(site).name):
                pose = placement(model.site_pos[site], model.site_quat[site])
                self._fix(self.parts.bodies[body], self._add_frame(name), pose)
        return Urdf("robot", tuple(self._links), tuple(self._joints), self._visuals, self._meshes)

    def _new_name(self, wanted: str) -> str:
        self._taken.add(name := unused_name(wanted, self._taken))
        return name

    def _add_frame(self, wanted: str) -> str:
        self._links.append(Link(name := self._new_name(wanted)))
        return name

    def _fix(self, parent: str, child: str, pose: Array) -> None:
        self._joints.append(Joint(self._new_name(f"{child}_fixed"), "fixed", parent, child, to_pose(pose)))

    def _add_link(self, body: int) -> None:
        model = self._model
        name = self.parts.bodies[body]
        geoms = [geom for geom in self.parts.geoms if model.geom_bodyid[geom] == body]
        solids = [self._geoms.solid(geom) for geom in geoms if self._geoms.collides(geom)]
        self._visuals[name] = self._geoms.visuals(geoms)
        self._meshes[name] = tuple(solid for solid in solids if isinstance(solid, Mesh))
        self._links.append(
            Link(
                name,
                tuple(solid for solid in solids if isinstance(solid, Shape)),
                float(model.body_mass[body]) * bool(model.body_mass[body] > LEAST_MASS),
                to_pose(placement(model.body_ipos[body], model.body_iquat[body])),
                vec3(model.body_inertia[body] * (model.body_inertia[body] > LEAST_INERTIA)),
            )
        )

    def _add_joints(self, body: int) -> None:
        """A URDF joint is alone at its link's origin, so any other gets a link of its own."""
        model = self._model
        name = self.parts.bodies[body]
        parent = self.parts.bodies[model.body_parentid[body]]
        pose = placement(model.body_pos[body], model.body_quat[body])
        joints = [
            joint
            for joint in self.parts.joints
            if model.jnt_bodyid[joint] == body and joint not in self._sprung
        ]
        for joint in joints:
            hinge = model.jnt_type[joint] == HINGE
            anchor = model.jnt_pos[joint] * hinge
            last = joint == joints[-1] and not anchor.any()
            child = name if last else self._add_frame(f"{self.parts.joints[joint]}_pivot")
            back = -model.qpos0[model.jnt_qposadr[joint]] * model.jnt_axis[joint]  # undoes the joint's `ref`
            origin = pose @ (transform(anchor, rotation(back)) if hinge else transform(back))
            self._joints.append(self._moving(joint, parent, child, origin))
            parent = child
            pose = transform(-anchor)
        if parent != name:
            self._fix(parent, name, pose)

    def _moving(self, index: int, parent: str, child: str, origin: Array) -> Joint:
        model = self._model
        joint = Joint(
            self.parts.joints[index],
            "revolute" if model.jnt_type[index] == HINGE else "prismatic",
            parent,
            child,
            to_pose(origin),
            vec3(model.jnt_axis[index]),
            effort=joint_effort(model, index, self._actuators),
            mimic=self._mimics.get(index),
        )
        limits = joint_limits(model, index, self._actuators)
        return evolve(joint, lower=limits[0], upper=limits[1]) if limits else joint


def _convert(file: str, folder: str) -> str:
    report = ImportReport()
    try:
        model, missing = compile_model(Path(file), report)
        _require_finite(model)
        builder = UrdfBuilder(model, Geoms(model, missing, Path(folder)), report)
        save(builder.build(), urdf := Path(folder, "robot.urdf"))
    except (ValueError, UrdfError) as error:  # MuJoCo's messages take several lines
        sys.exit(" ".join(str(error).split()))
    keyframes = {
        model.key(key).name: {
            name: float(model.key_qpos[key, model.jnt_qposadr[joint]])
            for joint, name in builder.parts.joints.items()
        }
        for key in range(model.nkey)
        if model.key(key).name
    }
    cameras = read_cameras(model, builder.parts.bodies)
    return msgspec.json.encode(Converted(str(urdf), cameras, keyframes, report)).decode()


def _require_finite(model: Any) -> None:
    """MuJoCo only warns of a NaN."""
    for array in (
        "body_pos",
        "body_quat",
        "jnt_range",
        "key_qpos",
        "cam_pos",
        "cam_quat",
        "actuator_ctrlrange",
    ):
        if np.isnan(getattr(model, array)).any():
            raise UrdfError(f"a {array.replace('_', ' ')} is not a number")


if __name__ == "__main__":
    serve(_convert)
