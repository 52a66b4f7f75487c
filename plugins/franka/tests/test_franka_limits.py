"""What libfranka and the Franka Hand allow."""

from unittest.mock import Mock

import numpy as np
import pytest
from hardware.cells import write_cell

from pyrua import get_adapter
from pyrua.hardware.backend import read_driver
from pyrua.hardware.cell_file import load_cell
from pyrua.hardware.grippers import Order
from pyrua_franka.hand import HandState, OrderQueue

DRIVERS = [
    {"driver": "franky", "address": "127.0.0.1"},
    {"driver": "polymetis", "arm": "http://127.0.0.1:1", "gripper": "http://127.0.0.1:2"},
]


@pytest.mark.parametrize("keys", DRIVERS)
@pytest.mark.parametrize(("speed", "acceleration"), [(0.4, 2.0), (1.2, 6.0)])
def test_braking_into_a_limit_stays_under_libfrankas_speed_there(keys, speed, acceleration, tmp_path):
    limits = {"joint_speed": speed, "joint_acceleration": acceleration}
    config = load_cell(write_cell(tmp_path, "franka", hardware=keys, limits=limits), get_adapter("franka"))
    [device] = read_driver(config).devices(config)  # it is not connected
    channels = device.calibrated(config.body).space.channels
    left = np.linspace(0, 1, 500)
    ours = np.minimum(speed, np.sqrt(2 * acceleration * left))
    assert (ours < -0.2 + np.sqrt(5.17 * (1.7918 - channels[1].max + left))).all()
    assert (ours < -0.35 + np.sqrt(11 * (channels[5].min + left - 0.54092))).all()
    assert all(each.min <= home <= each.max for each, home in zip(channels, config.body.home, strict=True))


@pytest.mark.parametrize(("width", "grasps"), [(0.03, 0), (0.0, 1)])
def test_a_hand_that_holds_something_is_not_told_to_grasp_again(width, grasps):
    link = Mock(state=lambda: HandState(width, grasped=True, moving=False))
    OrderQueue(link).exchange(Order(0.0, 40.0, 0.1))
    assert link.grasp.call_count == grasps
