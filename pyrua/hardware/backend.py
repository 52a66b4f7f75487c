"""The backend `hardware`: a driver's devices and the cell's cameras, each in a process of its own."""

import math
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from pyrua.capabilities import (
    Exclusive,
    Guidable,
    LivePictures,
    Parkable,
    Powered,
    Recoverable,
    SelfCalibrated,
    Unramped,
)
from pyrua.contract import JointCommand, Observation, Timing, Values
from pyrua.errors import PyruaError, unknown
from pyrua.hardware.cameras.camera_set import CameraSet
from pyrua.hardware.device import Device, Driver, Reading
from pyrua.hardware.limits import joint_speeds
from pyrua.hardware.parking import Parking
from pyrua.hardware.process import ChildProcess
from pyrua.hardware.supervisor import DeviceSupervisor
from pyrua.hardware.tables import read_table
from pyrua.hookspecs import BackendConfig
from pyrua.motion.transforms import Array
from pyrua.registry import get_adapter
from pyrua.specs import Body, Camera

SPEED_WINDOW = 0.08  # seconds over which velocities are measured, which bridges a slow gripper's readings


def read_driver(config: BackendConfig) -> Driver:
    """The driver that [hardware] names, with its keys checked."""
    drivers = get_adapter(config.body.name, config.body.variant).drivers
    keys = {key: value for key, value in config.options.items() if key != "cameras"}
    if "driver" not in keys:
        raise PyruaError(
            f"hardware needs a cell file whose [hardware] names a driver ({', '.join(drivers)}). Write one "
            f"with `pyrua cell template --robot {config.body.name}`, and give it as --cell"
        )
    try:
        if str(name := keys.pop("driver")) not in drivers:
            raise unknown("driver in [hardware]:", name, drivers)
        driver: Driver = read_table(keys, drivers[name], "[hardware]")
    except ValueError as error:
        raise PyruaError(f"cannot use the cell file: {error}") from None
    return driver


