"""The real arx5 controller against emulated motors, on CAN frames that a preloaded library redirects."""

import os
import signal
import socket
import struct
import subprocess
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import pytest
from hardware.cells import (
    FAST,
    conforms,
    connected,
    doctor,
    passes_plugin_check,
    plugin_check,
    ramp,
    write_cell,
)
from isolated import isolated
from waiting import until

from pyrua import PyruaError, get_adapter
from pyrua_x5.driver import X5

FRAME = struct.Struct("=IB3x8s")
EC, DM = (1, 2, 4), (5, 6, 7, 8)  # motors' ids; the last is the gripper's
HOME = get_adapter("x5", "single").body.home
REST = (0.0, 0.01, 0.01, 0.01, 0.0, 0.0, 0.0)


class Motors:
    """One arm. A motor with a gain is at its target. `released` is the pose at which the gains last fell."""

    def __init__(self, path, pose, readout):
        self.scale = np.array([1] * 6 + [readout / 0.088])
        self.angles = dict(zip(EC + DM, pose * self.scale, strict=True))
        self.stiff = self.gripping = self.silent = False
        self.released = None
        self.asked = {}
        self.listener = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        self.listener.bind(str(path))
        self.listener.listen()
        threading.Thread(target=self._serve, daemon=True).start()

    def truth(self):
        return tuple((list(self.angles.values()) / self.scale).tolist())

    def _serve(self):
        while True:
            with self.listener.accept()[0] as bus, suppress(OSError):
                while frame := bus.recv(FRAME.size):
                    motor, _, data = FRAME.unpack(frame)
                    if motor in self.angles and (reply := self._answer(motor, data)):
                        bus.send(reply)

    def _answer(self, motor, data):
        word = int.from_bytes(data)
        gain, target = (word >> 49, word >> 24) if motor in EC else (word >> 24, word >> 48)
        self.asked[motor] = (target & 0xFFFF) / 0xFFFF * 25 - 12.5
        if self.silent:
            return None
        if data[:7] != b"\xff" * 7:
            if gain & 0xFFF:
                self.angles[motor] = self.asked[motor]
            if motor == 8:
                self.gripping = bool(gain & 0xFFF)
            if motor == 2:
                self.released = self.truth() if self.stiff and not gain & 0xFFF else self.released
                self.stiff = bool(gain & 0xFFF)
        counts = round((self.angles[motor] + 12.5) / 25 * 0xFFFF)
        reply = struct.pack(">BH5s", 0x20 if motor in EC else 0x10 + motor, counts, b"\x80\x08\x00\x46\x46")
        return FRAME.pack(motor if motor in EC else 0, 8, reply)


@contextmanager
def emulated(monkeypatch, count, pose, readout=5.03, **keys):
    """A cell file, and the motors of each of its arms."""
    with tempfile.TemporaryDirectory() as name:
        shim, names = (folder := Path(name)) / "shim.so", [f"can{number}" for number in range(count)]
        subprocess.run(
            ["cc", "-shared", "-fPIC", "-o", shim, Path(__file__).with_name("can_shim.c")], check=True
        )
        monkeypatch.setenv("LD_PRELOAD", str(shim))
        monkeypatch.setenv("CAN_FOLDER", name)
        hardware, variant = {"driver": "arx5", "interfaces": names, **keys}, "single" if count == 1 else None
        cell = write_cell(folder, "x5", variant, hardware=hardware, limits=FAST)
        yield cell, *(Motors(folder / each, pose, readout) for each in names)


@isolated
def test_two_arms_pass_plugin_check_and_are_parked_before_they_go_limp(monkeypatch):
    with emulated(monkeypatch, 2, (0.0, 0.3, 0.4, -0.1, 0.0, 0.0, 0.0)) as (cell, left, right):
        passes_plugin_check(cell)
        assert left.released == pytest.approx(REST, abs=0.02) and right.released == pytest.approx(
            REST, abs=0.02
        )


