"""Objects behave as real ones do, in both engines."""

import json
import math

import numpy as np
import pytest
from attrs import evolve

from pyrua import Mesh, Pose, PyruaError, Shape, Verdict, Visual
from pyrua.body.meshes import Lathe
from pyrua.sim import things
from pyrua.sim.inertia import mass_properties
from pyrua.sim.layout import Layout
from pyrua.sim.scene import Item, Mount, Solid
from pyrua.sim.task import Task

RED = things.COLORS["red"]
BOWL = Lathe(((0.03, 0), (0.055, 0.02), (0.07, 0.055)), wall=0.004)
MUG = Lathe(((0.04, 0), (0.04, 0.085)), wall=0.005)


def task_of(*items):
    """Items whose pose is the identity stand in the middle of the table."""

    def generate(rng, body, cell):
        layout = Layout(rng, body, cell)
        layout.items += [layout.standing(each, 0.42, 0, 0) if each.pose == Pose() else each for each in items]
        return layout.scene()

    return Task("test", "", generate, lambda states: Verdict(False, ""))


def ball(diameter, **settings):
    return Item("ball", (Visual(Shape("capsule", (diameter, diameter, 0)), RED),), mass=0.03, **settings)


def scan(folder, name):
    mass = json.loads((folder / "objects.json").read_text())[name]["mass_kg"] or 0.2
    return Item(name, (Solid(Mesh(str(folder / name / "model.obj"))),), mass=mass)


def drift(robot, name, seconds):
    before = robot[name].vertices
    robot.wait(seconds)
    return np.linalg.norm(robot[name].vertices - before, axis=1).max()


def test_inertia_agrees_with_the_formulas():
    volume, center, inertia = mass_properties([Shape("box", (0.1, 0.2, 0.3), Pose((1, 2, 3)))])
    assert (volume, *center) == pytest.approx((0.006, 1, 2, 3))
    assert inertia == pytest.approx(np.diag([0.13, 0.10, 0.05]) / 12, abs=1e-9)
    volume, center, inertia = mass_properties([Lathe(((0.05, 0), (0.05, 1.0)), wall=0.001)])
    assert center[2] == pytest.approx(0.49, abs=0.01)
    assert inertia[2, 2] == pytest.approx(0.0495**2, rel=0.03)


def test_a_lying_can_and_a_ball_stay(either):
    lying = Shape("cylinder", (0.066, 0.066, 0.12), Pose.from_rpy((0, 0, 0), (math.pi / 2, 0, 0)))
    for item in Item("can", (Visual(lying, RED),), mass=0.35), ball(0.06):
        assert drift(either(task=task_of(item)), item.name, 10) < 0.001


@pytest.mark.parametrize("name", ["mug", "large_marker"])
def test_a_scan_stays(either, reference_data, name):
    assert drift(either(task=task_of(scan(reference_data / "objects", name))), name, 10) < 0.001


@pytest.mark.acceptance
def test_every_scan_stays(either, reference_data):
    folder = reference_data / "objects"
    names = json.loads((folder / "objects.json").read_text())
    drifts = {name: drift(either(task=task_of(scan(folder, name))), name, 10) for name in names}
    print(f"the largest drift is {1000 * max(drifts.values()):.3f} mm")
    assert {name: value for name, value in drifts.items() if value >= 0.001} == {}


def lift_by_rim(robot, name, radius):
    x, y, _ = robot[name].vertices[robot[name].vertices[:, 1].argmin()]
    top = robot[name].vertices[:, 2].max()
    robot.open(0.035)
    robot.move((x, y + radius, top + 0.06), 0)
    robot.shift(0, 0, -0.07)
    robot.open(0.0)
    robot.shift(0, 0, 0.15, speed=0.1)


@pytest.mark.parametrize("scanned", [False, True])
def test_a_ball_rests_inside_a_bowl_that_is_carried(either, request, scanned):
    bowl = Item("bowl", (Solid(BOWL, RED),), mass=0.15)
    if scanned:
        bowl = scan(request.getfixturevalue("reference_data") / "objects", "bowl")
    robot = either(task=task_of(bowl, ball(0.03, pose=Pose((0.42, 0, 0.03)))))
    assert robot["ball"].touches == {"bowl"}
    assert robot["ball"].position[2] < 0.025
    lift_by_rim(robot, "bowl", 0.008)
    robot.shift(0, 0.1, 0, speed=0.1)
    robot.wait(2)
    assert robot["ball"].touches == {"bowl"}
    assert robot["bowl"].touches == {"ball"}


