"""In LIBERO, whose objects we did not make, `locate` gives each once and apart from its neighbours."""

import os
from itertools import permutations

import numpy as np
import pytest

pytestmark = pytest.mark.skipif(
    not os.environ.get("PYRUA_LIBERO_PYTHON"),
    reason="PYRUA_LIBERO_PYTHON does not name a Python that has LIBERO",
)


def test_a_cans_lid_and_a_baskets_wall_are_no_objects_of_their_own(start):
    boxes = start("franka", "panda", "libero_10_swap/1", backend="libero", seed=1).robo.locate().boxes
    assert len(boxes) >= 7
    for part, whole in permutations(boxes, 2):
        assert (np.abs(np.subtract(part.center, whole.center)) > np.divide(whole.size, 2)).any(), part


def test_a_bowl_on_a_plate_of_its_colour_is_an_object_of_its_own(start):
    robo = start("franka", "panda", "libero_spatial_task/3", backend="libero", seed=1).robo
    assert max(box.size[2] for box in robo.locate().boxes) < 0.3  # none reaches down to the floor
    plate = robo.locate(near=(0.73, 0.21, 0.0)).box
    bowl = robo.locate(near=(0.74, 0.03, 0.03)).box
    assert robo.pick(bowl, to=plate.center).holding and robo.place(plate).done
    placed = robo.locate(near=np.add(plate.center, (0, 0, 0.04))).box
    assert placed.size == pytest.approx(bowl.size, abs=0.01)
