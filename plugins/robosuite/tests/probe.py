"""The scenes with their true state laid open, for tests. It runs in the benchmark's Python."""

import sys
from pathlib import Path

import numpy as np

sys.modules[__package__].__path__.append(str(Path(__file__).parents[1] / "pyrua_robosuite" / "remote"))


class Probe:
    def tool_poses(self):
        """Each arm's grip site: its position and its rotation."""
        self.env.sim.forward()
        sites = [self._data.site(self._grip_site(robot)) for robot in self._arms]
        return [(site.xpos - self._origin, site.xmat.reshape(3, 3)) for site in sites]

    def mark(self, arm, offset, radius):
        """Draws a ball at an offset from an arm's grip site, and returns where that is."""
        site = self._model.site(self._grip_site(self._arms[arm]))
        site.sameframe = 0  # or MuJoCo ignores the offset
        site.pos = offset
        site.size = radius
        site.rgba = (1, 0, 1, 1 if radius else 0)
        return self.tool_poses()[arm][0]

    def env_steps(self):
        return self.env.timestep

    def positions(self):
        """Of every joint and every body, furniture included."""
        return np.concatenate([self._data.qpos, self._data.xpos.ravel()])

    def move(self, item, position):
        joint = self._data.joint(self._model.body(item).jntadr[0])
        joint.qpos[:3] = position + self._origin
        joint.qvel[:] = 0

    def spill(self):
        """Where the wipe task's markers are."""
        markers = self.env.model.mujoco_arena.markers
        return np.array([self._data.body(marker.root_body).xpos - self._origin for marker in markers])

    def _grip_site(self, robot):
        return self.gripper(robot).important_sites["grip_site"]


def robosuite_scene(*arguments):
    from .robosuite_scene import RobosuiteScene

    return type("Probed", (Probe, RobosuiteScene), {})(*arguments)


def libero_scene(*arguments):
    from .libero_scene import LiberoScene

    return type("Probed", (Probe, LiberoScene), {})(*arguments)
