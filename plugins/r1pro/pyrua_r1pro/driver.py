"""The R1 Pro as sold, through its own ROS 2 topics over rosbridge."""

import cmath
from collections.abc import Iterator
from functools import partial
from typing import Annotated, Literal

import numpy as np

from pyrua import BackendConfig, Body, Grip, PyruaError
from pyrua.contract import Values
from pyrua.hardware import Device, Diagnosis, Driver, JointLimits, Reading
from pyrua.hardware.grippers import Orders
from pyrua.hardware.ros import INSTALL, JOINT_STATE, Message, RosbridgeClient, Url, examine_subscribers
from pyrua.hardware.tables import about

CHASSIS = "/hdas/feedback_chassis"
TWIST = "/motion_target/target_speed_chassis"
ACCELERATION = "/motion_target/chassis_acc_limit"
BRAKE = "/motion_target/brake_mode"
OPEN = 100.0  # what a gripper reads when open
LONGEST_GAP = 0.1  # seconds for which one message's wheel speeds count
LAG = 0.05  # radians by which a joint may trail its target, and so run on after a stop

# From Galaxea's R1 Pro Software Introduction (ROS 2), "Joint Control" and "Chassis Control".
ARM_CAP, TORSO_CAP = 3.0, 1.5  # the highest speed caps that every joint takes, in rad/s
JERK_PER_CAP = 1.5  # the tracker's limits on acceleration and jerk are this times the cap
BASE_ACCELERATION = 2.5, 1.0, 1.0  # the most that the base takes: the gate ramps, and a stop must be short


class R1ProDriver(Driver, kw_only=True):
    url: Annotated[Url, about("The rosbridge_server that you run on the robot.", "ws://ADDRESS:9090")]
    twist_type: Annotated[
        Literal["TwistStamped", "Twist"], about("What the base takes. `pyrua doctor` checks it.")
    ] = "TwistStamped"
    timeout: Annotated[
        float, about("Seconds without feedback, after which the link counts as cut.", ge=0.05, le=10)
    ] = 0.5

    def devices(self, config: BackendConfig) -> list[Device]:
        if config.body.variant != "stock":
            raise PyruaError(
                "the real R1 Pro takes the variant `stock`; make the workspace with --variant stock"
            )
        return [R1Pro(self, config)]


