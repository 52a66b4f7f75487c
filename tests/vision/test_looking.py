"""The tools that look and measure, through an evaluator, against the scene that its seed lays out."""

import json
import math

import cv2
import numpy as np
import pytest
from true_scenes import true_states

from pyrua import get_adapter
from pyrua.errors import ToolError
from pyrua.motion.transforms import apply
from pyrua.vision.drawing import MARK
from pyrua.vision.height_map import height_map

SEED = 3


class Truth:
    """Where an item is."""

    def __init__(self, state):
        pose = state.pose
        self.center = tuple(pose[:3, 3])
        self.yaw = math.atan2(pose[1, 0], pose[0, 0])
        self.size = np.ptp(state.item.vertices, axis=0)
        self.top = tuple(apply(pose, (0, 0, self.size[2] / 2)))

    def check(self, box, within):
        assert math.dist(box.center, self.center) < within
        assert np.allclose(box.size, self.size, atol=within)
        assert abs(math.sin(box.yaw - self.yaw)) < 0.05


THINGS = {name: Truth(state) for name, state in true_states("xarm6", "brick-in-tray", SEED).items()}
BRICK, TRAY = THINGS["brick"], THINGS["tray"]
TABLE = BRICK.center[2] - BRICK.size[2] / 2


@pytest.fixture(scope="module")
def still(start_shared):
    """A scene in which no test moves anything."""
    return start_shared(task="brick-in-tray", seed=SEED, sensors="realistic")


def sightings(robo, point, cameras):
    seen = robo.project_point(point)
    return [{"camera": name, "pixel": seen.pixels[name], "sequence": seen.sequence} for name in cameras]


def picture(w, path):
    return cv2.imread(str(w.root / path), cv2.IMREAD_COLOR_RGB).astype(int)


def is_red(color):
    return color[0] > 2 * max(color[1:])


