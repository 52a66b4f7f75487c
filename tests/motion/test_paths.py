"""Planned paths and grips, checked again by brute force."""

from functools import cache

import numpy as np
import pytest

from pyrua.motion.collision import Collider
from pyrua.motion.ik import solve
from pyrua.motion.kinematics import Kinematics
from pyrua.motion.lines import line
from pyrua.motion.paths import LEAST_STANDOFF, Space, connect, outside_box, visit
from pyrua.motion.timing import subdivide
from pyrua.motion.transforms import from_quat, transform
from pyrua.registry import get_adapter
from pyrua.results import Box
from pyrua.vision.grasps import UP, box_points

DOWN = from_quat((1, 0, 0, 0))
FORWARD = np.array([1.0, 0, 0])


@cache
def collider(robot):
    adapter = get_adapter(robot)
    return Collider(Kinematics(adapter.body), adapter.cell)


def pointing_down(robot, position):
    kinematics = collider(robot).kinematics
    found = solve(kinematics, kinematics.body.arms[0], transform(position, DOWN), kinematics.body.home)
    assert found.reached
    return found.q


def among(robot, boxes, q):
    points = np.vstack([box_points(box) for box in boxes])
    return Space.among(collider(robot), collider(robot).kinematics.body.arms[0], points, q), points


def assert_safe(space, path, points, clearance):
    rows, kinematics = subdivide(path, 0.005)[0], space.kinematics
    assert ((kinematics.lower <= rows) & (rows <= kinematics.upper)).all()
    assert outside_box(kinematics, space.collider.cell, space.arm, rows).max() <= 0
    assert space.collider.free(rows).all()
    assert not space.collider.touches(rows, points, clearance).any()


@pytest.mark.parametrize("robot", ["xarm6", "franka"])
@pytest.mark.parametrize("height", [0.12, 0.25])
def test_a_path_goes_round_a_wall(robot, height):
    start, goal = (pointing_down(robot, (0.45, y, 0.05)) for y in (-0.25, 0.25))
    space, points = among(robot, [Box((0.5, 0, height / 2), (0.3, 0.02, height))], start)
    assert not space.clear(start, goal)
    path = connect(space, start, goal)
    assert (path[[0, -1]] == [start, goal]).all()
    assert_safe(space, path, points, 0.008)


def test_the_search_finds_a_way_where_there_is_none_over_the_top():
    start, goal = (pointing_down("xarm6", (0.5, y, 0.1)) for y in (-0.25, 0.25))
    space, points = among("xarm6", [Box((0.55, 0, 0.5), (0.1, 0.04, 1.0))], start)
    assert connect(space, start, goal, search=False) is None
    path = connect(space, start, goal)
    assert (path[[0, -1]] == [start, goal]).all()
    assert_safe(space, path, points, 0.008)


def test_a_free_path_is_straight_and_an_end_in_an_obstacle_is_named():
    start, goal = (pointing_down("xarm6", (0.45, y, 0.2)) for y in (-0.2, 0.2))
    space, _ = among("xarm6", [Box((0.45, 0, 0.02), (0.1, 0.1, 0.04))], start)
    assert len(connect(space, start, goal)) == 2
    assert space.fault(goal) is None
    assert "obstacle" in space.fault(pointing_down("xarm6", (0.45, 0, 0.02)))
    assert "box" in space.fault(pointing_down("xarm6", (0.1, -0.6, 0.2)))


def test_a_visit_passes_over_a_cheaper_pose_that_is_blocked():
    home = np.array(collider("xarm6").kinematics.body.home)
    space, points = among("xarm6", [Box((0.45, 0.15, 0.04), (0.12, 0.12, 0.08))], home)
    poses = transform([(0.45, 0.15, 0.04), (0.45, -0.15, 0.04)], DOWN)
    way = visit(space, home, poses, np.array([0.0, 5.0]), np.tile(UP, (2, 2, 1)))
    track = space.kinematics.tool_pose(way.inward, space.arm)[:, :3, 3]
    assert way.index == 1
    assert np.allclose(track[:, :2], (0.45, -0.15), atol=2e-4) and np.ptp(track[:, 2]) >= LEAST_STANDOFF
    assert_safe(space, np.vstack([way.transit, way.inward, way.outward]), points, 0.002)


def test_a_line_starts_from_a_joint_that_is_just_past_its_limit():
    kinematics = collider("xarm6").kinematics
    arm, q = kinematics.body.arms[0], np.array(kinematics.body.home)
    q[5] = kinematics.upper[5] + 0.002
    rows, whole = line(kinematics, arm, transform(0.01 * UP) @ kinematics.tool_pose(q, arm), q)
    assert whole and rows[:, 5].max() <= q[5]
