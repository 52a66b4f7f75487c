"""`pyrua.simulate`, for scripts and notebooks."""

import subprocess
import sys
from pathlib import Path

import pytest

import pyrua


def test_the_operator_resets_and_judges_and_the_evaluator_ends_with_the_block():
    with pytest.raises(ZeroDivisionError), pyrua.simulate("xarm6", "brick-in-tray", sensors="ideal") as both:
        robo, operator = both
        first = robo.locate(color="red")
        seen = robo.observe()
        assert seen._repr_html_().count('<img src="data:image/') == len(seen.images) > 0
        operator.reset(seed=5)
        assert robo.locate(color="red").box.center != first.box.center
        assert operator.verdict().success is False
        assert not {"reset", "verdict"} & set(dir(robo))
        run = operator.run_dir
        raise ZeroDivisionError
    assert len((run / "episodes.jsonl").read_text().splitlines()) == 2
    assert not operator.workspace.exists()


def test_the_example_succeeds_and_serves_its_run():
    command = [sys.executable, Path(__file__).parents[2] / "examples/simulation.py", "--view"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as example:
        try:
            assert "success=True" in example.stdout.readline()
            assert example.stdout.readline().startswith("Open http://127.0.0.1:")
        finally:
            example.kill()
