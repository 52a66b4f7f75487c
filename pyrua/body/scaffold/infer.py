"""From a maker's file to a repaired URDF and a description, one guess after another."""

from collections.abc import Callable, Mapping
from pathlib import Path

from attrs import evolve, frozen

from pyrua.body.compile import assemble
from pyrua.body.description import Description
from pyrua.body.scaffold.arms import find_arms
from pyrua.body.scaffold.choices import Choices, ImportReport, some
from pyrua.body.scaffold.coarse import enclosing, finer_hands
from pyrua.body.scaffold.fitting import cut, fit
from pyrua.body.scaffold.hands import PAD, FoundGripper, Wrist
from pyrua.body.scaffold.limbs import JAW, Limbs, find_limbs, says
from pyrua.body.scaffold.masses import with_masses
from pyrua.body.scaffold.model import MakerModel, read_model
from pyrua.body.scaffold.mounting import is_hand, mount
from pyrua.body.scaffold.placing import placed
from pyrua.body.scaffold.source import no_travel, with_leader
from pyrua.body.scaffold.surfaces import LinkGeometry, point_clouds
from pyrua.body.scaffold.tree import Tree, rest
from pyrua.body.urdf import Urdf
from pyrua.errors import PyruaError, unknown
from pyrua.motion.transforms import apply
from pyrua.specs import Area, Cell, Link, Margin

Progress = Callable[[str], object]


@frozen(eq=False)
class Draft:
    """A URDF whose links have shapes, their `surfaces`, and all that was inferred."""

    urdf: Urdf
    surfaces: dict[str, LinkGeometry]
    description: Description


def infer(path: Path, choices: Choices, report: ImportReport, progress: Progress) -> Draft:
    progress("Reading the model and its meshes")
    model = read_model(path, choices, report)
    progress("Finding arms and grippers")
    limbs = _limbs(path, model, choices, report)
    if choices.hand:
        model = mount(model, limbs, _read_hand(choices.hand, model, limbs, choices, report), choices, report)
    tree = model.tree
    for joint in *choices.limits, *choices.ratings, *(choices.grippers or ()):
        if joint not in tree.moving:
            raise unknown("moving joint", joint, tree.moving)
    surfaces = model.surfaces | enclosing(tree, model.surfaces, report)
    surfaces |= finer_hands(tree, limbs, surfaces, choices, report)
    clouds = point_clouds(surfaces)
    arms, grippers = find_arms(tree, limbs, clouds, choices, report)

    progress("Fitting collision shapes")
    links = [_with_shapes(link, surfaces[link.name], grippers, choices.shapes) for link in tree.urdf.links]
    count = sum(len(link.shapes) for link in links)
    report.guessed.append(
        f"collision: {count} shapes around {sum(bool(link.shapes) for link in links)} links"
    )
    geared = {joint: mimic for each in grippers for joint, mimic in each.geared.items()}
    joints = tuple(evolve(joint, mimic=geared.get(joint.name, joint.mimic)) for joint in tree.urdf.joints)
    moving = {joint.name: joint for joint in joints if joint.kind != "fixed"}
    joints = tuple(with_leader(joint, moving, report) for joint in joints)
    urdf = evolve(tree.urdf, links=with_masses(links, report), joints=joints, collision_meshes={})

    progress("Finding a work area and a home")
    used = {*limbs.torso, *limbs.wheels, *geared}
    used |= {joint for arm in arms for joint in (*arm.joints, *(arm.hand.joints if arm.hand else ()))}
    others = tuple(joint for joint in tree.independent(tree.moving) if joint not in used)
    for kind, names in ("torso", limbs.torso), ("other joints, which control.py commands", others):
        report.guessed += [f"{kind}: {some(names)}"] if names else []
    free = (*limbs.torso, *(joint for arm in arms for joint in arm.joints), *others)
    floor = _floor(tree, surfaces, limbs, others) if choices.table_z is None else choices.table_z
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
    description = placed(description, urdf, model, meshes, choices, report)
    unused = {no_travel(joint) for joint in limbs.wheels}
    description = evolve(
        description, estimates=tuple(each for each in report.estimates if each not in unused)
    )
    report.estimates = list(assemble("", None, description.spec(Path()), urdf).estimates)
    return Draft(urdf, surfaces, description)