class HardwareBackend(
    SelfCalibrated, Exclusive, Unramped, Powered, Guidable, Recoverable, Parkable, LivePictures
):
    """A fault raises from `command`, and `observe` goes on for as long as every joint can be measured."""

    def __init__(self, config: BackendConfig) -> None:
        self.body = config.body
        self._config = config
        self._motors = get_adapter(config.body.name, config.body.variant).spec.motors
        self._devices = read_driver(config).devices(config)
        self._period = min(device.period for device in self._devices)
        self._cameras = CameraSet(config)
        self._columns = [self.body.space.indices(device.channels) for device in self._devices]
        served = [name for device in self._devices for name in device.channels]
        if sorted(served) != sorted(self.body.space.names):
            raise PyruaError(
                f"this driver moves {', '.join(served)}, but the body has {', '.join(self.body.space.names)}"
            )
        self.device = self._devices[0].label
        self.unramped = tuple(name for device in self._devices for name in device.unramped)
        self._children: dict[Device, ChildProcess] = {}
        self._connected: set[Device] = set()
        self._unreadable: dict[Device, str] = {}
        self._history: deque[tuple[float, Array]] = deque()
        self._enabled = False
        self._powered = False  # at any time since connecting
        self._held = False  # since it was last enabled
        self._sent: Values = ()
        self.parks = any(device.parks for device in self._devices)

    def connect(self) -> Timing:
        try:
            for device in self._devices:
                self._start(device)
            self._cameras.open()
            self._watch()
        except BaseException:
            self.close()
            raise
        return Timing(
            self._period,
            waits=False,
            delay=max(device.delay for device in self._devices),
            tracking_error=max(device.tracking_error for device in self._devices),
            effort_error=max(device.effort_error for device in self._devices),
        )

    def model(self) -> tuple[Body, tuple[Camera, ...]]:
        """The body with the devices' own calibration and limits, and the cameras with their own lenses."""
        return self.body, self._cameras.models

    def observe(self, cameras: Sequence[str] = ()) -> Observation:
        for why in self._unreadable.values():
            raise PyruaError(why)
        readings: list[Reading] = self._all("read")
        now = time.monotonic()
        positions = np.zeros(self.body.space.size)
        for columns, reading in zip(self._columns, readings, strict=True):
            positions[columns] = reading.positions
        return Observation(
            now,
            tuple(positions.tolist()),
            tuple(self._velocities(now, positions).tolist()),
            self._efforts(readings),
            {arm.name: None for arm in self.body.arms}
            | {k: v for r in readings for k, v in r.grasped.items()},
            self._cameras.frames(cameras, now) if cameras else {},
        )

    def command(self, command: JointCommand) -> None:
        if len(command.values) != self.body.space.size or not all(map(math.isfinite, command.values)):
            raise ValueError(f"a command is {self.body.space.size} finite values, not {command.values}")
        for why in self._unreadable.values():
            raise PyruaError(why)
        self._cameras.check()
        if not self._enabled:
            self.enable()
        self._send(command)

    def hold(self) -> None:
        self._held = True
        self._all("hold")

    def enable(self) -> None:
        self._held = False
        self._powered = True  # one device may be, although another refuses
        self._all("enable")
        self._enabled = True

    def guide(self, on: bool) -> None:
        """Only the first device is guided: the arm, and not a hand that it carries."""
        device = self._devices[0]
        self._enabled = False
        self._held = True
        self._powered |= on
        self._children[device].call("guide", on, within=device.patience)

    def park(self, stopped: Callable[[], bool] = lambda: False) -> None:
        """Takes every arm that has a rest there, along one path that is checked for the whole robot."""
        if not (self.parks and self._powered):
            return
        self.hold()
        try:
            if rest := {name: value for each in self._all("rest") for name, value in each.items()}:
                self._move_to(rest, stopped)
            for device, child in self._children.items():
                if device.parks and not stopped():
                    child.call("park", self.observe().positions, within=device.patience + device.parking)
        finally:
            self.hold()
        self._enabled = self._powered = False

    def recover(self) -> None:
        """Connects again to whatever was lost, and clears faults."""
        self._enabled = False
        with suppress(PyruaError):  # a link may have failed in `send`, before any reading showed it
            self._all("read")
        for device in self._devices:
            if device in self._unreadable or self._children[device].lost:
                self._children[device].close(device.patience + device.parking)
                self._unreadable[device] = f"{device.label} is not connected"
                self._start(device)
                del self._unreadable[device]
        self._all("recover")
        self._cameras.open()
        self._watch()

    def close(self) -> None:
        """A robot that nobody has halted is parked first."""
        if self._enabled and not self._held:
            with suppress(PyruaError):
                self.park()
        for child in self._children.values():
            child.hang_up()
        for device, child in self._children.items():
            child.close(device.patience + device.parking if device in self._connected else device.deadline)
        self._cameras.close()

    def _start(self, device: Device) -> None:
        config = self._config
        child = ChildProcess(DeviceSupervisor(device, config.body, config.cell, self._motors, self._period))
        self._children[device] = child
        child.call("connect", within=device.patience)
        self._connected.add(device)
        self.body = child.call("calibrated", self.body, within=device.patience)

    def _send(self, command: JointCommand) -> None:
        self._sent = command.values
        shares = [(tuple(command.values[i] for i in columns), command.grip) for columns in self._columns]
        self._all("send", shares)

    def _move_to(self, rest: dict[str, float], stopped: Callable[[], bool]) -> None:
        """Grippers keep their last command, and with it their grip."""
        space = self.body.space
        joints = np.isin(space.names, list(joint_speeds(self.body, self._config.cell)))
        driving = [channel.kind == "velocity" for channel in space.channels]
        others = np.where(driving, 0.0, self._sent or self.observe().positions)

        def exchange(row: Array) -> Values:
            self._send(JointCommand(tuple(np.where(joints, row, others).tolist())))
            return self.observe().positions

        parking = Parking(self.body, self._config.cell, self._motors, self._period)
        self.enable()
        parking.follow(parking.path(self.observe().positions, rest), exchange, self._devices, stopped)

    def _efforts(self, readings: list[Reading]) -> tuple[float | None, ...] | None:
        """None as a whole unless every joint of the arms and the torso reports one."""
        known = {
            name: float(effort)
            for device, reading in zip(self._devices, readings, strict=True)
            for name, effort in zip(device.channels, reading.efforts or (), strict=False)
            if effort is not None and math.isfinite(effort)
        }
        needed = {*self.body.torso, *(name for arm in self.body.arms for name in arm.joints)}
        return tuple(map(known.get, self.body.space.names)) if known and needed <= set(known) else None

    def _watch(self) -> None:
        """Measures for long enough to know the velocities."""
        self._history.clear()
        self.observe()
        time.sleep(SPEED_WINDOW)

    def _all(self, method: str, shares: Sequence[tuple[Any, ...]] = ()) -> list[Any]:
        """Calls every device at once. One that fails keeps the call from no other, and then raises."""
        for index, child in enumerate(self._children.values()):
            child.ask(method, *(shares[index] if shares else ()))
        failures: list[str] = []
        answers = list(self._answers(method, failures))
        if failures:
            raise PyruaError("; ".join(failures))
        return answers

    def _answers(self, method: str, failures: list[str]) -> Iterator[Any]:
        for device, child in self._children.items():
            try:
                quick = method in ("read", "send", "hold")
                yield child.answer(device.deadline if quick else device.patience)
            except PyruaError as error:
                failures.append(str(error))
                if method == "read":  # asking again would stall every period
                    self._unreadable[device] = str(error)

    def _velocities(self, now: float, positions: Array) -> Array:
        history = self._history
        while len(history) > 1 and now - history[1][0] >= SPEED_WINDOW:
            history.popleft()
        history.append((now, positions))
        velocities = (positions - history[0][1]) / max(now - history[0][0], SPEED_WINDOW)
        if self.body.base:
            x, y, yaw = self.body.space.indices(self.body.base.channels)
            ahead = complex(velocities[x], velocities[y]) * np.exp(-1j * positions[yaw])
            velocities[[x, y]] = ahead.real, ahead.imag
        return np.asarray(velocities)
