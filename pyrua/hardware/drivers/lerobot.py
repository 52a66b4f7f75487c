"""Any LeRobot robot whose motors take positions."""

import math
import pkgutil
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any, Literal

import numpy as np

from pyrua.contract import Grip, Values
from pyrua.errors import PyruaError
from pyrua.hardware.device import Device, Driver, Reading
from pyrua.hardware.grippers import joint_at, opening_at
from pyrua.hardware.tables import about
from pyrua.hookspecs import BackendConfig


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

    def devices(self, config: BackendConfig) -> list[Device]:
        return [LeRobotArm(self, config)]


class LeRobotArm(Device):
    install = "install pyrua-sdk[lerobot], and LeRobot's own extra for your motors"
    patience = 90.0  # it imports PyTorch

    def __init__(self, keys: LeRobotDriver, config: BackendConfig) -> None:
        channels = [channel for channel in config.body.space.channels if channel.kind == "position"]
        where = keys.config.get("port", keys.config.get("id", keys.robot_class))
        super().__init__(f"the LeRobot robot at {where}", [channel.name for channel in channels])
        self.keys, self.hands = keys, {arm.hand.channels[0]: arm.hand for arm in config.body.arms if arm.hand}
        self.features = {name: f"{(keys.motors or {}).get(name, name)}.pos" for name in self.channels}
        turn = math.degrees(1) if keys.units == "degrees" else 1.0
        self.scales = {channel.name: turn if channel.unit == "rad" else 1.0 for channel in channels}
        if keys.gripper_range[0] == keys.gripper_range[1] or not np.isfinite(keys.gripper_range).all():
            raise PyruaError("`gripper_range` in the cell file needs two different numbers")

    def connect(self) -> None:
        import draccus

        kind = pkgutil.resolve_name(self.keys.robot_class)
        # Without these a joint counts from -100 to 100, and the arm drops when pyrua ends.
        safe = {"use_degrees": True, "disable_torque_on_disconnect": False}
        settings = {key: value for key, value in safe.items() if hasattr(kind.config_class, key)}
        if "use_degrees" in settings and (self.keys.units != "degrees" or "use_degrees" in self.keys.config):
            raise PyruaError(
                'in the cell file, set `units = "degrees"` and leave `use_degrees` out of `config`'
            )
        self.robot = kind(draccus.decode(kind.config_class, settings | self.keys.config))
        if sorted(self.robot.action_features) != sorted(self.features.values()):
            raise PyruaError(
                f"{self.label} takes {', '.join(self.robot.action_features)}, but the body gives "
                f"{', '.join(self.features.values())}; pair them with `motors` in the cell file"
            )
        # `configure` switches the motors off and on again, so it waits until the robot is armed.
        self.configure, self.robot.configure = self.robot.configure, lambda: None
        with self._explained():
            self.robot.connect(calibrate=False)
        if not self.robot.is_calibrated:
            raise PyruaError(f"{self.label} is not calibrated; run lerobot-calibrate with the same id")

    def read(self) -> Reading:
        with self._explained():
            seen = self.robot.get_observation()
        return Reading(
            tuple(self._ours(name, float(seen[feature])) for name, feature in self.features.items())
        )

    def enable(self) -> None:
        if self.configure:
            self.send(self.read().positions, Grip())  # or a servo would wake up to an old target
            self.configure()
            self.configure = None

    def send(self, values: Values, grip: Grip) -> None:
        each = zip(self.features.items(), values, strict=True)
        with self._explained():
            self.robot.send_action({feature: self._theirs(name, value) for (name, feature), value in each})

    def hold(self) -> None:
        """Servos stop at their last target, which is one period away."""

    def close(self) -> None:
        self.robot.disconnect()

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
        shut, opened = joint_at(hand, hand.openings[0]), joint_at(hand, hand.openings[-1])
        return opening_at(hand, _rescaled(value, self.keys.gripper_range, (shut, opened)))

    def _theirs(self, channel: str, value: float) -> float:
        if not (hand := self.hands.get(channel)):
            return value * self.scales[channel]
        shut, opened = joint_at(hand, hand.openings[0]), joint_at(hand, hand.openings[-1])
        return _rescaled(joint_at(hand, value), (shut, opened), self.keys.gripper_range)


def _rescaled(value: float, old: tuple[float, float], new: tuple[float, float]) -> float:
    return new[0] + (value - old[0]) * (new[1] - new[0]) / (old[1] - old[0])
