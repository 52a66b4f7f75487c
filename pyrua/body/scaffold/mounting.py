"""Mounts a hand from a file of its own on each arm's flange, and tells such a file from a robot's."""

import re
from collections.abc import Callable, Mapping
from typing import TypeVar

import numpy as np
from attrs import evolve

from pyrua.body.scaffold.choices import Choices, ImportReport, rounded, unused_name
from pyrua.body.scaffold.hands import Wrist
from pyrua.body.scaffold.limbs import JAW, LEG, WHEEL, Limbs, is_wrist, says
from pyrua.body.scaffold.model import MakerModel
from pyrua.body.scaffold.surfaces import LinkGeometry, point_clouds
from pyrua.body.scaffold.tree import Tree
from pyrua.body.urdf import GREY, Urdf
from pyrua.errors import PyruaError
from pyrua.motion.transforms import Array, apply, inverse, rotation, to_matrix, to_pose, transform, unit
from pyrua.specs import Joint, Link, Pose, Shape

T = TypeVar("T")

FLANGES = (r"attachment|tool0", r"flange|eef|ee_link|link_ee|(^|_)hand$")  # frames' names, the surest first
STAND = "\0stand"  # the joint and the link that carry a hand while it is measured, named as no file's can be
WRIST_JOINTS = 2  # that a hand may bring with it
SEATED = 0.02  # a hand's back is this near the origin of its file, if that is its mounting face
ADAPTER_WIDTH = 0.075


def _on_stand(hand: MakerModel) -> Wrist:
    """A hand on a wrist that turns about the z axis of its root."""
    urdf = hand.tree.urdf
    joint = Joint(STAND, "revolute", STAND, hand.tree.root)
    tree = Tree(evolve(urdf, links=(Link(STAND), *urdf.links), joints=(joint, *urdf.joints)))
    return Wrist(tree, STAND, point_clouds(hand.surfaces))


def is_hand(model: MakerModel) -> bool:
    """Whether a file has fingers, and no arm to carry them."""
    own = model.tree.independent(model.tree.moving)
    if says(f"{LEG}|{WHEEL}|arm|shoulder|elbow", *own):
        return False
    stand = _on_stand(model)
    tree = stand.tree
    for joint in tree.moving:
        alone = len(tree.path(joint)) + len(tree.after(joint)) == len(tree.moving)
        if alone and len(tree.path(joint)) <= WRIST_JOINTS + 1 and is_wrist(tree, joint):
            return True
    return len(own) == 1 and says(JAW, own[0]) and stand.gripper() is not None


def mount(
    robot: MakerModel, limbs: Limbs, hand: MakerModel, choices: Choices, report: ImportReport
) -> MakerModel:
    """The robot with a copy of the hand on each arm. The hand's names get a prefix if they would clash."""
    if not limbs.arms:
        raise PyruaError("found no arm to mount the hand on; --arm NAME=FIRST,LAST names one")
    clouds = point_clouds(robot.surfaces)
    offset = to_matrix(choices.hand_offset or Pose())
    seat = _seat(hand, report)
    if choices.hand_offset is None:
        report.estimates.append("the hand sits right on the flange; --hand-offset gives an adapter's height")
    for name, joints in limbs.arms.items():
        if fingers := robot.tree.after(joints[-1]):
            raise PyruaError(
                f"{name} already has a hand, with the joint {fingers[0]}; give the arm's file that has none"
            )
        link, flange = _flange(Wrist(robot.tree, joints[-1], clouds))
        rename = _renamer(robot.tree.urdf, hand.tree.urdf, f"{name}_" * (len(limbs.arms) > 1))
        robot = _attached(robot, hand, rename, link, flange @ offset @ seat)
        robot = _with_adapter(robot, link, flange, offset[2, 3])
        position = rounded(to_pose(flange @ offset).position)
        report.guessed.append(f"hand of {name}: {rename(hand.tree.root)} on {link}, at {position}")
    return robot


def _flange(wrist: Wrist) -> tuple[str, Array]:
    """A link, and in it the frame whose z points out of the flange."""
    rigid = wrist.tree.rigid(wrist.joint)
    named = ([link for link in rigid if re.search(words, link.lower())] for words in FLANGES)
    link, pose = wrist.bare_tool(next(filter(None, named), []))
    return link, to_matrix(pose)


