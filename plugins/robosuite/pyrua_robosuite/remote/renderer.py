"""Draws a MuJoCo model's cameras on request."""

from __future__ import annotations

import math
from typing import Any

import mujoco
import numpy as np

MAX_GEOMS = 10000
COLLISION_GROUP = 0  # robosuite's geom groups
VISUAL_GROUP = 1


class Renderer:
    """Keeps one GL context for the life of the process: freeing an old one turns later pictures to noise."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._gl = mujoco.GLContext(size, size)
        self._gl.make_current()
        self._options = mujoco.MjvOption()
        self._options.geomgroup[COLLISION_GROUP] = 0
        self._options.geomgroup[VISUAL_GROUP] = 1
        self._model: Any = None
        self._context: Any = None

    def focal(self, model: Any, camera: int) -> float:
        """A camera's focal length in pixels."""
        return self._size / 2 / math.tan(math.radians(model.cam_fovy[camera]) / 2)

    def render(self, model: Any, data: Any, camera: int) -> tuple[Any, Any]:
        """Colour and depth, top row first. Depth is metres along the optical axis, and 0 for the sky."""
        if model is not self._model:
            self._load(model)
        view = mujoco.MjvCamera()
        view.type = mujoco.mjtCamera.mjCAMERA_FIXED
        view.fixedcamid = camera
        mujoco.mjv_updateScene(
            model, data, self._options, None, view, mujoco.mjtCatBit.mjCAT_ALL, self._scene
        )
        viewport = mujoco.MjrRect(0, 0, self._size, self._size)
        rgb = np.empty((self._size, self._size, 3), np.uint8)
        buffer = np.empty((self._size, self._size), np.float32)
        mujoco.mjr_render(viewport, self._scene, self._context)
        mujoco.mjr_readPixels(rgb, buffer, viewport, self._context)
        near = model.vis.map.znear * model.stat.extent
        far = model.vis.map.zfar * model.stat.extent
        depth = np.where(buffer < 1, near / (1 - buffer.astype(float) * (1 - near / far)), 0)
        return rgb[::-1], depth[::-1].astype(np.float32)

    def _load(self, model: Any) -> None:
        if self._context is not None:
            self._context.free()
        model.vis.global_.offwidth = self._size
        model.vis.global_.offheight = self._size
        self._model = model
        self._scene = mujoco.MjvScene(model, MAX_GEOMS)
        self._context = mujoco.MjrContext(model, mujoco.mjtFontScale.mjFONTSCALE_100)
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self._context)
