"""The gate checks what a hand holds, whatever the workspace's tools say of it."""

import math

import numpy as np
import pytest
from attrs import evolve

from pyrua.contract import Observation
from pyrua.errors import Refused
from pyrua.evaluator.gate.gate import Gate
from pyrua.evaluator.gate.held import HeldThings
from pyrua.motion.lines import line
from pyrua.motion.transforms import rotation, transform
from pyrua.registry import get_adapter
from pyrua.specs import Pose, Shape

XARM = get_adapter("xarm6")
POST = Shape("cylinder", (0.04, 0.04, 0.6), Pose((0.55, 0.12, 0.3)))
GATE = Gate(XARM.body, evolve(XARM.cell, keep_outs=(POST,)), 0.02)
ROD = Shape("box", (0.5, 0.02, 0.02))
CUBE = Shape("box", (0.02, 0.02, 0.02))


def posed(position, yaw=0.0, start=XARM.body.home):
    """The rows to a pose. At a yaw of 0 a rod across the fingers lies along x."""
    home = GATE.kinematics.tool_pose(XARM.body.home, XARM.body.arm())
    rows, whole = line(
        GATE.kinematics, XARM.body.arm(), transform(position, rotation((0, 0, yaw)) @ home[:3, :3]), start
    )
    assert whole
    return np.vstack([start, rows])


def seen(q, width, command=0.0):
    return Observation(0.0, (*q[:6], width), (0.0,) * 7, command=(*q[:6], command))


def check(held, rows, width=0.02, command=0.0):
    held.check(GATE, np.column_stack([rows[:, :6], [command] * len(rows)]), seen(rows[0], width, command))


START = posed((0.4, 0.0, 0.2))[-1]
SWING = posed((0.4, 0.0, 0.2), 1.2, START)


def holding(*shapes, path=None):
    held = HeldThings(path)
    for shape in shapes:
        held.add(GATE, seen(START, 0.02), "arm", shape)
    return held


def test_an_empty_hand_and_a_small_thing_pass():
    check(holding(), SWING, width=0.0)
    check(holding(CUBE), SWING)


@pytest.mark.parametrize(
    "shapes", [(ROD,), (ROD, CUBE), ()], ids=["measured", "then called small", "unknown"]
)
def test_a_rod_is_kept_from_a_keep_out_and_from_the_arm(shapes):
    with pytest.raises(Refused, match="what the hand holds would hit keep-out 0"):
        check(holding(*shapes), SWING)
    with pytest.raises(Refused, match="what the hand holds would hit link"):
        check(holding(*shapes), posed((0.25, 0.0, 0.2), 0.0, START))
    check(holding(*shapes), posed((0.4, 0.0, 0.2), -1.2, START))


def test_the_shape_outlives_a_restart_and_not_a_release(tmp_path):
    holding(ROD, path=tmp_path / "held.json")
    restarted = HeldThings(tmp_path / "held.json")
    with pytest.raises(Refused, match=r"keep-out 0\. Choose"):
        check(restarted, SWING, command=0.02)
    check(restarted, SWING, width=0.04, command=0.04)
    assert HeldThings(tmp_path / "held.json").things == {}


def test_a_shape_that_is_no_shape_is_refused():
    with pytest.raises(ValueError, match="within 5 m"):
        holding(Shape("box", (math.nan, 0.1, 0.1)))


@pytest.mark.parametrize("edited", [False, True])
def test_a_rod_that_was_picked_is_not_swung_into_a_keep_out(start, tmp_path, edited):
    (scene := tmp_path / "scene.toml").write_text(
        'format = 1\ninstruction = "Hold it."\n'
        'object = [{name = "rod", box = [0.025, 0.5, 0.025], position = [0.42, 0.0], color = "red"}]\n'
        'goal = [{object = "rod", upright = true}]\n'
    )
    (cell := tmp_path / "cell.toml").write_text(
        'format = 1\nrobot = "xarm6"\n[cameras.left]\n[cameras.right]\n'
        "[[keep_out]]\ncylinder = [0.04, 0.6]\nposition = [0.58, 0.12, 0.3]\n"
    )
    w = start(scene=str(scene), cell=str(cell), sensors="ideal")
    if edited:
        helper = w.root / "tools/util/held.py"
        helper.write_text(helper.read_text().replace("if not held.guessed:", "if False:"))
    assert w.robo.pick(w.robo.locate(color="red").box).holding
    with pytest.raises(Refused, match="holds would hit keep-out 0. " + ("No tool" if edited else "Choose")):
        w.robo.adjust_eef(turn=(0, 0, -1.2))
