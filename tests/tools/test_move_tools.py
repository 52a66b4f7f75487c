"""The tools that move an arm or a hand, through a real evaluator."""

import numpy as np
import pytest

from pyrua.errors import Refused
from pyrua.motion.kinematics import Kinematics
from pyrua.motion.transforms import angle_between, from_quat, rotation, to_matrix
from pyrua.registry import get_adapter

DOWN = (1, 0, 0, 0)


@pytest.fixture(scope="module")
def xarm(start_shared):
    return start_shared("xarm6", sensors="ideal")


@pytest.fixture
def w(xarm):
    xarm.operator("reset", seed=0)
    return xarm


def joints(w):
    return np.array(list(w.operator("status")["joints"].values()))


def tool(w, q=None, arm=0):
    return Kinematics(w.robo.body).tool_pose(joints(w) if q is None else q, w.robo.body.arms[arm])


def recorded(w):
    """The measured configurations of this episode."""
    episode = w.operator("status")["episode"]
    return np.array([state["positions"] for state in w.log("states") if state["episode"] == episode])


def test_move_joints_takes_names_or_a_list_and_returns_at_rest(w):
    before = joints(w)
    moved = w.robo.move_joints({"joint1": 0.3}, speed=0.3)
    assert moved.reached and moved.joints["joint1"] == pytest.approx(0.3, abs=1e-3)
    assert np.allclose(joints(w)[1:], before[1:], atol=1e-3)
    assert 1.0 <= w.operator("status")["time"] < 1.5 and not w.operator("status")["moving"]
    assert w.robo.move_joints(before[:6]).reached


def test_a_line_is_straight_and_keeps_to_its_speed(w):
    start, end = tool(w)[:3, 3], np.array([0.45, 0.15, 0.2])
    moved = w.robo.move_pose(end, DOWN, speed=0.1)
    track = tool(w, recorded(w))[:, :3, 3]
    assert moved.reached and moved.position_error < 5e-4
    assert np.linalg.norm(np.cross(track - start, end - start), axis=1).max() < 0.002 * np.linalg.norm(
        end - start
    )
    assert np.linalg.norm(np.diff(track, axis=0), axis=1).max() / 0.02 < 0.105


def test_a_joint_path_is_straight_in_the_joints_and_does_not_flip_the_wrist(w):
    before = joints(w)
    assert w.robo.move_pose((0.3, -0.35, 0.25), DOWN, path="joint").reached
    assert np.linalg.svd(recorded(w) - before)[1][1] < 0.01
    assert np.abs(joints(w) - before)[3:5].max() < 1


@pytest.mark.parametrize(
    ("name", "arguments", "error", "words"),
    [
        ("move_pose", {"position": (1.5, 0, 0.3)}, Refused, "out of reach"),
        ("move_pose", {"position": (0.4, 0, -0.1)}, Refused, "box|table"),
        ("move_pose", {"position": (0.4, 0, float("nan"))}, ValueError, "position"),
        ("move_pose", {"position": (0.4, 0, 0.2), "quat_xyzw": (0, 0, 0, 0)}, ValueError, "not a rotation"),
        ("move_pose", {"position": (0.4, 0, 0.2), "speed": 0}, ValueError, "speed"),
        ("move_pose", {"position": (0.4, 0, 0.2), "arm": "left"}, ValueError, "unknown arm"),
        ("move_joints", {"targets": [0, 0]}, ValueError, "joint1, joint2"),
        ("move_joints", {"targets": {}}, ValueError, "must name joints"),
        ("move_joints", {"targets": {"joint2": 3.0}}, Refused, "joint2"),
        ("adjust_eef", {"frame": "nowhere"}, ValueError, "world, base, tool, left"),
        ("adjust_eef", {"turn": (0, 0, 4)}, ValueError, "half a turn"),
        ("gripper", {"opening": 50}, ValueError, "metres"),
        ("gripper", {"opening": 0, "force": 1e4}, ValueError, "force"),
    ],
)
def test_a_bad_move_is_explained_and_nothing_moves(xarm, name, arguments, error, words):
    steps = xarm.operator("status")["steps"]
    with pytest.raises(error, match=words):
        getattr(xarm.robo, name)(**arguments)
    assert xarm.operator("status")["steps"] == steps


