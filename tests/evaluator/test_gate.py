"""What the gate refuses, through the link, whatever the workspace has been edited to allow."""

import json
import math
import re

import numpy as np
import pytest
from attrs import evolve

from pyrua import Grip, Observation, Refused, Run, get_adapter
from pyrua.contract import StopCondition
from pyrua.evaluator.gate.gate import Gate

HOME = [0.0, -0.55, -0.95, 0.0, 1.5, 0.0, 0.084]
UNSAFE = {
    "nan": ([math.nan, *HOME[1:]], "joint1 is nan"),
    "length": (HOME[:6], "expected 7 values"),
    "range": ([*HOME[:4], 3.5, *HOME[5:]], "joint5 = 3.5 is out of range"),
    "table": ([0.0, 1.05, -0.75, 0.0, -1.6, 0.0, 0.084], "would hit the table"),
    "itself": ([0.0, 0.2, -1.2, 0.0, 3.1, 0.0, 0.084], r"collision: \w+ would hit link"),
    "box": ([2 * math.pi - 0.2, *HOME[1:]], "would pass outside the tool box"),
}


@pytest.fixture(scope="module")
def tampered(start_shared):
    """A workspace whose own model and tools know no limits."""
    w = start_shared("xarm6", sensors="ideal")
    body = w.root / "robot_config/body.json"
    body.write_text(re.sub(r'"(max|upper)":[\d.]+', r'"\1":99', body.read_text()))
    (w.root / "robot_config/robot.urdf").write_text('<robot name="free"><link name="a"/></robot>')
    (w.root / "tools/util/motion/collision.py").write_text("")
    published = w.root / ".pyrua/link/evaluator.json"
    model = json.loads(published.read_text())
    model["cell"] |= {"box_min": [-9, -9, -9], "box_max": [9, 9, 9], "table_z": -9}
    published.write_text(json.dumps(model))
    (w.root / "robot_config/control.py").write_text(
        'if __name__ == "__main__":\n'
        '    import sys; sys.path[0] += "/../tools"; import _launch\n'
        "from pyrua import Run\n"
        "def control(robot, values: list[float]):\n"
        "    return (yield Run((0.0,), (tuple(values),))).positions\n"
    )
    return w


@pytest.mark.parametrize("case", UNSAFE)
def test_an_unsafe_command_is_refused_with_its_reason_and_nothing_moves(tampered, case):
    values, reason = UNSAFE[case]
    status, answer = tampered.script("control", "--values", *values)
    assert status == 1
    assert re.search(reason, answer["error"]), answer
    now = tampered.operator("status")
    assert now["steps"] == 0
    assert list(now["joints"].values()) == pytest.approx(HOME, abs=1e-4)
    refusal = [entry for entry in tampered.audit() if entry["event"] == "refusal"][-1]
    assert (refusal["sender"], refusal["error"]) == ("script:control", answer["error"])


def test_a_run_is_refused_whole_for_its_last_row(tampered):
    run = Run((0.5, 1.0), ((0.3,), (9.0,)), ("joint1",))
    with pytest.raises(Refused, match="out of range"):
        tampered.link.call("run", run=run)
    assert tampered.operator("status")["steps"] == 0


def gate_at(robot, variant=None, **changes):
    adapter = get_adapter(robot, variant)
    gate = Gate(adapter.body, adapter.cell, 0.02)
    q = gate.kinematics.with_values(adapter.body.home, changes)
    commands = np.tile(np.where(gate.kinds == "position", q, 0.0), (2, 1))
    seen = Observation(0.0, tuple(q), (0.0,) * len(q))
    return gate, lambda run: np.vstack([commands, gate.plan(run, commands, seen).rows])


@pytest.mark.parametrize(
    ("run", "reason"),
    [
        (Run((1.0,), ((0.1,),), ("elbow",)), "unknown channel 'elbow'; choose from: joint1"),
        (Run((1.0,), ((0.1, 0.2),), ("joint1", "joint1")), "given twice"),
        (Run((1.0, 0.5), ((0.1,), (0.2,)), ("joint1",)), "times must be"),
        (Run((), (), ("joint1",)), "from 1 to 10000 rows"),
        (Run((1e9,), ((0.1,),), ("joint1",)), "at most 300 s"),
        (Run((1.0,), ((0.0,),), ("gripper",), Grip(force=500)), "grip force 500"),
        (Run((1.0,), ((-0.01,),), ("gripper",)), "gripper = -0.01 is out of range"),
    ],
)
def test_a_malformed_run_is_named(run, reason):
    with pytest.raises(Refused, match=reason):
        gate_at("xarm6")[1](run)


