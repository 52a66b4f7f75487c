"""The gate's benchmark compares like with like."""

from contextlib import closing

import numpy as np
import pytest
from attrs import evolve

from pyrua import get_adapter
from pyrua.cli.speed import gate as bench
from pyrua.evaluator.gate.gate import Gate


@pytest.mark.parametrize("robot", ["xarm6", "franka"])
def test_the_baseline_finds_the_collisions_that_the_gate_finds(robot):
    adapter = get_adapter(robot)
    gate = Gate(evolve(adapter.body, margins=()), adapter.cell, bench.PERIOD)
    q = np.random.default_rng(0).uniform(gate.kinematics.lower, gate.kinematics.upper, (100, len(gate.kinds)))
    with closing(bench.probe_like(gate)) as probe:
        found = np.array([probe.collides(pose) for pose in bench.poses_for(probe, gate, q)])
    assert 5 < found.sum() < 90 and (found != gate.collider.free(q)).mean() > 0.95


def test_it_gives_a_row_for_a_robot():
    (row,) = bench.measure(["xarm6"], runs=2)
    assert "200 commands, xarm6" in row["what"] and "times as fast" in row["figure"]
