"""The gate on a run of 200 commands, beside PyBullet's collision query at the same 200 poses.

The gate does all of its work: limits, timing, the tool box, and collisions at and between the poses. PyBullet
has the same shapes and table and ignores the same pairs, and only sets the joints and looks for contacts.
Each run takes every arm from home to a random posture, and is one that the gate accepts without slowing it.
"""

import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import combinations, islice
from typing import TYPE_CHECKING, Any

import numpy as np

from pyrua.contract import Observation, Run
from pyrua.errors import Refused
from pyrua.evaluator.gate.gate import Gate
from pyrua.motion.pairs import TABLE
from pyrua.motion.transforms import Array
from pyrua.registry import get_adapter, registry
from pyrua.sim.model import robot_segments

if TYPE_CHECKING:
    from pyrua.sim.engines.pybullet.probe import Probe

COMMANDS, PERIOD = 200, 0.02
SPREAD = 0.5  # radians by which a joint's goal deviates from home
LEAST_RATIO = 1.0


def measure(robots: Sequence[str] = (), runs: int = 30) -> list[dict[str, Any]]:
    """A row for each robot, in CPU time. Default: all."""
    return [_row(robot, runs) for robot in robots or sorted(registry().robots)]


def _row(robot: str, runs: int) -> dict[str, Any]:
    adapter = get_adapter(robot)
    gate, times = Gate(adapter.body, adapter.cell, PERIOD), []
    with closing(probe_like(gate)) as probe:
        for path, run in islice(_runs(gate), runs):
            poses = poses_for(probe, gate, path)
            began = time.process_time()
            _plan(gate, run)
            between = time.process_time()
            for pose in poses:
                probe.collides(pose)
            times.append((between - began, time.process_time() - between))
    ours, theirs = np.median(times, axis=0).tolist()
    return {
        "what": f"The gate on a path of {COMMANDS} commands, {robot}",
        "figure": f"{1000 * ours:.1f} ms, {theirs / ours:.1f} times as fast",
        "baseline": f"PyBullet's collision query, {1000 * theirs:.1f} ms",
        "target": "at least as fast",
        "holds": theirs / ours >= LEAST_RATIO,
    }


def _plan(gate: Gate, run: Run) -> Array:
    """The commands that the gate makes of a run, for a robot at rest at home."""
    home = gate.body.home
    resting = np.tile(np.where(gate.kinds == "position", home, 0.0), (2, 1))
    return gate.plan(run, resting, Observation(0.0, home, (0.0,) * len(home))).rows


def _runs(gate: Gate) -> Iterator[tuple[Array, Run]]:
    """Configurations (COMMANDS, size), and the run that goes through them."""
    body, rng = gate.body, np.random.default_rng(0)
    joints = tuple(joint for arm in body.arms for joint in arm.joints)
    columns, times = body.space.indices(joints), tuple(PERIOD * n for n in range(1, COMMANDS + 1))
    shares = (1 - np.cos(np.linspace(0, np.pi, COMMANDS + 1)[1:, None])) / 2
    for _ in range(10_000):
        path = np.tile(body.home, (COMMANDS, 1))
        path[:, columns] += shares * rng.normal(0, SPREAD, len(joints))
        run = Run(times, tuple(map(tuple, path[:, columns].tolist())), joints)
        try:
            if len(_plan(gate, run)) <= COMMANDS + 1:
                yield path, run
        except Refused:
            continue


def probe_like(gate: Gate) -> "Probe":
    """PyBullet's query, for the pairs that a gate checks."""
    from pyrua.sim.engines.pybullet.probe import Probe

    body, collider = gate.body, gate.collider
    segments = robot_segments(body)
    owners = {TABLE: TABLE} | {segment.name: segment.name for segment in segments}
    for joint in body.joints:
        owners.setdefault(joint.child, owners[joint.parent])
    checked = {frozenset(owners.get(collider.names[part]) for part in pair) for pair in collider.pairs.parts}
    pairs = combinations(sorted(set(owners.values())), 2)
    return Probe(segments, gate.cell.table_z, [pair for pair in pairs if frozenset(pair) not in checked])


def poses_for(probe: "Probe", gate: Gate, path: Array) -> list[list[float]]:
    """Configurations (n, size) as the positions of a probe's joints. A base stays at the origin."""
    names = [joint.name for joint in gate.body.joints]
    values = dict(zip(names, gate.kinematics.joint_values(path).T, strict=True))
    return list(np.transpose([values.get(name, np.zeros(len(path))) for name in probe.joints]).tolist())
