"""Limits hold while a motion is braked, replaced or slowed, and for fingers that take a force."""

import numpy as np
import pytest
from attrs import evolve

from pyrua import Grip, Observation, Refused, Run, get_adapter
from pyrua.evaluator.control.schedule import Schedule
from pyrua.evaluator.gate.gate import Gate
from pyrua.motion.ik import solve
from pyrua.motion.transforms import transform
from pyrua.specs import Pose, Shape

FINGERS = ("left_finger1", "left_finger2")


class Bench:
    """A gate and a schedule, on a robot whose joints follow at once."""

    def __init__(self, body, cell, q):
        self.gate, self.schedule = Gate(body, cell, 0.02), Schedule(body.space, 0.02, [])
        self.q = np.array(q)
        self.schedule.hold(self.q * self.gate.positions)
        self.sent, self.grips = [self.schedule.sent] * 2, []

    def send(self, run, periods=10_000):
        schedule = self.schedule
        seen = Observation(
            0.0, tuple(np.where(self.gate.positions, schedule.sent, self.q)), (0.0,) * len(self.q)
        )
        plan = self.gate.plan(run, schedule.rows, seen, 0, schedule.unsent)
        schedule.load(schedule.cursor + plan.keep, plan.rows, plan.strain, run.grip)
        self.advance(periods)

    def advance(self, periods=10_000):
        for _ in range(periods):
            self.grips.append(self.schedule.advance())
            self.sent.append(self.schedule.sent)
            if not self.schedule.moving:
                break

    def acceleration(self, columns):
        return np.abs(np.diff(np.array(self.sent)[:, columns], 2, axis=0)).max() / 0.02**2


@pytest.mark.parametrize("periods", range(21, 30))
def test_a_replaced_motion_brakes_within_the_joint_limits(periods):
    franka, names = get_adapter("franka"), ("fr3_joint7", "fr3_joint5")
    top = franka.body.space.channels[6].max
    bench = Bench(franka.body, franka.cell, franka.body.home)
    bench.send(Run((0,), ((top - 0.5, 0.0),), names))
    bench.send(Run((0, 0), ((top, 0.5), (top, 1.0)), names), periods)
    bench.send(Run((0,), ((0.0,),), names[1:], mode="replace"))
    highest = np.max(bench.sent, axis=0)
    assert highest[6] <= top
    assert highest[4] < 0.75 and bench.sent[-1][4] == pytest.approx(0, abs=1e-9)
    assert bench.acceleration(slice(7)) <= franka.cell.joint_acceleration * 1.0001


@pytest.mark.parametrize("periods", [1, 4, 9, 20, 45])
def test_a_change_of_speed_keeps_the_acceleration_and_the_path(periods):
    xarm = get_adapter("xarm6")
    bench = Bench(xarm.body, xarm.cell, xarm.body.home)
    bench.send(Run((0, 0, 0), ((1.0,), (0.2,), (2.0,)), ("joint6",)), periods)
    bench.schedule.pace = 0.1
    bench.advance(50)
    assert abs(bench.sent[-1][5] - bench.sent[-2][5]) / 0.02 <= 0.1 * xarm.cell.joint_speed * 1.0001
    bench.send(Run((0,), ((-1.0,),), ("joint6",), mode="replace"), 7)
    bench.schedule.pace = 1.0
    bench.advance()
    assert bench.acceleration([5]) <= xarm.cell.joint_acceleration * 1.0001
    assert bench.sent[-1][5] == pytest.approx(-1.0)


@pytest.mark.parametrize("periods", [1, 5])
@pytest.mark.parametrize(
    ("robot", "channel", "row", "speed"),
    [
        ("xarm6", "joint6", lambda time: 3.0, 1.2),
        ("xarm6", "joint6", lambda time: 0.8 * time, 0.8),
        ("r1pro", "base_vx", lambda time: 0.2, 0.2),
    ],
    ids=["a far target", "a moving target", "a base's velocity"],
)
def test_a_stream_of_one_row_runs_reaches_its_speed(robot, channel, row, speed, periods):
    adapter = get_adapter(robot)
    bench = Bench(adapter.body, adapter.cell, adapter.body.home)
    (column,) = adapter.body.space.indices([channel])
    seconds = 0.02 * periods
    for step in range(1, 80 // periods):
        bench.send(Run((seconds,), ((row(step * seconds),),), (channel,), mode="replace"), periods)
    sent = np.array(bench.sent)[:, column]
    speeds = np.diff(sent) / 0.02 if bench.gate.positions[column] else sent
    assert speeds[-10:] == pytest.approx(speed, rel=0.05)
    assert np.abs(np.diff(speeds)).max() / 0.02 <= bench.gate.limits.acceleration[column] * 1.0001


def beside_a_keep_out():
    """The left hand is closed, and its finger meets a keep-out at an opening of about 50 mm."""
    r1 = get_adapter("r1pro")
    kinematics, arm = Gate(r1.body, r1.cell, 0.02).kinematics, r1.body.arm("left")
    q = kinematics.with_opening(r1.body.home, arm.hand, 0.0)
    at = kinematics.tool_pose(q, arm) @ (0, 0.042, 0.01, 1)
    return Bench(r1.body, evolve(r1.cell, keep_outs=(Shape("box", (0.004,) * 3, Pose(tuple(at[:3]))),)), q)


def timed_push(seconds, speed=0.1):
    return Run((seconds, seconds + 0.02), ((20.0, 20.0), (0.0, 0.0)), FINGERS, Grip(speed=speed))


@pytest.mark.parametrize("run", [Run((0.0,), ((1.0, 1.0),), FINGERS), timed_push(0.9), timed_push(0.1, None)])
def test_a_force_does_not_open_fingers_into_a_keep_out(run):
    with pytest.raises(Refused, match=r"finger_link.* keep-out 0|keep-out 0 .*finger_link"):
        beside_a_keep_out().send(run)


def test_a_push_that_ends_short_of_it_is_allowed_and_cannot_be_prolonged():
    bench = beside_a_keep_out()
    bench.schedule.pace = 0.5
    bench.send(timed_push(0.3), 5)
    assert bench.grips[0].speed == 0.05
    for mode in "append", "replace":
        with pytest.raises(Refused, match="keep-out"):
            bench.send(Run((0.1,), ((20.0, 20.0),), FINGERS, mode=mode))
    assert bench.schedule.sent[15] == 20
    bench.schedule.hold(bench.schedule.resting)
    assert bench.schedule.sent[15] == 0


def test_a_force_does_not_close_fingers_on_the_other_hand():
    r1 = get_adapter("r1pro")
    gate, (left, right) = Gate(r1.body, r1.cell, 0.02), r1.body.arms
    start = gate.kinematics.with_opening(r1.body.home, right.hand, 0.0)
    for a, b in (1, 1), (1, -1), (-1, 1), (-1, -1):
        toward_right = transform((0.5, 0, 1), np.array([(a, 0, 0), (0, 0, -1), (0, a, 0)]))
        toward_left = transform((0.5, 0.012, 1), np.array([(0, b, 0), (0, 0, 1), (b, 0, 0)]))
        first = solve(gate.kinematics, left, toward_right, start)
        both = solve(gate.kinematics, right, toward_left, first.q)
        if first.reached and both.reached and gate.collider.free(both.q)[0]:
            break
    else:
        pytest.fail("no posture has one hand between the fingers of the other")
    with pytest.raises(Refused, match=r"collision: \w+finger_link. would hit \w+finger_link"):
        Bench(r1.body, r1.cell, both.q).send(Run((1.0,), ((-20.0, -20.0),), FINGERS))
