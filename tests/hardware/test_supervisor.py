"""The guards that every driver gets."""

import math
import os
import signal

import numpy as np
import pytest
from hardware.cells import ramp
from hardware.toy_driver import FROZEN, LONGEST_STEP, POSITION, connected_toy, toy

from pyrua import JointCommand, PyruaError, get_adapter
from pyrua.motion.collision import Collider
from pyrua.motion.ik import solve
from pyrua.motion.kinematics import Kinematics
from pyrua.motion.transforms import from_quat, rotation, transform

PAIR = get_adapter("x5")
JOINT = np.eye(7)


def send(backend, values, count=1):
    for _ in range(count):
        backend.command(JointCommand(tuple(map(float, values))))
        seen = backend.observe()
    return seen


def test_an_effort_that_is_not_measured_is_never_zero(tmp_path, monkeypatch):
    with connected_toy(tmp_path, monkeypatch) as (backend, _):
        assert backend.observe().efforts == (1.0,) * 6 + (None,)
    with connected_toy(tmp_path, monkeypatch, variant=None) as (backend, _):  # only the left arm has any
        assert backend.observe().efforts is None


def test_an_angle_that_is_reported_within_a_turn_is_unwrapped(tmp_path, monkeypatch):
    with connected_toy(tmp_path, monkeypatch, "reports within a turn", endless=True, joint6=3.1) as both:
        backend, motors = both
        here = backend.observe().positions
        ramp(backend, here, here + 0.3 * JOINT[5])
        assert backend.observe().positions[5] == motors[POSITION, 5] == pytest.approx(3.4)


def test_no_target_is_further_from_the_last_than_the_speed_allows(tmp_path, monkeypatch):
    with connected_toy(tmp_path, monkeypatch, endless=True) as (backend, motors):
        here = backend.observe().positions
        halfway = send(backend, here + 0.16 * JOINT[0] + 0.08 * JOINT[5], 10).positions
        assert (halfway[0], halfway[5]) == pytest.approx((0.08, 0.04), abs=1e-5)  # on the straight line
        backend.hold()
        assert send(backend, here, 11).positions == pytest.approx(here)
        with pytest.raises(PyruaError, match="not sent a jump of joint6"):
            send(backend, here + math.tau * JOINT[5])
        assert motors[LONGEST_STEP].max() < 0.4 * 0.02 * 1.001


def test_a_reported_clip_is_a_fault(tmp_path, monkeypatch):
    with connected_toy(tmp_path, monkeypatch, "clips, and says so") as (backend, _):
        here = backend.observe().positions
        with pytest.raises(PyruaError, match=r"clipped the target of joint1 from 0\.048 to 0\.040"):
            send(backend, here + 0.1 * JOINT[0], 20)


def test_the_devices_limits_narrow_the_bodys_and_nothing_arms_outside_them(tmp_path, monkeypatch):
    with connected_toy(tmp_path, monkeypatch, "has limits") as (backend, motors):
        body = backend.model()[0]
        assert (body.space.channels[0].min, body.space.channels[0].max) == (-0.1, 0.3)
        assert next(joint.velocity for joint in body.joints if joint.name == "joint1") == 0.2
        for index, value in (0, 0.35), (4, 1.7):
            motors[POSITION, index] = value
            with pytest.raises(PyruaError, match=f"joint{index + 1} at {value:.3f} rad, outside its limits"):
                backend.enable()
            motors[POSITION, index] = 0
        motors[POSITION, 4] = 1.573  # on its end stop
        backend.enable()


def test_limits_count_as_the_motors_do():
    from pyrua.hardware.limits import JointLimits, narrowed
    from pyrua.specs import Motor

    body = narrowed(PAIR.body, {"left_joint1": JointLimits(-0.1, 0.3)}, {"left_joint1": Motor(-1, 1.0)})
    assert (body.space.channels[0].min, body.space.channels[0].max) == pytest.approx((0.7, 1.1))


@pytest.mark.parametrize(("width", "target"), [(0.04, 0.08), (0.088, 0.0)])
def test_a_gripper_that_never_moves_is_a_fault_and_no_grasp(width, target, tmp_path, monkeypatch):
    with connected_toy(tmp_path, monkeypatch, gripper=width) as (backend, motors):
        motors[FROZEN, 6] = 1
        arm = backend.observe().positions[:6]
        send(backend, (*arm, width))
        send(backend, (*arm, target), 25)
        assert send(backend, (*arm, 0.0), 5).grasped["arm"] is False
        with pytest.raises(PyruaError, match=f"gripper of the toy .* is jammed at {width:.3f} m"):
            send(backend, (*arm, 0.0), 200)
        backend.recover()
        send(backend, (*arm, target), 200)  # the command from before is no new order


