"""The reference brick-in-tray controller: a scene of each kind, and the full figures under `acceptance`."""

import json

import numpy as np
import pytest
from rates import assert_report_holds

from pyrua.sim.tasks.brick_in_tray import controller as brick_in_tray

SLOW_LINK = "--sensors ideal --clock free --link-delay 0.05"
FIGURES = {
    "xarm6": ("xarm6", "", "3000-3099", 100),
    "franka": ("franka", "", "3000-3099", 100),
    "x5": ("x5", "", "3000-3099", 100),
    "r1pro": ("r1pro", "", "3000-3099", 99),
    "offset": ("xarm6", "--fault depth-offset", "3100-3149", 50),
    "rgb": ("xarm6", "--sensors rgb", "3150-3199", 50),
    "ideal-xarm6": ("xarm6", "--sensors ideal", "3000-3019", 20),
    "ideal-franka": ("franka", "--sensors ideal", "3000-3019", 20),
    "ideal-x5": ("x5", "--sensors ideal", "3000-3019", 20),
    "ideal-r1pro": ("r1pro", "--sensors ideal", "3000-3019", 20),
    "ideal-pybullet": ("xarm6", "--sensors ideal --engine pybullet", "3000-3019", 20),
    "slow-link": ("xarm6", SLOW_LINK, "3000-3019", 20),
}


def evaluate(cli, robot, options, seeds):
    words = "--robot", robot, "--task", "brick-in-tray", "--seeds", seeds, *options.split()
    done = cli("eval", *words, "--json", timeout=7200)
    assert done.stdout, done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize(("robot", "options"), [figure[:2] for figure in FIGURES.values()][:6])
def test_one_scene(cli, robot, options):
    (result,) = evaluate(cli, robot, options, "1")["results"]
    assert result["success"], result
    assert result["robot_seconds"] <= 20


def test_a_slow_link_leaves_the_motion_smooth(start):
    w = start("xarm6", task="brick-in-tray", free_clock=True, link_delay=0.05, sensors="ideal")
    brick_in_tray.run(w.robo)
    assert w.operator("verdict")["success"]
    states, cell = w.log("states"), w.robo.cell
    speeds = np.array([state["velocities"][:6] for state in states])
    assert np.abs(speeds).max() <= 1.05 * cell.joint_speed
    assert np.abs(np.diff(speeds, axis=0)).max() / 0.02 <= 1.2 * cell.joint_acceleration
    moving = np.abs(speeds).max(axis=1) > 0.025  # above the settling that follows a touch
    assert (moving[1:] & ~moving[:-1]).sum() <= 6  # to the brick, in and up; to the tray, in and up


@pytest.mark.acceptance
@pytest.mark.parametrize(("robot", "options", "seeds", "published"), FIGURES.values(), ids=FIGURES)
def test_success_rate(cli, robot, options, seeds, published):
    report = evaluate(cli, robot, options, seeds)
    assert_report_holds(report, published)
    assert report["successes"] >= 0.9 * len(report["results"])
