"""perception/latest.json is current or says that it is not, and costs little while no one looks."""

import itertools
import json
import threading
import time

import pytest
from waiting import until

from pyrua import ToolError
from pyrua.evaluator import launch
from pyrua.evaluator.perception import DRAWING


def latest(w):
    return json.loads((w.root / "perception/latest.json").read_text())


def test_an_idle_robot_writes_little_and_a_changed_scene_is_never_passed_off_as_current(real, tmp_path):
    (tmp_path / "depth").touch()
    w = real(armed=False)
    first = latest(w)
    size = sum(path.stat().st_size for path in (w.root / "perception").rglob("000001.*"))
    time.sleep(2)
    (tmp_path / "light").touch()
    changed = until(lambda: (now := latest(w)) != first and now)
    assert changed["sequence"] > first["sequence"] or "has changed" in changed["stale"]
    renewed = until(lambda: (now := latest(w))["sequence"] > first["sequence"] and now)
    assert (renewed["sequence"], renewed["stale"]) == (first["sequence"] + 1, None)
    assert size / (renewed["taken_at"] - first["taken_at"]) < 1e6


def test_it_streams_while_in_use_and_says_when_a_camera_or_the_evaluator_is_gone(real, tmp_path):
    w = real(armed=False)
    until(lambda: w.link.call("state") and latest(w)["sequence"] > 5, 25)
    (tmp_path / "frozen").touch()
    with pytest.raises(ToolError, match=r"left has sent no picture for 5\.0 s"):
        w.robo.observe()
    assert "no picture" in until(lambda: latest(w)["stale"])
    (tmp_path / "frozen").unlink()
    until(lambda: not latest(w)["stale"])
    launch.down(w.root)
    assert "shut down" in latest(w)["stale"]


def test_a_refresh_that_outlasts_its_interval_leaves_half_of_the_time_to_tools(real, tmp_path):
    w = real(armed=False)
    (tmp_path / "slow").touch()
    until(lambda: w.link.call("state") and len(w.wire()) >= 4)
    for (_, began, ended), (_, following, _) in itertools.pairwise(w.wire()):
        assert following - ended >= ended - began


def test_a_thread_that_draws_without_pause_starves_no_other():
    turns = []

    def draw():
        while "tool" not in turns and len(turns) < 200:
            with DRAWING, DRAWING:
                turns.append("refresh")
                time.sleep(0.02)

    (refresher := threading.Thread(target=draw)).start()
    until(lambda: turns)
    before = len(turns)
    with DRAWING:
        turns.append("tool")
    refresher.join()
    assert turns.index("tool") - before < 10
