"""Records that cannot mislead: results of two experiments never mix, and a report states its conditions."""

import json
import shutil

import pytest
import trimesh

from pyrua.episodes.batch import _shuffled
from pyrua.episodes.export.controller import write_controller
from pyrua.episodes.store import SceneKey
from pyrua.evaluator.record.audit import ToolInvocation

SCENE = """format = 1
instruction = "Leave it."
[[object]]
name = "part"
mesh = "part.stl"
[[goal]]
object = "part"
on = "table"
"""


@pytest.fixture
def idle(controller, tmp_path):
    return controller(tmp_path / "idle.py", "robo.status()")


def test_an_evaluation_is_identified_by_the_content_of_its_scene_and_meshes(answer, idle, tmp_path):
    (folder := tmp_path / "scene").mkdir()
    (folder / "scene.toml").write_text(SCENE)
    trimesh.creation.box((0.04, 0.04, 0.04)).export(folder / "part.stl")

    def evaluate(folder, *words, **options):
        scene = "--scene", folder / "scene.toml", "--controller", idle, "--seeds", 0
        return answer("eval", "--robot", "xarm6", *scene, *words, **options)

    out = "--out", tmp_path / "out"
    first = evaluate(folder, *out)
    moved = shutil.copytree(folder, tmp_path / "moved")
    assert evaluate(moved, *out)["results"] == first["results"]
    (moved / "scene.toml").write_text(SCENE.replace("Leave it", "Lift it"))
    trimesh.creation.box((0.05, 0.04, 0.04)).export(folder / "part.stl")
    for changed in moved, folder:
        assert "the scene file has changed" in evaluate(changed, *out, status=1)["error"]
        assert "the scene file has changed" in evaluate(changed, "--against", out[1], status=1)["error"]


def test_a_report_states_every_condition_and_what_never_ran(answer, cli, idle, tmp_path):
    out = tmp_path / "out"
    command = "eval", "--robot", "xarm6", "--task", "brick-in-tray", "--controller", idle, "--seeds", "0-1"
    answer(*command, "--out", out, "--fault", "depth-offset", "--link-delay", 0.01, "--max-steps", 77)
    (out / "trials/000002.json").unlink()  # as if it had been interrupted
    assert "1 of the 2 scenes that were asked for never ran" in cli("report", out, "--film", 0).stdout
    page = (out / "report.html").read_text()
    assert all(text in page for text in ("depth-offset", "0.01 s", "77", "never ran", "<b>0%</b>"))
    error = answer(*command, "--against", out, status=1)["error"]
    assert all(text in error for text in ("fault was 'depth-offset'", "link_delay was", "max_steps was 77"))


def test_a_bare_report_says_which_folder_to_give(answer, idle, tmp_path):
    done = answer("eval", "--robot", "xarm6", "--task", "brick-in-tray", "--controller", idle, "--seeds", 0)
    assert done["path"] in answer("report", cwd=tmp_path, status=2)["error"]


def test_no_scene_counts_twice_when_a_workspaces_evaluator_is_restarted(answer, cli, idle, tmp_path):
    root = answer("workspace", "create", tmp_path / "w", "--robot", "xarm6", "--task", "press-button")["path"]
    for count in 2, 4:
        answer("up", root, "--sensors", "ideal")
        try:
            done = answer("eval", root, "--scenes", count, "--controller", idle, "--out", tmp_path / "out")
        finally:
            cli("down", root)
    assert len({each["seed"] for each in done["results"]}) == 4


def test_the_order_of_episodes_says_nothing_of_their_seeds():
    scenes = [SceneKey(task, seed) for task in "ab" for seed in range(50)]
    order = _shuffled(scenes)
    assert sorted(order) == scenes and [each.task for each in order] == [each.task for each in scenes]
    assert order not in (scenes, _shuffled(scenes))


def test_an_exported_controller_measures_a_box_that_came_from_a_list():
    first, second = ({"center": [x, 0.1, 0.02], "size": [0.03, 0.03, 0.04], "yaw": 0.0} for x in (0.3, 0.4))
    calls = [
        ToolInvocation("locate", {}, {"found": True, "box": first, "others": [second]}, False),
        ToolInvocation("pick", {"box": json.loads(json.dumps(second))}, {"holding": True}, False, True),
    ]
    assert "robo.pick(box=locate_1.others[0])" in write_controller(calls, 1)
