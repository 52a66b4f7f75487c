"""The robot's servos: from a command to motors' velocities and effort limits, and from joints to channels."""

import math

import numpy as np

from pyrua.contract import Grip, JointCommand
from pyrua.motion.transforms import Array
from pyrua.sim.engine import Engine
from pyrua.sim.model import Segment
from pyrua.specs import Body, Hand

UNKNOWN_EFFORT = 100.0
FINGER_BRAKE = 1.0  # newtons that keep a finger in place under no force
BASE_PUSH = 3.0  # the acceleration (m/s^2) at which wheels slip
BASE_LAG = 0.002  # how far (m, rad) a blocked base falls behind before it gives that distance up


class GripperDrive:
    """One motor on a hand's first joint, and gears to the others, which keep what it holds centred."""

    def __init__(self, hand: Hand, body: Body, engine: Engine) -> None:
        self.hand, self.force, self.speed = hand, hand.force, hand.speed
        self.channels = body.space.indices(hand.channels)
        (driver, table), *followers = hand.joints.items()
        self.joint, self.table = engine.joints.index(driver), np.array(table)
        order = np.argsort(self.table)
        self._rising = self.table[order], np.array(hand.openings)[order]
        self._leverage = np.abs(np.gradient(hand.openings, self.table))
        for follower, positions in followers:
            ratio = (positions[-1] - positions[0]) / (table[-1] - table[0])
            engine.couple(follower, driver, ratio, positions[0] - ratio * table[0])

    def adjust(self, grip: Grip) -> None:
        self.force = self.force if grip.force is None else min(grip.force, self.hand.force)
        self.speed = self.speed if grip.speed is None else grip.speed

    def measure(self, joints: Array) -> tuple[float, float]:
        """The opening, and the motor's effort for each newton on the fingers."""
        opening = float(np.interp(joints[self.joint], *self._rising))
        return opening, float(np.interp(opening, self.hand.openings, self._leverage))

    def drive(self, values: Array, joints: Array, period: float) -> tuple[float, float]:
        """The motor's velocity and effort limit."""
        opening, leverage = self.measure(joints)
        target, force = float(values[self.channels[0]]), self.force
        if len(self.channels) > 1:
            push = float(values[self.channels].mean())
            target = math.copysign(math.inf, push) if push else opening
            force = min(abs(push), force) or FINGER_BRAKE
        target = min(max(target, opening - self.speed * period), opening + self.speed * period)
        position = float(np.interp(target, self.hand.openings, self.table))
        return (position - joints[self.joint]) / period, force * leverage


class Drives:
    """Each period, every motor is given the velocity that ends the period on its target.

    `joints` and `efforts` are the engine's. `positions` are by channel, with a base's true x, y and yaw.
    """

    def __init__(self, body: Body, segments: list[Segment], engine: Engine, period: float) -> None:
        self._engine, self._period, self._size = engine, period, body.space.size
        self._grippers = [GripperDrive(arm.hand, body, engine) for arm in body.arms if arm.hand]
        for follower, mimic in body.followers.items():
            engine.couple(follower, mimic.joint, mimic.multiplier, mimic.offset)
        in_hands = {name for gripper in self._grippers for name in gripper.hand.channels}
        direct = [name for name in body.space.names if name not in in_hands]
        self._channels = np.array(body.space.indices(direct))
        self._motors = np.array([engine.joints.index(name) for name in direct])
        self._limits = np.zeros(len(engine.joints))
        strengths = {s.joint.name: s.joint.effort or UNKNOWN_EFFORT for s in segments if s.joint}
        self._limits[self._motors] = [strengths[name] for name in direct]
        self.base = body.space.indices(body.base.channels) if body.base else []
        if body.base:
            wheels = [engine.joints.index(name) for name in body.base.channels]
            self._limits[wheels] = BASE_PUSH * sum(s.mass for s in segments) * np.array([1, 1, 0.3])
        self.measure()
        self._base_target: Array = self.positions[self.base]

    def measure(self) -> None:
        self.joints, motors = self._engine.joint_states()
        self.positions, self.efforts = np.empty((2, self._size))
        self.positions[self._channels] = self.joints[self._motors]
        self.efforts[self._channels] = motors[self._motors]
        for gripper in self._grippers:
            opening, leverage = gripper.measure(self.joints)
            opens = 1 if gripper.table[-1] > gripper.table[0] else -1
            self.positions[gripper.channels] = opening / len(gripper.channels)
            self.efforts[gripper.channels] = opens * motors[gripper.joint] / leverage

    def motors(self, command: JointCommand) -> tuple[Array, Array]:
        """The velocity and the effort limit of every motor, for the next period."""
        values = np.array(command.values)
        if self.base:
            values[self.base] = self._advance_base(*values[self.base])
        velocities, limits = np.zeros(len(self.joints)), self._limits.copy()
        velocities[self._motors] = (values - self.positions)[self._channels] / self._period
        for gripper in self._grippers:
            gripper.adjust(command.grip)
            velocities[gripper.joint], limits[gripper.joint] = gripper.drive(
                values, self.joints, self._period
            )
        return velocities, limits

    def brakes(self) -> tuple[Array, Array]:
        """The velocities and effort limits that keep every motor still."""
        limits = self._limits.copy()
        for gripper in self._grippers:
            limits[gripper.joint] = gripper.force * gripper.measure(self.joints)[1]
        return np.zeros(len(limits)), limits

    def _advance_base(self, forward: float, left: float, turn: float) -> Array:
        """Where the base should be after a period at these velocities."""
        now = self.positions[self.base]
        heading = now[2] + turn * self._period / 2
        c, s = math.cos(heading), math.sin(heading)
        step = np.array([c * forward - s * left, s * forward + c * left, turn]) * self._period
        self._base_target = np.clip(self._base_target, now - BASE_LAG, now + BASE_LAG) + step
        return np.asarray(self._base_target)
