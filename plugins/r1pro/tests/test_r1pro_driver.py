"""The R1 Pro's driver against a stand-in for its topics, behind a stand-in for rosbridge."""

import cmath
from functools import partial

import numpy as np
import pytest
from hardware.cells import conforms, connected, doctor, passes_plugin_check, ramp, stream, write_cell
from hardware.ros_server import PERIOD, Ros
from waiting import until

from pyrua import PyruaError, get_adapter

BODY = get_adapter("r1pro", "stock").body
STATE = "sensor_msgs/msg/JointState"
TWIST = "geometry_msgs/msg/TwistStamped"
WHEELS = np.array([0.16897 + 0.28j, 0.16897 - 0.28j, -0.32703])
WATCHDOG = 10  # periods
SUBSTEPS = 5


class Tracker:
    """Joints that go to stop at their targets, with a jerk of 1.5 times their speed cap, as Galaxea says."""

    def __init__(self, positions):
        self.position = np.array(positions)
        self.target = self.position.copy()
        self.speed, self.acceleration = np.zeros((2, len(positions)))
        self.cap = np.full(len(positions), 5.0)

    def step(self):
        most = 1.5 * self.cap
        seconds = PERIOD / SUBSTEPS
        for _ in range(SUBSTEPS if np.abs([self.target - self.position, self.speed]).max() > 1e-5 else 0):
            short = self.target - self.stopping_point(most)
            coasting = self.speed + self.acceleration * np.abs(self.acceleration) / most / 2
            jerk = np.clip(2e4 * short - 10 * self.acceleration * (np.abs(short) < 1e-3), -most, most)
            jerk = np.where(np.abs(coasting) > self.cap, -np.sign(coasting) * most, jerk)
            self.position, self.speed, self.acceleration = moved(
                self.position, self.speed, self.acceleration, jerk, seconds
            )

    def stopping_point(self, jerk):
        way = np.where(self.speed + self.acceleration * np.abs(self.acceleration) / jerk / 2 < 0, -1, 1)
        easing = np.sqrt(np.maximum(self.acceleration**2 / 2 + way * self.speed * jerk, 0)) / jerk
        braking = easing + way * self.acceleration / jerk
        state = moved(self.position, self.speed, self.acceleration, -way * jerk, braking)
        return moved(*state, way * jerk, easing)[0]


def moved(position, speed, acceleration, jerk, t):
    return (
        position + speed * t + acceleration * t**2 / 2 + jerk * t**3 / 6,
        speed + acceleration * t + jerk * t**2 / 2,
        acceleration + jerk * t,
    )


class Robot:
    """Limbs keep their last target. The base stops when no speed has come for 200 ms.

    It drives only with its brake released, an acceleration limit, and a subscriber to its speed.
    """

    def __init__(self):
        home = dict(zip(BODY.space.names, BODY.home, strict=True))
        limbs = {"torso": BODY.torso} | {f"arm_{arm.name}": arm.joints for arm in BODY.arms}
        self.limbs = {part: Tracker([home[joint] for joint in joints]) for part, joints in limbs.items()}
        self.parts = {part: limb.position.tolist() for part, limb in self.limbs.items()}
        self.parts |= {"gripper_left": [100.0], "gripper_right": [100.0]}
        self.ticks = self.told_at = 0
        self.place = 0j
        self.yaw = 0.0
        self.twist = 0j, 0.0
        self.settings = {}
        self.errors = [{"name": "joint1", "error_code": 0, "error_description": []}]
        topics = {
            f"/hdas/feedback_{p}": (STATE, lambda p=p: [{"position": self.parts[p]}]) for p in self.parts
        } | {
            "/hdas/feedback_chassis": (STATE, self.wheels),
            "/hdas/feedback_status_torso": ("hdas_msg/msg/FeedbackStatus", lambda: [{"errors": self.errors}]),
            "/motion_control/chassis_speed": (TWIST, list),
        }
        listeners = {
            f"/motion_target/target_{'joint_state' if part in limbs else 'position'}_{part}": (
                STATE,
                partial(self.follow, part),
            )
            for part in self.parts
        } | {
            "/motion_target/target_speed_chassis": (TWIST, self.drive),
            "/motion_target/chassis_acc_limit": (TWIST, self.settings.update),
            "/motion_target/brake_mode": ("std_msgs/msg/Bool", self.settings.update),
        }
        self.ros = Ros(topics, listeners, self.step)

    def truth(self):
        sides = [[*self.parts[f"arm_{s}"], self.parts[f"gripper_{s}"][0] / 1000] for s in ("left", "right")]
        return (self.place.real, self.place.imag, self.yaw, *self.parts["torso"], *sides[0], *sides[1])

    def follow(self, part, message):
        assert len(message["position"]) == len(self.parts[part])
        if limb := self.limbs.get(part):
            limb.target = np.array(message["position"])
            limb.cap = np.array(message["velocity"])
            assert limb.cap.max() <= (1.5 if part == "torso" else 3)
        else:
            self.parts[part] = message["position"]

    def drive(self, message):
        linear, angular = message["twist"]["linear"], message["twist"]["angular"]
        self.twist, self.told_at = (complex(linear["x"], linear["y"]), angular["z"]), self.ticks

    def step(self):
        self.ticks += 1
        for part, limb in self.limbs.items():
            limb.step()
            self.parts[part] = limb.position.tolist()
        ready = self.settings.get("data") is False and "twist" in self.settings
        ready &= self.ros.subscribed("/motion_control/chassis_speed") and self.ticks < self.told_at + WATCHDOG
        self.rolling = speed, turn = self.twist if ready else (0j, 0.0)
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


