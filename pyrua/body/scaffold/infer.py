"""From a maker's file to a repaired URDF and a description, one guess after another."""

from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np
from attrs import evolve, frozen

from pyrua.body.compile import assemble
from pyrua.body.description import Description
from pyrua.body.scaffold.choices import Choices, ImportReport, rounded, some
from pyrua.body.scaffold.fitting import cut, fit, sample
from pyrua.body.scaffold.hands import PAD, FoundGripper, Wrist
from pyrua.body.scaffold.limbs import Limbs, find_limbs, is_wrist, says
from pyrua.body.scaffold.masses import with_masses
from pyrua.body.scaffold.placing import placed
from pyrua.body.scaffold.source import load
from pyrua.body.scaffold.surfaces import Surface, load_surfaces
from pyrua.body.scaffold.tree import Tree, rest
from pyrua.body.urdf import Urdf
from pyrua.errors import PyruaError, unknown
from pyrua.motion.transforms import Array, apply, to_pose
from pyrua.specs import Area, Arm, Cell, Link, Margin

JAW_WORDS = "gripper|jaw|finger|claw"

Progress = Callable[[str], object]


@frozen(eq=False)
class Draft:
    """A URDF whose links have shapes, their `surfaces`, and all that was inferred."""

    urdf: Urdf
    surfaces: dict[str, Surface]
    description: Description


def infer(path: Path, choices: Choices, report: ImportReport, progress: Progress) -> Draft:
    progress("Reading the URDF and its meshes")
    tree = Tree(load(path, choices, report))
    surfaces = load_surfaces(tree, path.parent, choices, report)
    clouds = _clouds(surfaces)

    progress("Finding arms and grippers")
    for joint in choices.grippers or ():
        if joint not in tree.moving:
            raise unknown("moving joint", joint, tree.moving)

    def is_jaw(joint: str) -> bool:
        if choices.grippers is not None and joint in choices.grippers:
            return True
        wrist = Wrist(tree, tree.path(joint)[-2], clouds)
        return says(JAW_WORDS, joint) or (wrist.swings(joint) and wrist.gripper([joint]) is not None)

    limbs = find_limbs(tree, choices, report, is_jaw)
    surfaces |= (finer := _finer_hands(tree, limbs, surfaces, clouds, choices, report))
    clouds |= _clouds(finer)
    arms, grippers = _arms(tree, limbs, clouds, choices, report)

    progress("Fitting collision shapes")
    links = [_with_shapes(link, surfaces[link.name], grippers, choices.shapes) for link in tree.urdf.links]
    count = sum(len(link.shapes) for link in links)
    report.guessed.append(
        f"collision: {count} shapes around {sum(bool(link.shapes) for link in links)} links"
    )
    geared = {joint: mimic for each in grippers for joint, mimic in each.geared.items()}
    joints = tuple(evolve(joint, mimic=geared.get(joint.name, joint.mimic)) for joint in tree.urdf.joints)
    urdf = evolve(tree.urdf, links=with_masses(links, report), joints=joints, collision_meshes={})

    progress("Finding a work area and a home")
    used = {*limbs.torso, *limbs.wheels, *geared}
    used |= {joint for arm in arms for joint in (*arm.joints, *(arm.hand.joints if arm.hand else ()))}
    others = tuple(joint for joint in tree.independent(tree.moving) if joint not in used)
    for kind, names in ("torso", limbs.torso), ("other joints, which control.py commands", others):
        report.guessed += [f"{kind}: {some(names)}"] if names else []
    free = (*limbs.torso, *(joint for arm in arms for joint in arm.joints), *others)
    floor = _floor(tree, clouds, limbs, others) if choices.table_z is None else choices.table_z
    home = {joint: rest(tree.moving[joint]) for joint in free if joint in tree.moving}
    for lift in (tree.moving[joint] for joint in limbs.torso):  # at its lowest, shoulders may be in the base
        if lift.kind == "prismatic" and lift.lower is not None and lift.upper is not None:
            home[lift.name] = round((lift.lower + lift.upper) / 2, 3)
    description = Description(
        cell=Cell((0, 0, 0), (0, 0, 0), Area((0, 0, floor), (0.3, 0.4)), floor),
        arms=arms,
        torso=limbs.torso,
        base=limbs.base,
        other_joints=others,
        home=home | choices.home,
        margins=tuple(map(Margin, choices.ignore)),
        motors=choices.motors,
    )
    meshes = {link: each.whole for link, each in surfaces.items() if len(each.corners)}
    description = placed(description, urdf, tree, meshes, choices, report)
    description = evolve(description, estimates=tuple(report.estimates))
    report.estimates = list(assemble("", None, description.spec(Path()), urdf).estimates)
    return Draft(urdf, surfaces, description)