def test_nudges_follow_the_axes_of_the_world_the_tool_or_a_camera(w):
    cameras, kinematics = {c.name: c for c in get_adapter("xarm6").cameras}, Kinematics(w.robo.body)
    shift, turn = np.array([0.01, -0.02, 0.015]), np.array([0.05, 0.0, 0.2])
    for frame in "world", "tool", "left", "wrist":
        before, links = tool(w), kinematics.link_poses(joints(w))
        axes = {
            "world": np.eye(4),
            "tool": before,
            "left": to_matrix(cameras["left"].pose),
            "wrist": links[kinematics.links[cameras["wrist"].link]] @ to_matrix(cameras["wrist"].pose),
        }[frame][:3, :3]
        assert w.robo.adjust_eef(shift, turn, frame).reached
        assert np.allclose((tool(w) - before)[:3, 3], axes @ shift, atol=5e-4)
        assert angle_between(tool(w), rotation(axes @ turn) @ before[:3, :3]) < 0.005


def test_solve_ik_says_when_a_joint_is_at_its_limit(w):
    (joint6,) = (channel for channel in w.robo.body.space.channels if channel.name == "joint6")
    assert w.robo.solve_ik(w.robo.status().arms["arm"].position).note is None
    w.robo.move_joints({"joint6": joint6.max - 0.02})
    assert "joint6 is at its limit" in w.robo.solve_ik(w.robo.status().arms["arm"].position).note


def test_solve_ik_moves_nothing_and_its_joints_lead_to_the_pose(w):
    solved, far = w.robo.solve_ik((0.4, 0.1, 0.2), DOWN), w.robo.solve_ik((1.5, 0, 0.2))
    assert solved.found and (w.root / solved.images[0]).is_file()
    assert not far.found and "out of reach" in far.note and far.position_error > 0.5
    assert w.operator("status")["steps"] == 0
    w.robo.move_joints(solved.joints)
    assert np.allclose(tool(w)[:3, 3], (0.4, 0.1, 0.2), atol=1e-3)
    assert angle_between(tool(w), from_quat(DOWN)) < 0.005


def test_a_gripper_reaches_openings_and_holds_nothing(w):
    for opening in 0.04, 0.0, 0.08:
        gripped = w.robo.gripper(opening)
        assert gripped.reached and not gripped.holding and gripped.width == pytest.approx(opening, abs=0.002)


def test_home_and_hold_keep_the_grip(w):
    w.robo.gripper(0.03)
    w.robo.move_pose((0.4, 0.2, 0.2))
    held = w.robo.hold()
    assert np.allclose(list(held.joints.values()), joints(w))
    assert w.robo.home().reached
    assert np.allclose(joints(w), [*w.robo.body.home[:6], 0.03], atol=1e-3)


def test_two_arms_keep_in_step_and_fingers_that_take_forces_reach_openings(start):
    w = start("r1pro", sensors="ideal")
    left, right = (tool(w, arm=arm)[:3, 3] + (0.05, 0.03, 0.06) for arm in (0, 1))
    both = w.robo.move_both(left, right)
    between = (tool(w, recorded(w), 0) - tool(w, recorded(w), 1))[:, :3, 3]
    assert both.left.reached and both.right.reached and np.ptp(between, axis=0).max() < 0.002
    with pytest.raises(Refused, match="right tool can follow its line only as far as"):
        w.robo.move_both(left, np.add(right, (2, 0, 0)))
    with pytest.raises(ValueError, match="left, right"):
        w.robo.move_pose(left)
    for opening in 0.04, 0.0, 0.07:
        assert w.robo.gripper(opening, "right").width == pytest.approx(opening, abs=0.002)
    w.robo.move_joints({"torso_joint4": 0.2})
    assert w.robo.home(look=False).reached
    assert np.allclose(tool(w), tool(w, w.robo.body.home), atol=2e-3)
