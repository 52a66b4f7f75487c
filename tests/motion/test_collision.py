"""Gaps against PyBullet's, and the collider's short cuts against brute force."""

import copy
import itertools
from functools import cache

import numpy as np
import pybullet
import pytest
from attrs import evolve

from pyrua.motion.collision import NOTCH, RESOLUTION, Collider
from pyrua.motion.kinematics import Kinematics
from pyrua.motion.levers import CORNERS, joint_levers
from pyrua.motion.pairs import TABLE, freedoms
from pyrua.motion.solids import Solids, face_gap, gap
from pyrua.motion.transforms import unit
from pyrua.registry import get_adapter, registry
from pyrua.specs import Margin, Pose, Shape

ROBOTS = ["xarm6", "franka", "x5", "r1pro"]
POST = Shape("cylinder", (0.1, 0.1, 1.2), Pose((0.6, 0.0, 0.0)))


@cache
def collider(robot, variant=None, keep_outs=()):
    adapter = get_adapter(robot, variant)
    return Collider(Kinematics(adapter.body), evolve(adapter.cell, keep_outs=keep_outs))


def near_home(collider, rng, count, spread):
    kinematics = collider.kinematics
    q = kinematics.body.home + rng.normal(0, spread, (count, len(kinematics.lower)))
    return np.clip(q, kinematics.lower, kinematics.upper)


def random_shape(rng):
    kind, (x, y, z) = rng.choice(["box", "cylinder", "capsule"]), rng.uniform(0.02, 0.2, 3)
    pose = Pose(tuple(rng.normal(0, 0.08, 3)), tuple(unit(rng.normal(size=4))))
    return Shape(str(kind), (x, y if kind == "box" else x, z), pose)


def bullet_gap(a, b, client):
    def make(shape):
        kind = getattr(pybullet, f"GEOM_{shape.kind.upper()}")
        half = np.divide(shape.size, 2)
        sizes = {"halfExtents": half, "radius": half[0], "height": shape.size[2]}
        solid = pybullet.createCollisionShape(kind, **sizes, physicsClientId=client)
        body = pybullet.createMultiBody(
            0, solid, -1, shape.pose.position, shape.pose.quat_xyzw, physicsClientId=client
        )
        return body

    return min(point[8] for point in pybullet.getClosestPoints(make(a), make(b), 2, physicsClientId=client))


def test_gaps_agree_with_pybullet_and_never_err_high():
    rng, client = np.random.default_rng(0), pybullet.connect(pybullet.DIRECT)
    first, second = ([random_shape(rng) for _ in range(400)] for _ in range(2))
    expected = np.array([bullet_gap(a, b, client) for a, b in zip(first, second, strict=False)])
    pybullet.disconnect(client)
    errors = gap(Solids.of(first), Solids.of(second)) - expected
    near = np.abs(expected) < 0.02
    assert near.sum() > 50
    assert errors.max() < 0.001  # PyBullet's own error
    assert np.percentile(errors[near], 5) > -0.003
    assert (face_gap(Solids.of(first), Solids.of(second)) - expected).max() < 0.001


def test_every_home_pose_is_free():
    for name, info in registry().robots.items():
        for variant in (None, *info.variants):
            each = collider(name, variant)
            assert each.free(each.kinematics.body.home, 0.01).all(), (name, variant)


@pytest.mark.parametrize("variant", [None, "stock"])
def test_the_start_pose_of_behavior_is_free(variant):
    r1pro = collider("r1pro", variant)
    torso = dict(zip(r1pro.kinematics.body.torso, (1.025, -1.45, -0.47, 0.0), strict=False))
    assert r1pro.free(r1pro.kinematics.with_values(np.zeros(len(r1pro.kinematics.lower)), torso)).all()


@pytest.mark.parametrize("robot", ROBOTS)
def test_bounding_volumes_hide_no_contact(robot):
    each = collider(robot, keep_outs=(POST,))
    q = near_home(each, np.random.default_rng(0), 12, 0.8)
    exact, quick = each.gaps(q, within=np.inf), each.gaps(q)
    assert (exact < 0).any()
    assert np.array_equal(quick[quick < 0], exact[quick < 0])
    assert (quick[exact < -0.002] < 0).all()


@pytest.mark.parametrize("robot", ROBOTS)
def test_first_contact_finds_what_dense_sampling_finds(robot):
    each, rng = collider(robot, keep_outs=(POST,)), np.random.default_rng(1)
    assert each.free(each.kinematics.body.home).all()
    outcomes = set()
    for spread in np.geomspace(0.05, 2.5, 14):
        path = np.vstack([each.kinematics.body.home, near_home(each, rng, 2, spread)])
        dense = np.vstack([np.linspace(a, b, 150) for a, b in itertools.pairwise(path)])
        room = (each.gaps(dense, 0.005) - each.pairs.floors).min(axis=1).reshape(2, -1).min(axis=1)
        contact = each.first_contact(path)
        clear = 2 if contact is None else contact.index - 1
        assert (room[:clear] > -RESOLUTION / 2).all()
        assert contact is None or room[clear] < 0.005
        outcomes.add(contact is None)
    assert outcomes == {True, False}


