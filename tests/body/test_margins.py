"""The shapes and margins against the makers' meshes: parts that meet are refused, and little else is."""

from copy import copy
from functools import cache

import numpy as np
import pytest
from attrs import evolve
from makers import MODELS, makers_parts

from pyrua.motion.collision import Collider
from pyrua.motion.kinematics import Kinematics
from pyrua.motion.pairs import FINGER_DEPTH, TABLE, Pairs
from pyrua.motion.solids import Solids
from pyrua.motion.transforms import apply, inverse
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


@pytest.mark.parametrize(("robot", "share"), [("xarm6", 0.03), ("franka", 0.03)])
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


def meets_or_sinks(q, a, b):
    """The R1 Pro's meshes meet, or one is below the floor."""
    collider, parts = model("r1pro")
    if b != TABLE:
        return meet("r1pro", q, a, b)
    pose = collider.kinematics.link_poses(q)[collider.kinematics.links[a]]
    return apply(pose, parts[a].vertices)[:, 2].min() < -FINGER_DEPTH * ("finger" in a)


@pytest.mark.parametrize("count", [10_000, pytest.param(50_000, marks=pytest.mark.acceptance)])
def test_under_2_percent_of_the_r1_pros_safe_postures_are_refused(count):
    """Uniform within the limits. Only those that overlap the chassis, which has no mesh, are left out."""
    collider, _ = model("r1pro")
    low, high = np.nan_to_num([collider.kinematics.lower, collider.kinematics.upper], neginf=0, posinf=0)
    names = [[collider.names[part] for part in pair] for pair in collider.pairs.parts]
    safe = refused = 0
    for batch in np.split(np.random.default_rng(count).uniform(low, high, (count, len(low))), count // 100):
        for q, room in zip(batch, collider.gaps(batch) - collider.pairs.floors, strict=True):
            hits = [names[index] for index in np.argsort(room)[: (room < 0).sum()]]
            if not any("base_link" in pair for pair in hits) and not any(meets_or_sinks(q, *p) for p in hits):
                safe += 1
                refused += bool(hits)
    print(f"{refused} of {safe} safe postures are refused")
    assert safe > count / 4 and refused < 0.02 * safe


def test_parts_do_not_meet_on_a_coupled_limit():
    collider, _ = model("r1pro")
    kinematics, rng = collider.kinematics, np.random.default_rng(0)
    coupled = [margin for margin in kinematics.body.margins if margin.limit]
    assert len(coupled) == 3
    for margin in coupled:
        joint, other = kinematics.body.space.indices([margin.limit.joint, margin.limit.other])
        for position in rng.uniform(kinematics.lower[other], kinematics.upper[other], 200):
            q = np.array(kinematics.body.home)
            limit = np.interp(position, *np.transpose(margin.limit.lower))
            q[[joint, other]] = max(limit, kinematics.lower[joint]), position
            assert not meet("r1pro", q, *margin.links), (margin.links, position)


def test_a_path_that_cuts_the_corner_of_a_coupled_limit_is_found():
    collider = Collider(Kinematics(get_adapter("r1pro").body), get_adapter("r1pro").cell)
    path = np.tile(collider.kinematics.body.home, (2, 1))
    columns = collider.kinematics.body.space.indices(["torso_joint3", "torso_joint4"])
    path[:, 3:5], path[:, columns] = 0, [(-1.74, 0.8), (-1.74, -0.8)]
    index = next(i for i, limit in collider.pairs.limits.items() if limit.columns == columns)
    assert (collider.gaps(path)[:, index] > collider.pairs.floors[index]).all()
    assert set(collider.first_contact(path).between) == {"torso_link2", "torso_link4"}


@pytest.mark.parametrize("link", ["torso_link2", "torso_link4", "zed_link"])
def test_the_r1_pros_shapes_enclose_the_makers_meshes(link):
    collider, parts = model("r1pro")
    shapes = Solids.of(collider.kinematics.body.links[collider.kinematics.links[link]].shapes)
    part = parts[link]
    points = np.vstack([part.vertices, part.vertices[part.edges].mean(axis=0)])
    assert shapes[:, None].distance(points).min(axis=0).max() <= 1e-6
