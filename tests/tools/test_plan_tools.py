"""The planning and composed tools through a real evaluator, in a scene whose every measure is known."""

from pathlib import Path

import cv2
import numpy as np
import pytest

from pyrua.cli.speed import planning
from pyrua.errors import ToolError
from pyrua.motion.paths import STANDOFF
from pyrua.results import Box

DOWN = (1, 0, 0, 0)
BRICK = Box((0.42, -0.17, 0.0155), (0.061, 0.031, 0.031), 0.4)
TRAY = Box((0.42, 0.2, 0.015), (0.16, 0.12, 0.03))
WALL = Box((0.5, 0.0, 0.08), (0.2, 0.02, 0.16))
SCENE = """
format = 1
object = [
    {name = "brick", box = [0.061, 0.031, 0.031], position = [0.42, -0.17], yaw = 0.4, color = "red"},
    {name = "tray", tray = [0.16, 0.12, 0.03], position = [0.42, 0.2], yaw = 0, color = "blue"},
    {name = "wall", box = [0.2, 0.02, 0.16], position = [0.5, 0], yaw = 0, color = "green"},
]
goal = [{object = "brick", inside = "tray"}]
"""


@pytest.fixture(scope="module")
def xarm(start_shared, tmp_path_factory):
    (scene := tmp_path_factory.mktemp("scene") / "wall.toml").write_text(SCENE)
    return start_shared("xarm6", scene=str(scene), sensors="realistic")


@pytest.fixture
def w(xarm):
    xarm.operator("reset", seed=0)
    return xarm


def recorded(w):
    episode = w.operator("status")["episode"]
    return np.array([state["positions"] for state in w.log("states") if state["episode"] == episode])


def assert_at(w, color, box, within=0.004):
    seen = w.robo.locate(color=color).box
    assert np.linalg.norm(np.subtract(seen.center, box.center)) < within


def assert_previewed(w, planned):
    blue, green, red = cv2.split(cv2.imread(str(w.root / planned.images[0])).astype(int))
    assert (np.minimum(blue, red) - green > 100).sum() > 30


def test_pick_and_place_carry_the_brick_past_the_wall(w):
    picked = w.robo.pick(BRICK, to=TRAY.center)
    assert picked.done and picked.holding and picked.width == pytest.approx(0.031, abs=0.003)
    assert "already holds" in w.robo.plan_grasp(BRICK).note
    with pytest.raises(ToolError, match="cannot get there"):
        w.robo.place((1.5, 0, 0))
    with pytest.raises(ToolError, match=r"the (hand|object) would meet something at \[0\.[45]\d?, -?0\.0"):
        w.robo.place((0.5, -0.02, 0))
    placed = w.robo.place(TRAY, into=True)
    assert placed.done and not placed.holding and w.operator("verdict")["success"]
    w.robo.home()
    assert_at(w, "green", WALL)


def test_the_hand_opens_on_the_way_and_the_brick_is_laid_at_a_point_and_yaw(w):
    w.robo.gripper(0.0)
    before = len(recorded(w))
    assert w.robo.pick(BRICK).holding
    steps = np.abs(np.diff(recorded(w)[before:], axis=0))
    assert ((steps[:, :6].max(axis=1) > 1e-3) & (steps[:, 6] > 1e-4)).sum() > 10
    w.robo.place((0.3, -0.1, 0.0), yaw=1.0)
    w.robo.home()
    assert_at(w, "red", Box((0.3, -0.1, 0.0155), BRICK.size))
    assert w.robo.locate(color="red").box.yaw == pytest.approx(1.0, abs=0.08)


def test_plan_path_and_home_go_round_what_the_cameras_see(w):
    for y in -0.12, 0.12:
        planned = w.robo.plan_path((0.56, y, 0.06), DOWN)
        assert_previewed(w, planned)
        assert np.allclose(w.robo.execute_plan(planned.plan).position, (0.56, y, 0.06), atol=1e-3)
    assert w.robo.home().reached
    assert_at(w, "green", WALL)
    assert "obstacle" in w.robo.plan_path((0.5, 0.048, 0.14), DOWN).note
    assert "out of reach" in w.robo.plan_path((1.5, 0, 0.1)).note


def test_plan_path_makes_room_for_what_is_held(w):
    slab, above = Box((0.3, -0.2, 0.05), (0.1, 0.1, 0.1)), (0.3, -0.2, 0.1)
    grasp = w.robo.plan_grasp(BRICK)
    rest = np.add(above, (0, 0, grasp.position[2]))
    w.robo.execute_plan(grasp.plan)
    low, high = (w.robo.plan_path(np.add(rest, (0, 0, z)), obstacles=[slab]) for z in (-0.002, 0.01))
    assert high.found and not low.found
    w.robo.gripper(0.05)
    assert w.robo.plan_path(np.add(rest, (0, 0, -0.002)), obstacles=[slab]).found


