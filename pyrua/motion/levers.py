"""Lipschitz bounds: how far a part's points can be from each joint's axis, in any configuration."""

import itertools

import numpy as np
from numpy.typing import NDArray

from pyrua.motion.kinematics import ORIGIN, Kinematics
from pyrua.motion.solids import Solids, length
from pyrua.motion.transforms import Array

CORNERS = np.array(list(itertools.product((-1, 1), repeat=3)))


def carriers(kinematics: Kinematics) -> NDArray[np.bool_]:
    """Which freedoms carry each link (links + 1, freedoms). The last row is the world.

    The freedoms are the body's joints, then the base's x, y and yaw.
    """
    body = kinematics.body
    driven = {
        *body.space.names,
        *body.followers,
        *(name for hand in kinematics.hands for name in hand.joints),
    }
    carried = np.zeros((len(body.links) + 1, len(body.joints) + 3), bool)
    carried[:-1, -3:] = body.base is not None
    for index, (joint, parent) in enumerate(zip(body.joints, kinematics.parents, strict=True)):
        carried[index + 1] = carried[parent]
        carried[index + 1, index] = joint.name in driven
    return carried


def joint_levers(kinematics: Kinematics, links: NDArray[np.intp], boxes: Solids) -> Array:
    """The most that a part and a freedom's other side move against each other, per unit (parts, freedoms).

    Each part lies within one of `boxes`, in the frame of its link. That of the world, -1, has no bound.
    The way from a joint to a part leads from one joint's origin to the next, and ends at a corner of the
    box. Each leg is rigid, and only the first is fixed to the axis, so that its length along it is spared.
    """
    body = kinematics.body
    carried = carriers(kinematics)
    poses = kinematics.place_links(np.zeros((1, len(body.joints))), ORIGIN)[0]
    joints = np.flatnonzero(carried[:, :-3].any(axis=0))
    # The base's yaw is one more joint, between the world and the root link.
    columns = np.append(joints, carried.shape[1] - 1)
    children = np.append(joints + 1, 0)
    parents = np.append(np.take(kinematics.parents, joints), -1).astype(int)
    sides = carried[:, columns]
    sides[:-1, -1] = True
    specs = [body.joints[index] for index in joints]
    turns = np.array([*(joint.kind == "revolute" for joint in specs), True])
    strokes = np.array([*(max(abs(joint.lower or 0), abs(joint.upper or 0)) for joint in specs), 0]) * ~turns
    origins = poses[children, :3, 3]
    axes = np.einsum("jab,jb->ja", poses[children, :3, :3], [*(joint.axis for joint in specs), (0, 0, 1)])

    placed = boxes.moved(poses[links])
    corners = (CORNERS * placed.half[:, None]) @ placed.pose[:, :3, :3].mT + placed.center[:, None]
    last_legs = corners - origins[:, None, None]  # (joints, parts, corners, 3)
    legs = origins - origins[:, None]  # (joints, joints, 3)

    ends = sides[np.column_stack([parents, children])]  # (joints, 2, joints)
    adjacent = (ends[:, None, :, None] == ends[None, :, None]).all(axis=-1).any(axis=(2, 3))
    np.fill_diagonal(adjacent, False)
    on_the_way = (sides[children][:, None] != sides[links]) & adjacent[:, None]  # (joints, parts, joints)
    direct = ~on_the_way.any(axis=2)
    following = on_the_way.argmax(axis=2)
    first_legs = np.take_along_axis(legs, following[..., None], axis=1)

    reach = last_reach = length(last_legs).max(axis=2)
    for _ in columns:
        beyond = np.take_along_axis(reach + strokes[:, None], following, axis=0)
        reach = np.where(direct, last_reach, length(first_legs) + beyond)
    radii = np.where(direct, _across(last_legs, axes).max(axis=2), _across(first_legs, axes) + beyond)

    levers = np.ones((len(links), carried.shape[1]))
    levers[:, columns[turns]] = radii[turns].T
    levers[links < 0] = np.inf
    return levers


def _across(vectors: Array, axes: Array) -> Array:
    """The lengths of vectors (joints, ..., 3) at right angles to each joint's axis."""
    along = np.einsum("j...i,ji->j...", vectors, axes)
    return np.asarray(np.sqrt(np.maximum(length(vectors) ** 2 - along**2, 0)))
