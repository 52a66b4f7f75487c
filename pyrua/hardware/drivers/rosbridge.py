"""Any ROS 2 arm, over rosbridge: joint states come in, and short joint trajectories go out."""

import time
from typing import Annotated

from pyrua.contract import Grip, Values
from pyrua.errors import PyruaError
from pyrua.hardware.device import Device, Driver, Reading
from pyrua.hardware.grippers import Orders, joint_at, opening_at
from pyrua.hardware.ros import FIRST_MESSAGE, INSTALL, JOINT_STATE, Message, RosbridgeClient, Topic, Url
from pyrua.hardware.tables import about
from pyrua.hookspecs import BackendConfig

AHEAD = 0.06  # seconds until a trajectory's only point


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
            "Each GripperCommand action with its joint, for a gripper that takes no trajectories.",
            {"/gripper_controller/gripper_cmd": "finger_joint"},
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

    def __init__(self, keys: RosbridgeDriver, config: BackendConfig) -> None:
        channels = [channel.name for channel in config.body.space.channels if channel.kind == "position"]
        super().__init__(f"the ROS robot at {keys.url}", channels)
        self.keys, self.actions = keys, keys.gripper_actions or {}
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
                raise PyruaError(
                    f"{self.keys.joint_states} has {', '.join(self.states)}, but no {missing[0]}"
                )
            time.sleep(0.01)
        for topic in self.keys.trajectories:
            self.bridge.advertise(topic, "trajectory_msgs/msg/JointTrajectory")
        if self.actions:  # rosbridge may take nothing else from a client until its action has ended
            self.goals = RosbridgeClient(self.keys.url, self.keys.timeout)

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
        self.latest: dict[str, Message] = {}

    def send(self, values: Values, grip: Grip) -> None:
        given = dict(zip(self.joints.values(), values, strict=True))
        targets = given | {
            self.joints[c]: joint_at(hand, given[self.joints[c]]) for c, hand in self.hands.items()
        }
        soon = {"sec": 0, "nanosec": round(AHEAD * 1e9)}
        for topic, joints in self.keys.trajectories.items():
            point = {"positions": [targets[joint] for joint in joints], "time_from_start": soon}
            if self.latest.setdefault(topic, point) != point:  # going to the measured pose would end a grip
                self.latest[topic] = point
                self.bridge.publish(topic, {"joint_names": joints, "points": [point]})
        for action, joint in self.actions.items():
            if order := self.orders[joint].next(given[joint], grip):
                goal = {"command": {"position": targets[joint], "max_effort": order.force}}
                kind = "control_msgs/action/GripperCommand"
                self.goals.send(
                    {"op": "send_action_goal", "action": action, "action_type": kind, "args": goal}
                )

    def hold(self) -> None:
        """With no new point, a controller stops at the last, which is `AHEAD` away at most."""

    def close(self) -> None:
        self.bridge.close()

    def _note(self, state: Message) -> None:
        """A message may have only some of the joints, in any order."""
        for joint, position in zip(state["name"], state["position"], strict=False):
            self.states[joint] = time.monotonic(), float(position)
