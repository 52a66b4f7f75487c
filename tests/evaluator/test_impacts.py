"""Each robot is driven into something hard, against the simulator's true forces, with realistic sensors."""

import numpy as np
import pytest
from attrs import evolve
from impacts import PEAK, RESIDUAL, peak_and_residual, sampled
from in_process import InProcess

from pyrua.contract import Run
from pyrua.evaluator.gate.gate import Gate
from pyrua.hardware.cell_file import slow
from pyrua.motion.transforms import rotation, transform
from pyrua.registry import get_adapter
from pyrua.sim import things
from pyrua.sim.scene import Item
from pyrua.specs import Pose

ROBOTS = ["franka", "xarm6", "x5", "r1pro"]
WAYS = {"z": np.array([0, 0, -1.0]), "x": np.array([1.0, 0, 0]), "y": np.array([0, 1.0, 0])}
TARGETS = ["block z", "block x", "block y", "table z", "held z", "held y"]
RED = things.COLORS["red"]


def before_a_block(robot, way):
    centre = InProcess(robot).tool[:3, 3] + way * (0.08 if way[2] else 0.115)
    w = InProcess(robot, [Item("block", (things.box((0.06,) * 3, RED),), Pose(tuple(centre)))])
    w.fingers(0)
    return w, "block"


def over_the_table(robot, holding, way):
    """With the fingers down. A held cube is pushed into the table, or sideways into a fixed block."""
    home = InProcess(robot).tool
    spot = np.array([*home[:2, 3], get_adapter(robot).cell.work_area.center[2]])
    spot[0] = get_adapter(robot).cell.work_area.center[0]
    cube = Item(
        "cube", (things.box((0.04, 0.04, 0.08), RED),), Pose(tuple(spot + np.array([0, 0, 0.04]))), mass=0.1
    )
    block = Item(
        "block", (things.box((0.1, 0.04, 0.06), RED),), Pose(tuple(spot + np.array([0, 0.09, 0.03])))
    )
    w = InProcess(robot, [cube, block] * holding)
    tilt = np.cross(home[:3, 2], WAYS["z"])
    down = (
        rotation(tilt / max(np.linalg.norm(tilt), 1e-9) * np.arccos(-home[2, 2].clip(-1, 1))) @ home[:3, :3]
    )
    w.move_to(transform(spot - 0.14 * WAYS["z"], down))
    w.shift(WAYS["z"] * 0.07)
    w.fingers(0)
    if holding:
        w.shift(WAYS["z"] * -0.02)
        assert w.sim.items()["cube"].position[2] > spot[2] + 0.05
    return w, "table" if way[2] else "block"


def impact(robot, target, hardware_speed):
    """The peak and the residual force. The gate is told of a table that is 0.1 m too low."""
    kind, axis = target.split()
    way = WAYS[axis]
    w, item = before_a_block(robot, way) if kind == "block" else over_the_table(robot, kind == "held", way)
    cell = evolve(w.cell, table_z=w.cell.table_z - 0.1, box_min=tuple(np.subtract(w.cell.box_min, 0.1)))
    w.gate = Gate(w.body, slow(cell) if hardware_speed else cell, w.loop.timing.period)
    with sampled(w.sim, item) as forces:
        seen = w.shift(way * 0.11)
    assert seen.stopped_by.startswith("contact")
    assert w.shift(way * -0.02).stopped_by is None
    peak, residual = peak_and_residual(forces)
    print(f"{robot}, {target}: {peak:.0f} N at the peak, and {residual:.1f} N after 0.3 s")
    return peak, residual


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("robot", ROBOTS)
def test_at_the_hardwares_default_speed(robot, target):
    peak, residual = impact(robot, target, hardware_speed=True)
    assert peak < PEAK and residual < RESIDUAL


@pytest.mark.acceptance
@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("robot", ROBOTS)
def test_at_the_simulators_speed(robot, target, request):
    if (robot, target) == ("r1pro", "held y"):
        reason = "the cube turns in the fingers and rides over the block, under the force that ends a run"
        request.applymarker(pytest.mark.xfail(reason=reason, strict=True))
    assert impact(robot, target, hardware_speed=False)[1] < RESIDUAL


def test_a_base_stops_at_furniture_and_backs_off():
    solid = things.box((0.1, 1.0, 0.2), RED)
    w = InProcess("r1pro", [Item("block", (solid,), Pose((-0.6, 0.0, 0.1)))], hardware_speed=True)
    with sampled(w.sim, "block") as forces:
        seen = w.run(Run((4.0,), ((-0.15, 0.0, 0.0),), w.body.base.channels))
    peak, residual = peak_and_residual(forces)
    print(f"the base: {peak:.0f} N at the peak, and {residual:.1f} N after 0.3 s")
    assert seen.stopped_by.startswith("contact")
    assert residual < RESIDUAL < peak
