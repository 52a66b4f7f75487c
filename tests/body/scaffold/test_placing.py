"""That the guessed home and work area work, and what a user is told when they do not."""

import json
import shlex
import sys
from itertools import product

import numpy as np
import pytest

from pyrua.api.prompt.assembly import task_card
from pyrua.body.scaffold import package
from pyrua.motion.collision import Collider
from pyrua.motion.kinematics import Kinematics
from pyrua.motion.lines import line
from pyrua.motion.solids import Solids
from pyrua.motion.transforms import transform


def assert_lines_reach_the_corners(robot):
    """With the tools' own planner of lines, and the gate's own collision check."""
    kinematics = Kinematics(robot.body)
    collider = Collider(kinematics, robot.cell)
    area = robot.cell.work_area
    turn = kinematics.tool_pose(robot.body.home, robot.body.arms[0])[:3, :3]
    for shares in product((-0.45, 0.45), repeat=2):
        q = np.array(robot.body.home)
        for height in 0.1, 0.03:
            target = transform(np.add(area.center, (*np.multiply(shares, area.size), height)), turn)
            rows, whole = line(kinematics, robot.body.arms[0], target, q)
            assert whole and collider.first_contact(rows) is None
            q = rows[-1]


def test_an_arm_with_an_offset_wrist_waits_elbow_up(reference_data, toy):
    robot = toy.make_from(reference_data / "faults/robots/offset_wrist.urdf").robot
    kinematics = Kinematics(robot.body)
    heights = kinematics.link_poses(robot.body.home)[:, 2, 3]
    assert heights[kinematics.links["fore"]] > heights[kinematics.links["upper"]] + 0.3
    assert_lines_reach_the_corners(robot)


@pytest.mark.parametrize("twist", ["revolute", "fixed"])
def test_straight_lines_lead_from_home_to_all_of_the_area(toy, twist):
    toy["twist"].set("type", twist)
    assert_lines_reach_the_corners(toy.make().robot)


def test_a_link_that_sticks_out_of_its_collision_shape_is_enclosed(toy):
    toy["forearm"].find("visual/geometry/box").set("size", "0.12 0.05 0.2")
    body = toy.make().body
    link = next(link for link in body.links if link.name == "forearm")
    assert max(Solids.of(link.shapes).bounds().size[:2]) >= 0.12 - 1e-6
    assert "forearm stick out" in body.estimates[0]


def test_the_prompt_gives_each_joints_limits_and_axis(plain):
    card = task_card(plain.body, plain.robot.cameras, plain.robot.cell, None)
    assert "elbow ±2.6 y," in card and "gripper 0..0.08." in card and " z, shoulder" in card


@pytest.mark.parametrize(
    ("marker", "pip", "start"),
    [
        ("pyvenv.cfg", True, [sys.executable, "-m", "pip", "install", "-e"]),
        ("uv-receipt.toml", False, ["uv", "pip", "install", "--python", sys.executable, "-e"]),
        ("pipx_metadata.json", True, ["pipx", "inject", "--editable", "pyrua-sdk"]),
    ],
)
def test_the_install_step_is_for_the_environment_that_has_pyrua(tmp_path, monkeypatch, marker, pip, start):
    (prefix := tmp_path / "pyrua-sdk").mkdir()
    (prefix / marker).touch()
    monkeypatch.setattr(sys, "prefix", str(prefix))
    monkeypatch.setattr(package, "find_spec", lambda _: pip)
    assert shlex.split(package.install_command(tmp_path / "my toy")) == [*start, str(tmp_path / "my toy")]


@pytest.mark.parametrize(
    ("option", "outcome"),
    [
        ("--work-area 0.95,0,0,0.3,0.4", "Correct cell.work_area"),
        pytest.param("", "3 of 3 scenes", marks=pytest.mark.acceptance),
        pytest.param("--tool palm=0,0,0.15", "Correct the arm's tool", marks=pytest.mark.acceptance),
    ],
)
def test_the_check_of_tasks_names_the_guess_to_correct(toy, shell, option, outcome):
    made = json.loads(shell(f"pyrua plugin new toy --urdf {toy.save()} {option} --json").stdout)
    shell(made["install"])
    done = shell("pyrua plugin check toy --tasks --json", check=False)
    assert outcome in json.loads(done.stdout)["checks"][-1]["detail"]
    assert done.returncode == bool(option)
