"""Random streams of appended and replacing runs, with changes of speed: no command sent breaks a limit."""

import cmath
from collections import Counter

import numpy as np
import pytest
from attrs import evolve
from limits_oracle import frames, measure

from pyrua import Grip, Observation, Refused, Run, get_adapter
from pyrua.evaluator.control.schedule import Schedule
from pyrua.evaluator.gate.gate import Gate
from pyrua.registry import registry
from pyrua.specs import Pose, Shape

PERIOD = 0.02
RUNS_PER_CELL = 125
ROBOTS = [(name, v) for name in sorted(registry().robots) for v in (None, *get_adapter(name).info.variants)]
WHEELS = {"r1pro": [(0.16897, 0.28), (-0.32703, 0.0), (0.16897, -0.28)]}

# Beyond rounding: a slowed row is sampled between two that were checked, and collisions are looked for at
# every 2 mm of travel.
TOLERANCE = {
    "position": 1e-9,
    "speed": 1e-5,
    "acceleration": 1e-5,
    "tool speed": 2e-3,
    "box": 1e-4,
    "keep-out": 1e-3,
    "table": 1e-3,
    "centre of mass": 1e-4,
    "zero-moment point": 0.0,
}


class IdealRobot:
    """It does just as it is told, and keeps what it was sent and where that took it."""

    def __init__(self, body):
        kinds = np.array([channel.kind for channel in body.space.channels])
        self.placed, self.fingers = kinds == "position", np.flatnonzero(kinds == "effort")
        self.base, self.hand = np.flatnonzero(kinds == "velocity"), body.arms[0].hand
        self.speed = self.hand.speed if self.hand else None
        self.positions = [np.array(body.home)] * 2
        self.commands = [self.positions[0] * self.placed] * 2

    def command(self, values, grip):
        q = np.where(self.placed, values, self.positions[-1])
        if len(self.fingers):
            self.speed = grip.speed or self.speed
            pushed = q[self.fingers] + np.sign(values[self.fingers]) * self.speed / 2 * PERIOD
            q[self.fingers] = np.minimum(np.maximum(pushed, 0), self.hand.openings[-1] / 2)
        if len(self.base):
            forward, left, turn = (values[self.base] * PERIOD).tolist()
            shift = complex(forward, left) * cmath.exp(1j * (q[self.base[2]] + turn / 2))
            q[self.base] += shift.real, shift.imag, turn
        self.commands.append(values)
        self.positions.append(q)


def tight_cell(rng, adapter):
    """The robot's own cell with other speeds, a smaller box, and balls near the hands."""
    body, cell = adapter.body, adapter.cell
    links = frames(body, np.array([body.home]))[1]
    tools = np.array([links[arm.tool_link][0, :3] @ (*arm.tool.position, 1) for arm in body.arms])
    while True:
        balls = tools[rng.integers(len(tools), size=2)] + rng.normal(0, 0.12, (2, 3))
        cell = evolve(
            cell,
            box_min=tuple(np.maximum(adapter.cell.box_min, tools.min(axis=0) - rng.uniform(0.05, 0.7, 3))),
            box_max=tuple(np.minimum(adapter.cell.box_max, tools.max(axis=0) + rng.uniform(0.05, 0.7, 3))),
            keep_outs=tuple(Shape("capsule", (0.04, 0.04, 0), Pose(tuple(at))) for at in balls),
            joint_speed=rng.uniform(0.8, 3),
            joint_acceleration=rng.uniform(4, 20),
            tool_speed=rng.uniform(0.25, 1),
            base_acceleration=rng.uniform(0.5, 3),
            base_speed=rng.choice([None, 0.3]),
            base_turn_speed=rng.choice([None, 0.5]),
            payload=rng.uniform(0, 5),
        )
        home = np.tile(body.home, (3, 1))
        excess = measure(body, cell, 0 * home, home, PERIOD, WHEELS.get(adapter.name))
        if max(excess["keep-out"], excess.get("centre of mass", -1)) < -0.005:  # it starts within the limits
            return cell


