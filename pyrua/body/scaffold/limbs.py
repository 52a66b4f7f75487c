"""Tells arms, a torso and wheels from the rest of a tree of joints."""

import re
from collections import Counter
from collections.abc import Callable, Iterable

import numpy as np
from attrs import frozen

from pyrua.body.scaffold.choices import Choices, ImportReport, some
from pyrua.body.scaffold.tree import Tree
from pyrua.errors import unknown
from pyrua.specs import Base

LEG = "leg|hip|knee|ankle|foot|thigh|calf|shank|shin|toe"
HEAD = "head|neck|eyes?|gaze|camera|laser|lidar"
WHEEL = "wheels?|casters?|castors?|steer|steering|suspension|rocker|roller"
ARM = "arm|shoulder|elbow|wrist"
NO_ARM = f"{LEG}|{HEAD}|{WHEEL}|fingers?|thumb"
JAW = "gripper|jaw|finger|claw"
TORSO = "torso|trunk|chest|spine"
HAND_SIZE = 0.25  # a hand's joints are this near each other
FINGER_JOINTS, FINGER_LENGTH = 5, 0.15  # a finger has at most this many joints, or else is this short


@frozen
class Limbs:
    """Independent joints by their part. `wheels` are those that the `base` stands for."""

    arms: dict[str, tuple[str, ...]]
    torso: tuple[str, ...]
    base: Base | None
    wheels: tuple[str, ...]


def says(words: str, *names: str) -> bool:
    """Whether one of the words is in a name, be that in snake case or camel case."""
    parts = (part for name in names for part in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name))
    return any(re.fullmatch(words, part.lower()) for part in parts)


def _named(tree: Tree, words: str, joints: Iterable[str]) -> bool:
    return any(says(words, joint, tree.moving[joint].child) for joint in joints)


def find_limbs(tree: Tree, choices: Choices, report: ImportReport, is_jaw: Callable[[str], bool]) -> Limbs:
    base, wheels = _base(tree, choices, report)
    if choices.arms:
        arms = {name: _chosen(tree, joints) for name, joints in choices.arms.items()}
        paths = [
            [each for each in tree.path(joints[0])[:-1] if each not in wheels] for joints in arms.values()
        ]
        torso = tree.independent(dict.fromkeys(joint for path in paths for joint in path))
        return Limbs(arms, tuple(torso) if choices.torso is None else choices.torso, base, wheels)

    chains = _chains(tree, wheels, is_jaw)
    counts = Counter(joint for chain in chains for joint in chain)
    torso = [joint for joint in counts if counts[joint] > 1]
    if len(chains) == 1:
        last = max(
            (i + 1 for i, joint in enumerate(chains[0][:-4]) if _named(tree, TORSO, [joint])), default=0
        )
        torso = chains[0][:last]
    torso = torso if choices.torso is None else list(choices.torso)
    own = [tuple(joint for joint in chain if joint not in torso) for chain in chains]
    own = sorted(filter(None, own), key=lambda joints: -round(tree.pivot(joints[0])[1], 3))
    names = {1: ["arm"], 2: ["left", "right"]}.get(len(own)) or [f"arm{i + 1}" for i in range(len(own))]
    if len(own) == 2 and _named(tree, "right|r", own[0][:1]) and _named(tree, "left|l", own[1][:1]):
        own.reverse()
    return Limbs(dict(zip(names, own, strict=True)), tuple(torso), base, wheels)


def _chosen(tree: Tree, joints: tuple[str, ...]) -> tuple[str, ...]:
    """The independent joints from the first that is named to the last."""
    for joint in joints:
        if joint not in tree.moving:
            raise unknown("moving joint", joint, tree.moving)
    path = tree.path(joints[-1])
    if strays := [joint for joint in joints if joint not in path]:
        raise ValueError(
            f"{strays[0]} does not carry {joints[-1]}; name an arm's joints from its base outward"
        )
    return tuple(tree.independent(path[path.index(joints[0]) :]))


