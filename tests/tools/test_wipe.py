"""Where `wipe` goes over a stain, and how it keeps to a surface with no efforts to go by."""

import numpy as np
import pytest
from attrs import evolve
from in_process import InProcess

from pyrua.sim import things
from pyrua.sim.scene import Item
from pyrua.specs import Pose
from pyrua.tools.wipe import _cover, wipe


class NoEfforts:
    def __init__(self, sim):
        self.sim = sim

    def __getattr__(self, name):
        return getattr(self.sim, name)

    def observe(self, cameras=()):
        return evolve(self.sim.observe(cameras), efforts=None)


def over_a_plate(slope):
    center = InProcess("franka").tool[:3, 3] - (0, 0, 0.04)
    plate = things.box((0.1, 0.16, 0.02), things.COLORS["red"])
    item = Item("plate", (plate,), Pose.from_rpy(tuple(center), (slope, 0, 0)), friction=0.2)
    world = InProcess("franka", [item], wrap=NoEfforts)
    world.fingers(0)
    world.watched = "plate"
    return world


@pytest.mark.parametrize("radius", [0.015, 0.035])
def test_the_strokes_cover_a_curved_stain_and_little_else(radius):
    angles, offsets = np.meshgrid(np.linspace(0, 4.5, 150), np.linspace(-0.01, 0.01, 7))
    stain = ((0.1 + offsets) * [np.cos(angles), np.sin(angles), 0 * angles]).reshape(3, -1).T
    path = _cover(stain, np.array([0.2, 0.0, 0.0]), radius)
    swept = np.linspace(path[:-1], path[1:], 50).reshape(-1, 3)
    assert np.linalg.norm(stain[:, None] - swept, axis=2).min(axis=1).max() < radius + 1e-4
    assert np.linalg.norm(np.diff(path, axis=0), axis=1).sum() < 1.3 * 0.45


@pytest.mark.parametrize("slope", [0.0, 0.03])
def test_with_no_efforts_it_stays_on_the_surface(slope):
    world = over_a_plate(slope)
    x, y, z = world.tool[:3, 3]
    assert world.call(wipe, [(x, y - 0.05, z), (x, y + 0.05, z), (x, y - 0.05, z)]).done
    touching = np.flatnonzero(world.history)
    forces = np.array(world.history[touching[0] : touching[-1]])
    means = np.convolve(forces, np.ones(25) / 25, "valid")
    assert (means > 0).mean() > 0.9
    assert means.max() < world.cell.max_force


def test_with_no_efforts_it_notices_the_end_of_the_surface():
    world = over_a_plate(0.0)
    x, y, z = world.tool[:3, 3]
    assert world.call(wipe, [(x, y, z), (x, y + 0.2, z)]).note == "the surface falls away"


@pytest.mark.parametrize("width", [0.0, 30.0, float("nan")])
def test_a_stroke_has_a_sensible_width(width):
    with pytest.raises(ValueError, match=r"from 0\.005 to 0\.5 m"):
        InProcess("franka").call(wipe, [(0.4, 0, 0), (0.5, 0, 0)], width=width)
