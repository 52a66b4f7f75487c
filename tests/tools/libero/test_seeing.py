"""In LIBERO, whose objects we did not make: `locate` gives each once."""

import os
from itertools import permutations

import numpy as np
import pytest


def test_a_cans_lid_and_a_baskets_wall_are_no_objects_of_their_own(start):
    if not os.environ.get("PYRUA_LIBERO_PYTHON"):
        pytest.skip("PYRUA_LIBERO_PYTHON does not name a Python that has LIBERO")
    boxes = start("franka", "panda", "libero_10_swap/1", backend="libero", seed=1).robo.locate().boxes
    assert len(boxes) >= 7
    for part, whole in permutations(boxes, 2):
        assert (np.abs(np.subtract(part.center, whole.center)) > np.divide(whole.size, 2)).any(), part
