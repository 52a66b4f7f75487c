"""The reference controllers for buttons, drawers, doors and fetching, through `pyrua eval`."""

import json

import pytest

CASES = [("xarm6", "press-button"), ("r1pro", "open-drawer"), ("r1pro", "open-door"), ("r1pro", "fetch")]


def evaluate(cli, robot, task, seeds):
    done = cli("eval", "--robot", robot, "--task", task, "--seeds", seeds, "--json", timeout=3600)
    assert done.stdout, done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize(("robot", "task"), CASES)
def test_one_scene(cli, robot, task):
    report = evaluate(cli, robot, task, "0")
    assert report["successes"] == 1, report


@pytest.mark.acceptance
@pytest.mark.parametrize(("robot", "task"), [*CASES, ("xarm6", "open-drawer")])
def test_24_of_30_scenes(cli, robot, task):
    report = evaluate(cli, robot, task, "1000-1029")
    assert report["successes"] >= 24, report
