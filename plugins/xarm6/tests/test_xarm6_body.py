import numpy as np
import pytest

from pyrua import get_adapter
from pyrua.motion.kinematics import Kinematics
from pyrua.testing import check_plugin

JOINTS = tuple(f"joint{number}" for number in range(1, 7))


@pytest.mark.parametrize("variant", [None, *get_adapter("xarm6").info.variants])
def test_it_conforms(variant):
    check_plugin("xarm6", variant)


@pytest.mark.parametrize(("variant", "stroke"), [(None, 0.084), ("standard-gripper", 0.085)])
def test_a_command_is_six_joints_and_an_opening(variant, stroke):
    robot = get_adapter("xarm6", variant)
    assert robot.body.space.names == (*JOINTS, "gripper")
    assert robot.body.space.channels[-1].max == stroke
    assert [camera.name for camera in robot.cameras] == ["left", "right", "wrist"]


def test_the_fingers_part_by_the_opening():
    kinematics = Kinematics(body := get_adapter("xarm6").body)
    openings = np.linspace(0.005, 0.084, 9)
    poses = kinematics.link_poses([kinematics.with_values(body.home, {"gripper": each}) for each in openings])
    left, right = (poses[:, kinematics.links[f"{side}_finger"], :3, 3] for side in ("left", "right"))
    assert np.ptp(np.linalg.norm(left - right, axis=1) - openings) < 2e-4
