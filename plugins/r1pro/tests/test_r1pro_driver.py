"""The R1 Pro's driver against a stand-in for its topics, behind a stand-in for rosbridge."""

import cmath
from functools import partial

import numpy as np
import pytest
from hardware.cells import conforms, connected, passes_plugin_check, stream, write_cell
from hardware.ros_server import PERIOD, Ros
from waiting import until

from pyrua import PyruaError, get_adapter

BODY = get_adapter("r1pro", "stock").body
STATE = "sensor_msgs/msg/JointState"
WHEELS = np.array([0.16897 + 0.28j, 0.16897 - 0.28j, -0.32703])
WATCHDOG = 10  # periods


class Robot:
    """Limbs keep their last target. The base stops when no speed has come for 200 ms."""

    def __init__(self):
        home = dict(zip(BODY.space.names, BODY.home, strict=True))
        limbs = {"torso": BODY.torso} | {f"arm_{arm.name}": arm.joints for arm in BODY.arms}
        self.parts = {part: [home[joint] for joint in joints] for part, joints in limbs.items()}
        self.parts |= {"gripper_left": [100.0], "gripper_right": [100.0]}
        self.ticks, self.place, self.yaw, self.twist, self.told_at, self.caps = (
            0,
            0j,
            0.0,
            (0j, 0.0),
            0,
            set(),
        )
        topics = {
            f"/hdas/feedback_{p}": (STATE, lambda p=p: [{"position": self.parts[p]}]) for p in self.parts
        }
        listeners = {
            f"/motion_target/target_{'joint_state' if part in limbs else 'position'}_{part}": (
                STATE,
                partial(self.follow, part),
            )
            for part in self.parts
        }
        listeners["/motion_target/target_speed_chassis"] = "geometry_msgs/msg/TwistStamped", self.drive
        self.ros = Ros(topics | {"/hdas/feedback_chassis": (STATE, self.wheels)}, listeners, self.step)

    def truth(self):
        sides = [[*self.parts[f"arm_{s}"], self.parts[f"gripper_{s}"][0] / 1000] for s in ("left", "right")]
        return (self.place.real, self.place.imag, self.yaw, *self.parts["torso"], *sides[0], *sides[1])

    def follow(self, part, message):
        assert len(message["position"]) == len(self.parts[part])
        self.parts[part] = message["position"]
        self.caps |= set() if "gripper" in part else set(message.get("velocity", [5.0]))

    def drive(self, message):
        linear, angular = message["twist"]["linear"], message["twist"]["angular"]
        self.twist, self.told_at = (complex(linear["x"], linear["y"]), angular["z"]), self.ticks

    def step(self):
        self.ticks += 1
        self.rolling = speed, turn = self.twist if self.ticks < self.told_at + WATCHDOG else (0j, 0.0)
        self.place += speed * cmath.exp(1j * (self.yaw + turn * PERIOD / 2)) * PERIOD
        self.yaw += turn * PERIOD

    def wheels(self):
        speeds = self.rolling[0] + 1j * self.rolling[1] * WHEELS
        seconds, nanoseconds = divmod(round(self.ticks * PERIOD * 1e9), 10**9)
        header = {"stamp": {"sec": seconds, "nanosec": nanoseconds}}
        return [
            {"header": header, "position": np.angle(speeds).tolist(), "velocity": np.abs(speeds).tolist()}
        ]


@pytest.fixture
def robot(tmp_path):
    made = Robot()
    with made.ros.serving() as url:
        made.cell = write_cell(
            tmp_path, "r1pro", "stock", hardware={"driver": "r1pro", "url": url, "timeout": 3.0}
        )
        yield made


def test_it_passes_plugin_check_and_always_caps_the_speed(robot):
    passes_plugin_check(robot.cell)
    assert robot.truth()[3:] == pytest.approx(BODY.home[3:], abs=0.01) and max(robot.caps) < 0.6


@pytest.mark.acceptance
def test_it_is_where_it_says(robot):
    conforms(robot.cell, robot.truth)


def test_odometry_follows_the_wheels_and_silence_stops_the_base(robot):
    driving = (0.2, -0.1, 0.4, *BODY.home[3:])
    with connected(robot.cell) as backend:
        assert robot.ros.heard == []
        stream(backend, driving, lambda seen: seen.positions[2] > 0.4)
        backend.hold()
        until(lambda: robot.twist == (0, 0))
        until(lambda: backend.observe().positions == pytest.approx(robot.truth(), abs=1e-6))
        assert robot.place.real > 0.15

        robot.ros.silent.add("/hdas/feedback_arm_right")
        with pytest.raises(PyruaError, match="nothing of /hdas/feedback_arm_right"):
            stream(backend, driving)
        backend.hold()
        until(lambda: robot.twist == (0, 0))


def test_the_real_robot_takes_only_the_stock_variant(tmp_path):
    cell = write_cell(tmp_path, "r1pro", hardware={"driver": "r1pro", "url": "ws://127.0.0.1:9090"})
    with pytest.raises(PyruaError, match="--variant stock"), connected(cell):
        pass
