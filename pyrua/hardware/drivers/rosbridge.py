"""Any ROS 2 arm, over rosbridge: joint states come in, and short joint trajectories go out."""

import time
from collections.abc import Iterator
from typing import Annotated, Literal

from pyrua.contract import Grip, Values
from pyrua.errors import PyruaError
from pyrua.hardware.device import Device, Driver, Reading
from pyrua.hardware.grippers import Order, Orders, joint_at, opening_at
from pyrua.hardware.process import Diagnosis
from pyrua.hardware.ros import (
    FIRST_MESSAGE,
    INSTALL,
    JOINT_STATE,
    Message,
    RosbridgeClient,
    Topic,
    Url,
    examine_subscribers,
)
from pyrua.hardware.tables import about
from pyrua.hookspecs import BackendConfig
from pyrua.specs import Body

ABORTED = 6  # an action's status
BEFORE_KILTED = ("foxy", "galactic", "humble", "iron", "jazzy")  # those that have GripperCommand's controller


class RosbridgeDriver(Driver, kw_only=True):
    url: Annotated[Url, about("The robot's rosbridge_server.", "ws://ADDRESS:9090")]
    trajectories: Annotated[
        dict[Topic, tuple[str, ...]],
        about(
            "Each JointTrajectory topic, with its joints by their names in the URDF.",
            {"/arm_controller/joint_trajectory": ["joint1", "joint2"]},
        ),
    ]
    gripper_actions: Annotated[
        dict[Topic, str] | None,
        about(
            "Each gripper action with its joint, for a gripper that takes no trajectories.",
            {"/gripper_controller/gripper_cmd": "finger_joint"},
        ),
    ] = None
    gripper_action_type: Annotated[
        Literal["GripperCommand", "ParallelGripperCommand"] | None,
        about(
            "Their type. Default: ParallelGripperCommand from Kilted on, as rosapi tells.", "GripperCommand"
        ),
    ] = None
    joint_states: Annotated[Topic, about("The JointState topic.")] = "/joint_states"
    timeout: Annotated[
        float, about("Seconds without a joint state, after which the link counts as cut.", ge=0.05, le=10)
    ] = 0.5

    def devices(self, config: BackendConfig) -> list[Device]:
        return [RosArm(self, config)]


