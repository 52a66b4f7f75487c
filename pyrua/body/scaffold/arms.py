"""Gives each arm its gripper and tool frame, and says what was found on it and not understood."""

from collections.abc import Mapping
from itertools import pairwise

import numpy as np
from attrs import evolve

from pyrua.body.scaffold.choices import Choices, ImportReport, rounded, some
from pyrua.body.scaffold.hands import FoundGripper, Wrist
from pyrua.body.scaffold.limbs import Limbs, is_wrist, says
from pyrua.body.scaffold.tree import Tree
from pyrua.errors import PyruaError, unknown
from pyrua.motion.transforms import Array, to_pose, unit
from pyrua.specs import Arm

FINGER = "fingers?|fingertips?|jaws?|claws?|knuckle|thumb"
LEAST_OPENING = 0.02  # a gripper that opens less has probably been misread
MOST_CLOSED = 0.01  # and one that closes no further cannot hold the tasks' small objects


def find_arms(
    tree: Tree, limbs: Limbs, clouds: Mapping[str, Array], choices: Choices, report: ImportReport
) -> tuple[tuple[Arm, ...], list[FoundGripper]]:
    tool_links = [link for joints in limbs.arms.values() for link in tree.rigid(joints[-1])]
    for link in choices.tools:
        if link not in tool_links:
            raise unknown("tool link", link, tool_links)
    arms = []
    grippers = []
    for name, joints in limbs.arms.items():
        wrist = Wrist(tree, joints[-1], clouds)
        _report_joints(tree, name, joints, report)
        if gripper := wrist.gripper(choices.grippers):
            channel = "gripper" if len(limbs.arms) == 1 else f"{name}_gripper"
            while channel in tree.moving and channel not in gripper.hand.joints:
                channel += "_opening"
            arm = Arm(
                name, joints, wrist.link, to_pose(gripper.tool), evolve(gripper.hand, channels=(channel,))
            )
            grippers.append(gripper)
            _report_gripper(name, channel, gripper, report)
        else:
            arm = _without_gripper(wrist, name, joints, choices, report)
        for link in set(choices.tools) & set(tree.rigid(joints[-1])):
            arm = evolve(arm, tool_link=link, tool=choices.tools[link])
        report.guessed.append(f"tool of {name}: at {rounded(arm.tool.position)} in {arm.tool_link}")
        arms.append(arm)
    if not arms:
        report.warnings.append("found no arm, so only joint commands work; --arm NAME=FIRST,LAST names one")
    return tuple(arms), grippers


def _report_joints(tree: Tree, name: str, joints: tuple[str, ...], report: ImportReport) -> None:
    report.guessed.append(f"arm {name}: {len(joints)} joints, {some(joints, 10)}")
    if len(joints) < 6:
        report.warnings.append(
            f"{name} has {len(joints)} joints, so IK keeps position and approach, and gives up the rest"
        )
    if endless := [joint for joint in joints if tree.moving[joint].lower is None]:
        note = f"with no limits in the file, {some(endless)} may turn without end; --limits gives them"
        folds = any(_folds(tree, joint, after) for joint, after in pairwise(joints[1:]) if joint in endless)
        (report.estimates if folds else report.warnings).append(note)


def _folds(tree: Tree, joint: str, after: str) -> bool:
    """Whether a joint swings its link, as an elbow does. No real joint of that kind is endless."""
    link = tree.pivot(after) - tree.pivot(joint)
    return bool(np.linalg.norm(link) > 0.05 and abs(unit(link) @ tree.axis(joint)) < 0.5)


def _report_gripper(name: str, channel: str, gripper: FoundGripper, report: ImportReport) -> None:
    hand = gripper.hand
    driver = next(iter(hand.joints))
    report.guessed.append(
        f"gripper of {name}: {gripper.kind}, driven by {driver}; channel {channel} "
        f"opens it from {hand.openings[0]:g} to {hand.openings[-1]:g} m, with {hand.force:g} N"
    )
    report.repaired += [f"{joint} now mimics {mimic.joint}" for joint, mimic in gripper.geared.items()]
    if hand.openings[-1] < LEAST_OPENING or hand.openings[0] > MOST_CLOSED:
        report.warnings.append(
            f"between {hand.openings[0]:g} and {hand.openings[-1]:g} m, the gripper of {name} holds few "
            f"objects; if it travels further, give --limits {driver}=LOW,HIGH"
        )


def _without_gripper(
    wrist: Wrist, name: str, joints: tuple[str, ...], choices: Choices, report: ImportReport
) -> Arm:
    tree = wrist.tree
    after = tree.independent(tree.after(wrist.joint))
    frozen = [
        joint.name
        for joint in tree.urdf.joints
        if joint.kind == "fixed" and joint.child in wrist.palm and says(FINGER, joint.name, joint.child)
    ]
    thaw = f"the fingers of {name} are on fixed joints ({some(frozen, 4)}), so they cannot grip; "
    thaw += "make those prismatic or revolute in the file, or mount a working hand with --hand"
    if chosen := sorted(set(choices.grippers or ()) & set(tree.after(wrist.joint))):
        raise PyruaError(
            thaw if frozen else f"no fingers part and meet when {some(chosen)} moves; try --limits"
        )
    digits = tuple(after) if choices.hand or is_wrist(tree, wrist.joint) else ()
    fingers = f", but a hand of {len(digits)} joints, which control.py commands" if digits else ""
    report.guessed.append(f"gripper of {name}: none{fingers}")
    if choices.grippers is None:
        if frozen:
            report.warnings.append(thaw)
            report.estimates.append(f"the fingers of {name} are taken to stay where the file fixes them")
        elif after:
            report.warnings.append(
                f"{name} cannot pick: no gripper was made out in {some(after, 4)}; "
                "--gripper names the joint that drives each finger"
            )
        else:
            report.warnings.append(f"{name} cannot pick: it has no gripper; --hand FILE mounts one")
    return Arm(name, joints, *wrist.bare_tool(), digits=digits)
