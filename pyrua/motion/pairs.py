"""Which parts of a robot and its cell could collide, how close they may come, and how fast they can close."""

from collections.abc import Sequence

import numpy as np
from attrs import field, frozen
from numpy.typing import NDArray

from pyrua.errors import unknown
from pyrua.motion.kinematics import Kinematics
from pyrua.motion.levers import carriers, joint_levers
from pyrua.motion.solids import Solids, length
from pyrua.motion.transforms import Array
from pyrua.specs import Body, CoupledLimit

TABLE = "the table"
WORK_SURFACE = "the work surface"
FINGER_DEPTH = 0.004  # how far fingers may be commanded into the table
LIMIT_SCALE = 0.5  # metres of gap for each radian inside a coupled limit


@frozen(eq=False)
class LimitGap:
    """A coupled limit, as a gap between two parts. `columns` are those of its joint and of the other."""

    columns: list[int]
    positions: Array
    lower: Array

    @classmethod
    def of(cls, limit: CoupledLimit, body: Body) -> "LimitGap":
        return cls(body.space.indices([limit.joint, limit.other]), *np.array(limit.lower).T)

    def room(self, q: Array) -> Array:
        joint, other = q[:, self.columns].T
        return np.asarray(LIMIT_SCALE * (joint - np.interp(other, self.positions, self.lower)))

    @property
    def levers(self) -> Array:
        slope = np.abs(np.diff(self.lower) / np.diff(self.positions)).max(initial=0)
        return np.array([LIMIT_SCALE, LIMIT_SCALE * slope])


@frozen(eq=False)
class Pairs:
    """The `parts` (p, 2) that could meet, smaller first, and the least gap that each pair may have (p,).

    `levers` (p, freedoms) bound how much a pair's gap changes per unit of each freedom.
    `limits` stand in for the shapes of some pairs, by index.
    """

    parts: NDArray[np.intp]
    floors: Array
    levers: Array
    limits: dict[int, LimitGap] = field(factory=dict)


def freedoms(kinematics: Kinematics, q: Array) -> Array:
    """Every joint's position, then the base's x, y and yaw (n, joints + 3)."""
    body = kinematics.body
    base = q[:, body.space.indices(body.base.channels)] if body.base else np.zeros((len(q), 3))
    return np.column_stack([kinematics.joint_values(q), base])


def pairs_among(kinematics: Kinematics, names: Sequence[str], boxes: Solids) -> Pairs:
    """The pairs among parts, each within a box in its own frame. What is no link is in the world.

    Left out are links that are joined rigidly, by one joint or within one hand, links whose height cannot
    change against the table, and pairs whose margin has no depth and no limit.
    """
    body, links = kinematics.body, np.array([kinematics.links.get(name, -1) for name in names])
    carried = carriers(kinematics)
    level = _level(kinematics, carried)
    carried = carried[links]
    levers = joint_levers(kinematics, links, boxes)
    between = carried[:, None] ^ carried
    # A gap changes as its nearest points move, and either part may be taken as the one that stands still.
    moving = np.where(between, np.minimum(levers[:, None], levers), 0)
    table = names.index(TABLE)
    moving[table, :, level] = moving[:, table, level] = 0
    floors = np.where(moving.any(axis=2), 0.0, -np.inf)

    surfaces = np.isin(names, [TABLE, WORK_SURFACE])
    own = (links[:, None] >= 0) & (links >= 0)
    floors[own & (between.sum(axis=2) == 1)] = -np.inf
    for hand in kinematics.hands:
        others = [index for index, joint in enumerate(body.joints) if joint.name not in hand.joints]
        floors[own & ~between[..., others].any(axis=2)] = -np.inf
        floors[np.ix_(surfaces, np.isin(names, hand.fingers))] -= FINGER_DEPTH
    for digits in filter(None, (arm.digits for arm in body.arms)):
        mine = np.isin([*(joint.name for joint in body.joints), "", "", ""], digits)
        floors[own & ~between[..., ~mine].any(axis=2)] = -np.inf
        floors[np.ix_(surfaces, carried[:, mine].any(axis=1))] -= FINGER_DEPTH
    joints = [joint.name for joint in body.joints]
    coupled = {}
    for margin in body.margins:
        for name in margin.links:
            if name not in names:
                raise unknown("link in a margin", name, names)
        a, b = map(names.index, margin.links)
        if margin.limit:
            coupled[a, b] = coupled[b, a] = gap = LimitGap.of(margin.limit, body)
            levers_of = [joints.index(margin.limit.joint), joints.index(margin.limit.other)]
            moving[a, b, levers_of] = moving[b, a, levers_of] = gap.levers
        if margin.depth is not None or not margin.limit:
            floors[a, b] = min(floors[a, b], -np.inf if margin.depth is None else -margin.depth)

    floors = np.minimum(floors, floors.T)
    order = np.argsort(length(boxes.center) + boxes.radius, kind="stable")
    a, b = order[np.argwhere(np.triu(np.isfinite(floors[order][:, order]))).T]
    limits = {index: coupled[pair] for index, pair in enumerate(zip(a, b, strict=True)) if pair in coupled}
    return Pairs(np.column_stack([a, b]), floors[a, b], moving[a, b], limits)


def _level(kinematics: Kinematics, carried: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Which freedoms change no height."""
    body = kinematics.body
    level = np.ones(len(body.joints) + 3, bool)
    upward = kinematics.link_poses(body.home)[:, 2, :3]
    for index, (joint, parent) in enumerate(zip(body.joints, kinematics.parents, strict=True)):
        rise = abs(upward[index + 1] @ joint.axis) if joint.kind == "prismatic" else 0
        tilt = 1 - abs(upward[index + 1] @ joint.axis) if joint.kind == "revolute" else 0
        level[index] = rise + tilt < 1e-6 and level[carried[parent]].all()
    return level
