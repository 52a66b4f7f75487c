"""Replay, and what is exported from a run."""

import json
import shutil
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

import cv2
import pytest
from mcap.reader import make_reader
from waiting import until

from pyrua.episodes.export.controller import write_controller
from pyrua.errors import Stopped
from pyrua.evaluator.record.audit import ToolInvocation


@pytest.fixture(scope="module")
def solved(start_shared):
    """An episode driven by hand, with its results passed on as they were printed."""
    w = start_shared("xarm6", task="brick-in-tray", seed=3, sensors="realistic")
    w.robo.status()
    tray, brick = (w.script("locate", "--color", color)[1] for color in ("blue", "red"))
    with suppress(Exception):
        w.robo.move_joints({"joint2": 9.0})
    w.robo.pick(brick["box"], obstacles=[tray["box"]])
    w.robo.place(tray["box"], into=True)
    w.robo.finish()
    assert w.operator("verdict")["success"]
    return w, brick


def test_a_replay_ends_where_the_run_did_and_knows_when_it_does_not(solved, answer, tmp_path):
    replayed = answer("replay", solved[0].root)
    assert replayed["error"] < 1e-4
    assert [(each["seed"], each["success"]) for each in replayed["episodes"]] == [(3, True)]

    run = shutil.copytree(solved[0].state["run_dir"], tmp_path / "run")
    lines = (run / "audit.jsonl").read_text().splitlines(keepends=True)
    del lines[max(index for index, line in enumerate(lines) if '"event":"load"' in line)]
    (run / "audit.jsonl").write_text("".join(lines))
    assert answer("replay", run, status=1)["error"] > 1e-3


@pytest.mark.parametrize("free_clock", [False, True])
def test_a_replay_follows_stops_speeds_and_arming(free_clock, start, answer):
    w = start("xarm6", task="brick-in-tray", free_clock=free_clock)
    w.operator("speed", share=0.5)
    w.operator("reset", seed=7)

    def stop():
        until(lambda: w.operator("status")["steps"] > 10)
        w.operator("disarm")

    (stopper := threading.Thread(target=stop)).start()
    with pytest.raises(Stopped):
        w.robo.move_joints({"joint6": 3.0}, speed=0.05)
    stopper.join()
    w.operator("arm")
    w.operator("speed", share=1.0)
    w.operator("jog", joint="joint1", by=0.05)
    w.robo.adjust_eef((0.02, 0, 0))
    w.operator("end", why="done")
    (episode,) = answer("replay", w.state["run_dir"])["episodes"]
    assert (episode["seed"], episode["robot_error"] < 1e-4, episode["object_error"] < 1e-4) == (7, True, True)


def test_an_exported_episode_solves_another_scene(solved, answer):
    root = solved[0].root
    source = Path(answer("export", "controller", cwd=root)["path"]).read_text()
    assert "robo.pick(box=locate_2.box, obstacles=[locate_1.box])" in source
    assert "status" not in source
    assert "move_joints" not in source
    scenes = "--robot", "xarm6", "--task", "brick-in-tray", "--seeds", 1
    assert answer("eval", *scenes, "--controller", root / "controllers/first.py")["successes"] == 1
    assert "exists" in answer("export", "controller", cwd=root, status=1)["error"]


def test_points_over_a_box_follow_it_and_text_stays_text():
    box = {"center": [0.3, 0.1, 0.02], "size": [0.06, 0.03, 0.04], "yaw": 0.5}
    calls = [
        ToolInvocation("locate", {"color": 'red"); exit(\n'}, {"found": True, "box": box}, False),
        ToolInvocation("move_pose", {"position": [0.3, 0.102, 0.12]}, {"reached": True}, False, True),
        ToolInvocation("home(); exit", {}, {}, False, True),
    ]
    source = write_controller(calls, 1)
    assert "(locate_1.box.center[0], locate_1.box.center[1] + 0.002, locate_1.box.center[2] + 0.1)" in source
    assert "exit" not in compile(source, "first.py", "exec").co_consts[1].co_names


def test_what_was_measured_by_moving_or_was_planned_is_measured_again():
    rough, close = ({"center": [x, 0.1, 0.02], "size": [0.06, 0.03, 0.04], "yaw": x} for x in (0.3, 0.303))
    calls = [
        ToolInvocation("locate", {}, {"found": True, "box": rough, "note": None}, False),
        ToolInvocation("locate_closely", {"box": rough}, {"found": True, "box": close}, False, True),
        ToolInvocation(
            "plan_place", {"target": close, "yaw": 0.303}, {"position": [0.303, 0.1, 0.05]}, False
        ),
        ToolInvocation(
            "move_pose", {"position": [0.303, 0.1, 0.058]}, {"position": [0.303, 0.1, 0.058]}, False, True
        ),
        ToolInvocation("move_pose", {"position": [0.303, 0.1, 0.058]}, {}, False, True),
    ]
    source = write_controller(calls, 1)
    assert "plan_place(target=locate_closely_1.box, yaw=locate_closely_1.box.yaw)" in source
    assert source.count("plan_place_1.position[2] + 0.008") == 2
    assert "assert locate_1.found, locate_1.note" in source


def test_a_saved_observation_tests_a_tool_with_no_robot(solved, answer, tmp_path):
    w, brick = solved
    answer(
        "export", "test", w.state["run_dir"], w.root, "--sequence", brick["sequence"], "--name", "from_run"
    )
    saved = w.robo.save_test("by_agent", brick["sequence"], arguments={"color": "red"})
    assert saved.expected["box"] | {"id": None} == brick["box"] | {"id": None}
    root = shutil.copytree(
        w.root, tmp_path / "elsewhere", ignore=shutil.ignore_patterns("link", "perception")
    )

    def outcome(name):
        done = subprocess.run(
            [sys.executable, root / f"tests/test_{name}.py"], capture_output=True, text=True
        )
        return done.returncode, done.stdout + done.stderr

    assert outcome("from_run") == (0, "test_from_run passed\n")
    assert outcome("by_agent") == (0, "test_by_agent passed\n")
    tool = root / "tools/locate.py"
    tool.write_text(tool.read_text().replace("Query(color,", "Query('blue',"))
    status, said = outcome("by_agent")
    assert (status, "result.box.center[0] is" in said) == (1, True)


def test_mcap_has_the_joints_pictures_and_calls(solved, answer, tmp_path):
    w = solved[0]
    answer("export", "mcap", w.root, "--out", path := tmp_path / "run.mcap")
    with path.open("rb") as file:
        messages = list(make_reader(file, validate_crcs=True).iter_messages(log_time_order=False))
    times = [message.log_time for _, _, message in messages]
    assert times == sorted(times)
    by_topic = {}
    for schema, channel, message in messages:
        by_topic.setdefault((channel.topic, schema.name), []).append(message.data)
    assert len(by_topic["/joint_states", "foxglove.JointStates"]) == len(w.log("states"))
    assert b"link6" in by_topic["/robot", "foxglove.SceneUpdate"][0]
    first = min(Path(w.state["run_dir"], "frames").glob("*-wrist.jpg"))
    assert first.read_bytes() in by_topic["/cameras/wrist/rgb", "foxglove.CompressedImage"][0]
    depth = cv2.imread(str(first.with_suffix(".depth.png")), cv2.IMREAD_UNCHANGED)
    assert depth.tobytes() in by_topic["/cameras/wrist/depth", "foxglove.RawImage"][0]
    assert json.dumps({"color": "red"}).replace(" ", "").encode() in b"".join(
        by_topic["/log", "foxglove.Log"]
    )
