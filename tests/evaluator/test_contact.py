"""Contact in the control loop, against the simulator's true forces, with realistic sensors."""

import re

import numpy as np
import pytest
from attrs import evolve
from in_process import InProcess, with_load

from pyrua.contract import Run, StopCondition
from pyrua.errors import Refused
from pyrua.motion.transforms import transform
from pyrua.sim import things
from pyrua.sim.scene import Item
from pyrua.specs import Pose

ROBOTS = ["franka", "xarm6", "x5", "r1pro"]
DOWN = np.array([0.0, 0.0, -1.0])
PERIOD = 0.02


def facing_a_block(robot, way=DOWN, stiffness=None, **options):
    """Closed fingers, 2 to 6 cm from a fixed block that lies along `way`."""
    centre = InProcess(robot).tool[:3, 3] + way * (0.08 if way[2] else 0.115)
    solid = things.box((0.06, 0.06, 0.06), things.COLORS["red"])
    w = InProcess(robot, [Item("block", (solid,), Pose(tuple(centre)), stiffness=stiffness)], **options)
    w.fingers(0)
    return w


def assert_unloaded(w, seen):
    assert seen.stopped_by.startswith("contact")
    first = np.flatnonzero(w.trace)[0]
    assert max(w.trace[first + round(0.3 / PERIOD) :] or w.trace[-1:]) < 20


def test_the_reason_says_where_and_how_hard():
    w = facing_a_block("franka")
    why = w.shift(DOWN * 0.1, seconds=5).stopped_by
    assert 15 <= int(why.split()[1]) < 30
    assert re.search(r"along \[.*, (0.9|1.0)\], with the tool at \[0.307, 0.0, 0.45", why)


def test_a_soft_thing_is_left_by_backing_off():
    w = facing_a_block("xarm6", stiffness=500.0)
    seen = w.shift(DOWN * 0.09, seconds=3, watch="block")
    assert seen.stopped_by.startswith("contact")
    assert w.trace[-1] < 6 < 15 < max(w.trace) < 25


@pytest.mark.parametrize(("declared", "bound"), [(False, 24), (True, 70)])
def test_small_runs_do_not_add_up_a_force(declared, bound):
    w = facing_a_block("franka")
    w.shift(DOWN * 0.1, seconds=5)
    stop_on = (StopCondition("effort", {w.arm.joints[1]: 1.0}, 50.0),) * declared
    forces, reasons = [], set()
    for _ in range(60):
        reasons.add(str(w.shift(DOWN * 0.00015, seconds=0.1, watch="block", stop_on=stop_on).stopped_by)[:7])
        forces += w.trace
    assert bound / 2 < max(forces) < bound
    assert "contact" in reasons


def test_declared_contact_is_kept_measured_and_left():
    w = facing_a_block("xarm6")
    w.shift(DOWN * 0.1, seconds=5)
    while w.true_force("block") < 30:
        seen = w.shift(DOWN * 0.0001, seconds=0.2, force=50.0)
        assert seen.stopped_by is None
    assert np.linalg.norm(seen.forces[w.arm.name][:3]) == pytest.approx(w.true_force("block"), rel=0.1)
    assert w.shift(DOWN * -0.03).stopped_by is None


@pytest.mark.parametrize("force", [0.0, -1.0, 61.0, float("nan")])
def test_a_force_beyond_the_cell_is_refused(force):
    with pytest.raises(Refused, match="at most the cell's 60 N"):
        InProcess("xarm6").shift(DOWN * 0.01, force=force)


def test_without_efforts_lag_shows_the_contact():
    class NoEfforts:
        def __init__(self, sim):
            self.sim = sim

        def __getattr__(self, name):
            return getattr(self.sim, name)

        def observe(self, cameras=()):
            return evolve(self.sim.observe(cameras), efforts=None)

    w = facing_a_block("xarm6", wrap=NoEfforts)
    seen = w.shift(DOWN * 0.11, watch="block")
    assert re.search(r"along \[.*, (0.9|1.0)\], with the tool at .* is blocked$", seen.stopped_by)
    assert seen.forces == {}
    assert_unloaded(w, seen)


def test_a_heavy_thing_is_lifted_and_then_pressed_into_the_table():
    solid = things.box((0.04, 0.04, 0.06), things.COLORS["red"])
    w = InProcess("franka", [Item("block", (solid,), Pose((0.45, 0.0, 0.031)), mass=2.0, friction=1.0)])
    w.move_to(transform((0.45, 0.0, 0.15), w.tool[:3, :3]))
    w.shift(DOWN * 0.11)
    w.fingers(0)
    lifted = w.shift(DOWN * -0.1)
    assert lifted.stopped_by is None
    assert w.sim.items()["block"].position[2] > 0.12
    assert np.linalg.norm(lifted.forces[w.arm.name][:3]) < 4
    assert w.shift(DOWN * 0.12).stopped_by.startswith("contact")


def false_stops(w, count):
    """Random moves of every joint at full speed, clear of the table, and of the base if there is one."""
    rng = np.random.default_rng(1)
    joints = w.loop.joints
    names = tuple(w.body.space.names[index] for index in joints)
    home = np.array(w.body.home)
    stops = []
    while count:
        q = w.setpoint
        step = rng.uniform(-1, 1, len(q)) * rng.choice([0.05, 0.3, 0.8]) + 0.3 * (home - q)
        q[joints] = np.clip(q + step, w.kinematics.lower + 0.01, w.kinematics.upper - 0.01)[joints]
        lowest = w.kinematics.tool_centres(np.linspace(w.setpoint, q, 12))[..., 2].min()
        if lowest < w.cell.work_area.center[2] + 0.1:
            continue
        try:
            stops.append(w.run(Run((0.0,), (tuple(q[joints]),), names)).stopped_by)
        except Refused:
            continue
        count -= 1
    if w.body.base:
        for twist in (-0.4, 0.0, 0.0), (-0.2, 0.3, 0.5):
            stops.append(w.run(Run((0.6,), (twist,), w.body.base.channels)).stopped_by)
    return [why for why in stops if why]


def heavier(body):
    return evolve(body, links=tuple(evolve(link, mass=1.4 * link.mass) for link in body.links))


@pytest.mark.parametrize("count", [4, pytest.param(500, marks=pytest.mark.acceptance)])
@pytest.mark.parametrize("true_body", [None, lambda body: with_load(body, 1.0)], ids=["empty", "1 kg"])
@pytest.mark.parametrize("robot", ROBOTS)
def test_free_moves_are_not_stopped(robot, true_body, count):
    assert false_stops(InProcess(robot, true_body=true_body), count) == []


@pytest.mark.parametrize("robot", ROBOTS)
def test_masses_that_are_wrong_stop_nothing(robot):
    assert false_stops(InProcess(robot, true_body=heavier), 8) == []


def test_late_commands_on_a_real_clock_stop_nothing():
    class Stutters:
        def __init__(self, sim):
            self.sim = sim
            self.periods = 0

        def __getattr__(self, name):
            return getattr(self.sim, name)

        def connect(self):
            return evolve(self.sim.connect(), waits=False, delay=0.2, tracking_error=0.1, effort_error=0.1)

        def command(self, command):
            if self.periods % 17 < 14:
                self.sent = command
            self.periods += 1
            self.sim.command(self.sent)

    assert false_stops(InProcess("xarm6", wrap=Stutters), 8) == []
