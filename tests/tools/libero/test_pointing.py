"""In LIBERO, the example that is given two pixels: the object, and where it goes."""

import os
import runpy
from contextlib import closing
from pathlib import Path

import pytest
from attrs import evolve
from rates import assert_rate_holds

from pyrua.bridge.environment import Environment
from pyrua.errors import ToolError
from pyrua_robosuite.environments import LIBERO, REMOTE

EXAMPLE = Path(__file__).parents[3] / "examples/point_and_place.py"
SIZE = 512


@pytest.fixture
def successes(start, monkeypatch):
    """How many of a task's initial states the example solves."""
    if not os.environ.get("PYRUA_LIBERO_PYTHON"):
        pytest.skip("PYRUA_LIBERO_PYTHON does not name a Python that has LIBERO")
    monkeypatch.setenv("PYRUA_TEST_REMOTE", str(REMOTE))
    move = runpy.run_path(str(EXAMPLE))["move"]

    def count(task, seeds):
        w = start("franka", "panda", task, backend="libero", live=False)
        solved = 0
        pointing = evolve(LIBERO, file=Path(__file__).with_name("pointer.py"))
        with closing(Environment(pointing, task, SIZE)) as pointer:
            for seed in seeds:
                pointer.call("reset", seed)
                w.operator("reset", seed=seed)
                try:
                    move(w.robo, "agentview", w.robo.observe().sequence, *pointer.call("pixels"))
                except ToolError as error:
                    print(task, seed, error)
                solved += w.operator("verdict")["success"]
        w.operator("down")
        print(f"{task}: {solved} of {len(seeds)}")
        return solved

    return count


def test_a_bowl_is_put_on_a_plate_by_its_rim(successes):
    assert successes("libero_spatial/0", [10]) == 1


@pytest.mark.acceptance
def test_the_spatial_and_object_suites(successes):
    tasks = [f"libero_{suite}/{index}" for suite in ("spatial", "object") for index in range(10)]
    solved = sum(successes(task, range(5)) for task in tasks)
    assert_rate_holds(solved, 100, (99, 100))
    assert solved >= 92