@pytest.mark.parametrize("scanned", [False, True])
def test_a_mug_is_lifted_by_its_rim(either, request, scanned):
    mug = Item("mug", (Solid(MUG, RED),), mass=0.3)
    if scanned:
        mug = scan(request.getfixturevalue("reference_data") / "objects", "mug")
    robot = either(task=task_of(mug))
    lift_by_rim(robot, "mug", 0.004)
    robot.wait(2)
    assert robot["mug"].vertices[:, 2].min() > 0.07
    assert robot.sim.observe().positions[-1] < 0.015


@pytest.mark.parametrize("name", ["xarm6", "franka"])
@pytest.mark.parametrize("mass", [0.005, 1.0])
def test_a_grip_holds_light_and_heavy_things(either, name, mass):
    robot = either(name, task=task_of(evolve(things.block("cube", (0.03, 0.03, 0.03), "red"), mass=mass)))
    robot.pick("cube")
    robot.wait(0.5)
    assert robot["cube"].position[2] > 0.11
    assert robot.sim.observe().positions[-1] == pytest.approx(0.03, abs=0.0015)
    assert drift(robot, "cube", 10) < 0.001


@pytest.mark.parametrize("friction", [0.2, 0.6])
@pytest.mark.parametrize("degrees", [-1.5, 1.5])
def test_a_block_slides_at_the_angle_that_its_friction_predicts(either, friction, degrees):
    slope = math.atan(friction) + math.radians(degrees)
    ramp = Item("ramp", (things.box((0.3, 0.2, 0.02), RED),), Pose.from_rpy((0.5, 0.3, 0.15), (0, slope, 0)))
    start = np.add(ramp.pose.position, 0.02 * np.array([math.sin(slope), 0, math.cos(slope)]))
    block = things.block("block", (0.06, 0.06, 0.02), "blue")
    block = evolve(block, pose=evolve(ramp.pose, position=tuple(start)), friction=friction)
    slid = math.dist(either(task=task_of(ramp, block))["block"].position, start)
    assert slid > 0.1 if degrees > 0 else slid < 0.001


def test_a_table_is_hard_and_the_servos_give(either):
    robot = either(task=task_of(evolve(things.block("cube", (0.03, 0.03, 0.03), "red"), mass=20.0)))
    assert robot["cube"].vertices[:, 2].min() == pytest.approx(0, abs=2e-4)
    robot = either(task=task_of(things.block("cube", (0.03, 0.03, 0.03), "red")))
    robot.pick("cube")
    robot.shift(0, 0, -0.103, speed=0.05)
    robot.wait(0.3)
    assert robot["cube"].vertices[:, 2].min() == pytest.approx(0, abs=5e-4)
    assert 10 < sum(c.force for c in robot.sim.world.engine.contacts("cube") if c.other == "table") < 45


def test_an_episode_starts_at_rest(either):
    tilted = Pose.from_rpy((0.42, 0, 0.05), (0.3, 0, 0))
    robot = either(task=task_of(evolve(things.block("cube", (0.04, 0.04, 0.04), "red"), pose=tilted)))
    assert robot["cube"].touches == {"table"}
    assert drift(robot, "cube", 1) < 1e-4


def test_an_overlap_at_the_start_is_refused_by_name(either):
    cube = things.block("cube", (0.04, 0.04, 0.04), "red")
    with pytest.raises(PyruaError, match=r"the (cube|ball) starts \d+ mm inside the (ball|cube)"):
        either(task=task_of(cube, ball(0.03, pose=Pose((0.44, 0, 0.02)))))


def test_a_lid_that_is_hinged_on_a_free_box_falls_shut(either):
    box = evolve(things.block("box", (0.1, 0.1, 0.04), "red"), pose=Pose((0.42, 0, 0.02)))
    hinge = Mount("revolute", (0, 1, 0), travel=0.5, friction=0.0, parent="box")
    leaf = things.box((0.1, 0.1, 0.004), RED, (0.05, 0, 0))
    lid = Item("lid", (leaf,), Pose.from_rpy((0.37, 0, 0.042), (0, -0.5, 0)), mass=0.05, mount=hinge)
    robot = either(task=task_of(box, lid))
    assert robot["lid"].travel == pytest.approx(0.5, abs=0.05)
    assert robot["lid"].vertices[:, 2].max() == pytest.approx(0.044, abs=0.003)


def test_an_unknown_engine_is_refused_with_the_choices(puppet):
    with pytest.raises(ValueError, match="mujoco, pybullet"):
        puppet(engine="ode")
