"""The driver for any ROS 2 arm, against a stand-in for rosbridge."""

import numpy as np
import pytest
from hardware.cells import connected, doctor, keep, passes_plugin_check, ramp, stream, write_cell
from hardware.ros_server import PERIOD, Ros
from waiting import until

from pyrua import PyruaError, get_adapter

BODY = get_adapter("xarm6").body
JOINTS = list(BODY.arm().joints)
TRAJECTORY = "trajectory_msgs/msg/JointTrajectory"
SERVO_LAG = 0.1  # seconds
SUCCEEDED, ABORTED = 4, 6
SHUT = pytest.approx(0.85, abs=0.01)


class Arm:
    """Lagging servos behind joint_trajectory_controller, with that controller's default settings.

    A new trajectory starts from the measured position. States come out of order, with a wheel's among them.
    """

    def __init__(self):
        self.joints = dict(zip(JOINTS, BODY.home, strict=False)) | {"drive_joint": 0.0}
        self.trajectories = {}
        self.interpolates = True
        self.extra = {}

    def states(self):
        for names in JOINTS[::-1], ["drive_joint"]:
            yield {
                "name": [*self.extra, *names],
                "position": [*self.extra.values(), *map(self.joints.get, names)],
            }

    def follow(self, message):
        times = [0, *(point["time_from_start"]["nanosec"] / 1e9 for point in message["points"])]
        assert (np.diff(times[1:]) > 0).all()
        for index, name in enumerate(message["joint_names"]):
            positions = [self.joints[name], *(point["positions"][index] for point in message["points"])]
            self.trajectories[name] = np.array(times), positions

    def step(self):
        for name, (times, positions) in list(self.trajectories.items()):
            times -= PERIOD
            command = np.interp(0, times, positions)
            if not self.interpolates:
                command = (
                    positions[0]
                    if times[1] > 0
                    else positions[min(np.searchsorted(times, 0), len(times) - 1)]
                )
            self.joints[name] += (command - self.joints[name]) * (1 - np.exp(-PERIOD / SERVO_LAG))


@pytest.fixture
def ros(tmp_path):
    arm = Arm()
    listeners = {"/arm": (TRAJECTORY, arm.follow), "/hand": (TRAJECTORY, arm.follow)}
    server = Ros({"/joint_states": ("sensor_msgs/msg/JointState", arm.states)}, listeners, arm.step)
    with server.serving() as url:
        trajectories = {"/arm": JOINTS, "/hand": ["drive_joint"]}
        server.keys = {"driver": "rosbridge", "url": url, "trajectories": trajectories, "timeout": 3.0}
        server.cell = write_cell(tmp_path, "xarm6", hardware=server.keys)
        server.arm = arm
        server.joints = arm.joints
        yield server


def with_action(ros):
    return connected(ros.cell, trajectories={"/arm": JOINTS}, gripper_actions={"/grip": "drive_joint"})


def test_it_passes_plugin_check(ros):
    passes_plugin_check(ros.cell)
    assert [ros.joints[name] for name in JOINTS] == pytest.approx(BODY.home[:6], abs=0.01)


@pytest.mark.parametrize("interpolates", [True, False])
def test_the_arm_trails_by_no_more_than_its_servos_do(ros, interpolates):
    ros.arm.interpolates = interpolates
    with connected(ros.cell) as backend:
        ramp(backend, BODY.home, BODY.home + np.eye(7)[0] * 0.5)
        assert 0.5 - ros.joints["joint1"] < 0.4 * (SERVO_LAG + 5 * PERIOD)


def test_a_joint_with_no_position_is_ignored(ros):
    ros.arm.extra = {"wheel": None}
    with connected(ros.cell) as backend:
        assert backend.observe().positions[:6] == BODY.home[:6]


def test_a_grip_outlasts_the_connection(ros):
    ros.joints["drive_joint"] = 0.5
    with connected(ros.cell) as backend:
        here = backend.observe().positions
        assert here[:6] == BODY.home[:6] and here[6] == pytest.approx(0.04, abs=0.002)
        ramp(backend, here, np.add(here, np.eye(7)[0] * 0.05))
        until(lambda: ros.joints["joint1"] > 0.049)
        assert set(ros.heard) == {"/arm"}


@pytest.mark.parametrize(
    ("distro", "kind", "command"),
    [
        ("humble", "GripperCommand", {"position": SHUT, "max_effort": 50.0}),
        ("kilted", "ParallelGripperCommand", {"name": ["drive_joint"], "position": [SHUT], "effort": [50.0]}),
    ],
)
def test_a_gripper_action_gets_one_goal_of_its_type_and_a_stall_is_a_grasp(ros, distro, kind, command):
    def grasp(goal):
        goals.append(goal)
        ros.joints["drive_joint"] = 0.5
        return ABORTED, {"stalled": True, "reached_goal": False}

    goals = []
    ros.distro = distro
    ros.actions["/grip"] = f"control_msgs/action/{kind}", grasp
    with with_action(ros) as backend:
        stream(backend, BODY.home, lambda seen: True)
        stream(backend, (*BODY.home[:6], 0.0), lambda seen: seen.positions[6] < 0.05, 10)
        keep(backend, (*BODY.home[:6], 0.0), 0.2)
    assert goals == [{"command": command}]


@pytest.mark.parametrize(
    ("served", "cause"), [(True, "/grip .* failed .*no such type"), (False, "is jammed")]
)
def test_a_gripper_action_that_fails_or_is_silent_is_a_fault(ros, served, cause):
    if served:
        ros.actions["/grip"] = "control_msgs/action/GripperCommand", lambda goal: (0, "no such type")
    with with_action(ros) as backend:
        stream(backend, BODY.home, lambda seen: True)
        with pytest.raises(PyruaError, match=cause):
            stream(backend, (*BODY.home[:6], 0.0), seconds=20)


def test_doctor_finds_a_misspelt_topic_or_action(ros, tmp_path):
    found = doctor(ros.cell)
    assert found["/arm"].status == "ok"
    assert found["contact"].status == "warning" and "0.1 rad behind" in found["contact"].detail
    ros.actions["/grip"] = None, None
    keys = ros.keys | {"trajectories": {"/amr": JOINTS}, "gripper_actions": {"/girp": "drive_joint"}}
    found = doctor(write_cell(tmp_path, "xarm6", hardware=keys))
    assert found["/amr"].status == found["/girp"].status == "failed" and "/grip" in found["/girp"].detail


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


def test_the_evaluator_takes_its_lag_for_no_obstacle(ros, start):
    w = start(backend="hardware", cell=str(ros.cell), live=False)
    w.operator("arm")
    assert w.robo.move_joints({"joint1": 0.3, "joint6": 1.0}).reached
    assert w.robo.adjust_eef(shift=(0, 0, -0.05)).reached
    w.robo.gripper(0.04)
    assert ros.joints["drive_joint"] == pytest.approx(0.5, abs=0.03)
