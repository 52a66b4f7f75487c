"""MuJoCo's own renderer on OSMesa, the software GL, as a baseline for `pyrua bench`."""

import math
from collections.abc import Sequence
from typing import Any

import mujoco
import numpy as np

from pyrua.body.render import Light, Part
from pyrua.body.textures import Pixels
from pyrua.errors import PyruaError
from pyrua.motion.transforms import Array, apply
from pyrua.specs import Camera


class StockRenderer:
    """Draws parts where they are, with their textures and one lamp's shadows, in MuJoCo's default quality."""

    def __init__(self, parts: Sequence[Part], light: Light, size: tuple[int, int]) -> None:
        try:
            from mujoco.osmesa import GLContext
        except (
            ImportError,
            AttributeError,
        ) as error:  # PyOpenGL raises the second when the library is absent
            raise PyruaError(f"OSMesa does not load ({error}); install libosmesa6") from error
        spec = mujoco.MjSpec()
        spec.visual.global_.offwidth, spec.visual.global_.offheight = size
        spec.stat.extent = 2.0
        spec.visual.headlight.ambient = [light.ambient] * 3
        spec.worldbody.add_light(pos=np.multiply(light.direction, 3), dir=np.negative(light.direction))
        spec.worldbody.add_camera()
        for index, part in enumerate(parts):
            _add_part(spec, str(index), part)
        self._model = spec.compile()
        self._data = mujoco.MjData(self._model)
        self._gl = GLContext(*size)
        self._gl.make_current()
        self._context = mujoco.MjrContext(self._model, mujoco.mjtFontScale.mjFONTSCALE_100)
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self._context)
        self._scene = mujoco.MjvScene(self._model, len(parts) + 10)

    def picture(self, camera: Camera, pose: Array) -> Pixels:
        """Draws colour and depth in one pass from `pose` (4, 4), and returns the colours."""
        model = self._model
        width, height = camera.size
        model.cam_fovy[0] = math.degrees(2 * math.atan(height / 2 / camera.focal[1]))
        model.cam_pos[0] = pose[:3, 3]
        mujoco.mju_mat2Quat(model.cam_quat[0], (pose[:3, :3] * (1, -1, -1)).ravel())
        mujoco.mj_forward(model, self._data)
        view = mujoco.MjvCamera()
        view.type = mujoco.mjtCamera.mjCAMERA_FIXED
        view.fixedcamid = 0
        everything = mujoco.mjtCatBit.mjCAT_ALL
        mujoco.mjv_updateScene(model, self._data, mujoco.MjvOption(), None, view, everything, self._scene)
        rgb = np.empty((height, width, 3), np.uint8)
        viewport = mujoco.MjrRect(0, 0, width, height)
        mujoco.mjr_render(viewport, self._scene, self._context)
        mujoco.mjr_readPixels(rgb, np.empty((height, width), np.float32), viewport, self._context)
        return rgb[::-1]

    def close(self) -> None:
        self._context.free()
        self._gl.free()


def _add_part(spec: Any, name: str, part: Part) -> None:
    vertices = apply(part.pose, part.vertices)
    mesh = spec.add_mesh(name=name, uservert=vertices.ravel(), userface=part.faces.ravel())
    mesh.inertia = mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL
    material = spec.add_material(name=name, rgba=(*part.color, 1))
    if part.texture:
        height, width, _ = part.texture.image.shape
        texture = spec.add_texture(name=name, type=mujoco.mjtTexture.mjTEXTURE_2D, width=width, height=height)
        texture.data = part.texture.image.tobytes()
        material.textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = name
        mesh.usertexcoord = (part.texture.uv * (1, -1) + (0, 1)).ravel()
        mesh.userfacetexcoord = np.arange(part.faces.size)
    kind = mujoco.mjtGeom.mjGEOM_MESH
    spec.worldbody.add_geom(type=kind, meshname=name, material=name, contype=0, conaffinity=0)
