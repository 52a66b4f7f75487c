"""The grasp sampler, on shapes whose right grips are known."""

from functools import cache

import numpy as np
import pytest

from pyrua.motion.kinematics import Kinematics
from pyrua.motion.transforms import apply, inverse
from pyrua.registry import get_adapter
from pyrua.results import Box
from pyrua.vision.grasps import LEAST_ROOM, Jaws, box_points
from pyrua.vision.grasps.brims import brim_grasps
from pyrua.vision.grasps.orientations import rounds, rounds_along
from pyrua.vision.grasps.sampler import Request, sample
from pyrua.vision.grasps.shape import Surface, complete

ROBOTS = ["xarm6", "franka", "x5", "r1pro"]
FORWARD = np.array([1.0, 0.0, 0.0])
NOTHING = np.zeros((0, 3))
BRICK = Box((0.4, 0, 0.0155), (0.061, 0.031, 0.031))


@cache
def jaws_of(robot):
    body = get_adapter(robot).body
    return Jaws(Kinematics(body), body.arms[0], body.arms[0].hand)


def lathe(*profile):
    """A noisy surface of revolution about (0.4, 0), through (radius, height) corners."""
    steps = np.linspace(0, len(profile) - 1, 60 * len(profile))
    radii, heights = (np.interp(steps, range(len(profile)), each) for each in np.transpose(profile))
    rng = np.random.default_rng(0)
    angles = rng.uniform(0, 2 * np.pi, (150, len(steps)))
    points = np.stack([0.4 + radii * np.cos(angles), radii * np.sin(angles), heights + 0 * angles], axis=-1)
    box = Box((0.4, 0, heights.max() / 2), (2 * radii.max(), 2 * radii.max(), heights.max()))
    return Surface(box, (points + rng.normal(0, 0.0005, points.shape)).reshape(-1, 3)[::5], False)


def hammer():
    handle, head = Box((0.4, 0, 0.012), (0.26, 0.024, 0.024)), Box((0.55, 0, 0.015), (0.04, 0.12, 0.03))
    points = np.vstack([box_points(handle, 0.003), box_points(head, 0.003)])
    return Surface(Box((0.42, 0, 0.015), (0.3, 0.12, 0.03)), points, False)


def grasps(jaws, request, turns=None):
    turns = turns or rounds(request.surface.box.yaw, request.surface.square, FORWARD)
    return [each for some in turns for each in next(sample(jaws, request, some))]


def best(found):
    grips = min(found, key=lambda each: each.costs.min())
    index = grips.costs.argmin()
    return grips.poses[index], grips.widths[index]


@pytest.mark.parametrize("robot", ROBOTS)
def test_no_grip_sweeps_a_finger_through_a_neighbour(robot):
    jaws, rng, count = jaws_of(robot), np.random.default_rng(0), 0
    for _ in range(3):
        brick = Box(BRICK.center, BRICK.size, rng.uniform(-1.5, 1.5))
        points = box_points(Box((0.4, rng.uniform(0.045, 0.06), 0.015), (0.16, 0.004, 0.03)), 0.004)
        for grips in grasps(jaws, Request(Surface.of_box(brick), points)):
            for pose, width in zip(grips.poses[::7], grips.widths[::7], strict=True):
                count += 1
                for opening in np.linspace(width, grips.opening, 4):
                    solids = jaws.solids(opening)
                    assert solids[:, None].distance(apply(inverse(pose), points)).min() > LEAST_ROOM / 2
                    assert jaws.lowest(pose[None], opening) > 0
    assert count > 10


def test_a_wall_beside_the_long_side_turns_the_grip_and_a_snug_pen_leaves_none():
    jaws, brick = jaws_of("xarm6"), Surface.of_box(BRICK)
    wall = box_points(Box((0.4, 0.028, 0.015), (0.16, 0.004, 0.03)), 0.004)
    pose, width = best(grasps(jaws, Request(brick, NOTHING)))
    assert width == pytest.approx(0.031) and np.allclose(pose[:2, 3], (0.4, 0), atol=1e-4)
    assert best(grasps(jaws, Request(brick, wall)))[1] == pytest.approx(0.061)
    pen = box_points(Box((0.4, 0, 0.025), (0.071, 0.041, 0.05)), 0.004, hollow=True)
    assert not grasps(jaws, Request(brick, pen))


@pytest.mark.parametrize("robot", ROBOTS)
def test_a_bowl_is_taken_by_its_rim_with_the_jaws_across_the_wall(robot):
    pose, width = best(
        grasps(jaws_of(robot), Request(lathe((0, 0.003), (0.05, 0.003), (0.08, 0.06)), NOTHING))
    )
    radial = pose[:2, 3] - (0.4, 0)
    assert width < 0.025 and 0.06 < np.linalg.norm(radial) < 0.085
    assert abs(pose[:2, 1] @ radial) / np.linalg.norm(radial) > 0.9


def test_a_wide_bottle_is_taken_by_its_neck_and_a_wide_can_not_at_all():
    jaws = jaws_of("franka")
    bottle = lathe((0.055, 0), (0.055, 0.15), (0.015, 0.18), (0.015, 0.22), (0, 0.22))
    pose, width = best(grasps(jaws, Request(bottle, NOTHING)))
    assert width == pytest.approx(0.03, abs=0.005) and np.allclose(pose[:2, 3], (0.4, 0), atol=0.005)
    can = Request(lathe((0.052, 0), (0.052, 0.14), (0, 0.14)), NOTHING)
    assert not grasps(jaws, can)