class R1Pro(Device):
    """Its messages go by index. It keeps its last targets, but its base stops after 200 ms of silence."""

    install = INSTALL
    keeps_target = True
    delay = 0.4  # its controllers limit jerk, so they are slow to start

    def __init__(self, keys: R1ProDriver, config: BackendConfig) -> None:
        body = config.body
        assert body.base
        super().__init__(f"the R1 Pro at {keys.url}", body.space.names)
        self.keys = keys
        self.base = body.base.channels
        self.twist_type = f"geometry_msgs/msg/{keys.twist_type}"
        self.limbs = {"torso": body.torso} | {f"arm_{arm.name}": arm.joints for arm in body.arms}
        self.caps = {part: TORSO_CAP if part == "torso" else ARM_CAP for part in self.limbs}
        self.hands = {f"gripper_{arm.name}": arm.hand for arm in body.arms if arm.hand}
        self.orders = {part: Orders(hand) for part, hand in self.hands.items()}
        wheels = [
            joint.origin.position for joint in body.joints if joint.name.startswith("steer_motor_joint")
        ]
        self.to_twist = np.linalg.pinv([row for x, y, _ in wheels for row in ((1, 0, -y), (0, 1, x))])
        self.odometry = 0.0, 0.0, 0.0
        self.rolled_at: float | None = None
        self.faults: dict[str, list[str]] = {}

    def connect(self) -> None:
        self.bridge = RosbridgeClient(self.keys.url, self.keys.timeout)
        self.bridge.subscribe(CHASSIS, JOINT_STATE, self._roll)
        for part in *self.limbs, *self.hands:
            self.bridge.subscribe(f"/hdas/feedback_{part}", JOINT_STATE)
            self.bridge.advertise(self._target(part), JOINT_STATE)
        for part in *self.limbs, "chassis":
            status = partial(self._note_status, part)
            self.bridge.listen(f"/hdas/feedback_status_{part}", "hdas_msg/msg/FeedbackStatus", status)
        # The chassis node is reported to drive only while its speed has a subscriber.
        self.bridge.listen("/motion_control/chassis_speed", self.twist_type)
        self.bridge.advertise(TWIST, self.twist_type)
        self.bridge.advertise(ACCELERATION, self.twist_type)
        self.bridge.advertise(BRAKE, "std_msgs/msg/Bool")

    def limits(self) -> dict[str, JointLimits]:
        """The tracker plans to stop at each target, so at speed v it trails by v * sqrt(v / jerk)."""
        return {
            joint: JointLimits(speed=(LAG**2 * JERK_PER_CAP * self.caps[part]) ** (1 / 3))
            for part, joints in self.limbs.items()
            for joint in joints
        }

    def read(self) -> Reading:
        self.bridge.newest(CHASSIS)
        measured = dict(zip(self.base, self.odometry, strict=True))
        for part, joints in self.limbs.items():
            measured |= zip(joints, self._feedback(part, len(joints)), strict=True)
        for part, hand in self.hands.items():
            measured[hand.channels[0]] = min(max(self._feedback(part, 1)[0] / OPEN, 0), 1) * hand.openings[-1]
        return Reading(tuple(float(measured[name]) for name in self.channels))

    def enable(self) -> None:
        self._refuse_faults()
        for orders in self.orders.values():
            orders.restart()

    def send(self, values: Values, grip: Grip) -> None:
        self._refuse_faults()
        targets = dict(zip(self.channels, values, strict=True))
        self._drive(*(targets[name] for name in self.base))
        for (
            part,
            joints,
        ) in self.limbs.items():  # the targets set the speed: a low cap would also cap the jerk
            caps = [self.caps[part]] * len(joints)
            goal = {"position": [targets[joint] for joint in joints], "velocity": caps}
            self.bridge.publish(self._target(part), goal)
        for part, hand in self.hands.items():
            self.orders[part].next(targets[hand.channels[0]], grip)
            if order := self.orders[part].last:  # repeated, since delivery is not promised
                self.bridge.publish(
                    self._target(part), {"position": [OPEN * order.opening / hand.openings[-1]]}
                )

    def hold(self) -> None:
        """The joints stop at their last targets, which are about `LAG` away."""
        self._drive(0.0, 0.0, 0.0)

    def recover(self) -> None:
        """A fault that lasts is reported again."""
        self.faults.clear()

    def close(self) -> None:
        self.bridge.close()

    def examine(self, body: Body) -> Iterator[Diagnosis]:
        yield from examine_subscribers(self.bridge, [*map(self._target, [*self.limbs, *self.hands]), TWIST])
        answer = self.bridge.call("/rosapi/topic_type", topic=TWIST)
        if answer and answer["type"] not in ("", self.twist_type):
            detail = f"the base speaks {answer['type']}, not {self.twist_type}"
            yield Diagnosis("base", "failed", detail, "set `twist_type`")
        try:
            self._refuse_faults()
        except PyruaError as error:
            yield Diagnosis("motors", "failed", str(error), "remove the cause, and restart its drivers")

    def _note_status(self, part: str, status: Message) -> None:
        self.faults[part] = [
            f"{error['name']} has error {error['error_code']} ({', '.join(error['error_description'])})"
            for error in status["errors"]
            if error["error_code"]
        ]

    def _refuse_faults(self) -> None:
        for part, faults in list(self.faults.items()):
            if faults:
                raise PyruaError(f"in the {part} of {self.label}, {faults[0]}")

    def _target(self, part: str) -> str:
        return f"/motion_target/target_{'position' if part in self.hands else 'joint_state'}_{part}"

    def _feedback(self, part: str, count: int) -> list[float]:
        positions: list[float] = self.bridge.newest(f"/hdas/feedback_{part}")["position"]
        if len(positions) < count:
            raise PyruaError(
                f"/hdas/feedback_{part} has {len(positions)} joints, not {count}: this is no R1 Pro"
            )
        return positions[:count]

    def _drive(self, forward: float, left: float, turn: float) -> None:
        """A brake message feeds the base's watchdog, so one goes only with a speed."""
        for topic, (x, y, yaw) in (ACCELERATION, BASE_ACCELERATION), (TWIST, (forward, left, turn)):
            twist = {"linear": {"x": x, "y": y}, "angular": {"z": yaw}}
            self.bridge.publish(topic, twist if self.keys.twist_type == "Twist" else {"twist": twist})
        if forward or left or turn:
            self.bridge.publish(BRAKE, {"data": False})

    def _roll(self, state: Message) -> None:
        """Adds up odometry from each wheel's steering angle and its speed over the floor."""
        stamp = state["header"]["stamp"]["sec"] + state["header"]["stamp"]["nanosec"] / 1e9
        seconds = min(max(stamp - (self.rolled_at or stamp), 0), LONGEST_GAP)
        self.rolled_at = stamp
        angles = np.array(state["position"][:3])
        speeds = np.array(state["velocity"][:3])
        forward, left, turn = self.to_twist @ (speeds * [np.cos(angles), np.sin(angles)]).T.ravel() * seconds
        x, y, yaw = self.odometry
        step = complex(forward, left) * cmath.exp(1j * (yaw + turn / 2))
        self.odometry = x + step.real, y + step.imag, yaw + float(turn)
