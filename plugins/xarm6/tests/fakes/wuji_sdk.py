"""A stand-in for wuji-sdk, whose protocol is closed. test_wuji.py checks it against the wheel's stubs.

The hand is a file that tests share with the driver's process. Enabled joints go straight to their target,
but no further than their `stop`.
"""

import os
import time
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

JOINT = np.dtype(
    [(name, float) for name in ("q", "target", "stop", "on", "mode", "limit", "error", "heat", "gone")]
)


class WujiException(Exception):
    pass


class ControlMode(IntEnum):
    Off = 0
    Mit = 1
    Position = 2


@dataclass
class ConnectOptions:
    timeout_ms: int = 1000
    retry_count: int = 3
    enable_bridge: bool = True


@dataclass
class JointCommand:
    position: float
    velocity: float
    effort: float


@dataclass
class JointStateEntry:
    nid: int
    position: float
    velocity: float
    effort: float


@dataclass
class StatusWord:
    ext_state: int


@dataclass
class JointDiagnosticsEntry:
    nid: int
    status_word: StatusWord
    mcu_temp_c_fb: float
    error_code_current: int


@dataclass
class JointStateFrame:
    joints: list


@dataclass
class JointDiagnosticsFrame:
    joints: list


class _Part:
    def __init__(self, joints):
        self._joints = joints


class Subscription(_Part):
    def __init__(self, joints, frame, entry):
        self._joints, self._frame, self._entry, self._due = joints, frame, entry, 0.0

    def recv(self):
        joints = self._joints
        if time.monotonic() < self._due or joints["gone"].all():
            return None
        joints["q"] = np.where(joints["on"], np.minimum(joints["target"], joints["stop"]), joints["q"])
        online = [(i // 4 * 5 + i % 4 + 1, joint) for i, joint in enumerate(joints) if not joint["gone"]]
        frame = self._frame([self._entry(nid, joint) for nid, joint in reversed(online)])
        self._due = time.monotonic() + 0.01
        return frame


class JointStatesResource(_Part):
    def subscribe(self) -> Subscription:
        return Subscription(
            self._joints,
            JointStateFrame,
            lambda nid, joint: JointStateEntry(nid, float(joint["q"]), 0.0, 0.0),
        )


class JointDiagnosticsResource(_Part):
    def subscribe(self) -> Subscription:
        def entry(nid, joint):
            return JointDiagnosticsEntry(
                nid, StatusWord(1 + int(joint["on"])), joint["heat"], int(joint["error"])
            )

        return Subscription(self._joints, JointDiagnosticsFrame, entry)


class JointCommandPublisher(_Part):
    def send(self, joints):
        self._joints["target"] = [command.position for command in joints]


class JointCommandResource(_Part):
    def publish(self) -> JointCommandPublisher:
        return JointCommandPublisher(self._joints)


class ControlModeResource(_Part):
    def set(self, value):
        self._joints["mode"] = value

    def get(self) -> ControlMode:
        return ControlMode(int(self._joints["mode"][0]))


class DeviceEffortLimitResource(_Part):
    def set(self, value):
        if (self._joints["mode"] == ControlMode.Position).all():  # in another mode it would be amperes
            self._joints["limit"] = value


class HandednessResource:
    def get(self):
        return os.environ.get("FAKE_WUJI_SIDE", "right")


class VersionResource:
    def get(self):
        return "3.2.0"


class WujiHand2(_Part):
    def handedness(self) -> HandednessResource:
        return HandednessResource()

    def firmware_version(self) -> VersionResource:
        return VersionResource()

    def joint_states(self) -> JointStatesResource:
        return JointStatesResource(self._joints)

    def joint_diagnostics(self) -> JointDiagnosticsResource:
        return JointDiagnosticsResource(self._joints)

    def joint_command(self) -> JointCommandResource:
        return JointCommandResource(self._joints)

    def control_mode(self) -> ControlModeResource:
        return ControlModeResource(self._joints)

    def effort_limit(self) -> DeviceEffortLimitResource:
        return DeviceEffortLimitResource(self._joints)

    def enable(self, joints=None):
        self._joints["on"] = 1

    def disable(self, joints=None):
        self._joints["on"] = 0

    def clear_fault(self, joints=None):
        self._joints["error"] = 0

    def disconnect(self):
        self._joints.flush()

    @staticmethod
    def nid_to_joint_index(nid):
        return nid // 5 * 4 + nid % 5 - 1

    @staticmethod
    def describe_error(code):
        return {1: {"severity": "Warning", "desc": "noise"}, 2: {"severity": "Fatal", "desc": "stall"}}.get(
            code
        )


class SdkManager:
    @staticmethod
    def instance() -> "SdkManager":
        return SdkManager()

    def connect(self, *, address=None, device_name, options=None):
        assert os.environ["WUJI_TELEMETRY_DISABLE"] == "1" and not options.enable_bridge
        if address != "127.0.0.1:50001":
            raise WujiException("ConnectionTimeout")
        return WujiHand2(np.memmap(os.environ["FAKE_WUJI_HAND"], JOINT))
