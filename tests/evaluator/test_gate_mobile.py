"""The gate and the guards on a mobile robot: stability, the base's speed, a blocked base, and its table."""

import numpy as np
import pytest
from attrs import evolve
from limits_oracle import measure

from pyrua import Observation, Refused, Run, get_adapter
from pyrua.body.compile import NO_FOOTPRINT, assemble
from pyrua.body.urdf import read_urdf
from pyrua.evaluator.gate.gate import Gate
from pyrua.evaluator.guards import BaseGuard
from pyrua.hardware.cell_file import load_cell
from pyrua.hardware.template import template
from pyrua.motion.driving import Surroundings
from pyrua.specs import Area, Arm, Base, BodySpec, Cell

R1 = get_adapter("r1pro", "stock")
WHEELS = [(0.16897, 0.28), (-0.32703, 0.0), (0.16897, -0.28)]
CART = """<robot name="cart">
  <link name="chassis"><inertial><origin xyz="0 0 0.1"/><mass value="{mass}"/></inertial>
    <collision><origin xyz="0 0 0.12"/><geometry><box size="0.8 0.8 0.1"/></geometry></collision>
    <collision><origin xyz="-0.2 0 0.04"/><geometry><sphere radius="0.03"/></geometry></collision></link>
  <link name="boom"><inertial><origin xyz="0 0 0.8"/><mass value="{boom}"/></inertial></link>
  <joint name="pitch" type="revolute"><parent link="chassis"/><child link="boom"/><origin xyz="0 0 0.2"/>
    <axis xyz="0 1 0"/><limit lower="-1.5" upper="1.5" velocity="1" effort="50"/></joint>
  {wheels}</robot>"""
WHEEL = """<link name="wheel{y}"><collision><geometry><box size="0.1 0.04 0.1"/></geometry></collision></link>
  <joint name="axle{y}" type="continuous"><parent link="chassis"/><child link="wheel{y}"/>
    <origin xyz="0.1 {y} 0.05"/><axis xyz="0 1 0"/></joint>"""


def sent(body, cell, run, **posture):
    """The commands that the gate makes of a run, from rest to rest, and where they lead."""
    gate = Gate(body, cell, 0.02)
    q = gate.kinematics.with_values(body.home, posture)
    resting = np.tile(q * gate.positions, (2, 1))
    rows = gate.plan(run, resting, Observation(0.0, tuple(q), (0.0,) * len(q))).rows
    rows = np.vstack([resting, rows, rows[-1] * gate.positions])
    return rows, gate.swept(rows, q)


def move(seconds=0.0, **values):
    return Run((seconds,), (tuple(values.values()),), tuple(values))


def cart(tmp_path, mass=10, boom=4, footprint=()):
    wheels = WHEEL.format(y=0.2) + WHEEL.format(y=-0.2)
    (path := tmp_path / "cart.urdf").write_text(CART.format(mass=mass, boom=boom, wheels=wheels))
    spec = BodySpec(path, (Arm("arm", ("pitch",), "boom"),), base=Base(footprint=footprint))
    return assemble("cart", None, spec, read_urdf(path)), Cell((-2,) * 3, (2,) * 3, Area((1, 0, 0), (1, 1)))


def test_a_posture_that_would_tip_is_refused():
    sent(R1.body, R1.cell, move(torso_joint1=0.7))
    with pytest.raises(Refused, match=r"could tip.* mm outside its footprint"):
        sent(R1.body, R1.cell, move(torso_joint1=1.1))


def test_the_payload_counts():
    sent(R1.body, evolve(R1.cell, payload=0.0), move(torso_joint1=0.8))
    with pytest.raises(Refused, match="with up to 4 kg in each hand"):
        sent(R1.body, evolve(R1.cell, payload=4.0), move(torso_joint1=0.8))


def test_from_an_unstable_posture_only_the_way_back_is_open():
    sent(R1.body, R1.cell, move(torso_joint1=0.6), torso_joint1=0.95)
    with pytest.raises(Refused, match="could tip"):
        sent(R1.body, R1.cell, move(torso_joint1=1.0), torso_joint1=0.95)


@pytest.mark.parametrize("turn", [0.0, 1.0])
def test_a_leaning_robot_drives_the_same_way_more_gently(turn):
    cell, run = (
        evolve(R1.cell, payload=1.0, base_acceleration=2.0),
        move(2, base_vy=0.7, base_vx=0.7, base_yaw_rate=turn),
    )
    upright, _ = sent(R1.body, cell, run, torso_joint1=0.4)
    leaning, positions = sent(R1.body, cell, run, torso_joint1=0.75)
    assert len(leaning) > len(upright)
    assert leaning[:, :3].sum(axis=0) * 0.02 == pytest.approx((1.4, 1.4, 2 * turn))
    assert measure(R1.body, cell, leaning, positions, 0.02, WHEELS)["zero-moment point"] < 0


def test_a_plugins_footprint_is_found_from_its_wheels_and_its_caster(tmp_path):
    """The centre of mass is 0.229 sin(pitch) ahead. The axle is at 0.1, and the chassis reaches 0.4."""
    body, cell = cart(tmp_path)
    assert body.estimates == ()
    sent(body, cell, move(pitch=0.35))
    for pitch in 0.37, -0.9:
        with pytest.raises(Refused, match="could tip"):
            sent(body, cell, move(pitch=pitch))


def test_small_steps_do_not_creep_into_the_margin(tmp_path):
    body, cell = cart(tmp_path)
    edge = np.arcsin(0.08 / (0.8 * 4 / 14))
    sent(body, cell, move(pitch=edge - 1e-4), pitch=edge - 1e-3)
    with pytest.raises(Refused, match="could tip"):
        sent(body, cell, move(pitch=edge + 1e-4), pitch=edge - 1e-4)


