"""Only a yes to that very request allows a move or declares a scene ready."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from waiting import until

from pyrua import Refused, Run, Stopped
from pyrua.episodes import judge

MOVE = Run((0.0,), ((0.3,),), ("joint1",))


@pytest.fixture
def pool():
    pool = ThreadPoolExecutor(1)
    yield pool
    pool.shutdown(wait=False)


def next_request(w):
    return until(lambda: w.operator("requests"))[0]


def answers(w):
    return [(each["request"], each["outcome"]) for each in w.audit() if each["event"] == "answer"]


def test_a_move_needs_a_yes_with_its_id(real, pool, cli):
    w = real(confirm=True)
    move = pool.submit(w.link.call, "run", run=MOVE)
    asked = next_request(w)
    assert "joint1 +0.300" in asked["message"]
    for words in ["-m", "No, do not move"], ["--id", 1], ["--yes"]:
        assert "--yes --id 1" in cli("operator", "reply", w.root, *words).stderr
    assert Path(asked["picture"]).is_file()
    assert "Refused request 1" in cli("operator", "reply", w.root, "--refuse", "-m", "Too close.").stdout
    with pytest.raises(Refused, match="Too close"):
        move.result()

    move = pool.submit(w.link.call, "run", run=MOVE)
    next_request(w)
    with pytest.raises(Refused, match="no request 1"):
        w.operator("reply", id=1, granted=True)
    w.operator("stop")
    with pytest.raises(Stopped, match="before the operator had confirmed"):
        move.result()
    assert w.operator("status")["joints"]["joint1"] == 0

    w.operator("arm")
    move = pool.submit(w.connect("again").call, "run", run=MOVE)
    assert (
        "Allowed request 3" in cli("operator", "reply", w.root, "--yes", "--id", next_request(w)["id"]).stdout
    )
    assert move.result()["observation"]["positions"][0] == pytest.approx(0.3)
    assert answers(w) == [(1, "refused"), (2, "withdrawn"), (3, "allowed")]


def test_a_yes_lapses_if_the_robot_has_moved_since_the_drawing(real, pool):
    w = real(confirm=True)
    move = pool.submit(w.link.call, "run", run=MOVE)
    asked = next_request(w)
    w.operator("jog", joint="joint6", by=0.05)
    w.operator("reply", id=asked["id"], granted=True)
    with pytest.raises(Refused, match="has moved since"):
        move.result()


def test_neither_enter_nor_text_declares_a_scene_ready(real, pool, monkeypatch):
    w = real()
    lines = ["", "not yet", "yes, but wait"]
    monkeypatch.setattr(judge, "_typed", lambda: lines.pop(0) if lines else None)
    laid_out = pool.submit(judge.SceneJudge(w.root).lay_out, None, "the scene")
    until(lambda: not lines)
    with pytest.raises(Refused, match="stays open"):
        w.operator("reply", message="Wait, my hand is in there")
    w.operator("reply", granted=False)
    assert next_request(w)["id"] == 2
    assert w.operator("status")["episode"] == 1
    lines.append("Y")
    laid_out.result()
    assert answers(w) == [(1, "refused"), (2, "allowed")]


def test_a_reset_waits_for_the_verdict_and_ends_only_the_episode_that_it_names(real):
    w = real()
    w.operator("ask", kind="verdict", message="Is the task done?")
    with pytest.raises(Refused, match="awaits your verdict"):
        w.operator("reset")
    w.operator("verdict", success=True)
    assert w.operator("reset", episode=1) == {"episode": 2}
    for op, arguments in ("reset", {}), ("verdict", {"success": False}):
        with pytest.raises(Refused, match="followed by another"):
            w.operator(op, episode=1, **arguments)
