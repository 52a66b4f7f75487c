"""The Wuji Hand 2 through wuji-sdk, in position mode, on an Ethernet link of its own."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np

from pyrua import BackendConfig, Body, Grip, PyruaError
from pyrua.contract import Values
from pyrua.hardware import Device, Diagnosis, Reading

if TYPE_CHECKING:
    from pyrua_xarm6.driver import WujiDriver

ENABLED = 2  # a joint's state
OLDEST_FIRMWARE = 3  # the first with position mode
CONFIRM = 5.0  # seconds in which the joints must show a change
REPORT_GAP = 1.0  # seconds between diagnostics, beside the link's timeout
HOTTEST = 65.0  # degrees Celsius
HARMLESS = ("Info", "Warning")


class HandStream:
    """The newest entry of each joint. A frame lists only the joints that are online."""

    def __init__(self, subscription: Any, index_of: Callable[[int], int]) -> None:
        self.subscription = subscription
        self.index_of = index_of
        self.entries: dict[int, Any] = {}
        self.arrived = time.monotonic()

    def age(self) -> float:
        """Drains the queue, and returns the seconds since it last had a frame."""
        if frames := list(iter(self.subscription.recv, None)):
            self.entries = {self.index_of(entry.nid): entry for entry in frames[-1].joints}
            self.arrived = time.monotonic()
        return time.monotonic() - self.arrived


class WujiHand(Device):
    install = "install pyrua-sdk[wuji]"
    keeps_target = True

    def __init__(self, keys: "WujiDriver", config: BackendConfig) -> None:
        self.keys = keys
        self.address = f"{keys.hand_address}:{keys.hand_port}"
        super().__init__(f"the Wuji hand at {self.address}", config.body.arm().digits)
        self.longest_step = config.cell.joint_speed * self.period

    def connect(self) -> None:
        os.environ["WUJI_TELEMETRY_DISABLE"] = "1"
        import wuji_sdk

        self.sdk = wuji_sdk
        with self._explained():  # by address, so that nothing is scanned; the bridge would share the hand
            options = wuji_sdk.ConnectOptions(enable_bridge=False)
            manager: Any = wuji_sdk.SdkManager.instance()  # the stubs declare WujiHand2 twice
            self.hand = hand = manager.connect(address=self.address, device_name="pyrua", options=options)
            if not isinstance(hand, wuji_sdk.WujiHand2) or self.hand.handedness().get() != "right":
                raise PyruaError(f"{self.label} is not a right Wuji Hand 2, which is what pyrua models")
            self.firmware = hand.firmware_version().get()
            if int(self.firmware.lstrip("v").split(".")[0]) < OLDEST_FIRMWARE:
                raise PyruaError(
                    f"{self.label} runs {self.firmware}; update it to {OLDEST_FIRMWARE}.0 or later"
                )
            self.states = HandStream(hand.joint_states().subscribe(), self.hand.nid_to_joint_index)
            self.health = HandStream(hand.joint_diagnostics().subscribe(), self.hand.nid_to_joint_index)
            self.publisher = hand.joint_command().publish()
            self._await(lambda: bool(self.states.entries and self.health.entries))

    def read(self) -> Reading:
        with self._explained():
            if self.states.age() > self.keys.timeout or self.health.age() > REPORT_GAP + self.keys.timeout:
                raise PyruaError(f"{self.label} has stopped reporting: its link is cut, or its power is off")
        for index, name in enumerate(self.channels):
            if index not in self.states.entries:
                raise PyruaError(f"{self.label} reports nothing of {name}: that joint is offline")
        entries = [self.states.entries[index] for index in range(len(self.channels))]
        return Reading(tuple(each.position for each in entries), tuple(each.effort for each in entries))

    def enable(self) -> None:
        """A hand that is on already may be holding something, and is left alone until a target changes."""
        self.target = np.array(self.read().positions)
        self.first: Values | None = None
        self._refuse_faults()
        with self._explained():
            if self.hand.control_mode().get() != self.sdk.ControlMode.Position:
                self.hand.disable()
                self._await(lambda: not any(self._enabled()))
                self.hand.control_mode().set(self.sdk.ControlMode.Position)
            self.hand.effort_limit().set(self.keys.hand_effort)  # its unit follows the mode
            if not all(self._enabled()):
                self._publish()
                self.hand.enable()
                self._await(lambda: all(self._enabled()))
        self._refuse_idle()
        self.started = False

    def send(self, values: Values, grip: Grip) -> None:
        self._refuse_faults()
        self._refuse_idle()
        self.first = self.first or values
        self.started |= values != self.first
        if self.started:  # limp fingers may have moved since the first target was measured
            self.target += np.clip(np.subtract(values, self.target), -self.longest_step, self.longest_step)
            self._publish()

    def hold(self) -> None:
        """The joints keep their last targets, and with them the grip."""

    def recover(self) -> None:
        self.read()
        if self._faults():
            with self._explained():
                self.hand.clear_fault()
                self._await(lambda: not self._faults())
        self._refuse_faults()

    def close(self) -> None:
        self.hand.disconnect()

    def examine(self, body: Body) -> Iterator[Diagnosis]:
        if faults := self._faults():
            yield Diagnosis("hand", "failed", faults[0], "remove the cause, then `pyrua operator recover`")
        else:
            yield Diagnosis("hand", "ok", f"firmware {self.firmware}, and no fault in its 20 joints")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except self.sdk.WujiException as error:
            raise PyruaError(f"{self.label}: {error}; check its power, its cable and its address") from None

    def _await(self, done: Callable[[], bool]) -> None:
        """A call that returns proves nothing, so the caller checks what the joints then report."""
        deadline = time.monotonic() + CONFIRM
        while not done() and time.monotonic() < deadline:
            time.sleep(self.period)
            self.states.age()
            self.health.age()

    def _publish(self) -> None:
        with self._explained():
            self.publisher.send([self.sdk.JointCommand(each, 0.0, 0.0) for each in self.target.tolist()])

    def _enabled(self) -> list[bool]:
        entries = map(self.health.entries.get, range(len(self.channels)))
        return [entry is not None and entry.status_word.ext_state == ENABLED for entry in entries]

    def _faults(self) -> list[str]:
        found = []
        for index, entry in self.health.entries.items():
            if code := entry.error_code_current:
                known = self.hand.describe_error(code) or {"severity": None, "desc": "unknown to this SDK"}
                if known["severity"] not in HARMLESS:
                    found.append(f"{self.channels[index]} has error {code:#06x}: {known['desc']}")
            if entry.mcu_temp_c_fb > HOTTEST:
                found.append(f"{self.channels[index]} is at {entry.mcu_temp_c_fb:.0f} C; let it cool")
        return found

    def _refuse_faults(self) -> None:
        if faults := self._faults():
            raise PyruaError(f"in {self.label}, {faults[0]}")

    def _refuse_idle(self) -> None:
        if not all(enabled := self._enabled()):
            raise PyruaError(f"in {self.label}, {self.channels[enabled.index(False)]} is not enabled")
