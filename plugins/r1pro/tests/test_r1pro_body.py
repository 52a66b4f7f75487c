import pytest

from pyrua import get_adapter
from pyrua.testing import check_plugin


@pytest.mark.parametrize("variant", [None, "stock"])
def test_it_conforms(variant):
    check_plugin("r1pro", variant)


def test_a_command_has_eighth_joints_and_finger_forces():
    robot = get_adapter("r1pro")
    space, side = robot.body.space, ["position"] * 8 + ["effort"] * 2
    assert [channel.kind for channel in space.channels] == ["velocity"] * 3 + ["position"] * 4 + side * 2
    assert space.indices(["torso_joint1", "left_arm_joint1", "left_finger1", "right_arm_joint8"]) == [
        3,
        7,
        15,
        24,
    ]
    assert [camera.name for camera in robot.cameras] == ["head", "left_wrist", "right_wrist"]


def test_the_stock_robot_has_seven_joints_and_an_opening_a_side():
    space = get_adapter("r1pro", "stock").body.space
    assert [channel.kind for channel in space.channels] == ["velocity"] * 3 + ["position"] * 20
    assert space.indices(["left_arm_joint7", "left_gripper", "right_gripper"]) == [13, 14, 22]