def test_a_far_target_is_approached_within_every_limit():
    gate, plan = gate_at("xarm6")
    rng, taken = np.random.default_rng(0), 0
    for target in np.array(HOME[:6]) + rng.uniform(-0.7, 0.7, (25, 6)):
        try:
            rows = plan(Run((0.0,), (tuple(target),), gate.body.arms[0].joints))
        except Refused:
            continue
        taken += 1
        velocity = np.diff(np.vstack([rows, rows[-1]])[:, :6], axis=0) / 0.02
        tool = gate.kinematics.tool_pose(rows, gate.body.arms[0])[:, :3, 3]
        assert rows[-1, :6] == pytest.approx(target)
        assert np.abs(velocity).max() <= gate.cell.joint_speed * 1.001
        assert np.abs(np.diff(velocity, axis=0)).max() / 0.02 <= gate.cell.joint_acceleration * 1.001
        assert np.linalg.norm(np.diff(tool, axis=0), axis=1).max() / 0.02 <= gate.cell.tool_speed * 1.001
    assert taken >= 10


def test_from_outside_a_limit_only_the_way_back_is_open():
    _, plan = gate_at("xarm6", joint6=6.4)
    assert plan(Run((0.0,), ((6.0,),), ("joint6",)))[-1, 5] == pytest.approx(6.0)
    with pytest.raises(Refused, match="out of range"):
        plan(Run((0.0,), ((6.5,),), ("joint6",)))


@pytest.mark.parametrize(
    ("robot", "variant"),
    [
        (name, v)
        for name in ("xarm6", "franka", "x5", "r1pro")
        for v in (None, *get_adapter(name).info.variants)
    ],
)
def test_every_home_pose_is_clear_and_inside_its_limits(robot, variant):
    gate, plan = gate_at(robot, variant)
    body, joint = gate.body, gate.body.arms[0].joints[0]
    (index,) = body.space.indices([joint])
    assert plan(Run((0.0,), ((body.home[index] + 0.02,),), (joint,)))[-1, index] != body.home[index]
    assert gate.collider.free(np.array([body.home])).all()
    centres = gate.tool_centres(np.array([body.home]))
    assert (centres >= gate.cell.box_min).all()
    assert (centres <= gate.cell.box_max).all()


def test_degrees_are_named_and_do_not_spin_an_endless_joint():
    with pytest.raises(Refused, match=r"out of range.*looks like degrees"):
        gate_at("xarm6")[1](Run((0.0,), ((90.0,),), ("joint6",)))
    xarm = get_adapter("xarm6")
    channels = [evolve(c, min=None, max=None) if c.name == "joint6" else c for c in xarm.body.space.channels]
    gate = Gate(evolve(xarm.body, space=evolve(xarm.body.space, channels=tuple(channels))), xarm.cell, 0.02)
    at_home = np.array([HOME, HOME]), Observation(0.0, tuple(HOME), (0.0,) * 7)
    assert gate.plan(Run((0, 0), ((6.0,), (12.0,)), ("joint6",)), *at_home).rows[-1, 5] == pytest.approx(12)
    with pytest.raises(Refused, match=r"joint6 = 900 is over a full turn away.*looks like degrees"):
        gate.plan(Run((0.0,), ((900.0,),), ("joint6",)), *at_home)


def test_a_stop_condition_needs_the_efforts_that_it_weighs():
    gate, _ = gate_at("xarm6")
    at_home = np.array([HOME, HOME]), Observation(0.0, tuple(HOME), (0.0,) * 7, (0.0,) * 6 + (None,))

    def run(channel):
        return Run((0.0,), ((0.1,),), ("joint1",), stop_on=(StopCondition("effort", {channel: 1.0}, 2.0),))

    (guard,) = gate.plan(run("joint2"), *at_home).guards.conditions
    assert not guard.tripped(np.zeros(7), at_home[1])
    assert guard.tripped(np.zeros(7), evolve(at_home[1], efforts=(3.0,) * 6 + (None,)))
    with pytest.raises(Refused, match="gripper reports no effort"):
        gate.plan(run("gripper"), *at_home)
