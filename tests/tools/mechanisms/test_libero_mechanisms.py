"""LIBERO's drawers, microwave and stove, each in one call from a pixel, by the benchmark's own check."""

import math
import os
from contextlib import closing
from pathlib import Path

import pytest
from attrs import evolve

from pyrua.bridge.environment import Environment
from pyrua.errors import ToolError
from pyrua_robosuite.environments import LIBERO, REMOTE

SIZE = 512


def pull(**arguments):
    def act(robo, camera, pixel, sequence):
        return robo.pull_handle(robo.pixel_to_position(camera, pixel, sequence).position, **arguments)

    return act


def turn(robo, camera, pixel, sequence):
    return robo.turn(robo.locate(pixel=pixel, camera=camera, sequence=sequence).box, math.pi / 3)


# The task, what is pointed at, and the call.
CASES = {
    "open the top drawer": ("libero_90/7", "top_handle", pull(distance=0.155)),
    "open the middle drawer": ("libero_goal/0", "wooden.*middle_handle", pull(distance=0.155)),
    "open the bottom drawer": ("libero_90/6", "bottom_handle", pull(distance=0.155)),
    "light the stove": ("libero_goal/7", "stove.*button", turn),
    "shut the top drawer": ("libero_90/28", "top_handle", pull(distance=-0.2)),
    "shut the bottom drawer": ("libero_90/22", "bottom_handle", pull(distance=-0.2)),
    "shut the microwave": ("libero_90/33", "door.*microdoor$", pull(angle=-2.3)),
}


@pytest.fixture
def successes(start, monkeypatch):
    if not os.environ.get("PYRUA_LIBERO_PYTHON"):
        pytest.skip("PYRUA_LIBERO_PYTHON does not name a Python that has LIBERO")
    monkeypatch.setenv("PYRUA_TEST_REMOTE", str(REMOTE))

    def count(case, seeds):
        task, part, act = CASES[case]
        w = start("franka", "panda", task, live=False, backend="libero")
        pointing = evolve(LIBERO, file=Path(__file__).with_name("handle_pointer.py"))
        solved = 0
        with closing(Environment(pointing, task, SIZE)) as pointer:
            for seed in seeds:
                pointer.call("reset", seed)
                w.operator("reset", seed=seed)
                camera, pixel = pointer.call("pixel", part)
                try:
                    result = act(w.robo, camera, tuple(pixel), w.robo.observe([camera]).sequence)
                except ToolError as error:
                    result = error
                verdict = w.operator("verdict")
                print(case, seed, verdict["reason"], result)
                solved += verdict["success"]
        w.operator("down")
        return solved

    return count


def test_a_drawer_with_no_room_for_a_grip_is_hooked_open(successes):
    assert successes("open the bottom drawer", [10]) == 1


@pytest.mark.acceptance
@pytest.mark.parametrize("case", CASES)
def test_nine_of_ten_initial_states(successes, case):
    assert successes(case, range(10)) >= 9