def _chains(tree: Tree, wheels: tuple[str, ...], is_jaw: Callable[[str], bool]) -> list[list[str]]:
    """For each arm, the independent joints from the root to its wrist."""
    ends = {}
    for leaf in (joint for joint in tree.moving if not tree.after(joint)):
        path = tree.independent(joint for joint in tree.path(leaf) if joint not in wheels)
        wrist = next((i + 1 for i in range(2, len(path)) if is_wrist(tree, path[i])), len(path))
        if wrist == len(path) > 2 and not tree.independent(tree.after(path[-1])) and is_jaw(path[-1]):
            wrist -= 1
        if path:
            ends[path[wrist - 1]] = path[:wrist]
    chains = [chain for end, chain in ends.items() if not any(end in other[:-1] for other in ends.values())]
    if len(chains) <= 1:
        return chains
    counts = Counter(joint for chain in chains for joint in chain)
    arms = []
    lowest = min(tree.pivot(joint)[2] for joint in tree.moving)
    for chain in chains:
        own = [joint for joint in chain if counts[joint] == 1]
        height = tree.pivot(chain[-1])[2]
        hangs = height < min(lowest + 0.02, -0.4 * tree.span) and len(chains) > 3
        armlike, unlike = (sum(_named(tree, words, [joint]) for joint in own) for words in (ARM, NO_ARM))
        if len(own) >= 3 and (armlike > unlike or not (hangs or unlike)):
            arms.append(chain)
    longest = max(chains, key=len)
    if not arms and len(longest) >= 4 and sum(len(chain) == len(longest) for chain in chains) == 1:
        return [longest]
    return arms


def is_wrist(tree: Tree, wrist: str) -> bool:
    """Whether a joint carries several short fingers, and nothing else."""
    after = tree.after(wrist)
    depths = [len(tree.path(joint)) - len(tree.path(wrist)) for joint in after]
    fingers = [joint for joint, depth in zip(after, depths, strict=True) if depth == 1]
    leaders = [mimic.joint if (mimic := tree.moving[joint].mimic) else joint for joint in fingers]
    if sum(leader in after for leader in leaders) < 2:
        return False
    for joint in (joint for joint, depth in zip(after, depths, strict=True) if depth > FINGER_JOINTS):
        if (
            np.linalg.norm(tree.pivot(joint) - tree.pivot(tree.path(joint)[len(tree.path(wrist))]))
            > FINGER_LENGTH
        ):
            return False
    return all(
        np.linalg.norm(tree.pivot(joint) - tree.pivot(wrist)) < 1.6 * HAND_SIZE for joint in after
    ) and all(np.linalg.norm(tree.pivot(joint) - tree.pivot(fingers[0])) < HAND_SIZE for joint in after)


def _base(tree: Tree, choices: Choices, report: ImportReport) -> tuple[Base | None, tuple[str, ...]]:
    if choices.base == "none":
        return None, ()
    wheels = _planar(tree)
    driven = list[str]()
    for top in [joint for joint in tree.moving if tree.path(joint)[:-1] == tuple(wheels)]:
        branch = [top, *tree.after(top)]
        leaves = [joint for joint in branch if not tree.after(joint)]
        if len(branch) <= 20 and not _named(tree, LEG, branch) and all(_rolls(tree, each) for each in leaves):
            wheels += branch
            steered = any(
                abs(tree.axis(each)[2]) > 0.9 and tree.moving[each].kind == "revolute" for each in branch
            )
            driven += [] if steered or _named(tree, "casters?|castors?", branch) else leaves
    if len(wheels) < 2 and not choices.base:
        return None, ()
    sideways = len(driven) in (0, 3) or bool(_planar(tree)) or _named(tree, "mecanum|omni|roller", wheels)
    kind = choices.base or ("holonomic" if sideways else "differential")
    report.guessed.append(f"base: {kind}, in place of {some(wheels, 4) or 'no joints'}")
    report.estimates.append("the base's speed limits, 0.3 m/s and 0.8 rad/s, are made up")
    return Base(limits=(0.3, 0.3 * (kind == "holonomic"), 0.8)), tuple(wheels)


def _rolls(tree: Tree, name: str) -> bool:
    joint = tree.moving[name]
    level = joint.kind == "revolute" and joint.lower is None and abs(tree.axis(name)[2]) < 0.1
    low = len(tree.path(name)) <= 2 and tree.pivot(name)[2] < 0.3
    return _named(tree, WHEEL, [name]) or (level and low and not joint.mimic)


def _planar(tree: Tree) -> list[str]:
    """Two level slides and a turn that have no parts, by which simulators move a base."""
    first = list(tree.moving)[:3]
    kinds = [(tree.moving[joint].kind, round(abs(tree.axis(joint)[2]))) for joint in first]
    if kinds != [("prismatic", 0), ("prismatic", 0), ("revolute", 1)] or tree.path(first[2]) != tuple(first):
        return []
    return [] if any(tree.urdf.visuals[tree.moving[joint].child] for joint in first[:2]) else first
