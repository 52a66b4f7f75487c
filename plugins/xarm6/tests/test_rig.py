"""The whole of pyrua on the rehearsal rig: the real SDKs, an emulated controller and software cameras."""

import json
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from impacts import PEAK, RESIDUAL, UNLOADING, MeasuredStage, peak_and_residual
from isolated import isolated

from pyrua import PyruaError, Refused, get_adapter
from pyrua.cli.speed import stop
from pyrua.hardware.emulation.rig import rehearsal

XARM = get_adapter("xarm6")
FAST = {"joint_speed": 1.2, "joint_acceleration": 6.0, "tool_speed": 0.25}
STEP = 0.4 * 0.01  # the default speed, for a period


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


def far_side(rig):
    """A target for joint1 that takes long to reach, and a test of whether the arm is on its way."""
    start = rig.positions()[0]
    return -0.95 if start > 0 else 0.95, lambda: abs(rig.positions()[0] - start) > 0.02


def assert_holds(rig, short_of):
    time.sleep(0.4)
    before = rig.positions()
    time.sleep(0.4)
    assert rig.positions() == pytest.approx(before, abs=1e-3)
    assert abs(before[0] - short_of) > 0.01
    return before


def play(cli, tmp_path, seeds, limits):
    root = tmp_path / "w"
    assert cli("workspace", "create", root, "--robot", "xarm6").returncode == 0
    with rehearsal(XARM, "brick-in-tray", limits=limits) as rig:
        done = cli("up", root, "--backend", "hardware", "--cell", rig.cell)
        assert done.returncode == 0, done.stderr
        try:
            assert cli("operator", "arm", root).returncode == 0
            for seed in seeds:
                rig.reset(seed)
                assert not rig.verdict().success
                done = cli("run", get_adapter("xarm6").task("brick-in-tray").controller, root)
                assert rig.verdict().success, (seed, rig.verdict(), done.stdout, done.stderr)
                subprocess.run([sys.executable, root / "tools" / "home.py"], check=len(seeds) > 1)
        finally:
            cli("down", root)


@isolated
def test_the_reference_controller_puts_the_brick_in_the_tray(cli, tmp_path):
    play(cli, tmp_path, [0], FAST)


def forces_on_the_table(start, monkeypatch):
    """Drives into it at the default speed, with a cell file whose table is too low."""
    monkeypatch.setattr("pyrua.hardware.emulation.rig.Stage", MeasuredStage)
    with rehearsal(XARM, "press-button", cameras=[], limits={"table_z": -0.05}) as rig:
        w = start(backend="hardware", cell=str(rig.cell), live=False)
        w.operator("arm")
        w.robo.gripper(0.0)
        assert w.robo.move_pose((0.3, 0.0, 0.03), (1, 0, 0, 0)).reached
        for _ in range(3):
            rig.controller()
            assert "contact: " in w.robo.adjust_eef(shift=(0, 0, -0.05)).note
            time.sleep(UNLOADING)
            yield rig.controller()["forces"]
            assert w.robo.adjust_eef(shift=(0, 0, 0.015)).reached


@isolated
def test_a_move_into_something_fixed_ends_in_contact_and_not_in_a_fault(start, monkeypatch):
    assert all(forces[-1] < RESIDUAL < max(forces) for forces in forces_on_the_table(start, monkeypatch))


@pytest.mark.acceptance
@isolated
def test_the_impact_is_light_and_short(start, monkeypatch):
    """The rig runs on the real clock, so this needs a quiet machine."""
    figures = [peak_and_residual(forces) for forces in forces_on_the_table(start, monkeypatch)]
    assert all(peak < PEAK and residual < RESIDUAL for peak, residual in figures), figures


@pytest.mark.acceptance
@isolated
def test_it_does_so_in_several_scenes_at_the_default_speeds(cli, tmp_path):
    play(cli, tmp_path, range(1, 6), {})


