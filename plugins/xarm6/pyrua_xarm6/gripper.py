"""The G2 gripper and the standard one, on the xArm's tool bus."""

import math
import time
from typing import Any

from pyrua import Grip, Hand, PyruaError
from pyrua.hardware import Diagnosis
from pyrua.hardware.grippers import Order, Orders, joint_at, opening_at

OPEN_PULSES = 850
ENABLED, POSITION = 0x0100, 0x0702  # registers
HOLDING = 2
FIRST_WITH_FLAG = (3, 4, 3)
READ_EVERY, CHECK_EVERY = 0.03, 0.15  # seconds; the bus is slow, and shares the arm's link
THIN, NEAR = 0.0005, 0.003  # metres


def width_of(pulses: float, hand: Hand, standard: bool) -> float:
    if standard:  # a pulse is a thousandth of a radian at the knuckle
        return opening_at(hand, (OPEN_PULSES - pulses) / 1000)
    return 0.016 + 0.11 * math.sin(math.radians(pulses / 18.28 - 8.33))


def pulses_of(width: float, hand: Hand, standard: bool) -> int:
    if standard:
        return round(OPEN_PULSES - 1000 * joint_at(hand, width))
    return round((math.degrees(math.asin((width - 0.016) / 0.11)) + 8.33) * 18.28)


class XArmGripper:
    def __init__(self, hand: Hand, standard: bool) -> None:
        self.hand = hand
        self.standard = standard
        self.orders = Orders(hand)
        self.fault: str | None = None
        self.width = math.nan
        self.flag = False
        self.has_flag = False
        self.read_at = self.checked_at = -math.inf

    def connect(self, api: Any) -> None:
        self.api = api
        code, self.version = api.get_gripper_version()
        if code != 0 or math.isnan(self.read()[0]):
            raise PyruaError(
                f"the xArm's gripper does not answer (SDK code {code}); check its cable and the emergency "
                "stop, and in UFACTORY Studio that it is the chosen tool, at 2,000,000 baud"
            )
        self.has_flag = tuple(map(int, self.version.split("."))) >= FIRST_WITH_FLAG

    def read(self) -> tuple[float, bool | None]:
        """The width, and whether it grasps: known only when the gripper's flag and the width agree."""
        if (now := time.monotonic()) > self.read_at + READ_EVERY:
            self.read_at = now
            # The SDK's getters cut off fractions, and give 0 for a reply that has no data.
            code, *reply = self.api.core.gripper_modbus_r16s(POSITION, 2)
            if code in (0, 1, 2) and len(reply) == 8:
                pulses = int.from_bytes(reply[4:], signed=True)
                self.width = min(max(width_of(pulses, self.hand, self.standard), 0.0), self.hand.openings[-1])
            else:
                self.fault = f"the xArm's gripper does not answer (SDK code {code})"
        elif now > self.checked_at + CHECK_EVERY:
            self.checked_at = now
            self.flag = self.has_flag and self.api.get_gripper_status()[1] & 3 == HOLDING
            if error := self.api.get_gripper_err_code()[1]:
                self.fault = f"the xArm's gripper has error {error}"
        if self.flag:
            return self.width, True if self.width > THIN else None
        arrived = self.orders.last and abs(self.width - self.orders.last.opening) < NEAR
        return self.width, False if arrived and self.has_flag else None

    def enable(self) -> None:
        """A gripper that is enabled already is left alone, since it may be holding something."""
        self.orders.restart()
        if self.api.core.gripper_modbus_r16s(ENABLED, 1)[5:7] != [0, 1]:
            self._require(self.api.set_gripper_mode(0))
            self._require(self.api.set_gripper_enable(True))

    def send(self, opening: float, grip: Grip) -> None:
        if self.fault:
            raise PyruaError(self.fault)
        if order := self.orders.next(opening, grip):
            self._move(order)

    def recover(self) -> None:
        if self.api.get_gripper_err_code()[1]:
            self._require(self.api.clean_gripper_error())
            self._require(self.api.set_gripper_enable(True))
        self.fault = None

    def examine(self) -> Diagnosis:
        if error := self.api.get_gripper_err_code()[1]:
            return Diagnosis("gripper", "failed", f"it has error {error}", "`pyrua operator recover`")
        if not self.has_flag:
            fix = f"update the gripper's firmware to {'.'.join(map(str, FIRST_WITH_FLAG))} or later"
            return Diagnosis("gripper", "warning", f"firmware {self.version} has no grasp flag", fix)
        return Diagnosis("gripper", "ok", f"firmware {self.version}, {self.width * 1000:.1f} mm open")

    def _move(self, order: Order) -> None:
        self.flag = False
        if self.standard:  # turns a minute, by the SDK's formula for the G2
            pulses = pulses_of(order.opening, self.hand, True)
            turns = (order.speed * 6071 + 140) / 0.4
            code = self.api.set_gripper_position(pulses, speed=round(turns), wait_motion=False)
        else:
            settings = order.opening * 1000, order.speed * 1000, round(100 * order.force / self.hand.force)
            code = self.api.set_gripper_g2_position(*settings, wait_motion=False)
        self._require(code)

    def _require(self, code: int) -> None:
        if code != 0:
            error = self.api.get_gripper_err_code()[1]
            raise PyruaError(
                f"the xArm's gripper has error {error}" if error else f"the xArm's gripper gave code {code}"
            )
