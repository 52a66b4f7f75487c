"""Stands in for a model that points: from LIBERO's true state, a pixel on the object and one on its goal.

It runs in LIBERO's Python.
"""

import os
import sys

import cv2
import mujoco
import numpy as np

sys.modules[__package__].__path__.append(os.environ["PYRUA_TEST_REMOTE"])

STRIDE, WINDOW = 3, 75  # pixels between rays, and from an object's centre to the last of them
VISUAL = np.array([0, 1, 0, 0, 0, 0], np.uint8)  # robosuite's group of geoms that are drawn


def libero_scene(*arguments):
    from .libero_scene import LiberoScene

    return type("Pointing", (Pointer, LiberoScene), {})(*arguments)


class Pointer:
    def pixels(self):
        ((_, item, goal),) = self.env.parsed_problem["goal_state"]
        return [self._deepest(name.removesuffix("_contain_region")) for name in (item, goal)]

    def _deepest(self, name):
        """The pixel of `agentview` that is furthest inside what shows of an object."""
        self.env.sim.forward()
        pose, focal = self.constants()["cameras"]["agentview"]
        eye, middle = pose[:3, 3] + self._origin, (512 - 1) / 2
        body = self.env.obj_body_id[name]
        x, y, z = (self._data.xpos[body] - eye) @ pose[:3, :3]
        steps = np.arange(-WINDOW, WINDOW + 1, STRIDE)
        columns, rows = (np.round(middle + focal * each / z) + steps for each in (x, y))
        mask, hit = np.zeros((len(steps), len(steps)), np.uint8), np.zeros(1, np.int32)
        for i, j in np.ndindex(len(steps) - 2, len(steps) - 2):
            u, v = columns[j + 1], rows[i + 1]
            ray = pose[:3, :3] @ ((u - middle) / focal, (v - middle) / focal, 1)
            met = mujoco.mj_ray(self._model, self._data, eye, ray, VISUAL, 1, -1, hit) > 0
            own = met and self._model.body_rootid[self._model.geom_bodyid[hit[0]]] == body
            mask[i + 1, j + 1] = own and 0 <= u < 512 and 0 <= v < 512
        i, j = np.unravel_index(cv2.distanceTransform(mask, cv2.DIST_L2, 3).argmax(), mask.shape)
        return float(columns[j]), float(rows[i])
