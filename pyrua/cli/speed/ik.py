"""Inverse kinematics from home to random reachable poses, beside pink and ssik on the same poses.

A pose counts as solved within joint limits, to 1 mm and 0.5 degrees. Times are CPU time, and the solvers take
turns pose by pose, so other load on the machine bears on all alike. A peer that is not installed is left out:
the extra `bench` has pink, and ssik is `ssik[urdf]`. That takes arms of six or seven joints, and minutes to
prepare.
"""

import tempfile
import time
from collections.abc import Callable, Sequence
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from pyrua.body.export import write_urdf
from pyrua.motion.ik import solve
from pyrua.motion.kinematics import Kinematics
from pyrua.motion.transforms import Array, angle_between, inverse, to_matrix
from pyrua.registry import get_adapter, registry
from pyrua.specs import Arm, Body

NEAR, ALIGNED = 0.001, np.radians(0.5)
Solver = Callable[[Array], Array | None]  # from a tool pose to the arm's joint positions


def ours(kinematics: Kinematics, arm: Arm) -> Solver:
    columns = kinematics.body.space.indices(arm.joints)
    return lambda target: solve(kinematics, arm, target, kinematics.body.home).q[columns]


def with_pink(kinematics: Kinematics, arm: Arm, urdf: Path) -> Solver:
    """Differential steps from home, until the pose is reached or a hundred have been taken."""
    pink, pinocchio = import_module("pink"), import_module("pinocchio")
    whole, body = pinocchio.buildModelFromUrdf(str(urdf)), kinematics.body
    home, rest = dict(zip(body.space.names, body.home, strict=True)), pinocchio.neutral(whole)
    for joint in body.torso:
        rest[whole.joints[whole.getJointId(joint)].idx_q] = home[joint]
    locked = [index for index, name in enumerate(whole.names) if index and name not in arm.joints]
    model = pinocchio.buildReducedModel(whole, locked, rest)
    data, start = model.createData(), np.array([home[joint] for joint in arm.joints])
    task = pink.FrameTask(arm.tool_link, position_cost=1.0, orientation_cost=0.3, lm_damping=1.0)
    limits, flange = [pink.limits.ConfigurationLimit(model)], inverse(to_matrix(arm.tool))

    def solver(target: Array) -> Array:
        task.set_target(pinocchio.SE3(target @ flange))
        state = pink.Configuration(model, data, start, copy_data=False)
        for _ in range(100):
            if np.linalg.norm(task.compute_error(state)) < NEAR / 2:
                break
            velocity = pink.solve_ik(state, [task], 1.0, "quadprog", 1e-8, limits, safety_break=False)
            state.integrate_inplace(velocity, 1.0)
        return np.array(state.q)

    return solver


def with_ssik(kinematics: Kinematics, arm: Arm, urdf: Path) -> Solver:
    """The branch nearest to home. Its derivation for the arm is not timed."""
    ssik, body = import_module("ssik"), kinematics.body
    base = next(joint.parent for joint in body.joints if joint.name == arm.joints[0])
    chain = ssik.Manipulator.from_urdf(urdf, base=base, ee=arm.tool_link)
    chain.prepare()
    world = inverse(kinematics.link_poses(body.home)[kinematics.links[base]])
    start, flange = np.array(body.home)[body.space.indices(arm.joints)], inverse(to_matrix(arm.tool))

    def solver(target: Array) -> Array | None:
        found = chain.solve(world @ target @ flange, q_seed=start, max_solutions=1)
        return np.array(found[0].q) if found else None

    return solver


PEERS = {"pink": with_pink, "ssik": with_ssik}


def measure(
    robots: Sequence[str] = (), poses: int = 1000, peers: Sequence[str] = tuple(PEERS)
) -> list[dict[str, Any]]:
    """Two rows for each robot's first arm: the share solved, and the median time. Default: all robots."""
    installed, rows = [name for name in peers if find_spec(name)], list[dict[str, Any]]()
    for robot in robots or registry().robots:
        if not (body := get_adapter(robot).body).arms:
            continue
        peers = [name for name in installed if name != "ssik" or len(body.arms[0].joints) in (6, 7)]
        shares, medians = race(body, poses, peers)
        fastest = min((medians[name] for name in peers), default=None)
        rows += [
            {
                "what": f"IK on {robot}: solved of {poses:,} poses",
                "figure": f"{shares['pyrua']:.1%}",
                "baseline": ", ".join(f"{name} {shares[name]:.1%}" for name in peers),
                "target": "at least 99.9%",
                "holds": shares["pyrua"] >= 0.999,
            },
            {
                "what": f"IK on {robot}: median time",
                "figure": f"{medians['pyrua'] * 1000:.2f} ms",
                "baseline": ", ".join(f"{name} {medians[name] * 1000:.2f} ms" for name in peers),
                "target": "no slower than pink or ssik",
                "holds": None if fastest is None else medians["pyrua"] <= fastest,
            },
        ]
    return rows


def race(body: Body, poses: int, peers: Sequence[str]) -> tuple[dict[str, float], dict[str, float]]:
    """By solver, the share of poses solved and the median seconds."""
    kinematics, arm = Kinematics(body), body.arms[0]
    columns, q = body.space.indices(arm.joints), np.tile(body.home, (poses, 1))
    lower, upper = kinematics.lower[columns], kinematics.upper[columns]
    span = np.maximum(lower, -2 * np.pi), np.minimum(upper, 2 * np.pi)
    q[:, columns] = np.random.default_rng(1).uniform(*span, (poses, len(columns)))
    with tempfile.TemporaryDirectory() as folder:
        urdf = write_urdf(body, {}, Path(folder))
        solvers = {"pyrua": ours(kinematics, arm)} | {
            name: PEERS[name](kinematics, arm, urdf) for name in peers
        }
    seconds, solved = {name: list[float]() for name in solvers}, dict.fromkeys(solvers, 0)
    for target in kinematics.tool_pose(q, arm):
        for name, solver in solvers.items():
            began = time.process_time()
            angles = solver(target)
            seconds[name].append(time.process_time() - began)
            if angles is not None and ((lower - 1e-9 <= angles) & (angles <= upper + 1e-9)).all():
                found = kinematics.with_values(body.home, dict(zip(arm.joints, angles, strict=True)))
                pose = kinematics.tool_pose(found, arm)
                near = np.linalg.norm(pose[:3, 3] - target[:3, 3]) <= NEAR
                solved[name] += bool(near and angle_between(pose, target) <= ALIGNED)
    medians = {name: float(np.median(each)) for name, each in seconds.items()}
    return {name: count / poses for name, count in solved.items()}, medians
