"""A robot whose clock does not wait: arming, faults, cautious first runs and teaching."""

import json
import os
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np
import pytest
from waiting import until

from pyrua import PyruaError, Refused, Run, ToolError

SLOW = Run((120.0,), ((1.0,),), ("joint1",))


def interrupted(w, trouble):
    """The message that a client gets when `trouble` strikes in mid-move."""
    start = w.operator("status")["joints"]["joint1"]
    with ThreadPoolExecutor(1) as pool:
        move = pool.submit(w.link.call, "run", run=SLOW)
        until(lambda: w.operator("status")["joints"]["joint1"] > start)
        trouble()
        with pytest.raises(ToolError) as caught:
            move.result()
    return str(caught.value)


def test_it_starts_disarmed_and_gets_no_command_until_armed(real):
    w = real(armed=False)
    with pytest.raises(Refused, match="not armed"):
        w.robo.control(set={"joint1": 0.1})
    w.robo.observe()
    assert w.wire() == []
    assert w.operator("arm") == {"armed": True, "minutes": 30}
    assert w.robo.control(set={"joint1": 0.1}).joints["joint1"] == pytest.approx(0.1)
    with pytest.raises(PyruaError, match="another evaluator already drives"):
        real()


def test_disarming_and_expiry_stop_a_running_move(real):
    w = real()
    assert "the operator disarmed it" in interrupted(w, lambda: w.operator("disarm"))
    w.operator("arm")
    assert "the arming expired" in interrupted(w, lambda: w.operator("arm", minutes=0.001))
    with pytest.raises(Refused, match="not armed"):
        w.link.call("run", run=SLOW)
    assert w.wire().count(["hold"]) == 2


def test_a_fault_is_told_in_words_needs_recover_and_is_not_replayed(real, tmp_path):
    w = real()
    assert "joint2 is too hot" in interrupted(w, (tmp_path / "fault").touch)
    (tmp_path / "fault").unlink()
    for attempt in lambda: w.link.call("run", run=SLOW), lambda: w.operator("arm"):
        with pytest.raises(Refused, match="operator recover"):
            attempt()
    where = w.operator("status")["joints"]["joint1"]
    assert w.operator("recover") == {"armed": False, "fault": None}
    w.operator("arm")
    assert w.link.call("run", run=Run((0.2,), ((0.1,),), ("joint6",)))["observation"]["positions"][0] == where


def test_a_stop_that_is_not_confirmed_blocks_motion(real, tmp_path, cli):
    w = real()
    (tmp_path / "runaway").touch()
    done = cli("stop", w.root)
    assert done.returncode == 1
    assert "NOT confirmed" in done.stderr
    with pytest.raises(Refused, match="not confirmed: joint1 still moves"):
        w.link.call("run", run=SLOW)


def test_a_killed_evaluator_leaves_the_robot_held_and_parked(real):
    w = real()
    assert "no evaluator is running" in interrupted(w, lambda: os.kill(w.state["pid"], signal.SIGKILL))
    until(lambda: w.wire()[-1] == ["close"])
    assert w.wire()[-3:] == [["hold"], ["park"], ["close"]]


def test_the_speed_override_slows_a_running_move_on_the_same_path(start):
    w = start("xarm6")
    w.link.call("run", run=Run((4.0,), ((0.8, 0.4),), ("joint1", "joint6"), wait=False))
    w.link.call("wait", seconds=1.0)
    w.operator("speed", share=0.25)
    assert w.link.call("wait")["observation"]["positions"][0] == pytest.approx(0.8, abs=1e-3)
    sent = np.array([state["command"] for state in w.log("states")])
    speeds = np.diff(sent[:, 0]) / 0.02
    assert (speeds[30], speeds[200]) == pytest.approx((0.2, 0.05), rel=0.02)
    assert np.abs(np.diff(speeds)).max() / 0.02 <= 6
    assert sent[:, 0] == pytest.approx(2 * sent[:, 5], abs=1e-3)
    with pytest.raises(ValueError, match="share from"):
        w.operator("speed", share=50)


def test_a_dry_run_draws_each_move_and_sends_none(real):
    w = real(armed=False, dry_run=True)
    assert w.robo.control(set={"joint1": 0.3}).joints["joint1"] == pytest.approx(0.3)
    with pytest.raises(Refused, match="out of range"):
        w.robo.control(set={"joint1": 30})
    (picture,) = Path(w.state["run_dir"], "moves").iterdir()
    blue, green, red = cv2.split(cv2.imread(str(picture)))
    assert ((red > 200) & (blue > 200) & (green < 80)).sum() > 50
    assert w.wire() == []


def test_a_dry_run_uses_the_devices_own_model(real, tmp_path):
    (tmp_path / "one-camera").touch()
    assert [camera.name for camera in real(armed=False, dry_run=True).link.published.cameras] == ["left"]


def test_after_hand_guiding_the_arm_stays_where_it_was_put(real):
    w = real()
    w.operator("guide", on=True)
    assert not w.operator("status")["armed"]
    w.operator("arm")
    assert w.robo.control(set={"joint6": 0.1}).joints["joint1"] == pytest.approx(0.4)
    calls = w.wire()
    assert calls[calls.index(["guide", True]) + 1] == ["guide", False]


def test_only_the_operator_judges_a_real_scene(real, cli):
    w = real(instruction="Wave.")
    assert w.robo.status().instruction == "Wave."
    w.robo.finish("It went well.")
    assert "--success or --failure" in cli("operator", "verdict", w.root).stderr
    assert cli("operator", "verdict", w.root, "--failure", "--reason", "No wave.").returncode == 0
    assert [each["verdict"] for each in w.log("episodes")] == [
        None,
        {"success": False, "reason": "No wave.", "first_success_step": None},
    ]


def test_jogging_named_poses_and_touching_off(start, cli):
    w = start("xarm6", sensors="ideal")
    done = cli("operator", "jog", "joint1", w.root, "--by", "-0.1", "--json")
    assert json.loads(done.stdout)["moved"] == pytest.approx(-0.1, abs=1e-3)
    with pytest.raises(ValueError, match="a jog is at most"):
        w.operator("jog", joint="joint1", by=10)
    w.operator("save_pose", name="aside")
    assert w.operator("go", name="home")["joint1"] == pytest.approx(0, abs=1e-3)
    assert w.robo.status().poses["aside"]["joint1"] == pytest.approx(-0.1, abs=1e-3)
    assert w.operator("go", name="aside")["joint1"] == pytest.approx(-0.1, abs=1e-3)

    w.robo.gripper(0.0)
    w.robo.move_pose((0.2, 0.0, 0.2), (1, 0, 0, 0))
    w.robo.move_pose((0.2, 0.0, 0.025))
    assert w.robo.press(force=5.0, max_travel=0.024).contact
    assert w.operator("touch_off")["table_z"] == pytest.approx(0, abs=0.002)
