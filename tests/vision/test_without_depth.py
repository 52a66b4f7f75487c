"""Finding a colour with no depth, in drawn pictures of a table whose surroundings have that colour too."""

import math
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from pyrua import get_adapter
from pyrua.motion.collision import Collider
from pyrua.motion.kinematics import Kinematics
from pyrua.motion.transforms import to_matrix, transform
from pyrua.results import Box
from pyrua.tools.util.finding import Query, find_objects, segmented
from pyrua.vision.frame import Frame
from pyrua.vision.objects.detection import box_corners
from pyrua.vision.segment.by_color import OUTSIDE

GREEN = (30, 150, 40)
OLIVE = (110, 140, 70)
GREY = (130, 130, 130)
TABLE_EDGE = 0.46
INSIDE = (0.0, -0.2)
BEYOND = (0.0, 0.15)  # on the table, and outside the work area


@pytest.fixture(scope="module")
def robot():
    adapter = get_adapter("robodojo")
    collider = Collider(Kinematics(adapter.body), adapter.cell)
    return SimpleNamespace(collider=collider, cell=adapter.cell, body=adapter.body, head=adapter.cameras[0])


def cube(robot, place):
    return Box((*place, robot.cell.work_area.center[2] + 0.02), (0.04, 0.04, 0.04), 0.7)


def drawn(robot, table, floor, places=(), moved=(0, 0, 0)):
    """The head camera's picture of a table with green cubes on it, and a blotched floor behind it."""
    rgb = np.full((*robot.head.size[::-1], 3), table, np.uint8)
    pose = transform(moved) @ to_matrix(robot.head.pose)
    frame = Frame(robot.head, 0, 0.0, pose, np.array(robot.body.home), rgb, None)
    edge = max(int(frame.project((0, TABLE_EDGE, robot.cell.work_area.center[2]))[0][1]), 0)
    rgb[:edge] = floor
    rgb[edge // 3 : edge // 2, 300:340] = GREEN
    for place in places:
        corners = frame.project(box_corners(cube(robot, place)))[0]
        cv2.fillConvexPoly(rgb, cv2.convexHull(corners.round().astype(np.int32)), GREEN)
    return frame


@pytest.mark.parametrize(("table", "floor"), [(GREY, GREEN), (GREY, GREY), (OLIVE, GREEN)])
def test_the_floor_and_its_pattern_are_not_objects(robot, table, floor):
    (found,) = find_objects(robot, [drawn(robot, table, floor, [INSIDE])], Query("green"))
    assert math.dist(found.box.center, cube(robot, INSIDE).center) < 0.007
    assert not find_objects(robot, [drawn(robot, table, floor)], Query("green"))


def test_the_table_is_not_an_object_to_a_camera_that_looks_past_the_work_area(robot):
    frames = [drawn(robot, OLIVE, GREY, [INSIDE]), drawn(robot, OLIVE, GREY, moved=(0, 0.6, -0.2))]
    assert segmented(robot, frames[1]).background[-1].all()
    (found,) = find_objects(robot, frames, Query("green"))
    assert math.dist(found.box.center, cube(robot, INSIDE).center) < 0.007


def test_an_object_outside_the_work_area_comes_last_with_a_note(robot):
    inside, beyond = find_objects(robot, [drawn(robot, GREY, GREEN, [BEYOND, INSIDE])], Query("green"))
    assert [each.regions[0].note for each in (inside, beyond)] == [None, OUTSIDE]
    assert math.dist(beyond.box.center, cube(robot, BEYOND).center) < 0.012


def test_an_outline_keeps_its_corners(robot):
    frame = drawn(robot, GREY, GREY, [INSIDE])
    (found,) = find_objects(robot, [frame], Query())
    painted = (frame.rgb == GREEN).all(axis=2)
    assert np.array_equal(found.regions[0].mask[100:], painted[100:])


def test_a_sliver_of_the_colour_is_not_an_object(robot):
    frame = drawn(robot, GREY, GREY)
    u, v = frame.index(tuple(frame.project(cube(robot, INSIDE).center)[0]))
    frame.rgb[v : v + 3, u : u + 15] = GREEN
    assert not find_objects(robot, [frame], Query("green"))