def test_fingers_that_stop_on_an_object_or_are_pushed_open_by_it_are_not_jammed(tmp_path, monkeypatch):
    with connected_toy(tmp_path, monkeypatch) as (backend, motors):
        arm = backend.observe().positions[:6]
        send(backend, (*arm, 0.088))
        send(backend, (*arm, 0.03))
        motors[FROZEN, 6] = 1
        send(backend, (*arm, 0.0), 200)
        motors[POSITION, 6] = 0.04
        send(backend, (*arm, 0.0), 200)
        backend.enable()  # as in a new session, with the object still held
        send(backend, (*arm, 0.04))
        assert send(backend, (*arm, 0.0), 200).grasped["arm"] is None


def poses_over_the_work_area(count):
    """Allowed poses of the pair of X5s, with both hands close together."""
    kinematics = Kinematics(PAIR.body)
    collider = Collider(kinematics, PAIR.cell)
    random = np.random.default_rng(0)
    while count:
        q = np.array(PAIR.body.home)
        for arm, y in zip(PAIR.body.arms, (0.3, -0.3), strict=True):
            point = PAIR.cell.work_area.center + random.uniform((-0.2, -0.15, 0.01), (0.2, 0.15, 0.2))
            facing = rotation((0, 0, np.arctan2(point[1] - y, point[0])))
            turn = facing @ rotation((0, -random.uniform(0, 1.2), 0)) @ from_quat((1, 0, 0, 0))
            q = np.array(solve(kinematics, arm, transform(point, turn), q).q)
        if collider.free(q[None], 0.003)[0]:
            count -= 1
            yield q


@pytest.mark.parametrize("count", [25, pytest.param(300, marks=pytest.mark.acceptance)])
def test_parking_paths_are_clear_for_both_arms_together(count):
    from pyrua.hardware.parking import Parking

    parking = Parking(PAIR.body, PAIR.cell, {}, 0.02)
    collider = Collider(Kinematics(PAIR.body), PAIR.cell)
    rest = {joint: 0.0 for arm in PAIR.body.arms for joint in arm.joints[1:]}
    columns = PAIR.body.space.indices(list(rest))
    detours = 0
    for q in poses_over_the_work_area(count):
        path = parking.path(tuple(q), rest)
        assert collider.first_contact(path) is None and path[-1, columns] == pytest.approx(0, abs=1e-9)
        assert np.abs(np.diff(path, axis=0)).max() <= PAIR.cell.joint_speed * 0.02 * 1.001
        detours += collider.first_contact(path[[0, -1]]) is not None
    assert detours, "no pose needed more than the straight line"
    print(f"{count} paths are clear; the straight line was not for {detours}")


def test_parking_ends_on_a_stop_or_a_blocked_joint_and_never_follows_a_hold(tmp_path, monkeypatch):
    with connected_toy(tmp_path, monkeypatch, "parks", None) as (backend, motors):
        send(backend, PAIR.body.home)
        with pytest.raises(PyruaError, match="parking was stopped"):
            backend.park(lambda: motors[POSITION, 1] < 1.1)
        assert 1.0 < motors[POSITION, 1] < 1.1
        motors[FROZEN, 8] = 1
        with pytest.raises(PyruaError, match="right_joint2 is blocked"):
            backend.park()
        motors[FROZEN, 8] = 0
        left = motors[POSITION].copy()
    assert (motors[POSITION] == left).all() and left[8] > 1

    with connected_toy(tmp_path, monkeypatch, "parks", None) as (backend, motors):
        send(backend, PAIR.body.home)
    assert motors[POSITION] == pytest.approx([0] * 6 + [0.088] + [0] * 6 + [0.088])


def test_a_drivers_own_parking_is_checked_too(tmp_path, monkeypatch):
    with connected_toy(tmp_path, monkeypatch, "parks by itself", None) as (backend, motors):
        send(backend, PAIR.body.home)
        with pytest.raises(PyruaError, match=r"parking ended early: left_\w+ would hit right_"):
            backend.park()
    assert Collider(Kinematics(PAIR.body), PAIR.cell).free(motors[POSITION])[0]


@pytest.mark.parametrize("held", [False, True])
def test_a_lone_arm_parks_when_its_caller_dies_unless_it_was_stopped(held, tmp_path, monkeypatch):
    make, config, motors = toy(tmp_path, monkeypatch, "parks", joint2=0.2, joint3=0.2, joint4=0.0)
    backend = make(config)
    backend.connect()
    send(backend, motors[POSITION])
    if held:
        backend.hold()
    [child] = backend._children.values()
    os.kill(child.process.pid, signal.SIGTERM)
    child.process.wait(120)
    assert motors[POSITION, 1] == pytest.approx(0.2 if held else 0.0)
