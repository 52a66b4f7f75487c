"""The forces that press and wipe make, as the simulator has them, with realistic sensors."""

import numpy as np
import pytest
from in_process import InProcess

from pyrua.sim import things
from pyrua.sim.scene import Item
from pyrua.specs import Pose
from pyrua.tools.press import press
from pyrua.tools.wipe import wipe


def over_a_plate(robot, seed=0, slope=0.0):
    centre = InProcess(robot).tool[:3, 3] - (0, 0, 0.04)
    plate = things.box((0.1, 0.16, 0.02), things.COLORS["red"])
    item = Item("plate", (plate,), Pose.from_rpy(tuple(centre), (slope, 0, 0)), friction=0.4)
    w = InProcess(robot, [item], seed=seed)
    w.fingers(0)
    return w


@pytest.mark.parametrize("robot", ["franka", "xarm6", "x5", "r1pro"])
@pytest.mark.parametrize("seeds", [1, pytest.param(5, marks=pytest.mark.acceptance)])
def test_a_press_on_something_hard_holds_its_force(robot, seeds):
    for seed in range(seeds):
        w = over_a_plate(robot, seed)
        for force in 5.0, 10.0, 30.0:
            pressed = w.call(press, force=force, max_travel=0.05, arm=w.arm.name)
            assert pressed.contact
            assert w.true_force("plate", (0, 0, 1)) == pytest.approx(force, rel=0.25, abs=2)
            print(robot, force, round(w.true_force("plate", (0, 0, 1)), 1))
            w.shift((0, 0, 0.005))


@pytest.mark.parametrize("robot", ["franka", "xarm6"])
def test_a_wipe_follows_a_slope(robot):
    w = over_a_plate(robot, slope=0.05)
    x, y, z = w.tool[:3, 3]
    w.watched = "plate"
    assert w.call(wipe, [(x, y - 0.05, z), (x, y + 0.05, z), (x, y - 0.05, z)], 8.0).done
    touching = np.flatnonzero(w.history)
    forces = np.array(w.history[touching[0] : touching[-1]])
    # A rigid contact chatters as it slides, so the force is the mean over half a second.
    means = np.convolve(forces, np.ones(25) / 25, "valid")
    assert forces.mean() == pytest.approx(8, rel=0.25)
    assert 2 < means.min() <= means.max() < 16