def test_a_plugin_may_state_its_footprint(tmp_path):
    sent(*cart(tmp_path, footprint=((0.3, 0.2), (0.3, -0.2), (-0.2, 0.0))), move(pitch=1.0))
    with pytest.raises(ValueError, match="not well inside the base's footprint"):
        cart(tmp_path, footprint=((0.3, 0.2), (0.3, -0.2), (0.2, 0.0)))


def test_a_model_with_no_masses_needs_the_operators_acceptance(tmp_path):
    body, cell = cart(tmp_path, mass=0, boom=0)
    assert body.estimates == (NO_FOOTPRINT,)
    sent(body, cell, move(pitch=1.0))


@pytest.mark.parametrize(
    ("line", "speed"), [("", 0.15), ("base_speed = 0.4", 0.4), ("base_speed = 2", 1.061)]
)
def test_a_cell_file_drives_slowly_until_it_says_otherwise(tmp_path, line, speed):
    (path := tmp_path / "cell.toml").write_text(
        template(R1, "r1pro").replace("[limits]", f"[limits]\n{line}")
    )
    cell = load_cell(path, R1).cell
    rows, _ = sent(R1.body, cell, move(4, base_vx=-0.75, base_vy=0.75))
    assert np.hypot(rows[:, 0], rows[:, 1]).max() == pytest.approx(speed, rel=0.02)
    assert rows[:, :2].sum(axis=0) * 0.02 == pytest.approx((-3, 3))
    assert sent(R1.body, cell, move(2, base_yaw_rate=1.0))[0][:, 2].max() == pytest.approx(0.3)


def test_a_very_long_drive_is_refused():
    with pytest.raises(Refused, match=r"would drive 217\.5 m; at most 10 m"):
        sent(R1.body, R1.cell, move(290, base_vx=-0.75))


def test_a_cell_files_work_surface_is_a_table(tmp_path):
    text = 'format = 1\nrobot = "r1pro"\nvariant = "stock"\n[limits]\n'
    (path := tmp_path / "cell.toml").write_text(text)
    sent(R1.body, load_cell(path, R1).cell, move(2, base_vx=0.5))
    path.write_text(text + "work_center = [0.6, 0, 0.75]")
    with pytest.raises(Refused, match="the work surface"):
        sent(R1.body, load_cell(path, R1).cell, move(2, base_vx=0.5))


def test_an_attachment_on_a_wrist_is_checked_by_its_shape(tmp_path):
    text = 'format = 1\nrobot = "r1pro"\nvariant = "stock"\n'
    (path := tmp_path / "cell.toml").write_text(text)
    run = move(left_arm_joint6=-0.7, left_arm_joint7=0.0)
    sent(load_cell(path, R1).body, R1.cell, run)
    path.write_text(
        text + '[[attachment]]\nlink = "left_arm_link7"\nbox = [0.02, 0.02, 0.02]\nposition = [0.03, 0, 0.01]'
    )
    with pytest.raises(Refused, match=r"left_arm_link[57] would hit left_arm_link[57]"):
        sent(load_cell(path, R1).body, R1.cell, run)


def test_a_robot_that_touches_its_work_surface_may_plan_to_back_away():
    cell = evolve(R1.cell, work_surface=Area((0.7, 0.0, 0.9), (0.5, 0.8)))
    collider = Gate(R1.body, cell, 0.02).collider
    surroundings = Surroundings(collider, np.array(R1.body.home), np.empty((0, 3)))
    assert not collider.free(R1.body.home)[0]
    assert surroundings.blocked(np.array([(-0.01, 0, 0), (0.4, 0, 0)])).tolist() == [False, True]


def periods_until_blocked(commands, followed):
    guard, places = BaseGuard([0, 1, 2], 0.02), np.cumsum(followed, axis=0) * 0.02
    trips = [
        guard.blocked(row, Observation(0.0, tuple(at), tuple(speeds)))
        for row, at, speeds in zip(commands, places, followed, strict=True)
    ]
    return trips.index(True) if any(trips) else None


@pytest.mark.parametrize(
    ("command", "seconds"), [((0.75, 0, 0), 0.4), ((0, 0.02, 0), 3), ((0, 0, -0.3), 0.7)]
)
def test_a_base_that_stands_still_is_blocked_at_any_speed(command, seconds):
    commands = np.tile(command, (500, 1))
    assert periods_until_blocked(commands, 0 * commands) * 0.02 < seconds


def test_a_base_that_stalls_on_its_way_is_blocked_at_once():
    commands = np.tile((0.15, 0, 0), (100, 1))
    assert 50 <= periods_until_blocked(commands, commands * (np.arange(100) < 50)[:, None]) <= 52


def test_a_base_that_is_late_and_slips_is_not_blocked():
    speeds = np.clip(np.abs((np.arange(1000) * 0.02 + 3) % 4 - 2) - 1, -0.75, 0.75)
    commands = np.outer(speeds, (1, 0, 1))
    assert periods_until_blocked(commands, 0.9 * np.vstack([np.zeros((12, 3)), commands[:-12]])) is None


def test_in_the_simulator_the_table_stops_the_base_and_is_kept_from_the_hand(start):
    w = start("r1pro", task="press-button", sensors="ideal")
    with pytest.raises(Refused, match="the work surface"):
        w.link.call("check", run=move(torso_joint3=-1.5))
    with pytest.raises(Refused, match="the work surface"):
        w.robo.control(set={"base_vx": 0.75}, steps=200)
    pushes = (w.robo.control(set={"base_vx": 0.1}, steps=15) for _ in range(9))  # the legs are 0.14 m ahead
    assert any(push.stopped_by == "contact: the base is blocked" for push in pushes)
