"""A device's side of the process boundary, which leaves the robot safe however its caller ends."""

from collections.abc import Iterator, Mapping
from contextlib import suppress

import numpy as np
from attrs import evolve

from pyrua.contract import Grip, Values
from pyrua.errors import PyruaError
from pyrua.hardware.device import Device, Reading
from pyrua.hardware.jam_watch import JamWatch
from pyrua.hardware.joint_guard import JointGuard
from pyrua.hardware.limits import joint_speeds, narrowed
from pyrua.hardware.parking import Parking
from pyrua.hardware.process import Diagnosis
from pyrua.motion.transforms import Array
from pyrua.specs import Body, Cell, Motor


class DeviceSupervisor:
    """Passes calls on to a device, through the guards that every driver gets.

    `period` is the time between commands, which is that of the robot's fastest device.
    """

    def __init__(
        self, device: Device, body: Body, cell: Cell, motors: Mapping[str, Motor], period: float
    ) -> None:
        self.device = device
        self.label = device.label
        self.install = device.install
        self.stuck = device.stuck
        self._body = body
        self._cell = cell
        self._motors = motors
        self._period = period
        self._guard = JointGuard(device, body, motors)
        self._grippers = {
            arm.name: (arm.hand.channels[0], JamWatch(device.label, arm.hand))
            for arm in body.arms
            if arm.hand and len(arm.hand.channels) == 1 and arm.hand.channels[0] in device.channels
        }
        self._sent: Values = ()
        self._guided = False
        self._may_park = False  # by itself, if its caller dies

    def connect(self) -> None:
        self.device.connect()

    def calibrated(self, body: Body) -> Body:
        """The body with the device's own geometry and limits. It is called before any command."""
        own = self.device.limits()
        self._body = narrowed(self.device.calibrated(body), own, self._motors)
        self._guard.set_limits(self._body, self._cell, self._period, own)
        return self._body

    def examine(self, body: Body) -> Iterator[Diagnosis]:
        try:
            self._guard.require_within_limits()
        except PyruaError as error:
            yield Diagnosis("limits", "failed", str(error), "it will not arm until then")
        yield from self.device.examine(body)

    def read(self) -> Reading:
        reading = self.device.read()
        if len(reading.positions) != len(self.device.channels) or not sum(map(abs, reading.positions)) < 1e9:
            raise PyruaError(
                f"{self.label} reported {reading.positions} for {', '.join(self.device.channels)}"
            )
        grasped = dict(reading.grasped)
        for arm, (channel, watch) in self._grippers.items():
            watch.measure(self._opening(channel, reading.positions))
            if watch.fails_to_close:
                grasped[arm] = False
        return evolve(reading, positions=self._guard.measure(reading.positions), grasped=grasped)

    def enable(self) -> None:
        if self._guided:
            raise PyruaError(f"{self.label} is being guided by hand; end that first")
        self._forget()
        self.read()
        self._guard.require_within_limits()
        self.device.enable()
        self.read()
        self._may_park = True

    def send(self, values: Values, grip: Grip) -> None:
        for channel, watch in self._grippers.values():
            watch.command(self._opening(channel, values), grip, self._period)
        self._sent = self._guard.limited(values)
        applied = self.device.send(self._sent, grip)
        if isinstance(applied, tuple) and len(applied) == len(values):
            self._guard.require_unclipped(applied)

    def hold(self) -> None:
        self._may_park = False
        if self._guided:
            self.guide(False)
        elif self._sent:
            if not self.device.keeps_target:
                self._guard.braked()
            self.device.hold()

    def recover(self) -> None:
        self._forget()
        self.device.recover()

    def guide(self, on: bool) -> None:
        self._forget()
        self._may_park = False
        if on or self._guided:
            self.device.guide(on)
            self._guided = on

    def rest(self) -> Mapping[str, float]:
        return self.device.rest()

    def park(self, pose: Values) -> None:
        """Runs the device's own last step. What it sends is checked against the robot at `pose`."""
        self._may_park = False
        parking = Parking(self._body, self._cell, self._motors, self._period)
        columns = self._body.space.indices(self.device.channels)
        joints = np.isin(self._body.space.names, list(joint_speeds(self._body, self._cell)))
        last = np.array(pose)
        send = self.device.send

        def checked_send(values: Values, grip: Grip) -> Values | None:
            target = last.copy()
            target[columns] = values
            parking.require_clear(last, np.where(joints, target, last))
            last[joints] = target[joints]
            return send(values, grip)

        self._forget()
        vars(self.device)["send"] = checked_send
        try:
            self.device.park()
        finally:
            del vars(self.device)["send"]

    def close(self) -> None:
        """A device whose caller has died parks only if it is the whole robot, and nobody has stopped it."""
        alone = len(self.device.channels) == self._body.space.size
        steps = (
            [self.hold, self._park_alone] if self._may_park and alone and self.device.parks else [self.hold]
        )
        for step in *steps, self.device.close:
            with suppress(Exception):  # over a dead link one step fails, and the next may not
                step()

    def _park_alone(self) -> None:
        columns = self._body.space.indices(self.device.channels)
        joints = np.isin(self.device.channels, list(joint_speeds(self._body, self._cell)))
        moving = np.array([self._body.space.channels[index].kind == "velocity" for index in columns])
        others = np.where(moving, 0.0, self._sent or self.read().positions)

        def pose() -> Values:
            return tuple(np.array(self.read().positions)[np.argsort(columns)].tolist())

        def exchange(row: Array) -> Values:
            self.send(tuple(np.where(joints, row[columns], others).tolist()), Grip())
            return pose()

        if rest := self.rest():
            parking = Parking(self._body, self._cell, self._motors, self._period)
            self.enable()
            try:
                parking.follow(parking.path(pose(), rest), exchange, [self.device])
            finally:
                self.hold()
        self.park(pose())

    def _opening(self, channel: str, values: Values) -> float:
        motor = self._motors.get(channel, Motor())
        return motor.sign * values[self.device.channels.index(channel)] + motor.offset

    def _forget(self) -> None:
        self._sent = ()
        self._guard.forget()
        for _, watch in self._grippers.values():
            watch.restart()
