"""The contact tools, called as a user does."""

import json
import math
import re

import numpy as np
import pytest
from attrs import asdict

from pyrua.errors import Refused, ToolError
from pyrua.motion.transforms import angle_between, from_quat
from pyrua.results import Box
from pyrua.vision.grasps import box_points
from pyrua.vision.handles import as_bar, handle_at

DOWN = (1, 0, 0, 0)


@pytest.fixture(scope="module")
def buttons(start_shared):
    return start_shared("xarm6", task="press-button", sensors="ideal")


@pytest.fixture
def robo(buttons):
    buttons.operator("reset", seed=0)
    return buttons.robo


def over_the_button(robo):
    button = robo.locate(color="green").box
    robo.gripper(0.0)
    robo.move_pose(np.add(button.center, (0, 0, 0.04)), DOWN)


def test_a_press_stops_at_its_force(buttons, robo):
    over_the_button(robo)
    light = robo.press(force=3.0, max_travel=0.05)
    assert light.contact
    assert 2 <= light.force < 4
    robo.adjust_eef(shift=(0, 0, 0.01))
    assert re.search(r"down by 0\.[0-2] ", buttons.operator("verdict")["reason"])
    firm = robo.press(force=15.0)
    assert 13 <= firm.force < 17
    assert light.position[2] - firm.position[2] == pytest.approx(0.01, abs=0.003)
    robo.adjust_eef(shift=(0, 0, 0.03))
    assert buttons.operator("verdict")["success"]


@pytest.mark.parametrize("direction", [(0, 0, -1), (2, -2, 0)])
def test_a_press_on_nothing_ends_at_its_travel(robo, direction):
    pressed = robo.press(direction, force=3.0, max_travel=0.06, speed=0.03)
    assert not pressed.contact
    assert pressed.travel == pytest.approx(0.06, abs=0.001)
    assert abs(pressed.force) < 1


@pytest.mark.parametrize("turn_tool", [True, False])
def test_an_arc_keeps_its_radius(buttons, robo, turn_tool):
    start = robo.move_pose((0.35, 0.0, 0.25), DOWN)
    end = robo.follow_arc((0.35, 0.1, 0.0), (0, 0, 1), math.pi / 2, turn_tool)
    assert end.reached
    assert end.position == pytest.approx((0.45, 0.1, 0.25), abs=0.002)
    turned = angle_between(from_quat(start.quat_xyzw), from_quat(end.quat_xyzw))
    assert turned == pytest.approx(math.pi / 2 * turn_tool, abs=0.02)


def test_an_arc_out_of_reach_is_refused_with_how_far_it_goes(robo):
    start = robo.move_pose((0.35, 0.0, 0.25), DOWN)
    with pytest.raises(Refused, match=r"only to an angle of \d"):
        robo.follow_arc((0.85, 0.0, 0.0), (0, 0, 1), math.pi)
    assert robo.adjust_eef(shift=(0, 0, 0)).position == pytest.approx(start.position, abs=3e-4)


def test_an_arc_ends_where_it_is_blocked(robo):
    over_the_button(robo)
    x, y, z = robo.adjust_eef(shift=(0, 0, 0)).position
    end = robo.follow_arc((x - 0.3, y, z), (0, 1, 0), 0.2, turn_tool=False)
    assert not end.reached
    assert end.note