def test_a_height_map_has_x_up_and_y_to_the_left():
    floor = np.column_stack([np.random.default_rng(0).uniform(0, 0.2, (50_000, 2)), np.zeros(50_000)])
    floor[(floor[:, 0] > 0.15) & (floor[:, 1] > 0.1), 2] = 0.04
    roof = floor + np.array([0, 0, 0.5])
    drawn = height_map(np.vstack([floor, roof]), np.array([0, 0, -0.1]), np.array([0.2, 0.2, 0.1]))
    rows, columns = np.nonzero(drawn[..., 0] // 2 > drawn[..., 1:].max(axis=2))
    assert rows.max() < 0.32 * drawn.shape[0] and columns.max() < 0.56 * drawn.shape[1]
    assert len(rows) > 0.08 * drawn.shape[0] * drawn.shape[1]


def test_observe_adds_a_height_map_and_points_gives_the_whole_scene(still):
    brick = still.robo.locate("red").box
    seen = still.robo.observe(["left"], above=brick)
    drawn = picture(still, seen.images[1])
    assert is_red(np.median(drawn[250:400, 280:420].reshape(-1, 3), axis=0))
    points = still.robo.points()
    assert all(np.linalg.norm(points - each.top, axis=1).min() < 0.04 for each in (BRICK, TRAY))
    assert np.linalg.norm(points - still.robo.status().arms["arm"].position, axis=1).min() > 0.04


def test_observe_draws_a_point_where_it_is_projected_also_in_a_crop(still):
    u, v = map(round, still.robo.project_point(BRICK.top).pixels["left"])
    plain = still.robo.observe(["left"])
    assert plain.cameras == ("left",) and plain.note is None and plain.images[0].endswith(".png")
    assert is_red(picture(still, plain.images[0])[v, u])
    for crop, expected in (None, (u, v)), ((u - 40, v - 30, u + 40, v + 30), (324, 244)):
        drawn = picture(still, still.robo.observe(["left"], crop, [BRICK.top, (0, 0, 50)]).images[0])
        rows, columns = np.nonzero(np.abs(drawn - MARK)[40:, 40:].sum(axis=2) < 200)
        assert drawn.shape == (480, 640, 3)
        assert math.dist((columns.mean() + 40, rows.mean() + 40), expected) < (8 if crop else 2)


def test_a_projected_point_is_measured_back(still):
    for view in sightings(still.robo, BRICK.top, ["left", "right", "wrist"]):
        assert math.dist(still.robo.pixel_to_position(**view).position, BRICK.top) < 0.01
    assert all(still.robo.project_point(BRICK.top).visible.values())
    assert not any(still.robo.project_point((0.42, 0, -0.06)).visible.values())
    assert still.robo.project_point((0.42, 0, 50)).pixels == {}


def test_triangulate_says_when_rays_do_not_meet_or_are_parallel(still):
    left, right = sightings(still.robo, BRICK.top, ["left", "right"])
    assert math.dist(still.robo.triangulate([left, right]).position, BRICK.top) < 0.001
    assert "degrees apart" in still.robo.triangulate([left, left]).note
    assert "do not meet" in still.robo.triangulate([left, right | {"pixel": (100, 100)}]).note


def test_fit_plane_finds_the_table_beside_a_thing(still):
    (view,) = sightings(still.robo, (BRICK.center[0] + 0.02, BRICK.center[1] + 0.06, 0), ["right"])
    plane = still.robo.fit_plane(**view, radius=60)
    assert abs(plane.point[2] - TABLE) < 0.002 and plane.normal[2] > math.cos(0.02) and plane.share < 0.99


def test_segment_finds_every_thing_but_the_robot_and_puts_the_pixels_first(still):
    assert len(still.robo.segment("right").regions) == len(THINGS)
    (view,) = sightings(still.robo, BRICK.top, ["right"])
    (by_pixel,), (by_name,) = still.robo.segment(**view).regions, still.robo.segment("right", "red").regions
    assert np.allclose(by_pixel.bounds, by_name.bounds, atol=2)
    assert is_red(picture(still, still.robo.observe(["right"]).images[0])[by_name.pixel[::-1]])
    assert still.robo.segment("right", "orange").regions == ()


def test_locate_by_colour_by_pixel_and_of_everything(still):
    brick = still.robo.locate("red")
    BRICK.check(brick.box, 0.004)
    assert set(brick.cameras) == {"left", "right", "wrist"} and brick.note is None
    TRAY.check(still.robo.locate("blue", sequence=brick.sequence).box, 0.004)
    BRICK.check(still.robo.locate(**sightings(still.robo, BRICK.top, ["left"])[0]).box, 0.004)
    everything = still.robo.locate(near=BRICK.center)
    assert math.dist(everything.box.center, BRICK.center) < 0.005
    assert len(everything.others) == len(THINGS) - 1
    assert everything.colors[0] == "red" and "blue" in everything.colors[1:] and everything.images == ()


def test_locate_draws_its_boxes_round_the_things(still):
    shown = still.robo.locate("red", cameras=["left"], show=True)
    drawn = picture(still, *shown.images)
    marks = np.argwhere(np.abs(drawn - MARK).sum(axis=2) < 150)[:, ::-1]
    (region,) = still.robo.segment("left", "red").regions
    assert np.allclose([*marks.min(axis=0), *marks.max(axis=0)], region.bounds, atol=4)


@pytest.mark.parametrize(("robot", "place"), [("x5", (0.0, -0.12)), ("xarm6", (-0.08, 0.1))])
def test_each_block_of_a_tower_ends_where_its_colour_does(start, tmp_path, robot, place):
    (x, y), colors = np.add(get_adapter(robot).cell.work_area.center[:2], place), ("red", "green", "blue")
    blocks = [
        f'{{name="{c}", color="{c}", box=[0.04, 0.04, 0.04], position=[{x}, {y}, {0.04 * n}], yaw=0.6}}'
        for n, c in enumerate(colors)
    ]
    (scene := tmp_path / "tower.toml").write_text(f"format = 1\nobject = [{', '.join(blocks)}]")
    robo = start(robot, scene=str(scene), sensors="realistic", seed=1).robo
    truth = true_states(robot, scene, 1)
    for n, found in enumerate(map(robo.locate, colors)):
        assert math.dist(found.box.center, truth[colors[n]].position) < 0.006
        assert found.box.size[2] == pytest.approx(0.04, abs=0.006)
        assert ("its top is hidden" in (found.note or "")) == (n < 2)


def test_locate_takes_neither_the_robot_nor_the_table_for_a_thing(still):
    for color in "white", "grey", "black", "orange":
        assert not still.robo.locate(color).found
    for point in (0, 0, 0.15), (0.6, 0.0, 0.0):
        found = still.robo.locate(**sightings(still.robo, point, ["left"])[0])
        assert not found.found and "the robot or the table" in found.note


def test_render_posture_shows_what_would_collide_and_moves_nothing(still):
    before = still.robo.status().joints
    assert still.robo.render_posture().collisions == ()
    bent = still.robo.render_posture({"joint2": 1.2})
    assert ("link6", "the table") in bent.collisions and bent.tools["arm"].position[2] < 0
    assert (np.abs(picture(still, bent.images[0]) - (235, 70, 60)).sum(axis=2) < 30).sum() > 1000
    assert still.robo.status().joints == before


@pytest.mark.parametrize(
    ("tool", "arguments", "message"),
    [
        ("observe", {"cameras": ["top"]}, "left, right, wrist"),
        ("observe", {"crop": (600, 0, 700, 50)}, "inside 640 x 480"),
        ("observe", {"points": [(0, 0, 1e9)]}, "finite"),
        ("pixel_to_position", {"camera": "left", "pixel": (640, 0), "sequence": 1}, "outside left's picture"),
        ("pixel_to_position", {"camera": "left", "pixel": (1, 1), "sequence": 9999}, "is not kept"),
        ("fit_plane", {"camera": "top", "pixel": (1, 1), "sequence": 1}, "unknown camera"),
        ("triangulate", {"views": []}, "from 2 to 16"),
        ("segment", {"camera": "left", "pixel": (1, 1)}, "needs the sequence of"),
        ("locate", {"color": "red", "pixel": (1, 1)}, "not both"),
        ("locate", {"cameras": []}, "no camera to look with"),
        ("track_points", {"remove": ["cup"]}, "unknown track"),
        ("check_grasp", {"width": 31}, "in metres"),
        ("render_posture", {"joints": {"joint2": 90}}, "must be from"),
    ],
)
def test_bad_arguments_are_named(still, tool, arguments, message):
    if arguments.get("sequence") == 1:
        arguments = arguments | {"sequence": still.robo.observe().sequence}
    with pytest.raises((ValueError, ToolError), match=message):
        getattr(still.robo, tool)(**arguments)


def test_a_pixel_is_measured_from_where_its_camera_was(start):
    robo = start(task="brick-in-tray", seed=SEED, sensors="realistic").robo
    (before,) = sightings(robo, BRICK.top, ["wrist"])
    robo.adjust_eef((0.03, 0.14, 0.0))
    (after,) = sightings(robo, BRICK.top, ["wrist"])
    assert math.dist(before["pixel"], after["pixel"]) > 100
    assert math.dist(robo.pixel_to_position(**before).position, BRICK.top) < 0.003
    assert math.dist(robo.triangulate([before, after]).position, BRICK.top) < 0.001

    close = robo.locate_closely(robo.locate("red").box, "red")
    BRICK.check(close.box, 0.0015)


def test_bad_depth_is_outvoted_by_the_other_cameras_or_by_the_table(start):
    robo = start(task="brick-in-tray", seed=SEED, sensors="realistic", fault="depth-offset:right").robo
    for cameras, within in (None, 0.004), (["right"], 0.012):
        found = robo.locate("red", cameras=cameras)
        BRICK.check(found.box, within)
        assert "depth of right disagrees" in found.note and not found.others
    good, bad = sightings(robo, BRICK.top, ["left", "right"])
    assert robo.pixel_to_position(**good).found
    for measured in robo.pixel_to_position(**bad), robo.fit_plane(**bad):
        assert not measured.found and "depth of right disagrees" in measured.note


def test_no_depth_takes_views_and_the_table(start):
    robo = start(task="brick-in-tray", seed=SEED, sensors="rgb").robo
    BRICK.check(robo.locate("red").box, 0.007)
    TRAY.check(robo.locate("blue").box, 0.007)
    single = robo.locate("red", cameras=["left"])
    BRICK.check(single.box, 0.012)
    assert "one view and no depth" in single.note
    assert len(robo.locate().others) == len(THINGS) - 1
    views = sightings(robo, BRICK.top, ["left", "right"])
    assert robo.triangulate(views).found
    with pytest.raises((ToolError, AttributeError), match="pixel_to_position"):
        robo.pixel_to_position(**views[0])


def test_tracks_and_grasps_follow_a_brick_into_the_tray_past_a_frozen_camera(start):
    w = start(task="brick-in-tray", seed=SEED, sensors="realistic", fault="frozen:left")
    robo, brick, tray = w.robo, w.robo.locate("red").box, w.robo.locate("blue").box
    added = robo.track_points({"brick": BRICK.top, "spot": (0.6, 0.0, 0.0)}).tracks
    assert (added["brick"].status, added["spot"].status) == ("seen", "fixed")
    assert robo.check_grasp().holding is False

    def published():
        latest = json.loads((w.root / "perception/latest.json").read_text())
        return json.loads((w.root / latest["tracks"]).read_text())["brick"]

    assert robo.pick(brick).holding
    assert published()["status"] == "held" and published()["position"][2] > BRICK.top[2] + 0.04
    assert robo.check_grasp("red", 0.031).holding is True
    assert robo.check_grasp("green").holding is False
    assert robo.check_grasp(width=0.05).holding is None

    robo.place(tray, into=True)
    robo.home()
    found = robo.locate("red")
    assert published()["status"] == "seen" and math.dist(published()["position"], found.box.center) < 0.025
    assert math.dist(found.box.center, TRAY.center) < 0.05 and not found.others
    assert "left is frozen" in found.note and "left is frozen" in robo.observe().note
    assert "left" not in robo.project_point(TRAY.center).pixels
    with pytest.raises(ToolError, match="left is frozen"):
        robo.locate("red", cameras=["left"])
    with pytest.raises(ToolError, match="left is frozen"):
        robo.pixel_to_position("left", (320, 240), found.sequence)

    robo.gripper(0.0)
    assert robo.check_grasp("red").holding is False
    assert set(robo.track_points(remove=["spot"]).tracks) == {"brick"}
