"""The real XArmAPI against the emulated control box, with no evaluator between."""

import time
from contextlib import closing, contextmanager

import numpy as np
import pytest
from attrs import evolve
from isolated import isolated

from pyrua import JointCommand, PyruaError, get_adapter
from pyrua.hardware.cell_file import load_cell
from pyrua.hardware.emulation.rig import rehearsal
from pyrua.motion.kinematics import Kinematics
from pyrua.testing import check_backend
from pyrua_xarm6.gripper import pulses_of, width_of

XARM = get_adapter("xarm6")


@contextmanager
def connected(rig, **keys):
    config = load_cell(rig.cell, XARM)
    with closing(XARM.backends["hardware"](evolve(config, options=config.options | keys))) as backend:
        backend.connect()
        yield backend


def stream(backend, values, done):
    for _ in range(6000):
        backend.command(JointCommand(tuple(values)))
        if done(seen := backend.observe()):
            return seen
        time.sleep(0.01)
    raise AssertionError(seen)


@pytest.mark.parametrize("variant", [None, "standard-gripper"])
@isolated
def test_it_conforms(variant):
    adapter = get_adapter("xarm6", variant)
    with rehearsal(adapter, cameras=[]) as rig:
        findings = check_backend(
            adapter.backends["hardware"], load_cell(rig.cell, adapter), truth=rig.positions
        )
    assert [each.check for each in findings if each.status != "passed"] == ["cameras"]


def test_pulses_agree_with_the_makers_figures():
    g2, standard = XARM.body.arm().hand, get_adapter("xarm6", "standard-gripper").body.arm().hand
    assert width_of(0, g2, False) == pytest.approx(0, abs=1e-4)
    assert pulses_of(0.084, g2, False) == 850
    assert pulses_of(0, standard, True) == pytest.approx(0, abs=5)
    assert width_of(pulses_of(0.03, standard, True), standard, True) == pytest.approx(0.03, abs=1e-4)


@isolated
def test_the_model_takes_the_arms_own_calibration():
    def shifted(joint):
        origin = evolve(joint.origin, position=tuple(np.add(joint.origin.position, 0.002).tolist()))
        return evolve(joint, origin=origin) if joint.name in ("joint2", "joint4") else joint

    built = evolve(XARM.body, joints=tuple(map(shifted, XARM.body.joints)))
    with rehearsal(XARM, cameras=[], body=built) as rig, connected(rig) as backend:
        ours, true, nominal = (
            Kinematics(body).tool_pose(body.home, body.arm())
            for body in (backend.model()[0], built, XARM.body)
        )
    assert np.abs(ours - true).max() < 1e-5 and np.abs(nominal - true).max() > 0.002


@isolated
def test_settings_errors_and_far_targets():
    with rehearsal(XARM, cameras=[]) as rig:
        rig.cause("collision")
        with connected(rig, collision_sensitivity=0, payload=1.5, payload_center=[0, 0, 0.06]) as backend:
            with pytest.raises(PyruaError, match="C31"):
                backend.enable()
            assert rig.controller()["error"] == 31
            backend.recover()
            with pytest.raises(ValueError, match="finite"):
                backend.command(JointCommand((float("nan"),) * 7))
            target = np.add(backend.observe().positions, [0.06, 0, 0, 0, 0, 0, 0]).tolist()
            stream(backend, target, lambda seen: abs(seen.positions[0] - 0.06) < 1e-3)
            state = rig.controller()
            assert (state["mode"], state["sensitivity"], state["payload"]) == (1, 0, (1.5, 0, 0, 60))
            assert np.diff([values[0] for _, values in state["wire"]], prepend=0).max() < 0.00401

            backend.guide(True)
            assert rig.controller()["mode"] == 2
            backend.hold()
            assert (rig.controller()["mode"], rig.controller()["state"] >= 4) == (0, True)
        with connected(rig) as backend, pytest.raises(PyruaError, match="collision detection off"):
            backend.enable()
        config = load_cell(rig.cell, XARM)
    with pytest.raises(PyruaError, match=r"does not answer .* cable"):
        XARM.backends["hardware"](config).connect()


@isolated
def test_a_grip_is_reported_and_outlasts_the_connection(start):
    limits = {"joint_speed": 1.2, "joint_acceleration": 6.0, "tool_speed": 0.25}
    with rehearsal(XARM, "brick-in-tray", sensors="ideal", cameras=["left"], limits=limits) as rig:
        w = start(backend="hardware", cell=str(rig.cell), live=False)
        w.operator("arm")
        assert w.robo.pick(w.robo.locate(color="red").box).holding
        w.operator("down")
        with connected(rig) as backend:
            arm, width = (seen := backend.observe()).positions[:6], seen.positions[6]
            began = time.monotonic()
            seen = stream(backend, (*arm, width), lambda seen: seen.time > began + 2 and seen.grasped["arm"])
            assert seen.positions[6] == pytest.approx(width, abs=5e-4) and width > 0.01

            stream(backend, (*arm, 0.08), lambda seen: seen.grasped["arm"] is False)
            seen = stream(backend, (*arm, 0.0), lambda seen: seen.positions[6] < 0.001)
            assert not seen.grasped["arm"]
            rig.cause("jam")
            with pytest.raises(PyruaError, match="jammed"):
                stream(backend, (*arm, 0.08), lambda seen: False)


@isolated
def test_a_newer_arms_limits_a_tool_bus_error_and_sim_mode():
    with rehearsal(XARM, cameras=[]) as rig:
        with connected(rig) as backend:
            _, second, third, *_ = backend.model()[0].space.channels
            ends = second.min, second.max, third.min, third.max
            assert ends == pytest.approx((-2.042, 2.025, -3.822, 0.175), abs=1e-3)
            width = backend.observe().positions[6]
            rig.cause("tool-bus")
            for _ in range(10):
                time.sleep(0.04)
                assert backend.observe().positions[6] == pytest.approx(width, abs=1e-3)
        rig.mend()
        rig.cause("sim-mode")
        with pytest.raises(PyruaError, match="Sim mode"), connected(rig):
            pass
