"""IK then FK returns the pose, within limits and near the present posture; lines are straight."""

from functools import cache

import numpy as np
import pytest
from attrs import evolve

from pyrua.cli.speed import ik as benchmark
from pyrua.motion.chain import solve_each
from pyrua.motion.ik import solutions, solve
from pyrua.motion.kinematics import Kinematics
from pyrua.motion.lines import JUMP, attainable, line
from pyrua.motion.transforms import angle_between, rotation, transform
from pyrua.registry import get_adapter

ARMS = [("xarm6", 0), ("franka", 0), ("x5", 0), ("x5", 1), ("r1pro", 0), ("r1pro", 1)]


@cache
def model(robot):
    return Kinematics(get_adapter(robot).body)


def postures(kinematics, arm, count, spread=np.inf):
    home, columns = np.array(kinematics.body.home), kinematics.body.space.indices(arm.joints)
    low, high = np.maximum(kinematics.lower, home - spread), np.minimum(kinematics.upper, home + spread)
    q = np.tile(home, (count, 1))
    q[:, columns] = np.random.default_rng(7).uniform(low[columns], high[columns], (count, len(columns)))
    return q


@pytest.fixture
def five_joints():
    """The xArm without its forearm's roll, which is how most five-joint arms are built."""
    kinematics = model("xarm6")
    arm = kinematics.body.arms[0]
    return kinematics, evolve(arm, joints=arm.joints[:3] + arm.joints[4:])


@pytest.mark.parametrize(("robot", "index"), ARMS)
def test_all_but_one_in_a_thousand_reachable_poses_are_solved(robot, index):
    kinematics = model(robot)
    arm, home = kinematics.body.arms[index], np.array(kinematics.body.home)
    targets = kinematics.tool_pose(postures(kinematics, arm, 1000), arm)
    found = [solve(kinematics, arm, target, home) for target in targets]
    q = np.array([solution.q for solution in found])
    poses = kinematics.tool_pose(q, arm)
    shifts, turns = np.linalg.norm((poses - targets)[:, :3, 3], axis=1), angle_between(poses, targets)
    assert ((shifts <= 0.001) & (turns <= np.radians(0.5))).sum() >= 999
    assert ((kinematics.lower <= q) & (q <= kinematics.upper)).all()
    assert (np.delete(q - home, kinematics.body.space.indices(arm.joints), axis=1) == 0).all()
    assert np.allclose([solution.position_error for solution in found], shifts)


@pytest.mark.parametrize(("robot", "index"), ARMS)
def test_a_small_move_changes_the_posture_little(robot, index):
    kinematics, rng = model(robot), np.random.default_rng(0)
    arm = kinematics.body.arms[index]
    for goal in postures(kinematics, arm, 40):
        start = goal.copy()
        start[kinematics.body.space.indices(arm.joints)] += rng.normal(0, 0.03, len(arm.joints))
        start = np.clip(start, kinematics.lower, kinematics.upper)
        found = solutions(kinematics, arm, kinematics.tool_pose(goal, arm), start)
        distances = [np.linalg.norm(solution.q - start) for solution in found]
        assert distances[0] <= np.linalg.norm(goal - start) + 0.1
        assert distances[0] <= min(distances) + 1e-3


def test_a_pose_out_of_reach_gives_the_nearest_miss():
    kinematics = model("xarm6")
    arm, target = kinematics.body.arms[0], transform((2, 0, 0.3), rotation((0, np.pi / 2, 0)))
    miss = solve(kinematics, arm, target, kinematics.body.home)
    assert not miss.reached
    assert miss.position_error == pytest.approx(
        np.linalg.norm((kinematics.tool_pose(miss.q, arm) - target)[:3, 3])
    )
    assert 0.9 < miss.position_error < 1.3


@pytest.mark.parametrize(("robot", "index"), ARMS)
def test_a_line_is_straight_and_no_joint_jumps(robot, index):
    kinematics = model(robot)
    arm, home = kinematics.body.arms[index], kinematics.body.home
    start, shift = kinematics.tool_pose(home, arm), np.array([0.05, 0.04, -0.05])
    rows, whole = line(kinematics, arm, transform(shift) @ start, home)
    poses = kinematics.tool_pose(rows, arm)
    assert whole
    assert np.allclose(
        poses[:, :3, 3], np.linspace(0, 1, len(rows) + 1)[1:, None] * shift + start[:3, 3], atol=2e-4
    )
    assert angle_between(poses, start).max() < 2e-3
    rows, whole = line(kinematics, arm, transform((2, 0, 0)) @ start, home)
    assert not whole
    assert np.abs(np.diff(np.vstack([home, rows]), axis=0)).max() <= JUMP


def test_five_joints_solve_what_they_can_reach(five_joints):
    kinematics, arm = five_joints
    for target in kinematics.tool_pose(postures(kinematics, arm, 30, 1.0), arm):
        found = solve(kinematics, arm, target, kinematics.body.home)
        assert found.reached and found.position_error < 1e-3 and found.rotation_error < 0.01


def test_five_joints_keep_the_position_of_a_pose_that_they_cannot_take(five_joints):
    kinematics, arm = five_joints
    sideways = transform((0.4, 0, 0.2), rotation((np.pi + 0.4, 0, 0)))
    found = solve(kinematics, arm, sideways, kinematics.body.home)
    assert not found.reached and found.position_error < 1e-3 and 0.2 < found.rotation_error < 0.45
    assert len(solve_each(kinematics, arm, sideways[None], kinematics.body.home, skew=0.1)[0]) == 0
    assert len(solve_each(kinematics, arm, sideways[None], kinematics.body.home, skew=0.5)[0]) > 0


def test_five_joints_turn_a_kept_rotation_as_they_must(five_joints):
    kinematics, arm = five_joints
    q = kinematics.with_values(kinematics.body.home, {arm.joints[3]: kinematics.body.home[4] - 0.5})
    target = transform((0, 0.1, 0)) @ kinematics.tool_pose(q, arm)
    assert not solve(kinematics, arm, target, q).reached
    eased = attainable(kinematics, arm, target, q)
    assert np.allclose(eased[:3, 3], target[:3, 3])
    assert solve(kinematics, arm, eased, q).reached


def test_the_benchmark_reports_its_rows():
    share, speed = benchmark.measure(["xarm6"], poses=20, peers=())
    assert share["figure"] == "100.0%" and share["holds"]
    assert speed["figure"].endswith(" ms")
