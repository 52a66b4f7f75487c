"""The base and torso tools, called as a user does, in a room with a post ahead and a low wall behind."""

import math

import numpy as np
import pytest
from attrs import asdict

from pyrua import get_adapter
from pyrua.errors import Refused, ToolError
from pyrua.motion.collision import Collider
from pyrua.motion.driving import Surroundings, along, route, step_between, velocities
from pyrua.motion.kinematics import Kinematics
from pyrua.results import Box
from pyrua.tools.util.base_motion import without_specks
from pyrua.vision.grasps import box_points

ROOM = """
format = 1
table = {center = [6, 6], size = [0.5, 0.5]}

[[object]]
name = "post"
box = [0.3, 0.3, 0.6]
position = [1.5, 0, 0]
fixed = true

[[object]]
name = "unseen wall"
box = [0.1, 2.0, 0.4]
position = [-1.0, 0, 0]
fixed = true

[[object]]
name = "red mark"
box = [0.06, 0.06, 0.06]
position = [1.5, 0, 0.6]
color = "red"
fixed = true
"""


@pytest.fixture(scope="module")
def room(start_shared, tmp_path_factory):
    (path := tmp_path_factory.mktemp("scene") / "room.toml").write_text(ROOM)
    return start_shared("r1pro", scene=str(path), sensors="realistic")


@pytest.fixture
def robo(room):
    room.operator("reset", seed=0)
    return room.robo


def steps(room):
    return room.link.call("state")["episode"]["steps"]


def test_the_base_moves_in_its_own_frame(robo):
    assert robo.move_base(turn=math.pi / 2).yaw == pytest.approx(math.pi / 2, abs=0.01)
    drove = robo.move_base(forward=0.3, left=-0.2, turn=-0.5)
    assert drove.reached
    assert (drove.x, drove.y, drove.yaw) == pytest.approx((0.2, 0.3, math.pi / 2 - 0.5), abs=0.01)
    faced = robo.face_point((1.2, -0.7, 0))
    assert (faced.x, faced.y, faced.yaw) == pytest.approx((0.2, 0.3, -math.pi / 4), abs=0.01)


def test_a_move_into_what_the_cameras_see_is_refused(room, robo):
    with pytest.raises(Refused, match="something is in the way after"):
        robo.move_base(forward=1.5)
    assert steps(room) == 0


def test_what_was_seen_is_remembered_once_it_is_behind(robo):
    robo.move_base(forward=0.3, turn=math.pi)
    assert not robo.locate(color="red").found
    with pytest.raises(Refused, match="in the way"):
        robo.move_base(forward=-1.0)


def test_what_no_camera_saw_ends_the_move_and_is_reported(robo):
    drove = robo.move_base(forward=-2.5)
    assert not drove.reached
    assert "held back" in drove.note
    assert drove.x == pytest.approx(-0.55, abs=0.03)


def test_a_route_leads_round_a_post(room, robo):
    drove = robo.drive_to_point((2.8, 0, 0))
    assert drove.reached
    assert (drove.x, drove.y, drove.yaw) == pytest.approx((2.8, 0, 0), abs=0.01)
    episode = room.link.call("state")["episode"]["number"]
    track = np.array([row["positions"][:2] for row in room.log("states") if row["episode"] == episode])
    assert len(track) > 100
    assert np.abs(track - (1.5, 0)).max(axis=1).min() > 0.15 + 0.24 + 0.03


def test_a_goal_that_is_taken_is_stopped_short_of(robo):
    drove = robo.drive_to_point((1.5, 0, 0), standoff=0.3)
    assert not drove.reached
    assert "short" in drove.note
    assert 0.8 < drove.x < 1.35 - 0.24 - 0.02
    with pytest.raises(ToolError, match="no room"):
        robo.drive_to_point((1.7, 0, 0))


def test_the_torso_takes_a_posture_and_keeps_the_rest(robo):
    before = robo.adjust_torso()
    lower = robo.adjust_torso(height=before.height - 0.1, twist=0.3)
    assert lower.reached
    assert (lower.height, lower.twist) == pytest.approx((before.height - 0.1, 0.3), abs=0.005)
    assert (lower.forward, lower.lean) == pytest.approx((before.forward, before.lean), abs=0.02)
    with pytest.raises(Refused, match="the nearest is forward"):
        robo.adjust_torso(height=2.5)


def test_the_torso_does_not_take_the_hands_through_a_table(start):
    robo = start("r1pro", task="brick-in-tray", sensors="ideal").robo
    with pytest.raises(Refused, match="would hit something"):
        robo.adjust_torso(height=robo.adjust_torso().height - 0.3)


