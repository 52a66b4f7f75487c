"""`pyrua.connect`, for scripts and notebooks."""

import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

import pyrua


def test_the_operator_resets_and_judges_and_the_evaluator_ends_with_the_block():
    simulation = pyrua.connect(robot="xarm6", task="brick-in-tray")
    with pytest.raises(ZeroDivisionError), simulation as (robo, operator):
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


def test_a_workspace_is_simulated_with_its_own_task_and_then_joined(answer, tmp_path):
    root = answer("workspace", "create", tmp_path / "w", "--robot", "xarm6", "--task", "push")["path"]
    with pytest.raises(pyrua.NotRunning):
        pyrua.connect(root)
    with pytest.raises(ValueError, match="robot xarm6, not x5"):
        pyrua.connect(root, robot="x5")
    with closing(pyrua.connect(root, seed=2)) as simulation:
        assert simulation.robo.instruction == pyrua.get_adapter("xarm6").task("push").instruction
        robo = pyrua.connect(root)
        with closing(robo._session):
            assert "<img" in robo.observe(["wrist"])._repr_html_()
    assert Path(root, "TASK.md").exists()


def test_a_robot_given_as_the_workspace_is_pointed_out():
    with pytest.raises(ValueError, match="robot='xarm6'"):
        pyrua.connect("xarm6", task="push")


def test_the_example_succeeds_and_serves_its_run():
    command = [sys.executable, Path(__file__).parents[2] / "examples/simulation.py", "--view"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as example:
        try:
            assert "success=True" in example.stdout.readline()
            assert example.stdout.readline().startswith("Open http://127.0.0.1:")
        finally:
            example.kill()