def test_it_passes_plugin_check(robot):
    passes_plugin_check(robot.cell)
    assert robot.truth()[3:] == pytest.approx(BODY.home[3:], abs=0.01)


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


@pytest.mark.parametrize("joint", ["left_arm_joint5", "torso_joint4"])
def test_a_long_move_is_tracked_and_a_stop_is_short(robot, joint):
    [index] = BODY.space.indices([joint])
    with connected(robot.cell) as backend:
        speed = min(0.4, *(each.velocity for each in backend.model()[0].joints if each.name == joint))
        start = np.array([0, 0, 0, *BODY.home[3:]])
        ramp(backend, start, end := start + 0.3 * np.eye(23)[index], speed)
        backend.hold()
        halted = np.array([0, 0, 0, *backend.observe().positions[3:]])
        began = robot.ticks
        track = []
        stream(backend, halted, lambda _: track.append(robot.truth()[index]) or robot.ticks > began + 100)
    print(
        f"{joint} trails by {end[index] - halted[index]:.3f}, and runs on by {max(track) - halted[index]:.3f}"
    )
    assert end[index] - halted[index] < 0.08 and max(track) - halted[index] < 0.07
    assert track[-1] == pytest.approx(halted[index], abs=0.002)


def test_a_motors_error_is_a_fault_and_doctor_checks_the_bases_type(robot, tmp_path):
    still = (0, 0, 0, *BODY.home[3:])
    with connected(robot.cell) as backend:
        stream(backend, still, lambda seen: True)
        robot.errors = [{"name": "joint2", "error_code": 4, "error_description": ["over temperature"]}]
        with pytest.raises(PyruaError, match=r"torso .* joint2 has error 4 \(over temperature\)"):
            stream(backend, still, seconds=10)
    robot.ros.listeners["/motion_target/target_speed_chassis"] = "geometry_msgs/msg/Twist", None
    assert "twist_type" in doctor(robot.cell)["base"].fix


def test_the_real_robot_takes_only_the_stock_variant(tmp_path):
    cell = write_cell(tmp_path, "r1pro", hardware={"driver": "r1pro", "url": "ws://127.0.0.1:9090"})
    with pytest.raises(PyruaError, match="--variant stock"), connected(cell):
        pass


def test_the_evaluator_takes_its_lag_for_no_obstacle(robot, start):
    w = start("r1pro", "stock", backend="hardware", cell=str(robot.cell), live=False)
    w.operator("arm", accept_estimates=True)
    targets = {"left_arm_joint5": 0.6, "torso_joint4": 0.3}
    assert w.robo.move_joints(targets).reached
    truth = dict(zip(BODY.space.names, robot.truth(), strict=True))
    assert {name: truth[name] for name in targets} == pytest.approx(targets, abs=0.005)
