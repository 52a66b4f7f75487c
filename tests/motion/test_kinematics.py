"""Transforms obey the group's axioms, and kinematics agree with finite differences."""

import numpy as np
import pytest
from attrs import evolve

from pyrua.motion import transforms as tf
from pyrua.motion.chain import chain_at, pose_error
from pyrua.motion.kinematics import Kinematics
from pyrua.registry import get_adapter

ROBOTS = ["xarm6", "franka", "x5", "r1pro"]


def random_poses(count, seed=0):
    rng = np.random.default_rng(seed)
    return tf.transform(rng.normal(size=(count, 3)), tf.rotation(rng.normal(0, 2, (count, 3))))


def random_configurations(kinematics, count):
    return np.random.default_rng(0).uniform(
        np.maximum(kinematics.lower, -7), np.minimum(kinematics.upper, 7), (count, len(kinematics.lower))
    )


def test_poses_form_a_group():
    a, b = random_poses(50), random_poses(50, 1)
    assert np.allclose(a @ tf.inverse(a), np.eye(4))
    assert np.allclose(tf.inverse(a @ b), tf.inverse(b) @ tf.inverse(a))
    assert np.allclose(np.linalg.det(a), 1)


def test_quaternions_and_rotation_vectors_round_trip_half_turns_included():
    half_turns = tf.rotation(np.pi * tf.unit([(1, 0, 0), (0, 1, 0), (0, 0, 1), (1, -1, 1)]))
    for turn in [*random_poses(50)[:, :3, :3], *half_turns, np.eye(3)]:
        assert np.allclose(tf.from_quat(tf.to_quat(turn)), turn)
        assert np.allclose(tf.rotation(tf.rotation_vector(turn)), turn)


def test_quaternions_are_xyzw_and_need_not_be_normalised():
    assert np.allclose(tf.from_quat((0, 0, 3, 3)) @ (1, 0, 0), (0, 1, 0))
    assert np.allclose(tf.planar((1, 2, np.pi / 2)), tf.transform((1, 2, 0), tf.from_quat((0, 0, 1, 1))))
    with pytest.raises(ValueError, match="not a rotation"):
        tf.from_quat((0, 0, 0, 0))


def test_interpolation_is_even_and_takes_the_shorter_way():
    for start, end in zip(random_poses(20), random_poses(20, 1), strict=True):
        poses = tf.interpolate(start, end, np.linspace(0, 1, 11))
        assert np.allclose(poses[[0, -1]], [start, end])
        assert np.allclose(tf.angle_between(poses[:-1], poses[1:]), tf.angle_between(start, end) / 10)


@pytest.mark.parametrize("robot", ROBOTS)
def test_a_chain_is_the_body_with_the_rest_held_still(robot):
    kinematics = Kinematics(get_adapter(robot).body)
    for arm in kinematics.body.arms:
        q, *others = random_configurations(kinematics, 10)
        chain = chain_at(kinematics, arm, q)
        angles = np.array(others)[:, chain.channels]
        assert np.allclose(chain.poses(angles), kinematics.tool_pose(chain.configurations(angles, q), arm))


@pytest.mark.parametrize("robot", ROBOTS)
def test_jacobians_match_finite_differences(robot):
    kinematics = Kinematics(get_adapter(robot).body)
    q = random_configurations(kinematics, 10)
    chain = chain_at(kinematics, kinematics.body.arms[-1], q[0])
    angles = q[:, chain.channels]
    poses, jacobians = chain.forward(angles)
    for joint, nudge in enumerate(1e-6 * np.eye(len(chain.channels))):
        assert np.allclose(
            pose_error(poses, chain.poses(angles + nudge)) / 1e-6, jacobians[..., joint], atol=1e-4
        )


def test_a_base_carries_every_link():
    kinematics = Kinematics(get_adapter("r1pro").body)
    body, place = kinematics.body, (1.0, -2.0, 0.7)
    q = kinematics.with_values(body.home, dict(zip(body.base.channels, place, strict=True)))
    assert np.allclose(kinematics.link_poses(q), tf.planar(place) @ kinematics.link_poses(body.home))


def test_tool_centres_are_those_of_the_poses_for_arms_of_unequal_length():
    body = get_adapter("x5").body
    left, right = body.arms
    elbow = next(joint.child for joint in body.joints if joint.name == right.joints[2])
    kinematics = Kinematics(evolve(body, arms=(left, evolve(right, tool_link=elbow))))
    q = np.random.default_rng(0).uniform(kinematics.lower, kinematics.upper, (5, body.space.size))
    expected = np.stack([kinematics.tool_pose(q, arm)[:, :3, 3] for arm in kinematics.body.arms], axis=1)
    assert np.allclose(kinematics.tool_centres(q), expected)