def test_a_grasp_is_planned_from_a_pixel_and_goes_stale(w):
    seen = w.robo.observe()
    camera = w.robo._session._robot.look(["right"], seen.sequence)["right"]
    pixel = camera.project(np.add(BRICK.center, (0, 0, BRICK.size[2] / 2)))[0]
    planned = w.robo.plan_grasp(camera="right", pixel=pixel, sequence=seen.sequence)
    assert planned.found and np.allclose(planned.position[:2], BRICK.center[:2], atol=0.008)
    assert_previewed(w, planned)
    assert w.operator("status")["steps"] == 0
    w.robo.adjust_eef((0, 0, 0.002))
    with pytest.raises(ToolError, match="stale"):
        w.robo.execute_plan(planned.plan)
    planned = w.robo.plan_grasp(BRICK)
    w.operator("reset", seed=0)
    with pytest.raises(ToolError, match="no plan"):
        w.robo.execute_plan(planned.plan)


def test_a_plan_made_by_one_script_is_carried_out_by_another(w):
    status, planned = w.script("plan_path", "--position", 0.35, -0.1, 0.3)
    assert status == 0
    status, executed = w.script("execute_plan", "--plan", planned["plan"])
    assert (
        status == 0 and executed["done"] and np.allclose(executed["position"], (0.35, -0.1, 0.3), atol=1e-3)
    )


def test_what_cannot_be_done_is_said_and_nothing_moves(w):
    robo, seen = w.robo, w.robo.observe().sequence
    lid = Box((0.42, -0.17, 0.045), (0.4, 0.4, 0.02))
    assert "the hand opens to 0.084" in robo.plan_grasp(TRAY, sequence=seen).note
    assert "in the way of every grip" in robo.plan_grasp(BRICK, obstacles=[lid], sequence=seen).note
    assert "cannot get to any grip" in robo.plan_grasp(Box((1.2, 0, 0.02), BRICK.size), sequence=seen).note
    assert "[1.2, 0.0, 0.0]" in robo.plan_grasp(BRICK, to=(1.2, 0, 0), sequence=seen).note
    with pytest.raises(ToolError, match="nothing is held"):
        robo.place(TRAY)
    for arguments in {}, {"pixel": (1, 1)}, {"box": Box(BRICK.center, (0.1, 0, 0.1))}:
        with pytest.raises(ValueError):
            robo.plan_grasp(**arguments)
    assert w.operator("status")["steps"] == 0


def test_what_touches_down_early_is_left_there_and_the_hand_backs_away_from_there(w):
    """The wall is said to end 45 mm above its foot, and the picture that would show otherwise is not used."""
    before = w.robo.observe().sequence
    assert w.robo.pick(Box((0.5, 0, 0.1025), (0.2, 0.02, 0.115)), sequence=before).holding
    pen = Box((0.42, -0.3, 0.01), (0.26, 0.1, 0.02))
    planned = w.robo.plan_place(pen, into=True, obstacles=[pen], sequence=before)
    placed = w.robo.execute_plan(planned.plan)
    assert placed.done and not placed.holding, placed.note
    assert placed.position[2] > planned.position[2] + STANDOFF + 0.008


def test_what_was_gripped_with_no_tool_s_knowledge_can_be_placed(w):
    assert w.robo.pick(BRICK).holding
    for record in (w.root / ".pyrua/memory").glob("held-*"):
        record.unlink()
    assert w.robo.place(TRAY, into=True).done and w.operator("verdict")["success"]


def test_a_grip_on_nothing_is_reported(w):
    picked = w.robo.pick(Box((0.3, -0.25, 0.0155), BRICK.size))
    assert not picked.done and not picked.holding and "closed on nothing" in picked.note


def test_the_benchmark_times_both_planners():
    rows = planning.measure(["xarm6"], scenes=1)
    assert [row["what"].split()[0] for row in rows] == ["locate", "plan_grasp", "plan_path"]
    assert all(row["figure"].endswith("over 1 calls") for row in rows[1:])


def test_the_manual_s_examples_run(w):
    page = (Path(__file__).parents[2] / "docs/motion.md").read_text(encoding="utf-8")
    names = {}
    for block in page.split("```python\n")[1:]:
        exec(block.split("```")[0], names)
    names["run"](w.robo)
    assert w.operator("verdict")["success"]
    assert names["solution"].reached
