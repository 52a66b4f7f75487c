import math

import numpy as np
import pytest

from pyrua.body.render import render
from pyrua.motion.transforms import angle_between, apply, to_matrix
from pyrua.sim import sensors


def picture(robot, camera="left"):
    return robot.sim.observe([camera]).images[camera]


def measured(depth, valid=1.0):
    depth = np.full((480, 640), depth, np.float32)
    return sensors.STRUCTURED_LIGHT.measure(depth, np.full_like(depth, valid), np.random.default_rng(0))


def test_depth_noise_grows_with_the_square_of_range_and_has_no_bias():
    assert measured(2.0).std() == pytest.approx(4 * measured(1.0).std(), rel=0.02)
    assert measured(2.0).mean() == pytest.approx(2.0, abs=0.001)


def test_nothing_nearer_than_15_cm_is_measured():
    assert not measured(0.14).any()
    assert measured(0.16).all()


def test_depth_has_holes_on_poor_surfaces_and_at_edges():
    assert (measured(0.5, valid=0.4) > 0).mean() == pytest.approx(0.4, abs=0.03)
    valid = measured(np.where(np.arange(640) < 320, 0.5, 0.6)) > 0
    assert valid[:, 319:321].mean() < 0.85
    assert valid[:, :280].all()


def test_some_things_give_as_little_as_40_percent_of_their_depth(puppet):
    config = puppet().sim.config
    scenes = [config.task.generate(np.random.default_rng(s), config.body, config.cell) for s in range(40)]
    assert 0.4 <= min(item.depth_valid for scene in scenes for item in scene.items) < 0.45


def test_calibration_is_off_by_2_mm_and_half_a_degree():
    error = sensors.calibration_error(np.random.default_rng(0))
    assert np.linalg.norm(error[:3, 3]) == pytest.approx(0.002)
    assert math.degrees(angle_between(error, np.eye(4))) == pytest.approx(0.5)


def table_heights(robot):
    """The heights that the left camera measures where it sees the bare table."""
    camera, depth = robot.cameras["left"], picture(robot).depth
    v, u = np.nonzero(depth)
    rays = np.column_stack([(np.column_stack([u, v]) - camera.center) / camera.focal, np.ones(len(u))])
    heights = apply(to_matrix(camera.pose), rays * depth[v, u, None])[:, 2]
    return heights[np.abs(heights) < 0.014]


def test_ideal_depth_is_exact_and_realistic_depth_is_not(puppet):
    assert np.median(np.abs(table_heights(puppet(sensors="ideal")))) < 1e-5
    assert 0.0005 < np.median(np.abs(table_heights(puppet()))) < 0.012


def test_light_and_surroundings_vary_with_the_seed(puppet):
    def spread(kind):
        floors = [picture(puppet("r1pro", seed=seed, sensors=kind), "head").rgb[:20] for seed in range(4)]
        return np.ptp(np.mean(floors, axis=(1, 2)), axis=0).max()

    assert spread("ideal") == 0
    assert spread("realistic") > 30


def test_the_table_is_up_to_5_mm_from_where_the_cell_says(puppet):
    def tops(kind):
        return [puppet(seed=seed, sensors=kind)["table"].vertices[:, 2].max() for seed in range(6)]

    assert tops("ideal") == pytest.approx([0] * 6)
    assert 0.004 < np.ptp(tops("realistic")) <= 0.01


@pytest.mark.parametrize(("kind", "lag", "noise"), [("ideal", 0, 0), ("realistic", 0.02, 0.1)])
def test_servos_lag_and_efforts_are_noisy(puppet, kind, lag, noise):
    robot = puppet(sensors=kind)
    efforts = []
    for _ in range(100):
        robot.set(0.02, joint1=robot.q[0] + 0.002)
        efforts.append(robot.sim.observe().efforts[0])
    assert (robot.q[0] - robot.sim.observe().positions[0]) / 0.1 == pytest.approx(lag, rel=0.5, abs=0.001)
    assert np.std(efforts[40:]) == pytest.approx(noise, abs=0.025)


def test_rgb_sensors_give_no_depth(puppet):
    robot = puppet(sensors="rgb")
    assert all(picture(robot, camera).depth is None for camera in robot.cameras)
    assert picture(robot).rgb.shape == (480, 640, 3)


def test_a_realistic_hand_has_no_grasp_flag(puppet):
    robot = puppet()
    robot.pick("brick")
    assert robot["brick"].touched
    assert robot.sim.observe().grasped == {"arm": None}


@pytest.mark.parametrize(("kind", "least", "most"), [("ideal", 0, 1e-4), ("realistic", 0.005, 0.1)])
def test_odometry_drifts(puppet, kind, least, most):
    robot = puppet("r1pro", sensors=kind)
    robot.set(6, base_vx=-0.5)
    assert least <= math.dist(robot.sim.observe().positions[:2], robot.sim.world.drives.positions[:2]) < most


def test_the_depth_fault_moves_one_camera_by_20_cm(puppet):
    sound, faulty = puppet(), puppet(fault="depth-offset")
    truth = picture(sound).depth
    assert np.allclose(picture(faulty).depth, np.where(truth > 0, truth + 0.2, 0))
    assert np.array_equal(picture(faulty, "right").depth, picture(sound, "right").depth)


def test_a_frozen_camera_repeats_its_first_picture(puppet):
    robot = puppet(fault="frozen:wrist")
    wrist, left = picture(robot, "wrist"), picture(robot)
    robot.set(joint1=0.4)
    assert np.array_equal(picture(robot, "wrist").rgb, wrist.rgb)
    assert not np.array_equal(picture(robot).rgb, left.rgb)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"sensors": "lidar"}, "realistic, ideal, rgb"),
        ({"fault": "smoke"}, "depth-offset, frozen"),
        ({"fault": "frozen:top"}, "left, right, wrist"),
        ({"fault": "depth-offset", "sensors": "rgb"}, "no camera to strike"),
        ({"seed": -1}, "count from 0"),
    ],
)
def test_a_bad_setting_is_refused_with_the_choices(puppet, settings, message):
    with pytest.raises(ValueError, match=message):
        puppet(**settings)


def test_a_camera_does_not_see_its_own_housing(puppet):
    robot = puppet("r1pro", sensors="ideal")
    for name, camera in robot.cameras.items():
        parts, view = robot.sim.renderer.stage(camera, robot.sim.snapshot())
        assert camera.hides
        assert (np.abs(picture(robot, name).depth - render(parts, camera, view).depth) < 1e-4).mean() > 0.999
