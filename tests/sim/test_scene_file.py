import math
from pathlib import Path

import numpy as np
import pytest
import trimesh

from pyrua import PyruaError
from pyrua.sim.scene_file import load_scene

SCENE = """\
format = 1
instruction = "Put the pavé in the bin."

[table]
center = [0.3, 0.0]
size = [1.0, 0.8]
color = [0.3, 0.3, 0.35]

[[object]]
name = "pavé"
mesh = "my meshes/pavé.stl"
scale = 0.001
rpy = [1.5707963, 0, 0]
color = "red"

[[object]]
name = "bin"
tray = [0.16, 0.14, 0.03]
position = [0.4, 0.12]
yaw = 0.3
fixed = true

[[goal]]
object = "pavé"
inside = "bin"
"""
CUBE = 'format = 1\n[[object]]\nname = "cube"\nbox = [0.04, 0.04, 0.04]\n'


@pytest.fixture
def written(tmp_path):
    """Writes a scene beside a mesh in millimetres, with y up, that is far from its own origin."""
    (tmp_path / "my meshes").mkdir()
    trimesh.creation.box((50, 40, 30)).apply_translation((500, 0, 0)).export(tmp_path / "my meshes/pavé.stl")

    def write(text, encoding="utf-8"):
        (tmp_path / "desk.toml").write_bytes(text.encode(encoding))
        return tmp_path / "desk.toml"

    return write


def test_a_scene_file_gives_a_task_that_can_be_done(puppet, written):
    task = load_scene(written(SCENE))
    robot = puppet(task=task, sensors="ideal")
    robot.wait(0.5)
    assert (task.name, task.instruction) == ("desk", "Put the pavé in the bin.")
    assert robot["table"].vertices.max(axis=0) == pytest.approx((0.8, 0.4, 0))
    assert np.ptp(robot["pavé"].item.vertices, axis=0) == pytest.approx((0.05, 0.03, 0.04), abs=1e-6)
    assert (*robot["bin"].position, robot.heading("bin")) == pytest.approx((0.4, 0.12, 0.015, 0.3))
    assert not robot.sim.verdict().success
    robot.pick("pavé")
    robot.carry("pavé", np.array([0.4, 0.12, 0.028]))
    robot.release()
    assert robot.sim.verdict().success


def test_the_seed_places_only_what_has_no_position(puppet, written):
    first, second = (puppet(task=load_scene(written(SCENE)), seed=seed, sensors="ideal") for seed in (0, 1))
    assert np.array_equal(first["bin"].pose, second["bin"].pose)
    assert math.dist(first["pavé"].position, second["pavé"].position) > 0.01


def test_a_fixed_mesh_keeps_its_hollows(puppet, written, tmp_path):
    trimesh.creation.annulus(0.05, 0.06, 0.05).export(tmp_path / "ring.obj")
    ring = '[[object]]\nname = "ring"\nmesh = "ring.obj"\nfixed = true\nposition = [0.4, 0]\n'
    ball = '[[object]]\nname = "ball"\nsphere = 0.03\nposition = [0.455, 0, 0.06]\n'
    goal = '[[goal]]\nobject = "cube"\non = "table"\n'
    robot = puppet(
        task=load_scene(written(CUBE + "position = [0.4, 0, 0.1]\n" + ring + ball + goal)), sensors="ideal"
    )
    robot.wait(1)
    assert robot.sim.verdict().success
    assert robot["ball"].touches == {"ring"}