def random_run(rng, body, hand, queue, drift):
    """A few rows for a few channels. `drift` leads the stream up against the limits."""
    space = body.space
    lower_body = body.base and rng.random() < 0.4
    choices = space.indices([*body.base.channels, *body.torso]) if lower_body else space.size
    columns = rng.permutation(choices)[: rng.integers(1, 9)]
    channels = [space.channels[column] for column in columns]
    low, high = np.array([(-99, 99) if c.min is None else (c.min, c.max) for c in channels]).T
    count, replace = rng.integers(1, 4), len(queue) > 40 or rng.random() < 0.5
    steps = (rng.normal(size=(count, len(columns))) + drift[columns]) * np.minimum(high - low, 3)
    walk = queue[1 if replace else -1, columns] + (steps * (0.01, 0.03, 0.1)[rng.integers(3)]).cumsum(axis=0)
    values = np.where([c.kind == "position" for c in channels], walk, (steps * 0.3).round(1))
    return Run(
        tuple(np.array([0, 0.02, 0.1, 0.4])[rng.integers(4, size=count)].cumsum().tolist()),
        tuple(map(tuple, np.clip(values, low, high).tolist())),
        tuple(c.name for c in channels),
        Grip(speed=hand.speed * rng.uniform(0.5, 1)) if hand and rng.random() < 0.3 else Grip(),
        mode="replace" if replace else "append",
    )


def stream(rng, gate, counts):
    """Sends runs through the gate and the schedule, as the control loop does."""
    body = gate.body
    robot, schedule = IdealRobot(body), Schedule(body.space, PERIOD, [])
    schedule.hold(robot.commands[0])
    drift, still = rng.normal(0, 1, body.space.size), (0.0,) * body.space.size
    for _ in range(RUNS_PER_CELL):
        run = random_run(rng, body, robot.hand, schedule.rows, drift)
        seen, lead = Observation(0.0, tuple(robot.positions[-1].tolist()), still), rng.integers(2) * 2
        try:
            plan = gate.plan(run, schedule.rows, seen, lead, schedule.unsent)
            counts[run.mode, "moving" if schedule.moving else "at rest"] += 1
            schedule.load(schedule.cursor + plan.keep, plan.rows, plan.strain, run.grip)
        except Refused:
            counts["refused"] += 1
            drift = drift if rng.random() < 0.4 else rng.normal(0, 1, body.space.size)
        for _ in range(rng.integers(1, 20)):
            if rng.random() < 0.02:
                schedule.pace = (0.05, 0.3, 0.7, 1.0, 1.0, 1.0, 1.0)[rng.integers(7)]
            grip = schedule.advance()
            robot.command(schedule.sent, grip)
    return np.array(robot.commands), np.array(robot.positions)


def worst_excess(robot, variant, runs, seed, without=None):
    adapter, rng = get_adapter(robot, variant), np.random.default_rng(seed)
    worst, counts = {}, Counter()
    for _ in range(-(-runs // RUNS_PER_CELL)):
        gate = Gate(adapter.body, tight_cell(rng, adapter), PERIOD)
        gate.checks = [check for check in gate.checks if type(check).__name__ != without]
        excess = measure(gate.body, gate.cell, *stream(rng, gate, counts), PERIOD, WHEELS.get(robot))
        worst = {name: max(float(value), worst.get(name, -np.inf)) for name, value in excess.items()}
    return worst, counts


@pytest.mark.parametrize("total", [3_000, pytest.param(100_000, marks=pytest.mark.acceptance)])
@pytest.mark.parametrize(("robot", "variant"), ROBOTS)
def test_no_command_that_is_sent_breaks_a_limit(robot, variant, total):
    runs = -(-total // len(ROBOTS))
    worst, counts = worst_excess(robot, variant, runs, seed=[total, ROBOTS.index((robot, variant))])
    print(robot, variant, dict(counts), {name: f"{value:.1e}" for name, value in worst.items()})
    assert {name: value for name, value in worst.items() if value > TOLERANCE[name]} == {}
    assert counts["replace", "moving"] > runs / 10 and counts["append", "moving"] > runs / 20
    assert worst["acceleration"] > -0.05


@pytest.mark.parametrize(
    ("robot", "check", "limit"),
    [
        ("xarm6", "ToolBoxCheck", "box"),
        ("xarm6", "CollisionCheck", "keep-out"),
        ("r1pro", "StabilityCheck", "centre of mass"),
    ],
)
def test_the_oracle_notices_a_missing_check(robot, check, limit):
    found = (worst_excess(robot, None, 1, seed, without=check)[0][limit] for seed in range(20))
    assert any(excess > 10 * TOLERANCE[limit] for excess in found)
