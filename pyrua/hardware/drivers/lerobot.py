"""LeRobot robots whose motors take positions."""

import math
import pkgutil
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any, Literal

import numpy as np

from pyrua.contract import Grip, Values
from pyrua.errors import PyruaError
from pyrua.hardware.device import Device, Driver, Reading
from pyrua.hardware.drivers.lerobot_parts import (
    RobotPart,
    find_motor,
    make_safe,
    power,
    read_only,
    take_parts,
)
from pyrua.hardware.grippers import joint_at, opening_at
from pyrua.hardware.limits import JointLimits
from pyrua.hardware.tables import about
from pyrua.hookspecs import BackendConfig

# LeRobot's own classes that no setting makes safe, as of 0.4.4 and 0.7.1.
UNSAFE = {
    "OpenArmFollower": "`connect` switches its motors on, and in LeRobot 0.4 re-zeroes them where they stand",
    "YamFollower": "`connect` starts its torque controller, and `disconnect` always lets the arm fall",
    "RebotB601Follower": "`configure` switches every motor off, with no way to ask whether they hold a load",
}
SAME_READING = 1.0  # two readings of a joint at rest differ by less, in its bus's units


class LeRobotDriver(Driver, kw_only=True):
    robot_class: Annotated[
        str,
        about("LeRobot's class.", "lerobot.robots.so_follower:SO101Follower", pattern=r"^[\w.]+:\w+\Z"),
    ]
    config: Annotated[
        dict[str, Any],
        about(
            "The fields of its config class, without cameras.", {"port": "/dev/serial/by-id/NAME", "id": "ID"}
        ),
    ]
    units: Annotated[Literal["degrees", "radians"], about("What its joints count in.", "degrees")]
    motors: Annotated[
        dict[str, str] | None,
        about("LeRobot's name for each channel whose name differs.", {"joint1": "shoulder_pan"}),
    ] = None
    gripper_range: Annotated[tuple[float, float], about("What a gripper reads when shut and open.")] = (
        0.0,
        100.0,
    )
    trusted: Annotated[
        bool,
        about(
            "Take a class whose motors pyrua cannot guard, as they are not on LeRobot's serial bus. You have "
            "read that its `connect`, `configure` and `disconnect` never move, drop or re-zero it."
        ),
    ] = False

    def devices(self, config: BackendConfig) -> list[Device]:
        return [LeRobotArm(self, config)]


