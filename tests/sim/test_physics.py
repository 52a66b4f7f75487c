import pickle

import numpy as np
import pytest
from attrs import evolve

from pyrua import Area, CommandSpace, PyruaError, get_adapter
from pyrua.specs import Mimic


def episode(robot):
    robot.pick("brick")
    seen = robot.sim.observe(["left", "wrist"])
    pictures = [(image.rgb.tobytes(), image.depth.tobytes()) for image in seen.images.values()]
    return seen, robot.sim.world.poses(), pictures


def test_the_same_seed_and_commands_give_the_same_episode(either):
    first = episode(either(seed=3, sensors="realistic"))
    again = either(seed=4, sensors="realistic")
    assert episode(again)[1] != first[1]
    again.sim.reset(3)
    again.q = np.array(again.body.home)
    assert episode(again) == first


def test_looking_and_judging_change_nothing(either):
    quiet, watched = either(seed=3, sensors="realistic"), either(seed=3, sensors="realistic")
    watched.sim.verdict()
    assert watched.sim.observe(["left"]).images["left"].time == 0
    assert episode(watched) == episode(quiet)


def test_pictures_can_be_drawn_later_and_elsewhere(either):
    robot = either()
    late = pickle.dumps(robot.sim.observe(["left"]).images)
    prompt = robot.sim.observe(["left"]).images["left"]
    robot.pick("brick")
    assert np.array_equal(pickle.loads(late)["left"].rgb, prompt.rgb)


@pytest.mark.parametrize("name", ["xarm6", "franka"])
@pytest.mark.parametrize("seed", range(3))
def test_a_gripper_lifts_a_brick_and_reads_its_width(either, name, seed):
    robot = either(name, seed=seed, sensors="ideal")
    start = robot["brick"].position
    robot.pick("brick")
    robot.wait(2)
    seen = robot.sim.observe()
    assert robot["brick"].position - start == pytest.approx((0, 0, 0.1), abs=0.003)
    assert seen.positions[-1] == pytest.approx(0.031, abs=0.0015)
    assert seen.grasped == {"arm": True}


def test_a_brick_that_was_turned_in_the_hand_is_held_and_then_let_go(either):
    robot = either(seed=1)
    robot.pick("brick")
    lifted = robot["brick"].position
    for angle in robot.q[5] - np.sign(robot.q[5]) * np.linspace(0, 2.8, 100):
        robot.set(0.02, joint6=angle)
    assert robot["brick"].position == pytest.approx(lifted, abs=0.002)
    robot.open(0.06)
    assert robot.sim.observe().positions[-1] == pytest.approx(0.06, abs=0.001)
    assert robot["brick"].touches == {"table"}


def test_fingers_do_not_sink_through_something_very_light(either):
    task = get_adapter("xarm6").task("brick-in-tray")

    def light(*arguments):
        scene = task.generate(*arguments)
        return evolve(scene, items=tuple(evolve(item, mass=item.mass / 50) for item in scene.items))

    robot = either(task=evolve(task, generate=light))
    robot.pick("brick")
    assert robot.sim.observe().positions[-1] == pytest.approx(0.031, abs=0.0015)


def test_efforts_carry_the_arm_from_the_first_moment(either):
    robot = either(sensors="ideal")
    first = robot.sim.observe().efforts
    robot.wait(0.2)
    steps = robot.q + 1e-6 * np.eye(len(robot.q))[:6]
    moments = np.array([link.mass * np.append(link.center_of_mass.position, 1) for link in robot.body.links])
    energies = 9.81 * (robot.kinematics.link_poses(np.vstack([robot.q, steps]))[:, :, 2] * moments).sum(
        (1, 2)
    )
    assert first[:6] == pytest.approx((energies[1:] - energies[0]) / 1e-6, rel=0.05, abs=0.01)
    assert robot.sim.observe().efforts == pytest.approx(first, abs=0.2)


def test_only_friction_holds_a_brick(either):
    task = get_adapter("xarm6").task("brick-in-tray")

    def slippery(*arguments):
        scene = task.generate(*arguments)
        return evolve(scene, items=tuple(evolve(item, friction=0.001) for item in scene.items))

    robot = either(task=evolve(task, generate=slippery))
    robot.pick("brick")
    assert robot["brick"].touches == {"table"}


def test_a_brick_falls_when_the_fingers_open(either):
    robot = either(sensors="ideal")
    robot.pick("brick")
    robot.open(0.06)
    assert not robot["brick"].touched
    assert robot["brick"].vertices[:, 2].min() < 0.001
    assert robot.sim.observe().grasped == {"arm": False}


@pytest.mark.parametrize("name", ["xarm6", "franka", "x5", "r1pro"])
def test_a_robot_holds_its_home_pose(either, name):
    robot = either(name)
    robot.wait(1)
    joints = robot.body.space.indices([joint for arm in robot.body.arms for joint in arm.joints])
    assert np.array(robot.sim.observe().positions)[joints] == pytest.approx(robot.q[joints], abs=1e-4)


def test_a_base_drives_in_its_own_frame_and_a_table_stops_it(either):
    robot = either("r1pro", sensors="ideal")
    robot.set(base_vx=-0.5)
    robot.set(base_vx=0, base_yaw_rate=0.5)
    robot.set(base_vy=0.2, base_yaw_rate=0)
    wanted = -0.5 - 0.2 * np.sin(0.5), 0.2 * np.cos(0.5), 0.5
    assert robot.sim.observe().positions[:3] == pytest.approx(wanted, abs=0.06)
    robot.sim.reset(0)
    robot.set(4, base_vx=0.25, base_vy=0)
    assert robot.sim.observe().positions[0] < 0.5


def test_a_joint_that_mimics_another_follows_it(either):
    body = get_adapter("xarm6").body
    joints = [evolve(j, mimic=Mimic("joint1", -2.0, 0.1)) if j.name == "joint4" else j for j in body.joints]
    kept = [index for index, name in enumerate(body.space.names) if name != "joint4"]
    geared = evolve(
        body,
        joints=tuple(joints),
        space=CommandSpace(tuple(body.space.channels[index] for index in kept)),
        home=tuple(body.home[index] for index in kept),
        arms=(evolve(body.arm(), joints=tuple(j for j in body.arm().joints if j != "joint4")),),
    )
    robot = either(body=geared)
    robot.set(joint1=0.3)
    world = robot.sim.world
    measured = dict(zip(world.drives.model.joints, world.drives.joints, strict=True))
    assert (measured["joint1"], measured["joint4"]) == pytest.approx((0.3, -0.5), abs=0.005)


def test_a_raised_work_area_has_a_table_of_its_own(either):
    cell = evolve(get_adapter("xarm6").cell, work_area=Area((0.5, 0, 0.15), (0.3, 0.4)))
    robot = either(cell=cell)
    robot.wait(0.5)
    assert robot["table"].vertices[:, 0].min() > 0.25
    assert robot["floor"].vertices[:, 2].max() == pytest.approx(cell.table_z)
    assert robot["brick"].vertices[:, 2].min() == pytest.approx(0.15, abs=0.001)


def test_a_closed_simulator_says_so_and_closes_again(either):
    sim = either().sim
    sim.close()
    sim.close()
    with pytest.raises(PyruaError, match="not connected"):
        sim.observe()
