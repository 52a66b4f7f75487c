"""The reference brick-in-tray controller: a scene of each kind, and the full figures under `acceptance`."""

import json

import numpy as np
import pytest

from pyrua.sim.tasks.brick_in_tray import controller as brick_in_tray

SLOW_LINK = "--sensors ideal --clock free --link-delay 0.05"
FIGURES = [
    ("xarm6", "", "1000-1099", 95),
    ("franka", "", "1000-1099", 90),
    ("x5", "", "1000-1099", 90),
    ("r1pro", "", "1000-1099", 90),
    ("xarm6", "--fault depth-offset", "1100-1149", 45),
    ("xarm6", "--sensors rgb", "1150-1199", 40),
    ("xarm6", "--sensors ideal", "0-19", 18),
    ("franka", "--sensors ideal", "0-19", 18),
    ("xarm6", SLOW_LINK, "0-19", 18),
]


def evaluate(cli, robot, options, seeds):
    words = "--robot", robot, "--task", "brick-in-tray", "--seeds", seeds, *options.split()
    done = cli("eval", *words, "--json", timeout=7200)
    assert done.stdout, done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize(("robot", "options"), [figure[:2] for figure in FIGURES[:6]])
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
@pytest.mark.parametrize(("robot", "options", "seeds", "least"), FIGURES)
def test_success_rate(cli, robot, options, seeds, least):
    assert evaluate(cli, robot, options, seeds)["successes"] >= least
