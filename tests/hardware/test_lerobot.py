"""The LeRobot driver on LeRobot's real classes and bus, in each version's own Python, on emulated servos."""

import json
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hardware.cells import conforms, connected, doctor, ramp, stream, write_cell
from hardware.feetech import GOAL, HIGHEST, LOWEST, PRESENT, TORQUE, Servos
from isolated import isolated

import pyrua
from pyrua import PyruaError, get_adapter

HOME = get_adapter("x5", "single").body.home
MOTORS = ("shoulder_pan", "shoulder_lift", "elbow_flex", "wrist_flex", "wrist_roll", "sixth", "gripper")
SCALE = np.array([4095 / np.pi / 2] * 6 + [4094 / 0.088])
ZERO = np.array([2047] * 6 + [0])
CLASSES = "hardware.lerobot_robots"


@pytest.fixture(params=["PYRUA_TEST_LEROBOT_PYTHON", "PYRUA_TEST_LEROBOT_CURRENT_PYTHON"], ids=["0.4", "0.7"])
def lerobot(request, monkeypatch):
    """Devices run in LeRobot's Python, which borrows from ours what it lacks."""
    if not (python := os.environ.get(request.param)):
        pytest.skip(f"{request.param} names no Python with LeRobot")
    own = json.loads(
        subprocess.check_output([python, "-Ic", "import json, sys; print(json.dumps(sys.path))"])
    )
    path = [*own, str(Path(pyrua.__file__).parents[1]), *sys.path]
    monkeypatch.setattr("pyrua.hardware.process.sys", SimpleNamespace(executable=python, path=path))


def arm(folder, name="arm", highest=4094):
    """Limp servos, whose goal is 0, and their calibration file."""
    servos = Servos(np.rint(HOME * SCALE + ZERO))
    servos.word(HIGHEST)[0], servos.word(LOWEST)[0] = highest, 4094 - highest
    ranges = zip(servos.word(LOWEST).tolist(), servos.word(HIGHEST).tolist(), strict=True)
    calibration = {
        motor: {"id": number, "drive_mode": 0, "homing_offset": 0, "range_min": low, "range_max": high}
        for number, (motor, (low, high)) in enumerate(zip(MOTORS, ranges, strict=True), 1)
    }
    (folder / f"{name}.json").write_text(json.dumps(calibration))
    return servos


def truth(servos):
    return ((servos.word(PRESENT) - ZERO) / SCALE).tolist()


def single(folder, servos, kind="SOFollower", **config):
    keys = {
        "driver": "lerobot",
        "robot_class": f"{CLASSES}:{kind}",
        "config": {"port": servos.port, "id": "arm", "calibration_dir": str(folder), **config},
        "units": "degrees",
        "motors": {f"joint{number}": name for number, name in enumerate(MOTORS[:6], 1)},
    }
    return write_cell(folder, "x5", "single", hardware=keys)


@isolated
def test_it_conforms_and_a_later_session_drops_neither_the_arm_nor_its_grip(lerobot, tmp_path):
    cell = single(tmp_path, servos := arm(tmp_path))
    assert doctor(cell)["link"].status != "failed" and not servos.writes
    conforms(cell, lambda: truth(servos))
    assert truth(servos) == pytest.approx(HOME, abs=0.01) and servos.holding

    servos.word(GOAL)[6] = 0
    servos.word(PRESENT)[6] = 2000
    with connected(cell) as backend:
        here = backend.observe().positions
        backend.enable()
        backend.command(pyrua.JointCommand(here))
        backend.observe()
        squeezing = servos.word(GOAL)[6]
        servos.unplugged = True
        with pytest.raises(PyruaError, match="check its power and its cable"):
            stream(backend, here)
        servos.unplugged = False
        backend.recover()
        assert stream(backend, here, lambda seen: True).positions[:6] == pytest.approx(here[:6], abs=2e-3)
    assert servos.holding and not servos.cuts and squeezing == 0

    for keys, cause in ({"motors": None}, "pair them"), ({"units": "radians"}, "degrees"):
        with pytest.raises(PyruaError, match=cause), connected(cell, **keys):
            pass
    servos.word(HIGHEST)[0] = 0
    with pytest.raises(PyruaError, match="lerobot-calibrate"), connected(cell):
        pass


@isolated
def test_two_arms_never_lose_their_torque(lerobot, tmp_path):
    sides = {side: arm(tmp_path, f"pair_{side}") for side in ("left", "right")}
    for servos in sides.values():
        servos.word(GOAL)[:] = servos.word(PRESENT)
        servos.registers[1:, TORQUE] = 1
    config = {f"{side}_arm_config": {"port": servos.port} for side, servos in sides.items()}
    keys = {
        "driver": "lerobot",
        "robot_class": f"{CLASSES}:BiSOFollower",
        "config": config | {"id": "pair", "calibration_dir": str(tmp_path)},
        "units": "degrees",
        "motors": {f"{s}_joint{n}": f"{s}_{name}" for s in sides for n, name in enumerate(MOTORS[:6], 1)},
    }
    with connected(cell := write_cell(tmp_path, "x5", hardware=keys)) as backend:
        assert not any(servos.writes for servos in sides.values())
        ramp(backend, HOME * 2, HOME * 2 + 0.05 * np.eye(14)[7])
        assert backend.observe().positions[7] == pytest.approx(0.05, abs=2e-3)
    assert [truth(servos)[0] for servos in sides.values()] == pytest.approx([0, 0.05], abs=2e-3)
    assert all(servos.holding and not servos.cuts for servos in sides.values())
    with pytest.raises(PyruaError, match="degrees"), connected(cell, units="radians"):
        pass


@isolated
def test_another_normalisation_the_servos_range_and_clipping(lerobot, tmp_path):
    servos = arm(tmp_path, highest=2047 + 652)
    with connected(single(tmp_path, servos, "Normalised")) as backend:
        assert backend.observe().positions == pytest.approx(HOME, abs=2e-3)
        assert backend.model()[0].space.channels[0].max == pytest.approx(1.0, abs=2e-3)
        backend.enable()
    assert servos.holding and truth(servos) == pytest.approx(HOME, abs=2e-3)
    with (
        connected(single(tmp_path, servos, max_relative_target=0.1)) as backend,
        pytest.raises(PyruaError, match="clipped the target of joint1"),
    ):
        ramp(backend, HOME, HOME + 0.2 * np.eye(7)[0])


@isolated
def test_a_class_that_cannot_be_made_safe_is_refused(lerobot, tmp_path):
    servos = arm(tmp_path)
    for kind, reason in (
        ("OpenArmFollower", "re-zeroes"),
        ("Rezeroing", "`connect` calls `set_half_turn_homings`"),
        ("OwnSdk", "trusted = true"),
    ):
        with pytest.raises(PyruaError, match=f"safe: .*{reason}"), connected(single(tmp_path, servos, kind)):
            pass
    with connected(single(tmp_path, servos, "OwnSdk"), trusted=True) as backend:
        assert backend.observe().positions == pytest.approx(HOME, abs=2e-3)
    assert not servos.writes
    with (
        connected(single(tmp_path, servos, "Homing")) as backend,
        pytest.raises(PyruaError, match="`configure` writes Goal_Position"),
    ):
        backend.enable()
    assert truth(servos) == pytest.approx(HOME, abs=2e-3)
