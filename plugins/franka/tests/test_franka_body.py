from pyrua import get_adapter
from pyrua.testing import check_plugin


def test_it_conforms():
    check_plugin("franka")


def test_a_command_is_seven_joints_and_an_opening():
    robot = get_adapter("franka")
    assert robot.body.space.names == (*(f"fr3_joint{number}" for number in range(1, 8)), "gripper")
    assert robot.body.space.channels[-1].max == 0.08
    assert [camera.link for camera in robot.cameras] == [None, None, "fr3_hand"]
