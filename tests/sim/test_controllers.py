"""The reference controllers of every task but brick-in-tray, through `pyrua eval`."""

import json
import re

import pytest
from rates import assert_report_holds

from pyrua.sim.tasks.lego_stack import controller as lego_stack

CASES = [
    *(("xarm6", task) for task in ("stack-blocks", "lego-stack", "press-button")),
    *(("xarm6", task) for task in ("push", "peg-in-hole", "turn-knob")),
    ("x5", "handover"),
    *(("r1pro", task) for task in ("open-drawer", "open-door", "fetch")),
]
SCENES = {"realistic": 30, "ideal": 20}
FIRST_SEED = {"lego-stack": 4000, "fetch": 5000}  # these were tuned on lower seeds; the others start at 3000
PUBLISHED = {
    ("xarm6", "stack-blocks"): {"realistic": 29, "ideal": 20},
    ("xarm6", "lego-stack"): {"realistic": 29, "ideal": 20},
    ("xarm6", "press-button"): {"realistic": 30, "ideal": 20},
    ("xarm6", "open-drawer"): {"realistic": 30, "ideal": 20},
    ("xarm6", "push"): {"realistic": 30},
    ("xarm6", "peg-in-hole"): {"realistic": 29},
    ("xarm6", "turn-knob"): {"realistic": 30},
    ("x5", "handover"): {"realistic": 30, "ideal": 20},
    ("r1pro", "open-drawer"): {"realistic": 30, "ideal": 20},
    ("r1pro", "open-door"): {"realistic": 30, "ideal": 19},
    ("r1pro", "fetch"): {"realistic": 30, "ideal": 20},
}


def evaluate(cli, robot, task, seeds, *options):
    done = cli("eval", "--robot", robot, "--task", task, "--seeds", seeds, *options, "--json", timeout=3600)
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
@pytest.mark.parametrize(
    ("robot", "task", "sensors"), [(*case, sensors) for case in PUBLISHED for sensors in PUBLISHED[case]]
)
def test_the_published_rate_holds(cli, robot, task, sensors):
    first = FIRST_SEED.get(task, 3000)
    report = evaluate(cli, robot, task, f"{first}-{first + SCENES[sensors] - 1}", "--sensors", sensors)
    assert_report_holds(report, PUBLISHED[robot, task][sensors])
