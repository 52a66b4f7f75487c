"""A device's side of the process boundary, which leaves the robot safe however its caller ends."""

from collections.abc import Iterator
from contextlib import suppress

from pyrua.contract import Grip, Values
from pyrua.errors import PyruaError
from pyrua.hardware.device import Device, Reading
from pyrua.hardware.process import Diagnosis
from pyrua.specs import Body

UNANSWERED = 0.1  # radians that targets may travel while not one reading changes in its last digit


class DeviceSupervisor:
    """Remembers what its device was last told, and notices reports that have frozen."""

    def __init__(self, device: Device, body: Body) -> None:
        self.device, self.body, self.label, self.install = device, body, device.label, device.install
        self.stuck = device.stuck
        turning = {channel.name for channel in body.space.channels if channel.unit == "rad"}
        free = turning.difference(*(arm.digits for arm in body.arms))  # a finger may be stopped by its grip
        self._joints = [index for index, name in enumerate(device.channels) if name in free]
        self._powered = self._guided = self._parked = False
        self._pose: list[float] = []
        self._sent: Values = ()
        self._sent_at_pose: Values = ()

    def connect(self) -> None:
        self.device.connect()

    def calibrated(self, body: Body) -> Body:
        return self.device.calibrated(body)

    def examine(self, body: Body) -> Iterator[Diagnosis]:
        return self.device.examine(body)

    def read(self) -> Reading:
        reading = self.device.read()
        if len(reading.positions) != len(self.device.channels) or not sum(map(abs, reading.positions)) < 1e9:
            raise PyruaError(
                f"{self.label} reported {reading.positions} for {', '.join(self.device.channels)}"
            )
        pose = [reading.positions[index] for index in self._joints]
        if pose != self._pose or not self._sent_at_pose:
            self._pose, self._sent_at_pose = pose, self._sent
        elif any(abs(self._sent[i] - self._sent_at_pose[i]) > UNANSWERED for i in self._joints):
            raise PyruaError(
                f"{self.label} reports exactly the same pose while it is told to move: its reports are "
                "frozen, or its motors are off"
            )
        return reading

    def enable(self) -> None:
        if self._guided:
            raise PyruaError(f"{self.label} is being guided by hand; end that first")
        self._forget()
        self.device.enable()
        self._powered = True

    def send(self, values: Values, grip: Grip) -> None:
        self._sent, self._parked = values, False
        self.device.send(values, grip)

    def hold(self) -> None:
        if self._guided:
            self.guide(False)
        elif self._sent:
            self.device.hold()

    def recover(self) -> None:
        self._forget()
        self.device.recover()

    def guide(self, on: bool) -> None:
        self._forget()
        if on or self._guided:
            self.device.guide(on)
            self._guided, self._powered, self._parked = on, True, False

    def park(self) -> None:
        if self._powered and not self._parked:
            self._forget()
            self.device.park()
            self._parked = True

    def close(self) -> None:
        for step in self.hold, self.park, self.device.close:
            with suppress(Exception):  # over a dead link one step fails, and the next may not
                step()

    def _forget(self) -> None:
        self._sent = self._sent_at_pose = ()
