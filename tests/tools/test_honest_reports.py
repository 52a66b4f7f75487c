"""Tools report what happened: what is held, what was put down, and what would work instead."""

import ast
import re

import pytest

from pyrua.errors import Refused, ToolError
from pyrua.results import Box
from pyrua.tools.gripper import gripper

DOWN = (1, 0, 0, 0)
CUBE = Box((0.42, -0.12, 0.02), (0.04, 0.04, 0.04))
BLOCK = Box((0.42, 0.12, 0.02), (0.06, 0.06, 0.04))
SCENE = """
format = 1
object = [
    {name = "cube", box = [0.04, 0.04, 0.04], position = [0.42, -0.12], yaw = 0, color = "red"},
    {name = "block", box = [0.06, 0.06, 0.04], position = [0.42, 0.12], yaw = 0, fixed = true},
]
goal = [{object = "cube", on = "block"}]
"""


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    (path := tmp_path_factory.mktemp("scene") / "cubes.toml").write_text(SCENE)
    return str(path)


@pytest.fixture(scope="module")
def xarm(start_shared, scene):
    return start_shared("xarm6", scene=scene, sensors="realistic")


@pytest.fixture
def w(xarm):
    xarm.operator("reset", seed=0)
    return xarm


def test_place_refuses_a_point_in_the_air_and_the_inside_of_a_solid(w):
    assert w.robo.pick(CUBE).holding
    with pytest.raises(ToolError, match="nothing is under"):
        w.robo.place((0.42, 0.0, 0.12))
    with pytest.raises(ToolError, match="solid"):
        w.robo.place(BLOCK, into=True)
    assert w.robo.place(BLOCK).done and w.operator("verdict")["success"]


def test_with_no_depth_place_keeps_hold_where_it_touches_nothing(start, scene):
    w = start("xarm6", scene=scene, sensors="rgb")
    assert w.robo.pick(CUBE).holding
    placed = w.robo.place((0.35, 0.0, 0.3))
    assert not placed.done and placed.holding and "met nothing" in placed.note


def test_a_slip_is_reported_once_by_the_move_in_which_it_happens(w):
    w.robo.move_pose((0.42, 0.12, 0.1), DOWN)
    w.robo.move_pose((0.42, 0.12, 0.02), DOWN)
    assert w.robo.gripper(0.0, force=3).holding
    notes = [w.robo.adjust_eef((0, 0, 0.15)).note for _ in range(2)]
    assert "slipped" in notes[0] and notes[1] is None


def test_while_disarmed_no_other_path_is_offered(w):
    w.operator("disarm")
    try:
        for path in "line", "joint":
            with pytest.raises(Refused, match="not armed") as refusal:
                w.robo.move_pose((0.4, 0.0, 0.25), path=path)
            assert "would work" not in str(refusal.value)
    finally:
        w.operator("arm")


def test_angles_in_degrees_are_refused_with_their_radians(w):
    with pytest.raises(ValueError, match=r"looks like degrees; give radians \(\[0.0, 0.0, 0.785\]\)"):
        w.robo.adjust_eef(turn=(0, 0, 45))
    with pytest.raises(ValueError, match="looks like degrees"):
        w.robo.follow_arc((0.4, 0, 0), (0, 0, 1), 90)


@pytest.mark.parametrize(
    ("position", "quat"),
    [((350, 0, 250), None), ((0.666, -0.036, 0.78), (-0.752, -0.154, -0.636, 0.086)), ((0.74, 0, 0.4), DOWN)],
)
def test_a_nearest_pose_that_is_offered_passes_the_gate(w, position, quat):
    with pytest.raises(Refused) as refusal:
        w.robo.move_pose(position, quat, "joint")
    if offer := re.search(r"nearest pose is (.*), path='(\w+)'", str(refusal.value)):
        assert w.robo.move_pose(*ast.literal_eval(offer[1]), offer[2]).reached
    else:
        assert "nearest" not in str(refusal.value)


def test_fingers_that_cannot_open_fail_in_words(w):
    w.robo.gripper(0.0)
    w.robo.move_pose((0.42, 0.071, 0.1), DOWN)
    w.robo.move_pose((0.42, 0.071, 0.02), DOWN)
    partly = w.robo.gripper(0.08, force=5)
    assert not partly.reached and not partly.holding
    with pytest.raises(ToolError, match="something is in their way"):
        w.robo.gripper(0.08, force=5)


def test_fingers_that_never_moved_hold_nothing(w):
    robot = w.robo._session._robot_now()
    w.robo.status()
    with pytest.raises(ToolError, match="do not respond"):
        list(gripper(robot, 0.0))  # no command is sent, as with a gripper that ignores them
