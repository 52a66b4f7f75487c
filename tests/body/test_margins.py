"""The shapes and margins against the makers' meshes: parts that meet are refused, and little else is."""

from copy import copy
from functools import cache

import numpy as np
import pytest
from attrs import evolve
from makers import MODELS, makers_parts

from pyrua.motion.collision import Collider
from pyrua.motion.kinematics import Kinematics
from pyrua.motion.pairs import Pairs
from pyrua.motion.transforms import inverse
from pyrua.registry import get_adapter


@cache
def model(robot):
    adapter = get_adapter(robot)
    return Collider(Kinematics(adapter.body), adapter.cell), makers_parts(robot)


def meet(robot, q, a, b):
    collider, parts = model(robot)
    poses = collider.kinematics.link_poses(q)[[collider.kinematics.links[name] for name in (a, b)]]
    return parts[a].meets(parts[b], inverse(poses[0]) @ poses[1])


@cache
def survey(robot):
    """Random configurations, and the names, gaps and floor of each pair of parts that have meshes."""
    collider, parts = model(robot)
    bare = Collider(Kinematics(evolve(collider.kinematics.body, margins=())), collider.cell)
    low, high = np.nan_to_num([bare.kinematics.lower, bare.kinematics.upper], neginf=0, posinf=0)
    q = np.random.default_rng(1).uniform(low, high, (1500, len(low)))
    gaps = np.vstack([bare.gaps(rows, 0.01) for rows in np.split(q, 10)])
    floors = dict(zip(map(tuple, collider.pairs.parts), collider.pairs.floors, strict=False))
    names = [[bare.names[part] for part in pair] for pair in bare.pairs.parts]
    found = zip(names, gaps.T, (floors.get(tuple(pair), -np.inf) for pair in bare.pairs.parts), strict=False)
    return q, [each for each in found if set(each[0]) <= set(parts)]


@pytest.mark.parametrize("robot", MODELS)
def test_parts_do_not_meet_in_the_tightest_poses_that_are_allowed(robot):
    q, pairs = survey(robot)
    tested = 0
    for names, gaps, floor in pairs:
        tight = np.flatnonzero((gaps >= floor) & (gaps < 0.002))
        for row in tight[np.argsort(gaps[tight])][:25]:
            assert not meet(robot, q[row], *names), f"{names} meet at a gap of {gaps[row]:.4f}"
            tested += 1
    assert tested > 5


@pytest.mark.parametrize(("robot", "share"), [("xarm6", 0.03), ("franka", 0.03), ("r1pro", 0.2)])
def test_few_safe_poses_are_refused(robot, share):
    q, pairs = survey(robot)
    refused = [[names for names, gaps, floor in pairs if gaps[row] < floor] for row in range(300)]
    needless = [
        row for row, each in enumerate(refused) if each and not any(meet(robot, q[row], *n) for n in each)
    ]
    assert any(refused) and len(needless) < share * 300


@pytest.mark.parametrize("robot", MODELS)
def test_parts_do_not_meet_at_the_edge_of_a_margin(robot):
    """Few random poses are just inside a deep margin, so each pair that has one gets many of its own."""
    collider, parts = model(robot)
    kinematics, pairs = collider.kinematics, collider.pairs
    low, high = np.nan_to_num([kinematics.lower, kinematics.upper], neginf=0, posinf=0)
    q = np.random.default_rng(2).uniform(low, high, (3000, len(low)))
    for index in np.flatnonzero(pairs.floors < 0):
        if set(names := [collider.names[part] for part in pairs.parts[index]]) <= set(parts):
            alone, one = copy(collider), [index]
            alone.pairs = Pairs(pairs.parts[one], pairs.floors[one], pairs.levers[one])
            room = alone.gaps(q)[:, 0] - pairs.floors[index]
            for row in np.argsort(np.where(room >= 0, room, np.inf))[:60]:
                assert not meet(robot, q[row], *names), f"{names} meet {room[row]:.4f} inside their margin"