class LeRobotArm(Device):
    install = "install pyrua-sdk[lerobot], and LeRobot's own extra for your motors"
    keeps_target = True
    patience = 90.0  # it imports PyTorch

    def __init__(self, keys: LeRobotDriver, config: BackendConfig) -> None:
        channels = [channel for channel in config.body.space.channels if channel.kind == "position"]
        where = keys.config.get("port", keys.config.get("id", keys.robot_class))
        super().__init__(f"the LeRobot robot at {where}", [channel.name for channel in channels])
        self.keys = keys
        self.parts: list[RobotPart] = []
        self.hands = {arm.hand.channels[0]: arm.hand for arm in config.body.arms if arm.hand}
        self.features = {name: f"{(keys.motors or {}).get(name, name)}.pos" for name in self.channels}
        self.turning = {channel.name for channel in channels if channel.unit == "rad"}
        turn = math.degrees(1) if keys.units == "degrees" else 1.0
        self.scales = {channel.name: turn if channel.unit == "rad" else 1.0 for channel in channels}
        if keys.gripper_range[0] == keys.gripper_range[1] or not np.isfinite(keys.gripper_range).all():
            raise PyruaError("`gripper_range` in the cell file needs two different numbers")

    def connect(self) -> None:
        import draccus

        kind = pkgutil.resolve_name(self.keys.robot_class)
        self.kind = kind.__name__
        for base in kind.__mro__:
            if base.__module__.startswith("lerobot.") and (
                why := UNSAFE.get(base.__name__.removeprefix("Bi"))
            ):
                raise PyruaError(f"{self.kind} cannot be made safe: {why}")
        config = draccus.decode(kind.config_class, self.keys.config)
        make_safe(config)
        self.robot = kind(config)
        self.guarded = False
        self.parts = list(take_parts(self.robot))
        if sorted(self.robot.action_features) != sorted(self.features.values()):
            raise PyruaError(
                f"{self.label} takes {', '.join(self.robot.action_features)}, but the body gives "
                f"{', '.join(self.features.values())}; pair them with `motors` in the cell file"
            )
        found = {name: find_motor(self.parts, feature) for name, feature in self.features.items()}
        self.motors = {name: motor for name, motor in found.items() if motor}
        self.guarded = len(self.motors) == len(self.features)
        if not (self.guarded or self.keys.trusted):
            raise PyruaError(
                f"{self.kind} cannot be made safe: pyrua guards only motors on LeRobot's serial bus. If its "
                "`connect`, `configure` and `disconnect` never move, drop or re-zero it, set `trusted = true`"
            )
        with self._explained():
            with read_only(self.parts, self.kind):
                self.robot.connect(calibrate=False)
            if not self.robot.is_calibrated:
                raise PyruaError(f"{self.label} is not calibrated; run lerobot-calibrate with the same id")
            self.in_degrees = self._count_in_degrees()
        self.unconfigured = not self.guarded
        self.grips: dict[str, tuple[float, float]] = {}

    def limits(self) -> dict[str, JointLimits]:
        """A servo clips its goal to the range that calibration gave it."""
        limits = {}
        for name in self.in_degrees:
            bus, motor = self.motors[name]
            calibration = bus.calibration[motor]
            reach = math.radians(bus._normalize({calibration.id: calibration.range_max})[calibration.id])
            limits[name] = JointLimits(-reach, reach)
        return limits

    def read(self) -> Reading:
        with self._explained():
            seen = self.robot.get_observation()
        return Reading(
            tuple(self._ours(name, float(seen[feature])) for name, feature in self.features.items())
        )

    def enable(self) -> None:
        with self._explained():
            if self.unconfigured:
                self.send(self.read().positions, Grip())  # or a motor would wake up to an old target
                self.parts[0].configure()
                self.unconfigured = False
            for part in self.parts:
                if part.buses:
                    power(part, self.kind)
            self.grips = dict(self._grips())

    def send(self, values: Values, grip: Grip) -> Values | None:
        action = {}
        for (name, feature), value in zip(self.features.items(), values, strict=True):
            action[feature] = self._theirs(name, value)
            if name in self.grips and abs(action[feature] - self.grips[name][0]) < SAME_READING:
                action[feature] = self.grips[name][1]  # going to the measured width would end a grip
            else:
                self.grips.pop(name, None)
        with self._explained():
            taken = action | (self.robot.send_action(dict(action)) or {})
        return tuple(self._ours(name, float(taken[feature])) for name, feature in self.features.items())

    def hold(self) -> None:
        """Servos stop at their last target, which is one period away."""

    def close(self) -> None:
        """A class's own `disconnect` may cut the torque or drive home, so guarded buses are closed here."""
        for part in self.parts:
            for bus in part.buses:
                if bus.is_connected:
                    bus.disconnect(disable_torque=False)
        if self.parts and self.keys.trusted and not self.guarded:
            self.robot.disconnect()

    def _count_in_degrees(self) -> list[str]:
        """Switches to degrees each joint that the class passes on from its bus, and returns those."""
        from lerobot.motors import MotorNormMode

        seen = self.robot.get_observation()
        joints = {
            name: motor
            for name, motor in self.motors.items()
            if name in self.turning and name not in self.hands
        }
        passed_on = all(
            abs(seen[self.features[name]] - bus.read("Present_Position", motor)) < SAME_READING
            for name, (bus, motor) in joints.items()
        )
        if joints and passed_on and self.keys.units != "degrees":
            raise PyruaError(f'{self.label} counts degrees; in the cell file, set `units = "degrees"`')
        for name, (bus, motor) in joints.items():
            if passed_on:
                bus.motors[motor].norm_mode = MotorNormMode.DEGREES
            elif bus.motors[motor].norm_mode != MotorNormMode.DEGREES and not self.keys.trusted:
                raise PyruaError(
                    f"{self.kind} counts {name} in shares of its range, and converts them itself. If the "
                    f"result is in {self.keys.units}, set `trusted = true`"
                )
        return list(joints) if passed_on else []

    def _grips(self) -> Iterator[tuple[str, tuple[float, float]]]:
        """Each gripper's position and its goal, which an earlier session may have left inside an object."""
        seen = self.robot.get_observation()
        for name in self.hands.keys() & self.motors.keys():
            bus, motor = self.motors[name]
            position = bus.read("Present_Position", motor)
            if abs(seen[self.features[name]] - position) < SAME_READING:
                yield name, (position, bus.read("Goal_Position", motor))

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            said = " ".join(str(error).split())
            raise PyruaError(
                f"{self.label} does not answer; check its power and its cable ({said})"
            ) from None

    def _ours(self, channel: str, value: float) -> float:
        if not (hand := self.hands.get(channel)):
            return value / self.scales[channel]
        shut = joint_at(hand, hand.openings[0])
        opened = joint_at(hand, hand.openings[-1])
        return opening_at(hand, _rescaled(value, self.keys.gripper_range, (shut, opened)))

    def _theirs(self, channel: str, value: float) -> float:
        if not (hand := self.hands.get(channel)):
            return value * self.scales[channel]
        shut = joint_at(hand, hand.openings[0])
        opened = joint_at(hand, hand.openings[-1])
        return _rescaled(joint_at(hand, value), (shut, opened), self.keys.gripper_range)


def _rescaled(value: float, old: tuple[float, float], new: tuple[float, float]) -> float:
    return new[0] + (value - old[0]) * (new[1] - new[0]) / (old[1] - old[0])
