"""Stands in for a model that points: from LIBERO's true state, a pixel on a handle or a knob.

It runs in LIBERO's Python.
"""

import os
import re
import sys

import cv2
import mujoco
import numpy as np

sys.modules[__package__].__path__.append(os.environ["PYRUA_TEST_REMOTE"])

SIZE = 512
STRIDE, WINDOW = 2, 40  # pixels between rays, and from a handle's centre to the last of them
VISUAL_GROUP = 1


def libero_scene(*arguments):
    from .libero_scene import LiberoScene

    return type("Pointing", (HandlePointer, LiberoScene), {})(*arguments)


class HandlePointer:
    def pixel(self, pattern):
        """The camera and the pixel that are furthest inside the drawn geoms whose label matches."""
        self.env.sim.forward()
        drawn = np.flatnonzero(self._model.geom_group == VISUAL_GROUP)
        geoms = [geom for geom in drawn if re.search(pattern, self._label(geom))]
        views = [(*self._deepest(index, geoms), name) for name, index in self._cameras.items()]
        _, pixel, camera = next((view for view in views if view[0] > 1), max(views))
        return camera, pixel

    def _label(self, geom):
        """The name of a geom's body, and then that of its mesh or its kind."""
        model = self._model
        kind = mujoco.mjtGeom(model.geom_type[geom]).name
        shape = model.mesh(model.geom_dataid[geom]).name if kind == "mjGEOM_MESH" else kind
        return f"{model.body(model.geom_bodyid[geom]).name} {shape}"

    def _deepest(self, camera, geoms):
        eye = self._data.cam_xpos[camera]
        axes = self._data.cam_xmat[camera].reshape(3, 3) * (1, -1, -1)
        focal = self._renderer.focal(self._model, camera)
        middle = (SIZE - 1) / 2
        x, y, z = (self._data.geom_xpos[geoms].mean(axis=0) - eye) @ axes
        steps = np.arange(-WINDOW, WINDOW + 1, STRIDE)
        columns, rows = (np.round(middle + focal * each / z) + steps for each in (x, y))
        groups = (np.arange(mujoco.mjNGROUP) == VISUAL_GROUP).astype(np.uint8)
        mask = np.zeros((len(steps), len(steps)), np.uint8)
        hit = np.zeros(1, np.int32)
        for i, j in np.ndindex(len(steps) - 2, len(steps) - 2):
            u = columns[j + 1]
            v = rows[i + 1]
            if 0 <= u < SIZE and 0 <= v < SIZE:
                ray = axes @ ((u - middle) / focal, (v - middle) / focal, 1)
                mujoco.mj_ray(self._model, self._data, eye, ray, groups, 1, -1, hit)
                mask[i + 1, j + 1] = hit[0] in geoms
        depths = cv2.distanceTransform(mask, cv2.DIST_L2, 3)
        i, j = np.unravel_index(depths.argmax(), mask.shape)
        return float(depths.max()), (float(columns[j]), float(rows[i]))