@pytest.mark.parametrize("camera", ["head", "left_wrist"])
def test_a_camera_is_aimed_at_a_point(robo, camera):
    robo.move_base(left=-0.3)
    aimed = robo.look_at((1.5, 0, 0.63), camera)
    assert aimed.centred
    seen = robo.locate(color="red", cameras=[camera])
    assert math.dist(seen.box.center, (1.5, 0, 0.63)) < 0.05
    assert aimed.pixel == pytest.approx((320, 240), abs=20)


@pytest.mark.parametrize(
    ("tool", "arguments", "message"),
    [
        ("move_base", {"forward": 30.0}, "within 3"),
        ("move_base", {"forward": 0.1, "speed": 0.0}, "speed"),
        ("drive_to_point", {"point": (90, 0, 0)}, "nearer one"),
        ("drive_to_point", {"point": (1, 0, 0), "standoff": -1.0}, "standoff"),
        ("face_point", {"point": (0, 0, 1)}, "where the base stands"),
        ("adjust_torso", {"lean": 50.0}, "lean"),
        ("look_at", {"point": (1, 0, 1), "camera": "chest"}, "left_wrist"),
    ],
)
def test_bad_arguments_move_nothing(room, robo, tool, arguments, message):
    with pytest.raises(ValueError, match=message):
        getattr(robo, tool)(**arguments)
    assert steps(room) == 0


def test_without_depth_it_says_that_it_drove_blind(start):
    assert "blind" in start("r1pro", task="open-door", sensors="rgb").robo.move_base(forward=0.1).note


def test_velocities_add_up_to_the_step_within_the_limits():
    start, limits = np.array([1.0, 2.0, 3.0]), np.array([0.5, 0.5, 1.0])
    step = step_between(start, np.array([0.0, 2.5, -2.0]))
    times, rows = velocities(np.vstack([start, along(start, step)]), limits)
    moves = rows * np.diff(times, prepend=0)[:, None]
    headings = start[2] + np.cumsum(moves[:, 2]) - moves[:, 2] / 2
    shift = ((moves[:, 0] + 1j * moves[:, 1]) * np.exp(1j * headings)).sum()
    assert (shift.real, shift.imag, moves[:, 2].sum()) == pytest.approx((-1, 0.5, 2 * math.pi - 5))
    assert (np.abs(rows) <= limits).all()


def test_a_base_that_cannot_drive_sideways_turns_goes_and_turns():
    limits = np.array([0.3, 0.0, 1.0])
    for start, step in np.random.default_rng(0).uniform(-3, 3, (50, 2, 3)):
        times, rows = velocities(np.vstack([start, along(start, step, sideways=False)]), limits)
        moves = rows * np.diff(times, prepend=0)[:, None]
        shift = (moves[:, 0] * np.exp(1j * (start[2] + np.cumsum(moves[:, 2])))).sum()
        assert (shift.real, shift.imag, moves[:, 2].sum()) == pytest.approx(step)
        assert (np.abs(rows) <= limits).all()
    assert along(np.zeros(3), np.array([-2.0, 0, 0]), sideways=False)[:, 1:] == pytest.approx(0)


def test_a_lone_point_is_no_obstacle_and_a_thin_thing_is():
    specks = [(0, 0, 0.085), (0, 0, 1.2)]
    rod = [(1, 0, 0.085), (1, 0, 0.125)]
    cable = [(-2, -0.02, 0.5), (-2, 0.02, 0.5)]
    assert np.array_equal(without_specks(np.array(specks + rod + cable)), rod + cable)
    assert without_specks(np.zeros((0, 3))).shape == (0, 3)


def test_the_floors_pattern_comes_after_an_object_of_its_colour(start):
    boxes = start("r1pro", task="fetch", sensors="realistic", seed=2000).robo.locate(color="blue").boxes
    assert boxes[0].center[2] > 0.7
    assert boxes[-1].center[2] < 0.1


def test_there_is_no_route_out_of_a_pen():
    robot = get_adapter("r1pro")
    pen = box_points(Box((0, 0, 0.3), (2.0, 2.0, 0.1)), hollow=True)
    surroundings = Surroundings(Collider(Kinematics(robot.body), robot.cell), np.array(robot.body.home), pen)
    assert route(surroundings, np.zeros(3), np.array([0.3, 0.2, 1.0])) is not None
    assert route(surroundings, np.zeros(3), np.array([2.5, 0.0, 0.0])) is None


def test_a_reset_gives_the_episode_that_a_new_evaluator_does(start):
    def episode(w):
        drove = w.robo.move_base(forward=-0.2, turn=0.3)
        return asdict(drove), asdict(w.robo.gripper(0.03, "left")), w.robo.locate(color="red").box

    new, reused = (start("r1pro", task="brick-in-tray", sensors="realistic", seed=seed) for seed in (3, 4))
    reused.robo.gripper(0.0, "left", force=5.0, speed=0.05)
    other = episode(reused)
    reused.operator("reset", seed=3)
    assert episode(reused) == episode(new) != other