def _seat(hand: MakerModel, report: ImportReport) -> Array:
    """The pose of a hand's root on a flange: its fingers along z, and its back at the origin."""
    tree = hand.tree
    clouds = {link: apply(tree.rest[link], cloud) for link, cloud in point_clouds(hand.surfaces).items()}
    palm = [link for link in tree.paths if link in clouds and not tree.paths[link]]
    fingers = [cloud for link, cloud in clouds.items() if link not in palm]
    if not (palm and fingers):
        return np.eye(4)
    points = np.vstack(list(clouds.values()))
    base = tree.rest[palm[0]][:3, 3]
    way = np.vstack(fingers).mean(axis=0) - clouds[palm[0]].mean(axis=0)
    axis = int(np.argmax(np.abs(way) * (1, 1, 1.5)))  # most makers have z, and a thumb pulls aside
    approach = np.eye(3)[axis] * (np.sign(way[axis]) or 1)
    seat = np.eye(4)
    if approach[2] < 1:
        about = unit(np.cross(approach, (0, 0, 1))) if axis < 2 else np.array((1.0, 0, 0))
        seat = transform(turn=rotation(about * np.arccos(approach[2])))
        report.guessed.append(
            f"the hand points along {rounded(approach.tolist())} in its file, and is turned"
        )
    seen = apply(seat, points)
    back = seen[:, 2].min()
    aside = np.maximum(seen.min(axis=0), -seen.max(axis=0))[:2].max()
    if max(abs(back), aside) > SEATED:
        seat = inverse(transform((*apply(seat, base)[:2], back))) @ seat
        report.estimates.append(
            "the origin of the hand's file is not on its back, which is put on the flange"
        )
    return seat


def _names(urdf: Urdf) -> set[str]:
    return {link.name for link in urdf.links} | {joint.name for joint in urdf.joints}


def _renamer(robot: Urdf, hand: Urdf, prefix: str) -> Callable[[str], str]:
    """A root that is only a frame, such as `world`, is renamed without the rest."""
    taken = _names(robot)
    root = hand.links[0].name
    own = _names(hand) - {"world"}
    while any(prefix + name in taken for name in own):
        prefix += "hand_"
    mount_link = unused_name(
        prefix.removesuffix("hand_") + "hand_mount", taken | {prefix + name for name in own}
    )
    return lambda name: mount_link if name == root == "world" else prefix + name


def _attached(
    robot: MakerModel, hand: MakerModel, rename: Callable[[str], str], link: str, pose: Array
) -> MakerModel:
    def renamed(joint: Joint) -> Joint:
        mimic = joint.mimic and evolve(joint.mimic, joint=rename(joint.mimic.joint))
        return evolve(
            joint,
            name=rename(joint.name),
            parent=rename(joint.parent),
            child=rename(joint.child),
            mimic=mimic,
        )

    def by_link(values: Mapping[str, T]) -> dict[str, T]:
        return {rename(name): value for name, value in values.items()}

    urdf = robot.tree.urdf
    own = hand.tree.urdf
    root = rename(hand.tree.root)
    added = tuple(map(renamed, own.joints))
    name = unused_name(f"{root}_joint", {joint.name for joint in (*urdf.joints, *added)})
    at = [each.name for each in urdf.links].index(link)  # right after it, the order stays depth first
    joints = (*urdf.joints[:at], Joint(name, "fixed", link, root, to_pose(pose)), *added, *urdf.joints[at:])
    copies = (evolve(each, name=rename(each.name)) for each in own.links)
    links = (*urdf.links[: at + 1], *copies, *urdf.links[at + 1 :])
    visuals = urdf.visuals | by_link(own.visuals)
    meshes = urdf.collision_meshes | by_link(own.collision_meshes)
    cameras = list(robot.cameras)
    for camera in (each for each in hand.cameras if each.link and each.link != "world"):
        name = unused_name(camera.name, {each.name for each in cameras})
        cameras.append(evolve(camera, name=name, link=rename(camera.link or "")))
    tree = Tree(Urdf(urdf.name, links, joints, visuals, meshes))
    return MakerModel(tree, robot.surfaces | by_link(hand.surfaces), tuple(cameras), robot.keyframes)


def _with_adapter(robot: MakerModel, link: str, flange: Array, height: float) -> MakerModel:
    """Fills the gap between flange and hand, so that the gate knows of it."""
    if height < 0.002:
        return robot
    size = (ADAPTER_WIDTH, ADAPTER_WIDTH, float(height))
    disc = Shape("cylinder", size, to_pose(flange @ transform((0, 0, height / 2))))
    old = robot.surfaces[link]
    surface = LinkGeometry((*old.shapes, disc), old.corners, [*old.looks, (disc, GREY)])
    return evolve(robot, surfaces=robot.surfaces | {link: surface})
