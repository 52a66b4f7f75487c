"""`push` and `press` at their edges."""

import math

import pytest

SCENE = """format = 1
instruction = "Push it."
object = [{name = "dish", cylinder = [0.12, 0.02], position = [0.36, -0.08], color = "red"}]
goal = [{object = "dish", region = {center = [0.46, 0.04], size = [0.02, 0.02]}}]
"""


@pytest.fixture(scope="module")
def w(start_shared, tmp_path_factory):
    (scene := tmp_path_factory.mktemp("scene") / "scene.toml").write_text(SCENE)
    return start_shared(scene=str(scene), sensors="realistic", live=False)


def test_a_round_thing_is_pushed_on_a_diagonal_in_one_stroke(w):
    pushed = w.robo.push(w.robo.locate(color="red").box, (0.46, 0.04, 0.0))
    assert pushed.done
    assert math.dist(pushed.position[:2], (0.46, 0.04)) < 0.003
    assert w.operator("verdict")["success"]


def test_a_press_goes_only_as_far_as_the_gate_allows(w):
    w.robo.home()
    w.robo.gripper(0.0)
    w.robo.move_pose((0.3, -0.15, 0.05))
    pressed = w.robo.press(force=6.0, max_travel=0.15)
    assert 0.02 < pressed.travel < 0.06
    assert pressed.contact or "would hit the table" in pressed.note