@isolated
def test_a_mishap_in_mid_move_ends_with_the_arm_holding_and_its_cause(start):
    causes = {
        "estop": "emergency stop",
        "collision": "C31: Collision",
        "encoders": "reports are frozen",
        "reports": "reports are frozen",
        "link": "link is cut",
        "gripper": "gripper has error 23",
        "camera:left": "camera 'left' .* no frame",
    }
    with (
        rehearsal(XARM, cameras=["left"], limits={"tool_speed": 0.05}) as rig,
        ThreadPoolExecutor(1) as tools,
    ):
        w = start(backend="hardware", cell=str(rig.cell), live=False)
        with pytest.raises(Refused, match="not armed"):
            w.robo.move_joints({"joint1": 0.1})
        assert rig.controller()["wire"] == [] and not rig.controller()["enabled"]
        for mishap, cause in causes.items():
            w.operator("arm")
            target, under_way = far_side(rig)
            move = tools.submit(w.robo.move_joints, {"joint1": target})
            until(under_way)
            rig.cause(mishap)
            with pytest.raises(PyruaError, match=cause):
                move.result()
            held = assert_holds(rig, target)
            with pytest.raises(Refused, match="recover"):
                w.operator("arm")
            if mishap == "estop":
                with pytest.raises(PyruaError, match="release the button"):
                    w.operator("recover")
            rig.mend()
            assert w.operator("recover")["fault"] is None
            w.operator("arm")
            assert assert_holds(rig, target) == pytest.approx(held, abs=1e-3), mishap
        assert rig.controller()["sensitivity"] == 3
        assert 0 < rig.controller()["longest_step"] < STEP * 1.001


@isolated
def test_the_arm_holds_when_whatever_moves_it_ends(start):
    with rehearsal(XARM, cameras=[], limits={"tool_speed": 0.02}) as rig:
        w = start(backend="hardware", cell=str(rig.cell), live=False)

        def moving(minutes=None):
            w.operator("arm")
            target, under_way = far_side(rig)
            command = w.command("move_joints", json.dumps({"targets": {"joint1": target}}))
            tool = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
            until(under_way)
            w.operator("arm", minutes=minutes)
            return tool, target

        tool, target = moving(minutes=0.002)
        assert "arming expired" in tool.communicate()[0]
        assert_holds(rig, target)

        tool, target = moving()
        tool.kill()
        tool.communicate()
        assert "has exited" in until(lambda: w.operator("status")["stopped_by"])
        assert_holds(rig, target)

        tool, target = moving()
        os.kill(w.state["pid"], signal.SIGKILL)
        assert "no evaluator is running" in tool.communicate()[0]
        until(lambda: rig.controller()["state"] == 4)
        held = assert_holds(rig, target)

        w = until(lambda: restarted(start, rig))
        tool, target = moving()
        [control] = Path(f"/proc/{w.state['pid']}/task/{w.state['pid']}/children").read_text().split()
        os.kill(int(control), signal.SIGKILL)
        assert "error" in json.loads(tool.communicate()[0])
        until(lambda: rig.controller()["state"] == 4)
        assert assert_holds(rig, target) != held


def restarted(start, rig):
    """The old control process keeps its claim on the arm until it has let go."""
    try:
        return start(backend="hardware", cell=str(rig.cell), live=False)
    except PyruaError as error:
        assert "already drives the xArm" in str(error)


@isolated
def test_a_user_rehearses_and_doctor_names_what_is_wrong(cli):
    command = [sys.executable, "-m", "pyrua.cli", "rehearse", "--robot", "xarm6", "--json"]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, text=True) as rig:
        try:
            cell = json.loads(rig.stdout.readline())["cell"]
            print("verdict\nearthquake\nestop", file=rig.stdin, flush=True)
            replies = (line for line in rig.stderr if line.startswith(("Not done", "error", "It has")))
            assert "Not done" in next(replies) and "unknown mishap" in next(replies) and next(replies)
            done = cli("doctor", "--cell", cell, "--json")
        finally:
            rig.terminate()
    found = {each["check"]: each for each in json.loads(done.stdout)["findings"]}
    assert done.returncode == 1 and [name for name in found if found[name]["status"] == "failed"] == [
        "controller"
    ]
    assert "emergency stop" in found["controller"]["detail"]
    assert found["model"]["status"] == found["camera left"]["status"] == "ok"
    assert (found["contact"]["status"], found["contact"]["detail"]) == (
        "ok",
        "felt by efforts; max_force is 60 N",
    )
    assert "pyrua calibrate" in found["calibration wrist"]["fix"]
    assert all(each["fix"] for each in found.values() if each["status"] != "ok")
    assert rig.returncode == 0 and not Path(cell).exists()


@isolated
def test_the_stop_benchmark_runs_and_sees_no_long_step():
    delay, step = stop.measure(stops=2)
    assert "ms" in delay["figure"] and step["holds"]
