"""The reference controllers of every task but brick-in-tray, through `pyrua eval`."""

import json
import re

import pytest

from pyrua.sim.tasks.lego_stack import controller as lego_stack

CASES = [
    *(("xarm6", task) for task in ("stack-blocks", "lego-stack", "press-button")),
    *(("xarm6", task) for task in ("push", "peg-in-hole", "turn-knob")),
    ("x5", "handover"),
    *(("r1pro", task) for task in ("open-drawer", "open-door", "fetch")),
]


def evaluate(cli, robot, task, seeds):
    done = cli("eval", "--robot", robot, "--task", task, "--seeds", seeds, "--json", timeout=3600)
    assert done.stdout, done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize(("robot", "task"), CASES)
def test_one_scene(cli, robot, task):
    report = evaluate(cli, robot, task, "0")
    assert report["successes"] == 1, report


def test_a_toy_brick_that_is_placed_in_line_but_not_pressed_is_not_seated(start):
    w = start(task="lego-stack", sensors="realistic")
    blue, red = (lego_stack.measure(w.robo, color) for color in ("blue", "red"))
    assert w.robo.pick(red, obstacles=[blue]).holding
    w.robo.place(blue, yaw=blue.yaw)
    verdict = w.operator("verdict")
    offset, angle = map(float, re.findall(r"\d+\.\d", verdict["reason"]))
    assert not verdict["success"] and "is not seated" in verdict["reason"]
    assert offset < 2 and angle < 3


@pytest.mark.acceptance
@pytest.mark.parametrize(("robot", "task"), [*CASES, ("xarm6", "open-drawer")])
def test_24_of_30_scenes(cli, robot, task):
    report = evaluate(cli, robot, task, "1000-1029")
    assert report["successes"] >= 24, report