def _clouds(surfaces: Mapping[str, Surface]) -> dict[str, Array]:
    """Points on each link that has a surface."""
    wholes = {link: whole for link, each in surfaces.items() if len(whole := each.whole)}
    return {
        link: np.vstack([sample(whole, 3000), whole[:: len(whole) // 1000 + 1].reshape(-1, 3)])
        for link, whole in wholes.items()
    }


def _finer_hands(
    tree: Tree,
    limbs: Limbs,
    surfaces: Mapping[str, Surface],
    clouds: Mapping[str, Array],
    choices: Choices,
    report: ImportReport,
) -> dict[str, Surface]:
    """The visuals of each hand whose collision geometry is too coarse to show its jaws, or fills them."""
    finer: dict[str, Surface] = {}
    for *_, last in limbs.arms.values():
        if tree.after(last) and (depth := Wrist(tree, last, clouds).throat(choices.grippers)) < 2.5 * PAD:
            drawn = {link: surfaces[link].as_drawn() for link in tree.carried(last) if link in clouds}
            if Wrist(tree, last, _clouds(drawn)).throat(choices.grippers) > depth + PAD:
                finer |= drawn
    if finer:
        report.estimates.append(f"the collision shapes of {some(list(finer))} are from their finer visuals")
    return finer


def _arms(
    tree: Tree, limbs: Limbs, clouds: Mapping[str, Array], choices: Choices, report: ImportReport
) -> tuple[tuple[Arm, ...], list[FoundGripper]]:
    arms, grippers = [], []
    for link in choices.tools:
        if not any(link in tree.rigid(joints[-1]) for joints in limbs.arms.values()):
            raise unknown(
                "tool link", link, (each for j in limbs.arms.values() for each in tree.rigid(j[-1]))
            )
    for name, joints in limbs.arms.items():
        wrist = Wrist(tree, joints[-1], clouds)
        report.guessed.append(f"arm {name}: {len(joints)} joints, {some(joints, 10)}")
        if len(joints) < 6:
            report.warnings.append(
                f"{name} has {len(joints)} joints, so IK keeps position and approach, and gives up the rest"
            )
        if gripper := wrist.gripper(choices.grippers):
            channel = "gripper" if len(limbs.arms) == 1 else f"{name}_gripper"
            while channel in tree.moving and channel not in gripper.hand.joints:
                channel += "_opening"
            hand = evolve(gripper.hand, channels=(channel,))
            arm = Arm(name, joints, wrist.link, to_pose(gripper.tool), hand)
            grippers.append(gripper)
            report.guessed.append(
                f"gripper of {name}: {gripper.kind}, driven by {next(iter(hand.joints))}; channel {channel} "
                f"opens it from {hand.openings[0]:g} to {hand.openings[-1]:g} m, with {hand.force:g} N"
            )
            report.repaired += [
                f"{joint} now mimics {mimic.joint}" for joint, mimic in gripper.geared.items()
            ]
        elif chosen := set(choices.grippers or ()) & set(tree.after(joints[-1])):
            raise PyruaError(f"no fingers part and meet when {some(sorted(chosen))} moves; try --limits")
        else:
            digits = tuple(tree.independent(tree.after(joints[-1]))) if is_wrist(tree, joints[-1]) else ()
            arm = Arm(name, joints, *wrist.bare_tool(), digits=digits)
            fingers = f", but a hand of {len(digits)} joints, which control.py commands" if digits else ""
            report.guessed.append(f"gripper of {name}: none{fingers}")
        for link in set(choices.tools) & set(tree.rigid(joints[-1])):
            arm = evolve(arm, tool_link=link, tool=choices.tools[link])
        report.guessed.append(f"tool of {name}: at {rounded(arm.tool.position)} in {arm.tool_link}")
        arms.append(arm)
    if not arms:
        report.warnings.append("found no arm, so only joint commands work; --arm NAME=FIRST,LAST names one")
    return tuple(arms), grippers


def _with_shapes(link: Link, surface: Surface, grippers: list[FoundGripper], most: int) -> Link:
    """Fingers get boxes that are square to the jaws, with one or two of their own for the pad."""
    parts, upright = [surface.corners], None
    for gripper in (each for each in grippers if link.name in each.hand.fingers):
        pose, most = gripper.closed[link.name], most + 3
        upright = pose[:3, :3].T
        for depth in PAD, 2.5 * PAD:
            parts[:1] = cut(parts[0], upright[:, 2], -depth - pose[2, 3])
    return evolve(link, shapes=surface.shapes + fit(parts, most, upright))


def _floor(tree: Tree, clouds: Mapping[str, Array], limbs: Limbs, others: tuple[str, ...]) -> float:
    """The height of what the robot stands on. One with legs hangs just above it, by its root."""
    in_arms = {link for joints in limbs.arms.values() for link in tree.carried(joints[0])}
    lows = {link: apply(tree.rest[link], cloud)[:, 2].min() for link, cloud in clouds.items()}
    lowest = min((link for link in lows if link not in in_arms), key=lows.__getitem__, default=None)
    if lowest is None:
        return 0.0
    if set(tree.paths[lowest]) & {*others, *limbs.torso}:
        return round(float(lows[lowest]) - 0.02, 3)
    return 0.0 if -0.035 < lows[lowest] < (0.2 if limbs.base else 0.035) else round(float(lows[lowest]), 3)