def _limbs(path: Path, model: MakerModel, choices: Choices, report: ImportReport) -> Limbs:
    tree = model.tree
    clouds = point_clouds(model.surfaces)
    if not choices.arms and is_hand(model):
        if choices.grippers == () and not choices.hand:
            return Limbs({}, (), None, ())
        raise PyruaError(
            f"{path} is a hand with no arm. Give the arm's file as --urdf or --mjcf, and this one as --hand; "
            "or --gripper none, to command its joints alone"
        )

    def is_jaw(joint: str) -> bool:
        if choices.grippers is not None and joint in choices.grippers:
            return True
        wrist = Wrist(tree, tree.path(joint)[-2], clouds)
        return says(JAW, joint) or (wrist.swings(joint) and wrist.gripper([joint]) is not None)

    return find_limbs(tree, choices, report, is_jaw)


def _read_hand(
    path: Path, robot: MakerModel, limbs: Limbs, choices: Choices, report: ImportReport
) -> MakerModel:
    """Options name a hand's joints as the plugin will, and so perhaps with a prefix."""

    def own(values: Mapping[str, tuple[float, float]]) -> dict[str, tuple[float, float]]:
        prefixes = ["", "hand_", *(f"{arm}_{more}" for arm in limbs.arms for more in ("", "hand_"))]
        names = [name for name in values if name not in robot.tree.moving]
        return {name.removeprefix(prefix): values[name] for name in names for prefix in prefixes}

    options = evolve(
        choices, xacro=choices.hand_xacro, limits=own(choices.limits), ratings=own(choices.ratings)
    )
    hand = read_model(path.absolute(), options, report)
    longest = max(len(hand.tree.independent(path)) for path in hand.tree.paths.values())
    if longest > 4 and not is_hand(hand):
        raise PyruaError(f"--hand takes a hand's own file, and {path} has an arm of {longest} joints")
    return hand


def _with_shapes(link: Link, surface: LinkGeometry, grippers: list[FoundGripper], most: int) -> Link:
    """Fingers get boxes that are square to the jaws, with one or two of their own for the pad."""
    parts = [surface.corners]
    upright = None
    for gripper in (each for each in grippers if link.name in each.hand.fingers):
        pose = gripper.closed[link.name]
        most = most + 3
        upright = pose[:3, :3].T
        for depth in PAD, 2.5 * PAD:
            parts[:1] = cut(parts[0], upright[:, 2], -depth - pose[2, 3])
    return evolve(link, shapes=surface.shapes + fit(parts, most, upright))


def _floor(tree: Tree, surfaces: Mapping[str, LinkGeometry], limbs: Limbs, others: tuple[str, ...]) -> float:
    """The height of what the robot stands on. One with legs hangs just above it, by its root."""
    in_arms = {link for joints in limbs.arms.values() for link in tree.carried(joints[0])}
    drawn = {link: each.as_drawn().whole for link, each in surfaces.items()}  # collision shapes may be fat
    lows = {link: apply(tree.rest[link], each)[..., 2].min() for link, each in drawn.items() if len(each)}
    lowest = min((link for link in lows if link not in in_arms), key=lows.__getitem__, default=None)
    if lowest is None:
        return 0.0
    if set(tree.paths[lowest]) & {*others, *limbs.torso}:
        return round(float(lows[lowest]) - 0.02, 3)
    return 0.0 if -0.035 < lows[lowest] < (0.2 if limbs.base else 0.035) else round(float(lows[lowest]), 3)
