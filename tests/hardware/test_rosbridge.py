"""The driver for any ROS 2 arm, against a stand-in for rosbridge."""

import numpy as np
import pytest
from hardware.cells import connected, passes_plugin_check, ramp, stream, write_cell
from hardware.ros_server import Ros
from waiting import until

from pyrua import PyruaError, get_adapter

BODY = get_adapter("xarm6").body
JOINTS, TRAJECTORY = list(BODY.arm().joints), "trajectory_msgs/msg/JointTrajectory"


@pytest.fixture
def ros(tmp_path):
    """An arm whose joints come out of order, and apart from its gripper's."""
    joints = dict(zip(JOINTS, BODY.home, strict=False)) | {"drive_joint": 0.0}

    def states():
        for names in JOINTS[::-1], ["drive_joint"]:
            yield {"name": names, "position": [joints[name] for name in names]}

    def follow(message):
        [point] = message["points"]
        assert point["time_from_start"]["sec"] == 0 and point["time_from_start"]["nanosec"] <= 1e8
        joints.update(zip(message["joint_names"], point["positions"], strict=True))

    listeners = {"/arm": (TRAJECTORY, follow), "/hand": (TRAJECTORY, follow)}
    server = Ros({"/joint_states": ("sensor_msgs/msg/JointState", states)}, listeners)
    with server.serving() as url:
        trajectories = {"/arm": JOINTS, "/hand": ["drive_joint"]}
        keys = {"driver": "rosbridge", "url": url, "trajectories": trajectories, "timeout": 3.0}
        server.cell, server.joints = write_cell(tmp_path, "xarm6", hardware=keys), joints
        yield server


def test_it_passes_plugin_check(ros):
    passes_plugin_check(ros.cell)
    assert [ros.joints[name] for name in JOINTS] == pytest.approx(BODY.home[:6], abs=0.01)


def test_a_grip_outlasts_the_connection_and_a_gripper_action_gets_one_goal(ros):
    ros.joints["drive_joint"] = 0.5
    with connected(ros.cell) as backend:
        here = backend.observe().positions
        assert here[:6] == BODY.home[:6] and here[6] == pytest.approx(0.04, abs=0.002)
        ramp(backend, here, np.add(here, np.eye(7)[0] * 0.05))
        until(lambda: ros.joints["joint1"] == 0.05)
        assert set(ros.heard) == {"/arm"}
    with connected(
        ros.cell, trajectories={"/arm": JOINTS}, gripper_actions={"/grip": "drive_joint"}
    ) as backend:
        for opening in here[6], 0.0, 0.0, 0.0:
            stream(backend, (*here[:6], opening), lambda seen: True)
        [goal] = until(lambda: ros.goals)
    assert goal["args"] == {"command": {"position": pytest.approx(0.85, abs=0.01), "max_effort": 50.0}}


def test_silence_and_a_cut_link_are_named_and_recovered_from(ros):
    with connected(ros.cell) as backend:
        for mishap, cause in (
            (lambda: ros.silent.add("/joint_states"), "said nothing of"),
            (ros.cut, "is cut"),
        ):
            mishap()
            with pytest.raises(PyruaError, match=cause):
                stream(backend, BODY.home)
            ros.silent.clear()
            backend.recover()
            assert backend.observe().positions[:6] == BODY.home[:6]
    with (
        pytest.raises(PyruaError, match="must name each of these once"),
        connected(ros.cell, trajectories={}),
    ):
        pass