@pytest.mark.parametrize(
    ("tool", "arguments", "message"),
    [
        ("press", {"direction": (0, 0, 0)}, "points nowhere"),
        ("press", {"force": 500.0}, "at most 60 N"),
        ("press", {"max_travel": 1.0}, "max_travel"),
        ("press", {"speed": 1.0}, "speed"),
        ("wait", {"seconds": -1.0}, "seconds"),
        ("wipe", {"path": [(0.4, 0, 0)]}, "2 or more points"),
        ("push", {"box": Box((0.4, 0, 0.1), (0.1, 0.1, 0.1)), "to": (400, 0, 0)}, "within 1 m"),
        ("turn", {"knob": Box((0.4, 0, 0.1), (0.05, 0.02, 0.02)), "angle": 90.0}, "degrees"),
        ("insert", {"hole": (0.4, 0, 0.1), "depth": 30.0}, "depth"),
        ("follow_arc", {"center": (0, 0, 0), "axis": (0, 0, 0), "angle": 1.0}, "points nowhere"),
        ("follow_arc", {"center": (0, 0, 0), "axis": (0, 0, 1), "angle": 90.0}, "angle"),
        ("pull_handle", {"handle": Box((0.4, 0, 0.1), (0.1, 0.02, 0.02)), "distance": 10.0}, "distance"),
        ("pull_handle", {"handle": Box((0.4, 0, 0.1), (0.1, 0.02, 0.02)), "hinge": (0.4, 0, 1)}, "hinge"),
    ],
)
def test_bad_arguments_move_nothing(buttons, robo, tool, arguments, message):
    with pytest.raises(ValueError, match=message):
        getattr(robo, tool)(**arguments)
    assert buttons.link.call("state")["episode"]["steps"] == 0


def test_waiting_takes_the_time_and_keeps_a_press(robo):
    over_the_button(robo)
    robo.press(force=20.0, max_travel=0.06)
    before = robo.wait(0.1).time
    assert robo.wait(2.0).time - before == pytest.approx(2.0, abs=0.1)
    assert robo.press(force=20.0).travel == pytest.approx(0, abs=0.001)


def test_a_handle_is_found_among_several_from_a_point():
    bars = [Box((0.47, 0.0, z), (0.12, 0.016, 0.016), math.pi / 2) for z in (0.05, 0.12, 0.19)]
    face = Box((0.51, 0.0, 0.12), (0.26, 0.001, 0.24), math.pi / 2)
    points = np.vstack([box_points(box, 0.005) for box in (face, *bars)])
    found = handle_at((0.464, 0.03, 0.125), points)
    assert (*found.center, *found.size) == pytest.approx((0.47, 0, 0.12, 0.12, 0.016, 0.016), abs=0.006)
    assert handle_at((0.51, 0.0, 0.4), points) is None


def test_a_handle_that_is_out_of_reach_or_not_there_is_reported(robo):
    with pytest.raises(ToolError, match="no clear grip"):
        robo.pull_handle(Box((1.5, 0, 0.2), (0.12, 0.016, 0.016), math.pi / 2))
    pulled = robo.pull_handle(Box((0.5, 0, 0.25), (0.12, 0.016, 0.016), math.pi / 2))
    assert not pulled.done and pulled.travel == 0
    assert "closed on nothing" in pulled.note


def test_a_drawer_is_opened_and_closed_again(start):
    w = start("xarm6", task="open-drawer", sensors="realistic")
    handle = w.script("locate", "--color", "yellow")[1]["box"]
    status, pulled = w.script("pull_handle", json.dumps({"handle": handle}))
    assert (status, pulled["done"]) == (0, True)
    assert pulled["travel"] == pytest.approx(0.1, abs=0.003)
    assert w.operator("verdict")["success"]
    w.robo.home()
    assert w.robo.pull_handle(asdict(w.robo.locate(color="yellow").box), -0.08).done
    assert int(w.operator("verdict")["reason"].split()[-2]) == pytest.approx(20, abs=5)


def test_a_pull_past_the_end_of_a_drawer_is_not_called_done(start):
    w = start("xarm6", task="open-drawer", sensors="ideal")
    assert not w.robo.pull_handle(w.robo.locate(color="yellow").box, 0.17).done
    assert w.operator("verdict")["success"]


@pytest.mark.parametrize(
    ("seen", "center", "size"),
    [
        ((0.136, 0.016, 0.016), 0.5, (0.136, 0.016, 0.016)),
        ((0.136, 0.006, 0.2), 0.5925, (0.136, 0.015, 0.015)),
        ((0.02, 0.016, 1.0), 0.915, (0.016, 0.016, 0.17)),
    ],
)
def test_a_bar_is_taken_to_be_at_the_top_of_its_box(seen, center, size):
    bar = as_bar(Box((1.0, 2.0, 0.5), seen))
    assert (*bar.center, *bar.size) == pytest.approx((1, 2, center, *size))
