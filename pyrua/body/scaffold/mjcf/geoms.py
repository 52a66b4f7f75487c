"""A compiled model's geoms as shapes, meshes and visuals, and its cameras."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import mujoco
import numpy as np

from pyrua.body.files import write_stl
from pyrua.body.meshes import triangles
from pyrua.body.scaffold.choices import unused_name
from pyrua.body.scaffold.mjcf.parts import placement
from pyrua.body.urdf import GREY
from pyrua.motion.transforms import to_pose, vec3
from pyrua.specs import Camera, Mesh, Shape, Vec3, Visual

DRAWN_GROUPS = 3  # MuJoCo's viewer shows the groups below this
DEFAULT_RGBA = (0.5, 0.5, 0.5, 1.0)
TO_OPENCV = np.diag([1.0, -1.0, -1.0, 1.0])  # MuJoCo's cameras look along -z, with y up
WIDEST = 640  # pixels


class Geoms:
    """Writes meshes in `folder`. `missing` has the file of each mesh that MuJoCo could not open, by id."""

    def __init__(self, model: Any, missing: Mapping[int, str], folder: Path) -> None:
        self._model = model
        self._missing = missing
        self._folder = folder
        self._paired = {*model.pair_geom1.tolist(), *model.pair_geom2.tolist()}

    def collides(self, geom: int) -> bool:
        return bool(
            self._model.geom_contype[geom] or self._model.geom_conaffinity[geom] or geom in self._paired
        )

    def visuals(self, geoms: list[int]) -> tuple[Visual, ...]:
        """Of one body's geoms, those that are only drawn or, if it has none, those that the viewer shows."""
        opaque = [geom for geom in geoms if self._rgba(geom)[3] > 0.05]
        shown = [geom for geom in opaque if self._model.geom_group[geom] < DRAWN_GROUPS]
        drawn = [geom for geom in shown if not self.collides(geom)] or shown
        return tuple(Visual(self.solid(geom), self._color(geom)) for geom in drawn)

    def solid(self, geom: int) -> Shape | Mesh:
        model = self._model
        kinds = mujoco.mjtGeom
        kind = kinds(model.geom_type[geom])
        pose = to_pose(placement(model.geom_pos[geom], model.geom_quat[geom]))
        x, y, z = (2 * model.geom_size[geom]).tolist()
        if kind == kinds.mjGEOM_BOX:
            return Shape("box", (x, y, z), pose)
        if kind == kinds.mjGEOM_SPHERE:
            return Shape("capsule", (x, x, 0.0), pose)
        if kind in (kinds.mjGEOM_CAPSULE, kinds.mjGEOM_CYLINDER):
            return Shape("capsule" if kind == kinds.mjGEOM_CAPSULE else "cylinder", (x, x, y), pose)
        if kind == kinds.mjGEOM_ELLIPSOID:
            vertices, faces = triangles(Shape("capsule", (1.0, 1.0, 0.0)))
            write_stl(path := self._folder / f"ellipsoid{geom}.stl", (vertices * (x, y, z))[faces])
            return Mesh(str(path), pose=pose)
        mesh = int(model.geom_dataid[geom])
        if mesh in self._missing:
            return Mesh(self._missing[mesh], pose=pose)
        if not (path := self._folder / f"mesh{mesh}.stl").exists():
            faces = model.mesh_face[model.mesh_faceadr[mesh] :][: model.mesh_facenum[mesh]]
            write_stl(path, model.mesh_vert[model.mesh_vertadr[mesh] :][faces])
        return Mesh(str(path), pose=pose)

    def _rgba(self, geom: int) -> Any:
        own = self._model.geom_rgba[geom]
        material = self._model.geom_matid[geom]
        return self._model.mat_rgba[material] if material >= 0 and (own == DEFAULT_RGBA).all() else own

    def _color(self, geom: int) -> Vec3:
        """Textures are not converted, and a textured geom is grey."""
        material = self._model.geom_matid[geom]
        textured = material >= 0 and (self._model.mat_texid[material] >= 0).any()
        return GREY if textured else vec3(self._rgba(geom)[:3])


def read_cameras(model: Any, bodies: Mapping[int, str]) -> tuple[Camera, ...]:
    """The cameras that are fixed to one of the bodies, with their pictures scaled down to `WIDEST`."""
    cameras: dict[str, Camera] = {}
    for index, body in enumerate(model.cam_bodyid):
        if body not in bodies or model.cam_mode[index] != mujoco.mjtCamLight.mjCAMLIGHT_FIXED:
            continue
        size = model.cam_resolution[index] if model.cam_resolution[index].min() > 1 else np.array((640, 480))
        size = np.maximum(np.round(size * min(WIDEST / size.max(), 1.0)), 2)
        focal = np.full(2, size[1] / 2 / np.tan(np.radians(model.cam_fovy[index]) / 2))
        if model.cam_sensorsize[index].all():
            focal = model.cam_intrinsic[index, :2] / model.cam_sensorsize[index] * size
        name = re.sub(r"[^\w-]", "_", model.camera(index).name, flags=re.ASCII)
        name = unused_name(name if name[:1].isalpha() else f"camera{name}", cameras)
        cameras[name] = Camera(
            name,
            bodies[body],
            to_pose(placement(model.cam_pos[index], model.cam_quat[index]) @ TO_OPENCV),
            size=(int(size[0]), int(size[1])),
            focal=(round(float(focal[0]), 2), round(float(focal[1]), 2)),
            center=(float(size[0] - 1) / 2, float(size[1] - 1) / 2),
        )
    return tuple(cameras.values())