class RosArm(Device):
    """ROS knows a gripper by the joint that drives it, and pyrua by its opening."""

    install = INSTALL
    keeps_target = True

    def __init__(self, keys: RosbridgeDriver, config: BackendConfig) -> None:
        channels = [channel.name for channel in config.body.space.channels if channel.kind == "position"]
        super().__init__(f"the ROS robot at {keys.url}", channels)
        self.keys = keys
        self.actions = keys.gripper_actions or {}
        self.hands = {arm.hand.channels[0]: arm.hand for arm in config.body.arms if arm.hand}
        self.joints = {
            name: next(iter(self.hands[name].joints)) if name in self.hands else name for name in channels
        }
        driven = [
            *(joint for joints in keys.trajectories.values() for joint in joints),
            *self.actions.values(),
        ]
        grippers = {self.joints[name]: name for name in channels if name in self.hands}
        if sorted(driven) != sorted(self.joints.values()) or not set(self.actions.values()) <= set(grippers):
            raise PyruaError(
                f"`trajectories` and `gripper_actions` in the cell file name {', '.join(driven)}; they "
                "must name each of these once, and an action only a gripper's: "
                f"{', '.join(self.joints.values())}"
            )
        self.orders = {joint: Orders(self.hands[grippers[joint]]) for joint in self.actions.values()}
        self.unramped = tuple(grippers[joint] for joint in self.orders)
        self.states: dict[str, tuple[float, float]] = {}

    def connect(self) -> None:
        self.bridge = RosbridgeClient(self.keys.url, self.keys.timeout)
        self.bridge.subscribe(self.keys.joint_states, JOINT_STATE, self._note)
        deadline = time.monotonic() + FIRST_MESSAGE
        while missing := [joint for joint in self.joints.values() if joint not in self.states]:
            if time.monotonic() > deadline:
                raise PyruaError(f"{self.keys.joint_states} has no position of {', '.join(missing)}")
            time.sleep(0.01)
        for topic in self.keys.trajectories:
            self.bridge.advertise(topic, "trajectory_msgs/msg/JointTrajectory")
        self.goals = {action: RosbridgeClient(self.keys.url, self.keys.timeout) for action in self.actions}
        self.action_type = self.keys.gripper_action_type or "GripperCommand"
        if self.actions and not self.keys.gripper_action_type:
            version = next(iter(self.goals.values())).call("/rosapi/get_ros_version")
            if version and version["distro"] not in BEFORE_KILTED:
                self.action_type = "ParallelGripperCommand"
            self.recover()

    def read(self) -> Reading:
        positions = []
        for channel, joint in self.joints.items():
            arrived, position = self.states[joint]
            self.bridge.require_fresh(joint, arrived)
            positions.append(opening_at(self.hands[channel], position) if channel in self.hands else position)
        return Reading(tuple(positions))

    def enable(self) -> None:
        for orders in self.orders.values():
            orders.restart()
        self.points: dict[str, tuple[list[float], list[float]]] = {}  # of each topic's last trajectory

    def send(self, values: Values, grip: Grip) -> None:
        given = dict(zip(self.joints.values(), values, strict=True))
        targets = given | {
            self.joints[c]: joint_at(hand, given[self.joints[c]]) for c, hand in self.hands.items()
        }
        for topic, joints in self.keys.trajectories.items():
            self._move(topic, [targets[joint] for joint in joints])
        for action, joint in self.actions.items():
            self._require_success(action)
            if order := self.orders[joint].next(given[joint], grip):
                goal = {"command": self._gripper_command(joint, targets[joint], order)}
                self.goals[action].send_goal(action, f"control_msgs/action/{self.action_type}", goal)

    def hold(self) -> None:
        """With no new trajectory, a controller stops at the last point, which is one period away."""

    def recover(self) -> None:
        """A call that nobody answers blocks its client for good, so each action gets a new one."""
        for action, client in self.goals.items():
            client.close()
            self.goals[action] = RosbridgeClient(self.keys.url, self.keys.timeout)

    def close(self) -> None:
        for client in self.bridge, *self.goals.values():
            client.close()

    def examine(self, body: Body) -> Iterator[Diagnosis]:
        yield from examine_subscribers(self.bridge, self.keys.trajectories)
        if self.actions and (answer := self.bridge.call("/rosapi/action_servers")):
            for action in self.actions:
                if action in answer["action_servers"]:
                    yield Diagnosis(action, "ok", f"it is served, and will be sent {self.action_type}")
                else:
                    detail = f"no such action; there are: {', '.join(answer['action_servers']) or '(none)'}"
                    yield Diagnosis(action, "failed", detail, "correct `gripper_actions`")

    def _move(self, topic: str, target: list[float]) -> None:
        """A trajectory starts with the previous target, at time 0.

        Without that point, joint_trajectory_controller starts from the measured position, and falls behind.
        The first target is the measured pose, which is not sent, since going there would end a grip.
        """
        before = self.points.setdefault(topic, (target, target))
        if before != (target, target):
            self.points[topic] = before[1], target
            times = ({"sec": 0, "nanosec": round(seconds * 1e9)} for seconds in (0, self.period))
            points = [
                {"positions": positions, "time_from_start": due}
                for positions, due in zip(self.points[topic], times, strict=True)
            ]
            self.bridge.publish(topic, {"joint_names": self.keys.trajectories[topic], "points": points})

    def _gripper_command(self, joint: str, position: float, order: Order) -> Message:
        if self.action_type == "GripperCommand":
            return {"position": position, "max_effort": order.force}
        return {"name": [joint], "position": [position], "effort": [order.force]}

    def _require_success(self, action: str) -> None:
        """A controller aborts when the fingers stall, which is how a grasp ends."""
        for result in self.goals[action].results():
            if not result["result"] or (
                result.get("status") == ABORTED and not result["values"].get("stalled")
            ):
                raise PyruaError(
                    f"the action {action} of {self.label} failed ({result['values']}); check its name, and "
                    f"that its type is {self.action_type}, or set `gripper_action_type`"
                )

    def _note(self, state: Message) -> None:
        """A message may have any joints, in any order. One without a position has null."""
        for joint, position in zip(state["name"], state["position"], strict=False):
            if position is not None and joint in self.joints.values():
                self.states[joint] = time.monotonic(), float(position)
