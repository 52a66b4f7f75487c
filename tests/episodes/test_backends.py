"""Any backend's own tasks, through `eval`, `up` and `trial`."""

import json
import os
import shutil
from pathlib import Path

import pytest

SUITE = "eval", "--robot", "xarm6", "--backend", "reaching", "--task", "turns"
TURN = "robo.move_joints({'joint1': 0.25})"


@pytest.fixture(autouse=True)
def installed(tmp_path, monkeypatch):
    (info := tmp_path / "site/reaching-1.dist-info").mkdir(parents=True)
    shutil.copy(Path(__file__).with_name("reaching.py"), info.parent)
    (info / "METADATA").write_text("Name: reaching\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[pyrua]\nreaching = reaching\n")
    monkeypatch.setenv("PYTHONPATH", str(info.parent), prepend=os.pathsep)


@pytest.fixture
def root(tmp_path, answer, cli):
    yield Path(answer("workspace", "create", tmp_path / "w", "--robot", "xarm6")["path"])
    cli("down", tmp_path / "w")


def test_a_suite_gives_a_table_by_task_and_resumes(answer, cli, controller, tmp_path):
    command = *SUITE, "--controller", controller(tmp_path / "turn.py", TURN), "--out", tmp_path / "out"
    first = answer(*command, "--seeds", "0")["results"]
    whole = answer(*command, "--seeds", "0-2", "--jobs", 2)
    assert [(each["task"], each["seed"], each["success"]) for each in whole["results"]] == [
        (task, seed, seed < 2) for task in ("turns/2", "turns/10") for seed in range(3)
    ]
    assert whole["results"][::3] == first
    assert 1 < first[0]["first_success_step"] < first[0]["steps"]
    assert [(row["task"], row["successes"], row["within"]) for row in whole["tasks"]] == [
        ("turns/2", 2, {"hasty": 0, "patient": 2}),
        ("turns/10", 2, {"hasty": 0, "patient": 2}),
        ("all", 4, {"hasty": 0, "patient": 4}),
    ]
    text = cli("report", tmp_path / "out").stdout
    assert "turns/10" in text and "turns/10:2" in text
    page = (tmp_path / "out/report.html").read_text()
    assert "Within 400 steps" in page and "reaching 1" in page and "realistic" not in page
    assert "has the seeds 0-3" in answer(*command, "--seeds", "4", status=2)["error"]


def test_patterns_choose_tasks_of_several_suites_each_with_its_own_step_limits(
    answer, cli, controller, tmp_path
):
    command = *SUITE[: SUITE.index("--task")], "--controller", controller(tmp_path / "turn.py", TURN)
    whole = answer(*command, "--task", "*turns/[2], turns/2", "--seeds", "0", "--out", tmp_path / "out")
    assert [(row["task"], row["episodes"], row["within"]) for row in whole["suites"]] == [
        ("far_turns", 1, {"hasty": 1, "patient": 1}),
        ("turns", 1, {"hasty": 0, "patient": 1}),
        ("all", 2, {"hasty": 1, "patient": 2}),
    ]
    cli("report", tmp_path / "out")
    page = (tmp_path / "out/report.html").read_text()
    assert "By suite" in page and "Within 1 / 300 steps" in page
    assert "'near_*'" in answer(*command, "--task", "turns,near_*", "--seeds", "0", status=2)["error"]


def test_the_pages_the_prompt_and_the_gate_follow_each_episode(root, answer, tmp_path):
    log = tmp_path / "pictures"
    state = answer("up", root, "--backend", "reaching", "--task", "turns/2", "--option", f"log={log}")
    assert state["max_steps"] == 500
    answer("operator", "reset", root, "--seed", 3)
    for _ in range(2):
        assert "Turn past 4 tenths" in (root / "TASK.md").read_text()
        guide = (root / "AGENTS.md").read_text()
        assert "| Cameras | `overhead` (64 x 48, no depth) |" in guide and ", 5.0] |" in guide
        assert answer("workspace", "upgrade", root)["kept"] == []
    prompt = answer("prompt", root)["prompt"]
    assert "overhead (64x48, no depth)" in prompt and ", 5.0)" in prompt and "past 4 tenths" in prompt

    (root / "controllers/turn.py").write_text(f"def run(robo):\n    {TURN}\n")
    answer("run", root / "controllers/turn.py", root)
    assert not log.exists()  # no one has looked
    (root / "controllers/look.py").write_text("def run(robo):\n    robo.observe()\n")
    answer("run", root / "controllers/look.py", root)
    assert log.read_text() == "picture\n"

    answer("down", root)
    assert "give --backend reaching" in answer("up", root, status=1)["error"]


def test_a_backend_with_the_methods_of_episodic_is_judged_and_reset(root, answer, controller, tmp_path):
    file = controller(tmp_path / "turn.py", TURN)
    done = answer("eval", "--robot", "xarm6", "--backend", "plain", "--seeds", "1-2", "--controller", file)
    assert [each["success"] for each in done["results"]] == [True, False]
    tried = answer(
        "trial", file, root, "--backend", "reaching", "--task", "turns/2", "--seed", 1, "--no-video"
    )
    assert (tried["success"], tried["task"]) == (True, "turns/2")


def test_a_task_of_another_backend_is_named(answer):
    command = "eval", "--robot", "xarm6", "--seeds", 0, "--task"
    assert "give --backend reaching" in answer(*command, "turns/2", status=2)["error"]
    assert "turns/2 to 10" in answer(*command, "nope", "--backend", "reaching", status=2)["error"]
    assert "turns/10" in json.dumps(answer("robots", "show", "xarm6")["backend_tasks"])
