"""The simulator's true force on an item, in every 2 ms step of the physics."""

from contextlib import contextmanager
from types import SimpleNamespace
from unittest.mock import patch

import mujoco
import numpy as np
from in_process import InProcess

from pyrua.hardware.rehearsal import Stage
from pyrua.sim.engines.mujoco.engine import STEP

PEAK, RESIDUAL, UNLOADING = 140.0, 20.0, 0.3  # newtons, newtons and seconds
FIRST_TOUCH = 3.0  # newtons, above the weight of what stands on the item


@contextmanager
def sampled(sim, item):
    forces = []
    step = mujoco.mj_step

    def measured_step(model, data):
        step(model, data)
        forces.append(InProcess.true_force(SimpleNamespace(sim=sim), item) if data.ncon else 0.0)

    with patch.object(mujoco, "mj_step", measured_step):
        yield forces


def peak_and_residual(forces):
    """The most force, and the most from `UNLOADING` after the first touch on."""
    first = np.flatnonzero(np.array(forces) > FIRST_TOUCH)[0]
    return max(forces), max(forces[first + round(UNLOADING / STEP) :] or forces[-1:])


class MeasuredStage(Stage):
    """A rig whose `controller()` also gives the forces on the table since the call before."""

    def open(self, seed):
        opened = super().open(seed)
        self._sampling = sampled(self._sim, "table")
        with self.lock:
            self._forces = self._sampling.__enter__()
        return opened

    def describe(self):
        with self.lock:
            forces = self._forces[:]
            self._forces.clear()
            return super().describe() | {"forces": forces}
