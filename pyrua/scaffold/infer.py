"""From a maker's file to a repaired URDF and a description, one guess after another."""

from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np
from attrs import evolve, frozen

from pyrua.body.compile import assemble
from pyrua.body.description import Description
from pyrua.body.urdf import Urdf
from pyrua.errors import PyruaError, unknown
from pyrua.motion.collision import Collider
from pyrua.motion.kinematics import Kinematics
from pyrua.motion.transforms import Array, apply, to_pose, vec3
from pyrua.scaffold.choices import Choices, Report, some
from pyrua.scaffold.fitting import cut, fit, sample
from pyrua.scaffold.hands import PAD, Gripper, Wrist
from pyrua.scaffold.limbs import Limbs, find_limbs, says
from pyrua.scaffold.masses import with_masses
from pyrua.scaffold.overlaps import find_margins, room
from pyrua.scaffold.reach import Reach
from pyrua.scaffold.source import load
from pyrua.scaffold.stance import find_area, find_home, reach_box
from pyrua.scaffold.surfaces import Surface, load_surfaces
from pyrua.scaffold.tree import Tree, rest
from pyrua.scaffold.views import find_cameras
from pyrua.specs import Area, Arm, Cell, Link, Margin

JAW_WORDS = "gripper|jaw|finger|claw"

Progress = Callable[[str], object]


@frozen(eq=False)
class Draft:
    """A URDF whose links have shapes, their `surfaces`, and all that was inferred."""

    urdf: Urdf
    surfaces: dict[str, Surface]
    description: Description


def infer(path: Path, choices: Choices, report: Report, progress: Progress) -> Draft:
    progress("Reading the URDF and its meshes")
    tree = Tree(load(path, choices, report))
    surfaces = load_surfaces(tree, path.parent, choices, report)
    clouds = {link: _cloud(whole) for link, each in surfaces.items() if len(whole := each.whole)}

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
    description = Description(
        cell=Cell((0, 0, 0), (0, 0, 0), Area((0, 0, floor), (0.3, 0.4)), floor),
        arms=arms,
        torso=limbs.torso,
        base=limbs.base,
        other_joints=others,
        home={joint: rest(tree.moving[joint]) for joint in free if joint in tree.moving} | choices.home,
        margins=tuple(map(Margin, choices.ignore)),
        motors=choices.motors,
    )
    meshes = {link: each.whole for link, each in surfaces.items() if len(each.corners)}
    description = _placed(description, urdf, tree, meshes, choices, report)
    return Draft(urdf, surfaces, evolve(description, estimates=tuple(report.estimates)))


def _cloud(corners: Array) -> Array:
    vertices = corners.reshape(-1, 3)
    return np.vstack([sample(corners, 3000), vertices[:: len(vertices) // 3000 + 1]])


def _arms(
    tree: Tree, limbs: Limbs, clouds: Mapping[str, Array], choices: Choices, report: Report
) -> tuple[tuple[Arm, ...], list[Gripper]]:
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
            arm = Arm(name, joints, *wrist.bare_tool())
            report.guessed.append(f"gripper of {name}: none")
        for link in set(choices.tools) & set(tree.rigid(joints[-1])):
            arm = evolve(arm, tool_link=link, tool=choices.tools[link])
        report.guessed.append(f"tool of {name}: at {_text(arm.tool.position)} in {arm.tool_link}")
        arms.append(arm)
    if not arms:
        report.warnings.append("found no arm, so only joint commands work; --arm NAME=FIRST,LAST names one")
    return tuple(arms), grippers


def _with_shapes(link: Link, surface: Surface, grippers: list[Gripper], most: int) -> Link:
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


def _placed(
    draft: Description, urdf: Urdf, tree: Tree, meshes: Mapping[str, Array], choices: Choices, report: Report
) -> Description:
    """The description with its margins, work area, home, box and cameras."""

    def model(description: Description) -> Collider:
        return Collider(Kinematics(assemble("", None, description.spec(Path()), urdf)), description.cell)

    draft = evolve(draft, margins=draft.margins + tuple(find_margins(model(draft), tree, meshes)))
    collider, floor = model(draft), draft.cell.table_z
    body = collider.kinematics.body
    q = np.array(body.home)
    for name, value in choices.home.items():
        index = body.space.names.index(name)
        low, high = collider.kinematics.lower[index], collider.kinematics.upper[index]
        if not low <= value <= high:
            raise ValueError(f"the home of {name}, {value:g}, is outside its limits, {low:g} to {high:g}")
    reaches = [Reach(collider, arm, q) for arm in body.arms]
    found = (
        (choices.work_area, 0.0) if choices.work_area else find_area(collider, reaches) if reaches else None
    )
    area, tilt = found or (_fallback_area(reaches, tree, floor), 0.0)
    if reaches and not found and not body.base:
        report.warnings.append("the tools cover no rectangle on a table, so tasks may be out of reach")
    if reaches:
        q = find_home(collider, reaches, area, 1.2 if tilt is None else tilt, choices.home)
    home = {name: float(q[body.space.names.index(name)]) + 0.0 for name in draft.home}
    draft = evolve(draft, home=home)

    for pair, depth in zip(collider.pairs.parts, -room(collider, q[None])[0], strict=True):
        a, b = (collider.names[part] for part in sorted(pair))
        if depth > 0 and (b not in tree.paths or (choices.home and depth > 0.01)):
            raise PyruaError(
                f"at home, {a} is {depth * 1000:.0f} mm into {b}; try --home, --table-z or --ignore"
            )
        if depth > 0:
            kept = tuple(margin for margin in draft.margins if set(margin.links) != {a, b})
            before = max((each.depth or 0 for each in draft.margins if each not in kept), default=0)
            draft = evolve(draft, margins=(*kept, Margin((a, b), round(before + depth + 0.002, 4))))
            report.estimates.append(f"{a} and {b} overlap at home, and are taken not to touch there")
    collider = model(draft)
    cell = Cell(*reach_box(collider.kinematics, floor), area, floor)
    cameras = find_cameras(collider, area, choices.cameras)
    report.guessed += [
        f"pairs of links that may overlap: {len(draft.margins)}",
        f"home: {', '.join(f'{name} {value:g}' for name, value in home.items() if value) or 'all at 0'}",
        f"work area: {area.size[0]:g} x {area.size[1]:g} m around {_text(area.center)}",
        f"{'floor' if body.base else 'table'}: at z = {floor:g}",
        "cameras: "
        + ", ".join(f"{each.name} on {each.link}" if each.link else each.name for each in cameras),
    ]
    return evolve(draft, cell=cell, cameras=tuple(cameras))


def _fallback_area(reaches: list[Reach], tree: Tree, floor: float) -> Area:
    """Toward the side on which the tools mostly are."""
    if not reaches:
        return Area(vec3(np.round((tree.span, 0, floor), 3)), (0.3, 0.4))
    tips, length = np.vstack([each.tools[:, :3, 3] for each in reaches]), reaches[0].length
    center = np.median(tips, axis=0)
    if np.linalg.norm(center[:2]) < 0.3 * length:
        center[:2] = reaches[0].shoulder[:2] + np.array([0.55 * length, 0])
    height = max(center[2], floor + 0.3) if reaches[0].kinematics.body.base else floor
    width = round(min(0.5 * length, 0.4), 2)
    return Area(vec3(np.round((*center[:2], height), 3)), (0.75 * width, width))


def _text(values: tuple[float, ...]) -> str:
    return "(" + ", ".join(f"{round(value, 3) + 0.0:g}" for value in values) + ")"
