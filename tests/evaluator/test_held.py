"""The gate checks what a hand holds, whatever the workspace's tools say of it."""

import json
import math
import re

import numpy as np
import pytest
from attrs import evolve
from isolated import isolated

from pyrua.contract import Observation
from pyrua.errors import Refused
from pyrua.evaluator.gate.gate import Gate
from pyrua.evaluator.gate.held import HeldThings
from pyrua.hardware.emulation.rig import rehearsal
from pyrua.motion.lines import line
from pyrua.motion.transforms import rotation, transform
from pyrua.registry import get_adapter
from pyrua.specs import Pose, Shape

XARM = get_adapter("xarm6")
POST = Shape("cylinder", (0.04, 0.04, 0.6), Pose((0.55, 0.12, 0.3)))
GATE = Gate(XARM.body, evolve(XARM.cell, keep_outs=(POST,)), 0.02)
ROD = Shape("box", (0.5, 0.02, 0.02))
CUBE = Shape("box", (0.02, 0.02, 0.02))
SPECK = Shape("box", (0.0, 0.0, 0.0))
AFAR = evolve(CUBE, pose=Pose((0.0, 0.0, 0.1)))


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
    "shapes",
    [(ROD,), (ROD, CUBE), (), (SPECK,), (AFAR,)],
    ids=["measured", "then called small", "unknown", "called nothing", "called elsewhere"],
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


def with_a_rod(start, tmp_path, rod_y, post):
    (scene := tmp_path / "scene.toml").write_text(
        'format = 1\ninstruction = "Hold it."\n'
        f'object = [{{name = "rod", box = [0.025, 0.5, 0.025], position = [0.42, {rod_y}], color = "red", '
        "yaw = 0.0, mass = 0.02}]\n"
        'goal = [{object = "rod", upright = true}]\n'
    )
    (cell := tmp_path / "cell.toml").write_text(
        'format = 1\nrobot = "xarm6"\n[cameras.left]\n[cameras.right]\n[limits]\ntool_speed = 0.25\n'
        f"[[keep_out]]\ncylinder = [0.04, 0.6]\nposition = {[*post, 0.3]}\n"
    )
    return start(scene=str(scene), cell=str(cell), live=False)


@pytest.mark.parametrize(
    ("edit", "advice"),
    [
        (("", ""), "Choose"),
        (("if not held.guessed:", "if False:"), "No tool"),
        (('shape=Shape("box", held.size, held.pose)', 'shape=Shape("box", (0.03, 0.03, 0.03))'), "Choose"),
    ],
    ids=["as written", "says nothing", "says small"],
)
def test_a_rod_that_was_picked_is_not_swung_into_a_keep_out(start, tmp_path, edit, advice):
    w = with_a_rod(start, tmp_path, 0.0, (0.58, 0.12))
    helper = w.root / "tools/util/held.py"
    assert edit[0] in helper.read_text()
    helper.write_text(helper.read_text().replace(*edit))
    assert w.robo.pick(w.robo.locate(color="red").box).holding
    with pytest.raises(Refused, match=f"holds would hit keep-out 0. {advice}"):
        w.robo.adjust_eef(turn=(0, 0, -1.2))
    assert w.robo.adjust_eef(turn=(0, 0, 0.2)).reached


def test_nor_is_one_that_bare_fingers_grip_by_its_end(start, tmp_path):
    """The post is out of reach of the bar that stands for an unmeasured thing."""
    w = with_a_rod(start, tmp_path, 0.0, (0.56, 0.14))
    assert w.robo.move_pose((0.42, -0.22, 0.1), (0.5**0.5, 0.5**0.5, 0, 0)).reached
    assert w.robo.adjust_eef(shift=(0, 0, -0.085)).reached
    assert w.robo.gripper(0.0).holding
    assert w.robo.adjust_eef(shift=(0, 0, 0.05)).reached
    with pytest.raises(Refused, match="holds would hit keep-out 0"):
        w.robo.adjust_eef(turn=(0, 0, -0.6))


@isolated
def test_a_real_evaluator_knows_the_shape_after_a_restart(start, cli):
    """On the rig. The simulator has the same scene, and shows where the brick is."""
    brick = start(task="brick-in-tray", sensors="ideal", live=False).robo.locate(color="red").box
    limits = {"joint_speed": 1.2, "joint_acceleration": 6.0, "tool_speed": 0.25}
    with rehearsal(XARM, "brick-in-tray", cameras=[], limits=limits) as rig:
        w = start(backend="hardware", cell=str(rig.cell), live=False)
        w.operator("arm")
        assert w.robo.pick(evolve(brick, id=None)).holding
        w.robo.wait(0.5)
        assert math.hypot(*w.link.call("state")["observation"]["forces"]["arm"][:3]) < 8
        w.link.call("holding", arm="arm", shape=Shape("cylinder", (0.4, 0.4, 0.02)))
        back = {"position": [0.2, 0.0, 0.1]}
        with pytest.raises(Refused, match="what the hand holds would hit"):
            w.robo.move_pose(**back)
        assert cli("down", w.root).returncode == 0
        assert cli("up", w.root, "--backend", "hardware", "--cell", rig.cell).returncode == 0
        try:
            assert cli("operator", "arm", w.root).returncode == 0
            status, answer = w.script("move_pose", json.dumps(back))
        finally:
            cli("down", w.root)
    assert status == 1 and re.search(r"what the hand holds would hit .* Choose", str(answer))