@pytest.mark.parametrize("robot", ROBOTS)
def test_no_corner_of_a_part_is_farther_from_an_axis_than_its_lever(robot):
    kinematics = collider(robot).kinematics
    body = kinematics.body
    links = np.array([index for index, link in enumerate(body.links) if link.shapes])
    boxes = Solids.of([Solids.of(body.links[index].shapes).bounds() for index in links])
    levers = joint_levers(kinematics, links, boxes)
    poses = kinematics.link_poses(near_home(collider(robot), np.random.default_rng(4), 300, 2.0))
    placed = poses[:, links] @ boxes.pose
    corners = (CORNERS * boxes.half[:, None]) @ placed[..., :3, :3].mT + placed[..., None, :3, 3]
    for index, joint in enumerate(body.joints):
        if joint.kind == "revolute" and joint.name in body.space.names:
            frame = poses[:, index + 1, None, None, :3]
            radii = np.linalg.norm(np.cross(corners - frame[..., 3], frame[..., :3] @ joint.axis), axis=-1)
            assert (radii.max(axis=(0, 2)) <= levers[:, index] + 1e-9).all(), joint.name


@pytest.mark.parametrize("robot", ROBOTS)
def test_no_gap_changes_faster_than_its_levers_allow(robot):
    """Spheres stand in for the shapes, since their gaps are exact."""
    adapter = get_adapter(robot)
    links = [
        evolve(link, shapes=tuple(Shape("capsule", (0.03, 0.03, 0), each.pose) for each in link.shapes))
        for link in adapter.body.links
    ]
    each = Collider(Kinematics(evolve(adapter.body, links=tuple(links))), adapter.cell)
    rng = np.random.default_rng(5)
    q = near_home(each, rng, 12, 1.5)
    moved = np.clip(q + 0.01 * rng.normal(size=q.shape), each.kinematics.lower, each.kinematics.upper)
    travel = np.abs(freedoms(each.kinematics, moved) - freedoms(each.kinematics, q)) @ each.pairs.levers.T
    assert (np.abs(each.gaps(moved, np.inf) - each.gaps(q, np.inf)) <= travel + 1e-6).all()


def test_a_thin_wall_between_two_free_rows_is_found():
    arm = collider("xarm6", keep_outs=(Shape("box", (0.4, 0.001, 1.0), Pose((0.5, 0.0, 0.5))),))
    path = [arm.kinematics.with_values(arm.kinematics.body.home, {"joint1": angle}) for angle in (-1.5, 1.5)]
    assert arm.free(path).all()
    contact = arm.first_contact(path)
    assert contact.index == 1 and "keep-out 0" in contact.between and contact.gap < 0


def test_a_contact_may_be_left_but_not_deepened_however_small_the_steps():
    arm = collider("xarm6")
    lean = arm.kinematics.with_values(np.zeros(7), {"joint2": 1.0})
    rows = arm.kinematics.body.home + np.linspace(0, 1.5, 600)[:, None] * lean
    inside = np.argmin(arm.free(rows)) + 5
    assert TABLE in arm.first_contact(rows[[0, inside]]).between
    assert arm.first_contact(rows[[inside, 0]]) is None
    q = rows[inside]
    for _ in range(40):
        q = q + 0.0002 * lean if arm.first_contact([q, q + 0.0002 * lean]) is None else q
    assert arm.gaps(q).min() >= arm.gaps(rows[inside]).min() - NOTCH


@pytest.mark.parametrize("robot", ROBOTS)
def test_small_steps_stop_where_they_would_with_no_memory_of_earlier_ones(robot):
    each, rng, stopped = collider(robot), np.random.default_rng(3), 0
    home = np.array(each.kinematics.body.home)
    goals = near_home(each, rng, 100, 1.5)
    for goal in goals[~each.free(goals)][:3]:
        rows = np.linspace(home, goal, 600)
        for step in np.stack([rows[:-1], rows[1:]], axis=1)[np.argmin(each.free(rows)) // 2 :]:
            forgetful = copy.copy(each)
            forgetful._left = None
            contact = each.first_contact(step)
            assert contact == forgetful.first_contact(step)
            if contact:
                stopped += 1
                break
    assert stopped == 3


@pytest.mark.parametrize("robot", ROBOTS)
def test_points_are_measured_against_every_shape(robot):
    each, rng = collider(robot), np.random.default_rng(2)
    rows = near_home(each, rng, 8, 0.3)
    points = each.solids(rows[0]).center[-40:] + rng.normal(0, 0.08, (40, 3))
    exact = np.array([each.solids(q)[:, None].distance(points).min(axis=0) for q in rows])
    assert np.allclose(each.distances(rows[0], points, within=0.05), np.clip(exact[0], 0, 0.05))
    for some in np.split(np.arange(40), 10):
        assert np.array_equal(each.touches(rows, points[some], 0.01), exact[:, some].min(axis=1) <= 0.01)
    assert not each.touches(rows, np.zeros((0, 3)), 0.01).any()


def test_a_margin_for_an_unknown_link_names_the_links():
    adapter = get_adapter("xarm6")
    body = evolve(adapter.body, margins=(Margin(("link2", "elbow")),))
    with pytest.raises(ValueError, match=r"'elbow'; choose from: .*link3"):
        Collider(Kinematics(body), adapter.cell).free(body.home)
