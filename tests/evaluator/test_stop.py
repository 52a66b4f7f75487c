"""The operator's stop holds until the robot is armed, and nothing that ends a run goes unheard."""

import json
import os
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import pytest
from isolated import isolated
from waiting import until

from pyrua import PyruaError, Refused, Run, StopCondition, Stopped, ToolError, get_adapter, protocol
from pyrua.api.cells.answers import CallMonitor
from pyrua.api.cells.worker import WorkerLimits
from pyrua.api.faces import CellsFace, ShellFace, ToolsFace
from pyrua.episodes.judge import SceneJudge
from pyrua.evaluator import launch
from pyrua.hardware.emulation.rig import rehearsal

SLOW = Run((120.0,), ((1.0,),), ("joint1",), wait=False)
STUBBORN = """
import time
for _ in range(3000):
    try:
        robo.move_joints({"joint1": 1.0}, speed=0.05)
    except Exception as error:
        print(error, flush=True)
        time.sleep(0.1)
"""


@contextmanager
def frozen(w):
    os.kill(w.state["pid"], signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(w.state["pid"], signal.SIGCONT)


def start_moving(w):
    w.link.call("run", run=SLOW)
    until(lambda: w.operator("status")["joints"]["joint1"] > 0)


def retries_move_nothing(w, joint1, background, controller, cli):
    run = background(
        "run", controller(w.root / "stubborn.py", STUBBORN), cwd=w.root, stderr=subprocess.STDOUT
    )
    until(lambda: joint1() > 0.01)
    assert "measured at rest" in cli("stop", w.root).stdout
    held = joint1()
    refusals = (line for line in run.stdout if "not armed" in line)
    for _ in range(5):
        next(refusals)
    assert joint1() == pytest.approx(held, abs=1e-3)
    w.operator("arm")
    until(lambda: joint1() > held + 0.01)


def test_a_controller_that_retries_moves_nothing_until_armed(start, background, controller, cli):
    w = start("xarm6", free_clock=True)
    retries_move_nothing(w, lambda: w.operator("status")["joints"]["joint1"], background, controller, cli)


@isolated
def test_the_stop_holds_on_the_rig_also_with_the_evaluator_frozen(start, background, controller, cli):
    with rehearsal(get_adapter("xarm6"), cameras=[]) as rig:
        w = start("xarm6", backend="hardware", cell=str(rig.cell))
        w.operator("arm")
        retries_move_nothing(w, lambda: rig.positions()[0], background, controller, cli)
        with frozen(w):
            assert w.operator("stop")["stopped"]
        held = rig.positions()[0]
        before = len(w.audit())
        until(lambda: sum("not armed" in entry.get("error", "") for entry in w.audit()[before:]) > 2)
        assert rig.positions()[0] == pytest.approx(held, abs=1e-3)


def test_no_face_reset_or_batch_moves_a_stopped_robot(start):
    w = start("xarm6")
    w.robo.hold()
    assert w.operator("status")["armed"]
    assert w.operator("stop")["stopped"]
    steps = w.operator("status")["steps"]

    calls = [
        (ToolsFace, "control", {"set": {"joint1": 0.2}}),
        (CellsFace, "python", {"code": "robo.move_joints({'joint1': 0.2})"}),
        (ShellFace, "shell", {"command": "python robot_config/control.py --set joint1=0.2"}),
    ]
    for kind, name, arguments in calls:
        with closing(kind(w.root, WorkerLimits())) as face:
            assert "not armed" in face.call(name, arguments, CallMonitor()).text
    for path in "line", "joint":
        with pytest.raises(Stopped, match="not armed") as refusal:
            w.robo.move_pose((0.3, 0.0, 0.3), path=path)
        assert "path" not in str(refusal.value)
    with pytest.raises(Refused, match="not armed"):
        w.robo.request_operator(kind="reset")
    assert w.operator("status")["steps"] == steps

    w.operator("reset")
    said = []
    with ThreadPoolExecutor(1) as pool:
        next_scene = pool.submit(SceneJudge(w.root, said.append).lay_out, None, "a scene")
        until(lambda: said)
        status = w.operator("status")
        w.operator("arm")
        next_scene.result()
    assert (status["armed"], status["operator_stopped"], status["episode"]) == (False, True, 2)
    w.operator("end", why="a program ended it")
    assert w.operator("status")["armed"]


def test_a_stop_needs_no_evaluator_and_outranks_an_arming_that_was_delayed(real, cli):
    w = real()
    start_moving(w)
    with ThreadPoolExecutor(1) as pool:
        with frozen(w):
            arming = pool.submit(w.operator, "arm")
            assert "measured at rest" in cli("stop", w.root, timeout=60).stdout
            sent = w.wire()
        with pytest.raises(Refused, match="stopped after"):
            arming.result()
    with pytest.raises(Refused, match="not armed"):
        w.link.call("run", run=SLOW)
    assert w.wire() == sent
    assert "operator had stopped it" in cli("down", w.root).stdout
    assert ["park"] not in w.wire()


def test_a_lock_step_robot_is_stopped_with_its_evaluator_frozen(start):
    w = start("xarm6")
    with ThreadPoolExecutor(1) as pool:
        move = pool.submit(w.link.call, "run", run=Run((280.0,), ((1.0,),), ("joint1",)))
        until(lambda: w.operator("status")["steps"])
        with frozen(w):
            time.sleep(0.5)  # for unread states to pile up
            assert w.operator("stop")["stopped"]
        with pytest.raises(Stopped, match="by the operator"):
            move.result()


def test_the_control_process_halts_when_the_evaluator_is_silent(real):
    w = real()
    start_moving(w)
    with frozen(w):
        until(lambda: ["hold"] in w.wire(), 30)
        done = subprocess.run(w.command("hold"), capture_output=True, timeout=60)
    assert "told to halt, but that is not confirmed" in json.loads(done.stdout)["error"]
    assert any(entry.get("reason") == "the evaluator has gone silent" for entry in until(lambda: held(w)))
    with pytest.raises(Stopped):
        w.link.call("run", run=SLOW)


def held(w):
    return [entry for entry in w.audit() if entry["event"] == "held"]


def test_stop_and_down_work_under_another_home_and_without_the_workspaces_pipe(real, cli, tmp_path):
    w = real()
    elsewhere = {"env": os.environ | {"PYRUA_HOME": "relative"}, "cwd": tmp_path}
    assert "already running" in cli("up", w.root, **elsewhere).stderr
    start_moving(w)
    (w.root / protocol.LINK / "stop").unlink()
    assert "measured at rest" in cli("stop", w.root, **elsewhere).stdout
    assert not w.operator("status")["armed"]
    assert "Shut down" in cli("down", w.root, **elsewhere).stdout
    assert w.wire()[-1] == ["close"]


def test_a_stop_that_cannot_disarm_still_halts_and_says_so(real, monkeypatch, tmp_path):
    w = real()
    start_moving(w)
    with monkeypatch.context() as patch:
        patch.setattr(launch.sockets, "locate", lambda root: tmp_path)
        for command in launch.stop, launch.down:
            with pytest.raises(PyruaError, match="told to halt, but is not"):
                command(w.root)
    until(lambda: ["hold"] in w.wire())


def test_rest_is_claimed_only_when_it_is_measured(real, cli, tmp_path):
    w = real()
    (tmp_path / "fault").touch()
    until(lambda: w.operator("status")["fault"])
    assert w.operator("stop")["stopped"]
    (tmp_path / "cut").touch()
    until(lambda: w.operator("status")["motion"] == "unknown")
    for command in ["stop"], ["operator", "disarm"]:
        assert "NOT confirmed: the robot cannot be measured" in cli(*command, w.root).stderr


def test_a_tripped_condition_ends_a_stream_until_the_client_has_heard(start):
    w = start("xarm6", free_clock=True)
    condition = StopCondition("tracking", {"joint1": 1.0}, 1e-5)

    def chunk(target):
        return w.link.call(
            "run", run=Run((1.0,), ((target,),), ("joint1",), stop_on=(condition,), wait=False)
        )

    def trip():
        """Until a trip comes after the reply, which under load it may not."""
        while chunk(0.5)["observation"]["stopped_by"]:
            pass
        until(lambda: w.operator("status")["stopped_by"] == "tracking")

    trip()
    w.link.call("state", tool="status", arguments={})
    with pytest.raises(ToolError, match="stopped_by: tracking"):
        chunk(0.6)
    assert not w.operator("status")["moving"]
    trip()
    assert w.link.call("wait")["observation"]["stopped_by"] == "tracking"
    chunk(0.6)