def test_a_can_that_is_seen_only_from_above_has_no_grip_on_its_corner():
    for seed in range(8):
        top = lathe((0.052, 0.14), (0, 0.138)).points
        top = top[np.random.default_rng(seed).random(len(top)) < 0.5]
        can = complete(Box((0.4, 0, 0.07), (0.104, 0.104, 0.14), 0.2 * seed), top, [])
        assert not grasps(jaws_of("franka"), Request(can, NOTHING))


def test_a_can_as_wide_as_the_hand_has_no_grip_though_its_edge_gave_no_depth():
    seen = lathe((0.037, 0), (0.037, 0.03), (0, 0.03))
    assert grasps(jaws_of("xarm6"), Request(seen, NOTHING))
    can = Surface(Box((0.4, 0, 0.015), (0.086, 0.086, 0.03)), seen.points, False)
    assert not grasps(jaws_of("xarm6"), Request(can, NOTHING))


def test_a_wide_plate_is_taken_by_its_brim_only_at_a_point_given():
    plate = lathe((0, 0.003), (0.095, 0.003), (0.11, 0.024), (0.13, 0.027))
    assert not grasps(jaws_of("franka"), Request(plate, NOTHING))
    assert grasps(jaws_of("franka"), Request(plate, NOTHING, np.array([0.28, 0, 0.026])))


def test_a_saucer_is_wedged_up_by_its_brim_and_a_solid_disc_is_not():
    jaws = jaws_of("franka")
    saucer = lathe((0, 0.005), (0.045, 0.006), (0.07, 0.019))
    (grips,) = brim_grasps(jaws, Request(saucer, NOTHING))
    outward = grips.poses[:, :2, 3] - (0.4, 0)
    assert grips.hinged and np.allclose(np.linalg.norm(outward, axis=1), 0.06, atol=0.006)
    assert ((grips.poses[:, :2, 2] * outward).sum(axis=1) < 0).all()
    assert not brim_grasps(jaws, Request(lathe((0.07, 0), (0.07, 0.019), (0, 0.019)), NOTHING))


def test_closed_fingers_stay_above_the_limit_though_the_floor_is_seen_below_it():
    jaws = jaws_of("xarm6")
    found = grasps(jaws, Request(Surface.of_box(BRICK), NOTHING, limit=0.012))
    assert found and min(jaws.lowest(grips.poses, 0.0).min() for grips in found) > 0.012 - 1e-6


def test_the_jaws_go_askew_where_the_palm_would_meet_a_neighbour():
    jaws = jaws_of("franka")
    carton = Surface.of_box(Box((0.4, 0, 0.009), (0.08, 0.04, 0.018)))
    jar = box_points(Box((0.4, 0.1, 0.1), (0.04, 0.04, 0.2)))
    from_above = [
        turns for turns in rounds(0.0, True, FORWARD) if max(turn[2, 2] for turn, _ in turns) < -0.9
    ]
    assert not grasps(jaws, Request(carton, jar), from_above[:1])
    assert grasps(jaws, Request(carton, jar), from_above)


def test_a_hammer_is_taken_near_its_balance_or_at_the_point_given_and_elsewhere_after_a_miss():
    jaws, surface = jaws_of("xarm6"), hammer()
    pose, width = best(grasps(jaws, Request(surface, NOTHING)))
    assert width == pytest.approx(0.024, abs=0.002) and abs(pose[0, 3] - surface.balance[0]) < 0.01
    at_end = best(grasps(jaws, Request(surface, NOTHING, np.array([0.3, 0.005, 0.024]))))[0]
    assert np.allclose(at_end[:2, 3], (0.3, 0), atol=0.005)
    again = best(grasps(jaws, Request(surface, NOTHING, failed=pose[None])))[0]
    assert not np.allclose(again, pose, atol=0.02)


def test_under_a_roof_the_hand_comes_from_the_side_and_an_approach_is_kept_to():
    jaws, can = jaws_of("xarm6"), lathe((0.03, 0), (0.03, 0.12), (0, 0.12))
    roof = box_points(Box((0.42, 0, 0.2), (0.2, 0.4, 0.01)))
    assert abs(best(grasps(jaws, Request(can, roof)))[0][2, 2]) < 0.6
    sideways = np.array([0.0, 1.0, 0.0])
    pose, _ = best(grasps(jaws, Request(can, NOTHING), rounds_along(sideways, 0.0)))
    assert np.allclose(pose[:3, 2], sideways)


def test_the_hidden_half_of_a_round_thing_is_mirrored_and_a_brick_becomes_its_box():
    can = lathe((0.03, 0), (0.03, 0.1), (0, 0.1))
    whole = complete(can.box, can.points[can.points[:, 0] > 0.4], [])
    assert not whole.square and np.allclose(whole.balance[:2], (0.4, 0), atol=0.002)
    seen = box_points(BRICK, 0.003)
    assert complete(BRICK, seen[seen[:, 2] > 0.02], []).square
