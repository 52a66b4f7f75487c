"""The reference controllers of CaP-Bench's seven tasks, through `pyrua eval`."""

import json
from statistics import median

import pytest
from rates import assert_rate_holds

from pyrua_robosuite.tasks import robosuite_tasks

TASKS = {task.name: task for task in robosuite_tasks()}
SEEDS = "2000-2029"  # not used in tuning
PUBLISHED = {
    "lift": (30, 30),
    "stack": (30, 30),
    "restack": (30, 30),
    "nut": (30, 30),
    "wipe": (30, 30),
    "two-arm-lift": (30, 30),
    "handover": (28, 30),
}


@pytest.fixture
def evaluate(cli, needs, tmp_path):
    needs("robosuite")

    def trials(task, seeds):
        robot = "--robot", "franka", "--variant", TASKS[task].variant, "--backend", "robosuite"
        done = cli("eval", *robot, "--task", task, "--seeds", seeds, "--out", tmp_path, timeout=3600)
        assert done.returncode == 0, done.stderr
        return [json.loads(path.read_text()) for path in (tmp_path / "trials").glob("*.json")]

    return trials


@pytest.mark.parametrize("task", TASKS)
def test_the_controller_solves_a_scene(evaluate, task):
    (trial,) = evaluate(task, 0)
    assert trial["success"] and not trial["error"], trial
    assert 0 < trial["first_success_step"] <= trial["steps"]


@pytest.mark.acceptance
@pytest.mark.parametrize("task", TASKS)
def test_the_published_rate_holds(evaluate, task):
    trials = evaluate(task, SEEDS)
    steps = [trial["first_success_step"] for trial in trials if trial["success"]]
    print(f"{task}: at steps {sorted(steps)}")
    print(f"median {median(trial['calls'] for trial in trials)} tool calls")
    print(sum("does not pass now" in trial["reason"] for trial in trials), "passed, but not at the end")
    assert len(trials) == 30
    assert len(steps) >= 27
    assert_rate_holds(len(steps), len(trials), PUBLISHED[task])
