"""The robot's drives: from a command to the servos' setpoints, and from joints back to channels."""

import math

import numpy as np

from pyrua.contract import Grip, JointCommand
from pyrua.motion.kinematics import Kinematics
from pyrua.motion.transforms import Array
from pyrua.sim.engines.base import RobotModel, Servo, Setpoints
from pyrua.sim.model import Segment, robot_segments
from pyrua.specs import Body, Hand, Mimic

UNKNOWN_EFFORT = 100.0
GIVE = {"revolute": 0.015, "prismatic": 0.002}  # how far (rad, m) a joint yields under its effort limit
FINGER_GIVE = 0.001  # metres of opening, under the hand's full force
FINGER_BRAKE = 1.0  # newtons that keep a finger in place under no force
BASE_PUSH = 3.0  # the acceleration (m/s^2) at which wheels slip
BASE_LEVER = 0.3  # metres from a base's centre to its wheels
BASE_LAG = 0.005  # how far (m, rad) a blocked base falls behind before it gives that distance up


class GripperDrive:
    """One servo on a hand's first joint, and gears to the others, which keep what it holds centred."""

    def __init__(self, hand: Hand, body: Body) -> None:
        self.hand = hand
        self.force = hand.force
        self.speed = hand.speed
        self.channels = body.space.indices(hand.channels)
        (self.joint, table), *followers = hand.joints.items()
        self.table = np.array(table)
        self._openings = np.array(hand.openings)
        order = np.argsort(self.table)
        self._rising = self.table[order], self._openings[order]
        self._leverage = np.abs(np.gradient(hand.openings, self.table))
        leverage = float(np.median(self._leverage))
        self.servo = Servo(hand.force * leverage, hand.force * leverage**2 / FINGER_GIVE)
        self.gears = {}
        for follower, positions in followers:
            ratio = (positions[-1] - positions[0]) / (table[-1] - table[0])
            self.gears[follower] = Mimic(self.joint, ratio, positions[0] - ratio * table[0])

    def adjust(self, grip: Grip) -> None:
        self.force = self.force if grip.force is None else min(grip.force, self.hand.force)
        self.speed = self.speed if grip.speed is None else grip.speed

    def measure(self, position: float) -> tuple[float, float]:
        """The opening at a position of the joint, and the servo's effort for each newton on the fingers."""
        opening = float(np.interp(position, *self._rising))
        return opening, float(np.interp(opening, self._openings, self._leverage))

    def drive(self, values: Array, position: float, setpoint: float, period: float) -> tuple[float, ...]:
        """The servo's start, end and effort limit. The setpoint waits for fingers that are blocked."""
        opening, leverage = self.measure(position)
        target = float(values[self.channels[0]])
        force = self.force
        if len(self.channels) > 1:
            push = float(values[self.channels].mean())
            target = math.copysign(math.inf, push) if push else opening
            force = min(abs(push), force) or FINGER_BRAKE
        lead = force * leverage / self.servo.stiffness
        start = min(max(setpoint, position - lead), position + lead)
        begin = float(np.interp(start, *self._rising))
        target = min(max(target, begin - self.speed * period), begin + self.speed * period)
        return start, float(np.interp(target, self._openings, self.table)), force * leverage