def test_a_scene_with_no_goal_is_never_done(puppet, written):
    assert puppet(task=load_scene(written(CUBE))).sim.verdict().reason == "the scene file sets no goal"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_gives_the_same_scene(puppet, written, encoding):
    clean = puppet(task=load_scene(written(SCENE))).sim.world.scene
    windows = SCENE.replace("\n", "\r\n").replace("meshes/", "meshes\\\\")
    assert puppet(task=load_scene(written(windows, encoding))).sim.world.scene == clean


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "format = 1"),
        ("format = 2", "has format 2"),
        ("format = 1\n[[object", "end of document"),
        ("format = 1\nx = " + "[" * 5000, "nested too deeply"),
        ("format = 1\n" + "#" * 300_000, "larger than"),
        (CUBE + "colour = 'red'", "object 'cube': unknown key 'colour'.*box, tray"),
        (CUBE + "color = 'mauve'", "choose from: red"),
        (CUBE + "mass = nan", "object 'cube': .*`mass`"),
        (CUBE + "mass = 1\nfixed = true", "takes no mass"),
        (CUBE + "hinge = {axis = [0, 0, 1], limits = [0, 1]}", "key of hinge: 'limits'.*axis, range"),
        (CUBE + "hinge = {axis = [0, 0, 1], range = [1, 2]}", "must rise and take in 0"),
        (CUBE + "slide = {axis = [0, 0, 0], range = [0, 1]}", "no direction"),
        (CUBE + "parent = 'cube'\nposition = [0, 0]", "must come before it"),
        (CUBE + "collides = false\nmass = 1", "takes no mass"),
        (CUBE.replace("[[object]]", "[object]"), "double brackets"),
        (CUBE + "[[goal]]\nobject = 'cube'\njoint_position = [0, 1]", "goal for 'cube': .*no hinge"),
        (CUBE + "[[goal]]\nobject = 'cube'\nupright = true\nwithin = 0.1", "within goes with on"),
        (CUBE + "[[camera]]\nname = '../x'\nposition = [0, 0, 1]\nlook_at = [1, 0, 0]", "camera '../x'"),
        (CUBE + "sphere = 0.1", "exactly one of"),
        (CUBE.replace("0.04,", "40,"), "<= 5.0 - at `box"),
        (CUBE.replace("cube", "table"), "'table' is taken"),
        (CUBE + CUBE[10:] * 50, "length <= 50"),
        (CUBE + "[[goal]]\nobject = 'cube'", "one or more of: on, inside"),
        (CUBE + "[[goal]]\nobject = 'cube'\non = 'cube'", "choose from: table"),
        (SCENE.replace("scale = 0.001", ""), "needs scale = 0.001"),
        (SCENE.replace("pavé.stl", "lost.stl"), "there is no file .*lost.stl"),
        (SCENE.replace("pavé.stl", "part.step"), "choose from: .glb"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_bad_file_is_refused_with_its_cause(written, text, message):
    with pytest.raises(PyruaError, match=f"cannot use the scene file .*desk.toml: .*{message}"):
        load_scene(written(text))


def test_a_broken_mesh_is_named(written, tmp_path):
    (tmp_path / "my meshes/pavé.stl").write_text("not a mesh")
    with pytest.raises(PyruaError, match=r"pavé\.stl holds no triangles"):
        load_scene(written(SCENE))


def test_the_manual_s_scene_can_be_done(puppet, written):
    page = (Path(__file__).parents[2] / "docs/scenes.md").read_text(encoding="utf-8")
    robot = puppet(task=load_scene(written(page.split("```toml\n")[1].split("```")[0])), sensors="ideal")
    robot.pick("can")
    robot.carry("can", robot["bin"].position + np.array([0, 0, 0.016]))
    robot.release()
    assert robot.sim.verdict().success


def test_the_manual_s_knob_and_judge_load(puppet, written, tmp_path):
    page = (Path(__file__).parents[2] / "docs/scenes.md").read_text(encoding="utf-8")
    _, can, knob = (block.split("```")[0] for block in page.split("```toml\n"))
    assert "the knob is at 0.000 rad" in puppet(task=load_scene(written(knob))).sim.verdict().reason
    (tmp_path / "judge.py").write_text(page.split("```python\n")[1].split("```")[0])
    robot = puppet(task=load_scene(written('judge = "judge.py"\n' + can)))
    assert robot.sim.verdict().reason.endswith("; the can is on the right")
