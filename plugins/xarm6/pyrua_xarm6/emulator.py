"""An xArm control box on loopback, moving the simulated arm. It follows our reading of the SDK's source."""

import math
import random
import socket
import struct
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

from pyrua import Pose
from pyrua.hardware.rehearsal import Stage
from pyrua.motion.kinematics import Kinematics
from pyrua.motion.transforms import Array, to_matrix
from pyrua_xarm6.emulated_gripper import EmulatedGripper

VERSION = b"6,6,XI1305,AC1304,v2.7.1"
REPORT_PORT, REPORT_BYTES, REPORT_EVERY = 30002, 574, 0.2
HEADER = struct.Struct(">HHH")  # the request's number, the protocol, and the length of the rest
ERROR, NOT_READY, INVALID = 0x40, 0x10, 0x08
IDLE, STOPPED, RECONFIGURED = 2, 4, 5
EMERGENCY_STOP, TOO_FAST, TOOL_BUS, COLLISION = 1, 24, 19, 31
LONGEST_STEP, LONGEST_LAG = 0.05, 0.08  # radians; more is an error of speed, or a collision
SETTING_DELAY = 0.15  # seconds after which a changed setting resets the mode and the state


class Controller:
    mishaps = ("estop", "collision", "link", "reports", "encoders", "gripper", "jam", "tool-bus", "sim-mode")

    def __init__(self, stage: Stage) -> None:
        self.stage = stage
        self.kinematics = Kinematics(stage.body)
        arm = stage.body.arm()
        self.joints = stage.body.space.indices(arm.joints)
        self.gripper = EmulatedGripper(stage, arm.hand) if arm.hand else None
        self.mode = 0
        self.state = STOPPED
        self.error = 0
        self.enabled = False
        self.sensitivity = 3
        self.load = bytes(16)
        self.reset_at = math.inf
        self.wire: deque[tuple[float, list[float]]] = deque(maxlen=100_000)
        self.longest_step = 0.0  # from the target in force, which a stop resets to the measured pose
        self.troubles: set[str] = set()
        self.shown = self._measured()
        # The SDK chooses its parser by the report's port, so each controller takes an address of its own.
        address = "127." + ".".join(str(random.randrange(2, 255)) for _ in range(3))
        control = socket.create_server((address, 0))
        reports = socket.create_server((address, REPORT_PORT))
        self.keys = {"address": address, "port": control.getsockname()[1], "timeout": 3.0, "payload": 0.82}
        for listener, talk in (control, self._answer), (reports, self._report):
            threading.Thread(target=_accept, args=(listener, talk), daemon=True).start()

    def cause(self, mishap: str) -> None:
        self.troubles.add(mishap)
        if mishap in ("estop", "collision"):
            self.enabled &= mishap != "estop"
            self._fail(EMERGENCY_STOP if mishap == "estop" else COLLISION)
        if mishap == "tool-bus":
            self._fail(TOOL_BUS)
        if self.gripper and mishap in ("gripper", "jam"):
            self.gripper.cause(mishap)

    def mend(self) -> None:
        self.troubles.clear()
        if self.gripper:
            self.gripper.jammed = False

    def describe(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in ("mode", "state", "error", "enabled", "sensitivity")} | {
            "payload": struct.unpack("<4f", self.load),
            "wire": list(self.wire),
            "longest_step": self.longest_step,
        }

    def _measured(self) -> list[float]:
        seen = self.stage.seen
        topics = seen.positions, seen.velocities, seen.efforts or ()
        return [value for topic in topics for value in (*(topic[index] or 0.0 for index in self.joints), 0.0)]

    def _fail(self, error: int) -> None:
        self.error = error
        self.mode = 0
        self._stop(STOPPED)

    def _stop(self, state: int) -> None:
        self.state = state
        self.stage.targets[self.joints] = self._measured()[:6]

    def _advance(self) -> None:
        self.stage.advance()
        if "encoders" not in self.troubles:
            self.shown = self._measured()
        if time.monotonic() > self.reset_at:
            self.reset_at = math.inf
            self.mode = 0
            self._stop(RECONFIGURED)

    def _answer(self, line: socket.socket) -> None:
        requests = line.makefile("rb")
        while header := requests.read(HEADER.size):
            number, protocol, length = HEADER.unpack(header)
            function, *payload = requests.read(length)
            if "link" in self.troubles:
                continue
            if function == 29:
                self.wire.append((time.monotonic(), list(struct.unpack_from("<6f", bytes(payload)))))
            with self.stage.lock:
                self._advance()
                reply = self._perform(function, bytes(payload))
                status = (
                    ERROR * bool(self.error) | NOT_READY * (self.state >= STOPPED) | INVALID * (reply is None)
                )
            reply = reply or b""
            line.sendall(HEADER.pack(number, protocol, len(reply) + 2) + bytes([function, status]) + reply)

    def _perform(self, function: int, payload: bytes) -> bytes | None:
        """The reply's payload, or None for a function that is not known."""
        match function:
            case 1:
                return VERSION.ljust(40, b"\0")
            case 8:
                origins = {joint.name: joint.origin for joint in self.stage.body.joints}
                poses = [*(origins[name] for name in self.stage.body.arm().joints), Pose()]
                return bytes([1, 6, 6]) + b"".join(_packed(to_matrix(pose), 1) for pose in poses)
            case 11:
                self.enabled = bool(payload[1]) and "estop" not in self.troubles
            case 12 if payload[0] == 0:
                self.state = IDLE if self.enabled and not self.error else STOPPED
            case 12:
                self._stop(STOPPED)
            case 13:
                return bytes([self.state])
            case 14:
                return bytes(2)
            case 15:
                return bytes([self.error, 0])
            case 16:
                self.error = EMERGENCY_STOP * ("estop" in self.troubles)
                self._stop(STOPPED)
            case 19:
                self.mode = payload[0]
                self._stop(RECONFIGURED)
            case 29:
                self._servo(np.array(struct.unpack_from("<6f", payload)))
            case 36:
                self.load = payload[:16]
                self.reset_at = time.monotonic() + SETTING_DELAY
            case 37:
                self.sensitivity = payload[0]
                self.reset_at = time.monotonic() + SETTING_DELAY
            case 41:
                return self._flange(self.shown[:6])
            case 42:
                count = 7 * (payload[0] & 15 if payload else 1)
                return struct.pack(f"<{count}f", *self.shown[:count])
            case 44:
                return self._flange(list(struct.unpack_from("<6f", payload)))
            case 124 if "tool-bus" in self.troubles:
                pass
            case 124 if self.gripper:
                return payload[:1] + self.gripper.answer(payload[1:])
            case 17 | 253 | 254:
                pass
            case _:
                return None
        return b""

    def _servo(self, target: Array) -> None:
        if self.mode != 1 or self.state >= STOPPED:
            return
        step = float(np.abs(target - self.stage.targets[self.joints]).max())
        self.longest_step = max(self.longest_step, step)
        if not step <= LONGEST_STEP:
            self._fail(TOO_FAST)
        elif (
            self.sensitivity
            and np.abs(self.stage.applied[self.joints] - self._measured()[:6]).max() > LONGEST_LAG
        ):
            self._fail(COLLISION)
        else:
            self.stage.targets[self.joints] = target

    def _flange(self, joints: list[float]) -> bytes:
        q = np.array(self.stage.body.home)
        q[self.joints] = joints
        return _packed(self.kinematics.link_poses(q)[self.kinematics.links["link6"]], 1000)

    def _report(self, line: socket.socket) -> None:
        while True:
            with self.stage.lock:
                self._advance()
                motors = 0x3F * self.enabled
                report = bytearray(REPORT_BYTES)
                struct.pack_into(">IB", report, 0, REPORT_BYTES, self.mode << 4 | self.state)
                struct.pack_into(
                    "<7f24s7f", report, 7, *self.shown[:7], self._flange(self.shown[:6]), *self.shown[14:]
                )
                struct.pack_into(
                    "4B24x16s2B", report, 87, motors, motors, self.error, 0, self.load, self.sensitivity, 3
                )
                struct.pack_into("2B", report, 145, 6, 6)
                struct.pack_into("<10f", report, 181, 7000, 1, 50000, 0.1, 1000, 20, 0.01, 20, 0.01, math.pi)
                report[314] = "sim-mode" in self.troubles
            if not self.troubles & {"link", "reports"}:
                line.sendall(report)
            time.sleep(REPORT_EVERY)


def _packed(pose: Array, scale: float) -> bytes:
    """Position times `scale`, then roll, pitch and yaw."""
    roll = math.atan2(pose[2, 1], pose[2, 2])
    yaw = math.atan2(pose[1, 0], pose[0, 0])
    pitch = math.atan2(-pose[2, 0], math.hypot(pose[0, 0], pose[1, 0]))
    return struct.pack("<6f", *(pose[:3, 3] * scale), roll, pitch, yaw)


def _accept(listener: socket.socket, talk: Callable[[socket.socket], None]) -> None:
    def converse(line: socket.socket) -> None:
        with line, suppress(OSError):
            line.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            talk(line)

    while True:
        threading.Thread(target=converse, args=(listener.accept()[0],), daemon=True).start()