class Drives:
    """`joints` has a position for each joint of `model`.

    `positions` and `efforts` are by channel, with a base's true x, y and yaw. `strengths` are the channels'
    effort limits. Joints follow their commands through a first-order `lag` (s).
    """

    def __init__(self, body: Body, period: float, lag: float = 0.0) -> None:
        self._kept = lag / (lag + period)
        self._period = period
        self._size = body.space.size
        self._grippers = [GripperDrive(arm.hand, body) for arm in body.arms if arm.hand]
        in_hands = {name for gripper in self._grippers for name in gripper.hand.channels}
        direct = [name for name in body.space.names if name not in in_hands]
        self._channels = np.array(body.space.indices(direct))
        self.base = body.space.indices(body.base.channels) if body.base else []
        self.model = _robot_model(body, direct, self._grippers)
        self._driven = np.array([self.model.joints.index(name) for name in self.model.servos])
        self._limits = np.array([servo.limit for servo in self.model.servos.values()])
        self._setpoints = np.array([self.model.start[name] for name in self.model.servos])
        self._wheels = [direct.index(name) for name in body.base.channels] if body.base else []
        self.strengths = np.empty(self._size)
        self.strengths[self._channels] = self._limits[: len(direct)]
        for gripper in self._grippers:
            self.strengths[gripper.channels] = gripper.hand.force

    def measure(self, joints: Array, efforts: Array) -> None:
        """Takes the engine's joint states."""
        self.joints = joints
        direct = len(self._channels)
        self.positions, self.efforts = np.empty((2, self._size))
        self.positions[self._channels] = joints[self._driven[:direct]]
        self.efforts[self._channels] = efforts[:direct]
        for servo, gripper in enumerate(self._grippers, direct):
            opening, leverage = gripper.measure(joints[self._driven[servo]])
            opens = 1 if gripper.table[-1] > gripper.table[0] else -1
            self.positions[gripper.channels] = opening / len(gripper.channels)
            self.efforts[gripper.channels] = opens * efforts[servo] / leverage

    def setpoints(self, command: JointCommand) -> Setpoints:
        """What the servos follow in the next period."""
        values = np.array(command.values)
        start = self._setpoints.copy()
        end = start.copy()
        limits = self._limits.copy()
        direct = len(self._channels)
        targets = values[self._channels]
        end[:direct] = targets + self._kept * (start[:direct] - targets)
        if self.base:
            now = self.positions[self.base]
            start[self._wheels] = np.clip(start[self._wheels], now - BASE_LAG, now + BASE_LAG)
            end[self._wheels] = start[self._wheels] + self._base_step(*values[self.base])
        for servo, gripper in enumerate(self._grippers, direct):
            gripper.adjust(command.grip)
            position = self.joints[self._driven[servo]]
            start[servo], end[servo], limits[servo] = gripper.drive(
                values, position, start[servo], self._period
            )
        self._setpoints = end
        return Setpoints(start, end, limits)

    def holding(self) -> Setpoints:
        """The setpoints that keep every joint still."""
        return Setpoints(self._setpoints, self._setpoints, self._limits)

    def _base_step(self, forward: float, left: float, turn: float) -> Array:
        """How far the base goes in the world, in a period at these velocities."""
        heading = self.positions[self.base[2]] + turn * self._period / 2
        c, s = math.cos(heading), math.sin(heading)
        return np.multiply((c * forward - s * left, s * forward + c * left, turn), self._period)


def _robot_model(body: Body, direct: list[str], grippers: list[GripperDrive]) -> RobotModel:
    """The servos are those of the `direct` channels, and then those of the grippers."""
    kinematics = Kinematics(body)
    segments = robot_segments(body)
    home = np.array(body.home)
    for hand in kinematics.hands:
        if len(hand.channels) > 1:
            home = kinematics.with_opening(home, hand, hand.openings[-1])
    start = dict.fromkeys(body.base.channels if body.base else (), 0.0)
    start |= zip((joint.name for joint in body.joints), kinematics.joint_values(home), strict=True)
    servos = _joint_servos(body, segments)
    arms = {body.links[link].name for arm in body.arms for link in kinematics.carried_by(arm.joints[0])}
    return RobotModel(
        segments,
        start,
        servos={name: servos[name] for name in direct} | {each.joint: each.servo for each in grippers},
        gears=body.followers | {name: gear for each in grippers for name, gear in each.gears.items()},
        grounded=frozenset(segment.name for segment in segments) - arms,
    )


def _joint_servos(body: Body, segments: list[Segment]) -> dict[str, Servo]:
    joints = [segment.joint for segment in segments if segment.joint]
    limits = {joint.name: joint.effort or UNKNOWN_EFFORT for joint in joints}
    if body.base:
        push = BASE_PUSH * sum(segment.mass for segment in segments)
        limits |= zip(body.base.channels, (push, push, push * BASE_LEVER), strict=True)
    return {joint.name: Servo(limits[joint.name], limits[joint.name] / GIVE[joint.kind]) for joint in joints}
