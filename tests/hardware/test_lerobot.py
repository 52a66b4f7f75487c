"""The LeRobot driver against a subclass of LeRobot's real SO follower."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from hardware.cells import connected, passes_plugin_check, ramp, stream, write_cell
from isolated import isolated

from pyrua import PyruaError, get_adapter

PYTHON = os.environ.get("PYRUA_TEST_LEROBOT_PYTHON")
pytestmark = pytest.mark.skipif(not PYTHON, reason="PYRUA_TEST_LEROBOT_PYTHON names no Python with LeRobot")
HOME = get_adapter("x5", "single").body.home
MOTORS = ("shoulder_pan", "shoulder_lift", "elbow_flex", "wrist_flex", "wrist_roll", "sixth", "gripper")
SCALE, ZERO = np.array([4095 / np.pi / 2] * 6 + [4094 / 0.088]), np.array([2047] * 6 + [0])
TORQUE = 40


def servos(folder, monkeypatch):
    """A cell file, the servos' registers, and where they truly are. They are limp, with a target of 0."""
    ask = [PYTHON, "-c", "import site; print(site.getsitepackages()[0])"]
    for path in subprocess.check_output(ask, text=True).strip(), str(Path(__file__).parents[1]):
        monkeypatch.syspath_prepend(path)
        monkeypatch.setenv("PYTHONPATH", path, prepend=os.pathsep)
    registers = np.memmap(folder / "port", np.uint8, "w+", shape=(8, 100))
    for address, words in (3, 777), (11, 4094), (56, np.rint(HOME * SCALE + ZERO)[:, None]):
        registers[1:, address : address + 2].view("<u2")[:] = words
    ranges = {"drive_mode": 0, "homing_offset": 0, "range_min": 0, "range_max": 4094}
    (folder / "arm.json").write_text(
        json.dumps({name: {"id": i, **ranges} for i, name in enumerate(MOTORS, 1)})
    )
    keys = {
        "driver": "lerobot",
        "robot_class": "hardware.lerobot_arm:Arm",
        "config": {"port": str(folder / "port"), "id": "arm", "calibration_dir": str(folder)},
        "units": "degrees",
        "motors": {f"joint{number}": name for number, name in enumerate(MOTORS[:6], 1)},
    }
    cell = write_cell(folder, "x5", "single", hardware=keys)
    return cell, registers, lambda: ((registers[1:, 56:58].view("<u2")[:, 0] - ZERO) / SCALE).tolist()


@isolated
def test_it_passes_plugin_check_and_is_left_holding(tmp_path, monkeypatch):
    cell, registers, truth = servos(tmp_path, monkeypatch)
    with connected(cell) as backend:
        assert backend.observe().positions == pytest.approx(HOME, abs=1e-3)
    assert not registers[0, 0], "connecting wrote to a servo"
    passes_plugin_check(cell)
    assert truth() == pytest.approx(HOME, abs=0.01) and registers[1:, TORQUE].all()

    with connected(cell) as backend:
        ramp(backend, truth(), there := np.add(HOME, [0.05, 0, 0, 0, 0, -0.05, -0.04]))
        assert truth() == pytest.approx(there, abs=2e-3)
        registers[0, 1] = 1
        with pytest.raises(PyruaError, match="check its power and its cable"):
            stream(backend, there)
        registers[0, 1] = 0
        backend.recover()
        assert stream(backend, there, lambda seen: True).positions == pytest.approx(there, abs=2e-3)

    registers[1, 11] = 0
    for keys, cause in (
        ({}, "lerobot-calibrate"),
        ({"motors": None}, "pair them"),
        ({"units": "radians"}, "degrees"),
    ):
        with pytest.raises(PyruaError, match=cause), connected(cell, **keys):
            pass
