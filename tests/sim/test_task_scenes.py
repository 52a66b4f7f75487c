"""The scenes and judges of the tasks with household objects and with contact."""

import json
import math

import numpy as np
import pytest
import trimesh
from attrs import evolve

from pyrua import PyruaError, get_adapter
from pyrua.motion.transforms import rotation, transform
from pyrua.sim.scans import Scan
from pyrua.sim.tasks.clutter import gaps, outline
from pyrua.sim.tasks.household import KINDS


def loose(task, seed, robot="xarm6"):
    adapter = get_adapter(robot)
    scene = adapter.task(task).lay_out(np.random.default_rng(seed), adapter.body, adapter.cell)
    return [item for item in scene.items if item.mass]


def judged(robot, name, **changes):
    return robot.sim.config.task.judge(robot.sim.world.states() | {name: evolve(robot[name], **changes)})


@pytest.fixture
def objects(tmp_path):
    """Three boxes, in a folder each."""
    for index, name in enumerate(["bin", "soap", "tea"]):
        (tmp_path / name).mkdir()
        trimesh.creation.box((0.05, 0.03, 0.03 + index / 100)).export(tmp_path / name / "model.obj")
    (tmp_path / "objects.json").write_text(json.dumps({"tea": {"mass_kg": 0.2, "set": "ours"}}))
    return tmp_path


def test_pick_anything_has_every_kind_of_object():
    assert {item.name for seed in range(50) for item in loose("pick-anything", seed)} == set(KINDS)


@pytest.mark.parametrize("robot", ["xarm6", "x5"])
def test_clear_table_has_five_to_eight_objects_of_which_some_touch(robot):
    scenes = [[outline(item) for item in loose("clear-table", seed, robot)] for seed in range(16)]
    assert {len(scene) for scene in scenes} == {5, 6, 7, 8}
    nearest = [min(gaps(a, b).max() for i, a in enumerate(scene) for b in scene[:i]) for scene in scenes]
    assert min(nearest) > 0 and max(nearest) < 0.001


def test_seeds_go_through_the_user_s_objects_in_turn(puppet, objects):
    robots = [puppet(task="pick-anything", seed=seed, objects=objects) for seed in range(3, 6)]
    names = [robot.sim.verdict().reason.split(" is not")[0] for robot in robots]
    assert names == ["the bin object", "the soap", "the tea"]
    assert (robots[1]["soap"].item.mass, robots[2]["tea"].item.mass) == pytest.approx((0.036, 0.2))
    assert "the tea 2 is not" in puppet(task="clear-table", seed=2, objects=objects).sim.verdict().reason


def test_a_bad_folder_of_objects_is_refused(puppet, objects):
    with pytest.raises(ValueError, match="takes no --objects"):
        puppet(objects=objects)
    with pytest.raises(PyruaError, match="does not exist"):
        puppet(task="pick-anything", objects=objects / "lost")
    trimesh.creation.box((50, 30, 30)).export(objects / "soap/model.obj")
    with pytest.raises(PyruaError, match=r"soap/model.obj is 50 m across"):
        puppet(task="pick-anything", seed=1, objects=objects)
    (objects / "objects.json").write_text('{"tea": {"mass_kg": "200 g"}}')
    with pytest.raises(PyruaError, match=r"objects\.json.*mass_kg"):
        puppet(task="pick-anything", objects=objects)


def test_objects_count_once_they_are_in_the_bin_even_on_each_other(puppet, objects):
    robot = puppet(task="clear-table", seed=1, objects=objects, sensors="ideal")
    states = robot.sim.world.states()
    names = [name for name, state in states.items() if state.item.mass]
    x, y, _ = states["bin"].position
    for level, (name, under) in enumerate(zip(names, ["bin", names[0]] * 4, strict=False)):
        pose = transform((x, y, 0.035 + 0.04 * (level % 2)))
        states[name] = evolve(states[name], pose=pose, touches=frozenset({under}))
    judge = robot.sim.config.task.judge
    assert judge(states).success
    on_the_rim = evolve(states[names[1]], pose=transform((x, y, 0.115)), touches=frozenset({"bin"}))
    leaning = evolve(states[names[2]], touches=frozenset({"bin", "table"}))
    reason = judge(states | {names[1]: on_the_rim, names[2]: leaning}).reason
    assert reason.startswith(f"{len(names) - 2} of {len(names)} objects")
    assert f"the {names[1]} is not down inside" in reason and f"the {names[2]} leans out" in reason


def test_an_object_is_put_in_the_bin(puppet, objects):
    robot = puppet(task="pick-anything", seed=1, objects=objects, sensors="ideal")
    robot.pick("soap")
    robot.carry("soap", robot["bin"].position * (1, 1, 0) + (0, 0, 0.03))
    assert not robot.sim.verdict().success
    robot.release()
    assert robot.sim.verdict().reason == "the soap rests in the bin"


def test_the_package_must_stand_on_the_table(puppet):
    robot = puppet(task="shelf", sensors="ideal")
    (package,) = (state for state in robot.sim.world.states().values() if state.item.mass)
    assert package.touches == {"shelf"}
    down = transform((0.4, 0, package.item.vertices[:, 2].max()))
    for turn, done in (0, True), (math.pi, False):
        pose = down @ transform(turn=rotation((turn, 0, 0)))
        assert judged(robot, package.item.name, pose=pose, touches=frozenset({"table"})).success == done


def test_the_box_must_be_within_20_mm_of_the_mark(puppet):
    robot = puppet(task="push", sensors="ideal")
    for aside, done in (0.019, True), (0.021, False):
        place = robot["mark"].position * (1, 1, 0) + (aside, 0, robot["box"].position[2])
        assert judged(robot, "box", pose=transform(place)).success == done


@pytest.mark.parametrize(("aside", "done"), [(0.0003, True), (0.004, False)])
def test_the_peg_goes_in_only_if_it_is_in_line(puppet, aside, done):
    robot = puppet(task="peg-in-hole", sensors="ideal")
    robot.pick("peg")
    top = robot["socket"].vertices[:, 2].max()
    robot.carry("peg", np.array([*robot["socket"].position[:2], top + 0.041]) + np.array([aside, 0, 0]))
    robot.shift(0, 0, -0.004, speed=0.02)
    robot.release()
    assert robot.sim.verdict().success == done


@pytest.mark.parametrize(("degrees", "done"), [(90, True), (75, False), (-90, False)])
def test_the_knob_must_be_turned_a_quarter_clockwise(puppet, degrees, done):
    robot = puppet(task="turn-knob", sensors="ideal")
    grip = robot["knob"].center + np.array([0, 0, 0.006])
    robot.open(0.04)
    robot.move(np.add(grip, (0, 0, 0.06)), robot.heading("knob"))
    robot.move(grip)
    robot.open(0.0)
    for angle in robot.q[5] + np.linspace(0, math.radians(degrees), 80):
        robot.set(0.02, joint6=angle)
    robot.release()
    assert robot.sim.verdict().success == done


@pytest.mark.parametrize(("lean", "height"), [(0.0, 0.2), (0.3, 0.03)])
def test_a_tall_scan_is_laid_down_only_if_it_cannot_stand(tmp_path, lean, height):
    box = trimesh.creation.box((0.05, 0.03, 0.2), transform(turn=rotation((0, lean, 0))))
    box.export(tmp_path / "box.stl")
    assert np.ptp(Scan("box", tmp_path / "box.stl").item().vertices[:, 2]) == pytest.approx(height)
