"""The R1 Pro as sold, through its own ROS 2 topics over rosbridge."""

import cmath
from typing import Annotated

import numpy as np

from pyrua import BackendConfig, Grip, PyruaError
from pyrua.contract import Values
from pyrua.hardware import Device, Driver, Reading
from pyrua.hardware.grippers import Orders
from pyrua.hardware.ros import INSTALL, JOINT_STATE, Message, RosbridgeClient, Url
from pyrua.hardware.tables import about

CHASSIS, TWIST = "/hdas/feedback_chassis", "/motion_target/target_speed_chassis"
OPEN = 100.0  # what a gripper reads when open
CATCH_UP, TORSO_SPEED = 1.3, 1.5  # a speed cap is this much over the cell's, and at most this (rad/s)
LONGEST_GAP = 0.1  # seconds for which one message's wheel speeds count


class R1ProDriver(Driver, kw_only=True):
    url: Annotated[Url, about("The rosbridge_server that you run on the robot.", "ws://ADDRESS:9090")]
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

    def __init__(self, keys: R1ProDriver, config: BackendConfig) -> None:
        body = config.body
        assert body.base
        super().__init__(f"the R1 Pro at {keys.url}", body.space.names)
        self.keys, self.base, self.cap = (
            keys,
            body.base.channels,
            min(config.cell.joint_speed * CATCH_UP, TORSO_SPEED),
        )
        self.limbs = {"torso": body.torso} | {f"arm_{arm.name}": arm.joints for arm in body.arms}
        self.hands = {f"gripper_{arm.name}": arm.hand for arm in body.arms if arm.hand}
        self.orders = {part: Orders(hand) for part, hand in self.hands.items()}
        wheels = [
            joint.origin.position for joint in body.joints if joint.name.startswith("steer_motor_joint")
        ]
        self.to_twist = np.linalg.pinv([row for x, y, _ in wheels for row in ((1, 0, -y), (0, 1, x))])
        self.odometry = 0.0, 0.0, 0.0
        self.rolled_at: float | None = None

    def connect(self) -> None:
        self.bridge = RosbridgeClient(self.keys.url, self.keys.timeout)
        self.bridge.subscribe(CHASSIS, JOINT_STATE, self._roll)
        for part in *self.limbs, *self.hands:
            self.bridge.subscribe(f"/hdas/feedback_{part}", JOINT_STATE)
            self.bridge.advertise(self._target(part), JOINT_STATE)
        self.bridge.advertise(TWIST, "geometry_msgs/msg/TwistStamped")

    def read(self) -> Reading:
        self.bridge.newest(CHASSIS)
        measured = dict(zip(self.base, self.odometry, strict=True))
        for part, joints in self.limbs.items():
            measured |= zip(joints, self._feedback(part, len(joints)), strict=True)
        for part, hand in self.hands.items():
            measured[hand.channels[0]] = min(max(self._feedback(part, 1)[0] / OPEN, 0), 1) * hand.openings[-1]
        return Reading(tuple(float(measured[name]) for name in self.channels))

    def enable(self) -> None:
        for orders in self.orders.values():
            orders.restart()

    def send(self, values: Values, grip: Grip) -> None:
        targets = dict(zip(self.channels, values, strict=True))
        self._drive(*(targets[name] for name in self.base))
        for part, joints in self.limbs.items():  # without a speed cap, an arm goes at 5 rad/s
            goal = {"position": [targets[joint] for joint in joints], "velocity": [self.cap] * len(joints)}
            self.bridge.publish(self._target(part), goal)
        for part, hand in self.hands.items():
            self.orders[part].next(targets[hand.channels[0]], grip)
            if order := self.orders[part].last:  # repeated, since delivery is not promised
                self.bridge.publish(
                    self._target(part), {"position": [OPEN * order.opening / hand.openings[-1]]}
                )

    def hold(self) -> None:
        """The joints' targets are one period away. A brake message would only feed the base's watchdog."""
        self._drive(0.0, 0.0, 0.0)

    def close(self) -> None:
        self.bridge.close()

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
        self.bridge.publish(TWIST, {"twist": {"linear": {"x": forward, "y": left}, "angular": {"z": turn}}})

    def _roll(self, state: Message) -> None:
        """Adds up odometry from each wheel's steering angle and its speed over the floor."""
        stamp = state["header"]["stamp"]["sec"] + state["header"]["stamp"]["nanosec"] / 1e9
        seconds, self.rolled_at = min(max(stamp - (self.rolled_at or stamp), 0), LONGEST_GAP), stamp
        angles, speeds = np.array(state["position"][:3]), np.array(state["velocity"][:3])
        forward, left, turn = self.to_twist @ (speeds * [np.cos(angles), np.sin(angles)]).T.ravel() * seconds
        x, y, yaw = self.odometry
        step = complex(forward, left) * cmath.exp(1j * (yaw + turn / 2))
        self.odometry = x + step.real, y + step.imag, yaw + float(turn)
