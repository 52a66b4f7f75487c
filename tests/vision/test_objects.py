"""Whole objects, with their boxes, masks and points, in simulated scenes with realistic sensors."""

import math

import cv2
import numpy as np
import pytest
from attrs import evolve
from true_scenes import true_states

from pyrua.errors import ToolError
from pyrua.results import Box

SEED = 2
SCENE = """format = 1
table = { center = [0.3, 0.0], size = [1.0, 0.9], color = [0.2, 0.55, 0.25] }
object = [
    { name = "can", cylinder = [0.075, 0.1], color = "red", position = [0.34, -0.16] },
    { name = "fat", cylinder = [0.088, 0.1], color = "green", position = [0.36, 0.17] },
    { name = "ball", sphere = 0.06, color = "yellow", position = [0.3, 0.02] },
    { name = "base", box = [0.12, 0.1, 0.04], color = "white", position = [0.52, -0.1], yaw = 0.3 },
    { name = "cube", box = [0.04, 0.04, 0.04], color = "purple", position = [0.52, -0.1, 0.04], yaw = 0.9 },
    { name = "tray", tray = [0.14, 0.12, 0.03], color = "blue", position = [0.52, 0.1], yaw = 0.1 },
    { name = "load", box = [0.05, 0.03, 0.03], color = "cyan", position = [0.52, 0.1, 0.004], yaw = 0.5 },
]
"""


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    (path := tmp_path_factory.mktemp("scene") / "objects.toml").write_text(SCENE)
    return path


@pytest.fixture(scope="module")
def truth(scene):
    return true_states("xarm6", scene, SEED)


@pytest.fixture(scope="module")
def w(start_shared, scene):
    return start_shared(scene=str(scene), seed=SEED, sensors="realistic")


@pytest.fixture(scope="module")
def sequence(w):
    return w.robo.observe().sequence


def middle(state):
    return (state.vertices.min(axis=0) + state.vertices.max(axis=0)) / 2


def pointed_at(robo, state, sequence, camera="left"):
    pixel = robo.project_point((*middle(state)[:2], state.vertices[:, 2].max()), sequence).pixels[camera]
    return {"camera": camera, "pixel": pixel, "sequence": sequence}


def check(box, state, within=0.004):
    size = np.ptp(state.item.vertices, axis=0)
    assert math.dist(box.center, middle(state)) < within + 0.002
    assert box.size == pytest.approx((*sorted(size[:2], reverse=True), size[2]), abs=within)


@pytest.mark.parametrize(("name", "color"), [("can", "red"), ("fat", "green"), ("ball", "yellow")])
def test_round_objects_are_enclosed_even_on_a_table_of_their_colour(w, truth, sequence, name, color):
    by_color = w.robo.locate(color, sequence=sequence)
    check(by_color.box, truth[name])
    assert not by_color.others
    check(w.robo.locate(**pointed_at(w.robo, truth[name], sequence)).box, truth[name])
    check(w.robo.locate(color, sequence=sequence, cameras=["right"]).box, truth[name], 0.006)


def test_a_stack_and_a_containers_load_are_objects_of_their_own(w, truth, sequence):
    found = w.robo.locate(sequence=sequence)
    boxes = [found.box, *found.others]
    assert len(boxes) == len(truth) == len({box.id for box in boxes})
    for state in truth.values():
        check(min(boxes, key=lambda box: math.dist(box.center, middle(state))), state, 0.008)


def test_a_rectangle_selects_the_object_in_it(w, truth, sequence):
    (region,) = w.robo.segment(**pointed_at(w.robo, truth["can"], sequence)).regions
    loose = np.add(region.bounds, (-8, -8, 8, 8)).tolist()
    check(w.robo.locate(bounds=loose, camera="left", sequence=sequence).box, truth["can"])
    with pytest.raises(ValueError, match="inside 640 x 480"):
        w.robo.locate(bounds=(50, 50, 10, 10), camera="left", sequence=sequence)


def test_masks_and_points_are_the_objects_own(w, truth, sequence):
    robo = w.robo
    ball = robo.locate("yellow", sequence=sequence).box
    radii = np.linalg.norm(robo.points(ball) - ball.center, axis=1)
    assert len(radii) > 300 and np.percentile(np.abs(radii - 0.03), 90) < 0.006
    (region,) = robo.segment("left", "yellow", sequence=sequence).regions
    saved = cv2.imread(str(w.root / region.mask), cv2.IMREAD_UNCHANGED)
    assert np.array_equal(saved > 0, robo.mask(ball, "left")) and np.count_nonzero(saved) == region.area

    # The tray's box holds its load too, and its points do not.
    tray = robo.locate("blue", sequence=sequence).box
    top = middle(truth["load"]) + np.array([0, 0, 0.015])
    assert np.linalg.norm(robo.points(tray) - top, axis=1).min() > 0.01
    made_up = Box(tray.center, (*tray.size[:2], 0.05), tray.yaw)
    assert np.linalg.norm(robo.points(made_up) - top, axis=1).min() < 0.006
    moved = evolve(ball, center=(0.6, 0.3, 0.2))
    assert len(robo.points(moved)) == 0
    with pytest.raises(ToolError, match="unchanged"):
        robo.mask(moved, "left")


def test_show_gives_one_sheet_with_a_close_up_of_each(w, sequence):
    shown = w.robo.locate(sequence=sequence, show=True)
    (path,) = shown.images
    tiles = cv2.imread(str(w.root / path), cv2.IMREAD_COLOR_RGB)[:, 640:]
    assert tiles.shape[:2] == (480, 480)
    for color, channel in ("red", 0), ("green", 1):
        row, column = divmod(shown.colors.index(color), 3)
        assert tiles[160 * row + 80, 160 * column + 80].argmax() == channel


def test_text_says_that_it_needs_a_model(w):
    with pytest.raises(ToolError, match="text needs a model"):
        w.robo.locate(text="mug")


def test_an_id_from_an_earlier_episode_finds_nothing(start):
    w = start(task="brick-in-tray", sensors="ideal")
    brick = w.robo.locate("red").box
    w.operator("reset", seed=5)
    with pytest.raises(ToolError, match="of this episode"):
        w.robo.mask(brick, "left")


@pytest.mark.parametrize("seed", [1, 4])
def test_a_printed_object_is_whole_at_a_pixel_and_is_followed_into_the_hand(start, seed):
    (state,) = true_states("xarm6", "pick-anything", seed).values()
    robo = start(task="pick-anything", seed=seed, sensors="realistic").robo
    box = robo.locate(**pointed_at(robo, state, robo.observe().sequence)).box
    assert math.dist(box.center, middle(state)) < 0.008
    assert box.size[2] == pytest.approx(np.ptp(state.vertices[:, 2]), abs=0.005)

    assert robo.track_points({"it": box.center}).tracks["it"].status == "seen"
    bin_ = robo.locate("blue").box
    assert robo.pick(box).holding
    track = robo.track_points().tracks["it"]
    assert track.status == "held" and track.position[2] > box.center[2] + 0.03
    assert robo.check_grasp(box=box).holding is True
    assert robo.check_grasp(box=bin_).holding is False
