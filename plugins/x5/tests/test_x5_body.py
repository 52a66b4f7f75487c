import pytest

from pyrua import get_adapter
from pyrua.testing import check_plugin

ARM = (*(f"joint{number}" for number in range(1, 7)), "gripper")


@pytest.mark.parametrize("variant", [None, "single"])
def test_it_conforms(variant):
    check_plugin("x5", variant)


def test_a_command_is_the_left_arm_and_then_the_right():
    robot = get_adapter("x5")
    assert robot.body.space.names == tuple(f"{side}_{name}" for side in ("left", "right") for name in ARM)
    assert [camera.name for camera in robot.cameras] == ["head", "left_wrist", "right_wrist"]


def test_a_single_arm_keeps_the_makers_names():
    robot = get_adapter("x5", "single")
    assert robot.body.space.names == ARM
    assert [camera.name for camera in robot.cameras] == ["head", "wrist"]