@isolated
def test_a_reversed_gripper_and_motors_that_fall_silent(monkeypatch):
    with emulated(monkeypatch, 1, (*REST[:6], 0.05), -3.25, gripper_open_readouts=[-3.25]) as (cell, motors):
        found = doctor(cell)
        assert found["model"].status == "ok" and motors.released is None
        assert "gripper_widths" in found["gripper"].fix
        conforms(cell, motors.truth)
        with connected(cell) as backend:
            ramp(backend, here := backend.observe().positions, there := np.add(here, np.eye(7)[0] * 0.1))
            motors.silent = True
            with pytest.raises(PyruaError, match="frozen, or its motors are off"):
                ramp(backend, there, there + np.eye(7)[0] * 0.5)
            backend.hold()
            until(lambda: abs(motors.asked[1] - motors.angles[1]) < 0.002)  # or it would jump on its return
            motors.silent = False

        monkeypatch.setattr(X5, "patience", 5.0)
        with pytest.raises(PyruaError, match="wrong sign"), connected(cell, gripper_open_readouts=None):
            pass
        with pytest.raises(PyruaError, match="interface is up"), connected(cell, interfaces=["can7"]):
            pass


@isolated
def test_the_sdks_range_is_in_force_and_it_does_not_arm_outside_it(monkeypatch):
    with emulated(monkeypatch, 1, (2.95, *REST[1:])) as (cell, motors), connected(cell) as backend:
        with pytest.raises(PyruaError, match=r"joint1 at 2\.950 rad, outside"):
            backend.enable()
        backend.guide(True)
        backend.guide(False)
        assert motors.truth()[0] == pytest.approx(2.95, abs=0.001) and not motors.stiff
        highest = [channel.max for channel in backend.model()[0].space.channels]
        assert highest[:6] == pytest.approx([2.618, 3.5, 3.2, 1.55, 1.57, 2.0])


@isolated
def test_a_narrower_gripper_keeps_its_grip_while_the_arm_is_guided(monkeypatch):
    rig = emulated(monkeypatch, 1, (*REST[:6], 0.044), gripper_widths=[0.082])
    with rig as (cell, motors), connected(cell) as backend:
        here = backend.observe().positions
        assert here[6] == pytest.approx(0.041, abs=2e-4)  # half open
        assert backend.model()[0].arm().hand.openings[-1] == 0.082
        ramp(backend, here, here)
        until(lambda: motors.stiff)
        backend.guide(True)
        until(lambda: not motors.stiff)
        time.sleep(0.1)
        assert motors.gripping


@isolated
def test_the_arm_is_parked_when_the_evaluator_is_killed(monkeypatch, start):
    with emulated(monkeypatch, 1, HOME) as (cell, motors):
        w = start("x5", "single", backend="hardware", cell=str(cell), live=False)
        w.operator("arm")
        assert w.robo.move_joints({"joint1": 0.2}).reached and motors.stiff
        os.kill(w.state["pid"], signal.SIGKILL)
        assert until(lambda: motors.released) == pytest.approx((0.2, *REST[1:6], HOME[6]), abs=0.02)


@isolated
def test_the_arm_is_not_parked_after_an_operators_stop(monkeypatch, start, cli):
    with emulated(monkeypatch, 1, HOME) as (cell, motors):
        w = start("x5", "single", backend="hardware", cell=str(cell), live=False)
        w.operator("arm")
        assert w.robo.move_joints({"joint1": 0.1}).reached
        assert cli("stop", w.root).returncode == 0
        done = cli("down", w.root)
        assert until(lambda: motors.released) == pytest.approx((0.1, *HOME[1:]), abs=0.02)
        assert "not parked" in done.stdout + done.stderr


@pytest.mark.acceptance
@isolated
def test_it_follows_its_whole_range(monkeypatch):
    with emulated(monkeypatch, 1, HOME) as (cell, _):
        assert plugin_check(cell, "--arm", "--sweep")["the whole range is followed"] == "passed"
