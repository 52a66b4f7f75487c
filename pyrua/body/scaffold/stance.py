"""How a robot stands: which way it faces, how high it works, and the box around its reach."""

import numpy as np

from pyrua.body.scaffold.overlaps import random_poses
from pyrua.body.scaffold.reach import Reach
from pyrua.motion.collision import Collider
from pyrua.motion.kinematics import Kinematics
from pyrua.motion.transforms import Array, unit, vec3
from pyrua.specs import Body, Vec3

TABLE_EDGE = 0.1  # between the robot and a work area that has a table of its own
STRETCHED = 0.2  # an arm points somewhere if its tool is this share of its length from its shoulder


def trunk(body: Body, reaches: list[Reach]) -> list[str]:
    """The links that no arm carries."""
    return [link.name for i, link in enumerate(body.links) if not any(i in each.links for each in reaches)]


def facing(reaches: list[Reach], posed: bool) -> Array:
    """The level direction (x, y) in which a robot works, which is zero for two arms that face each other.

    It is +x, unless the arms say otherwise. `posed` is whether they stand at a home that was given.
    """
    ways = [_pointing(each) for each in reaches]
    if len(reaches) == 2:
        between = (reaches[0].shoulder - reaches[1].shoulder)[:2]
        apart = np.linalg.norm(between) > 0.6 * reaches[0].length
        fronts = [way if way.any() else _front(each) for way, each in zip(ways, reaches, strict=True)]
        if apart and fronts[1] @ unit(between) > 0.7 and fronts[0] @ unit(between) < -0.7:
            return np.zeros(2)
        ahead = unit((between[1] + 1e-3, -between[0]))
        return -ahead if abs(ahead[1]) > 0.7 and (ways[0] + ways[1]) @ ahead < -1 else ahead
    if posed and ways[0].any():
        return np.asarray(np.round(ways[0] / np.abs(ways[0]).max() * 0.51))
    offsets = reaches[0].tools[:, :2, 3] - reaches[0].shoulder[:2]
    reaches_ahead = (unit(offsets)[:, 0] > 0.9).mean() > 0.02
    return np.array([1.0, 0.0]) if reaches_ahead else unit(np.median(offsets, axis=0))


def _front(reach: Reach) -> Array:
    """The level part of the x axis of an arm's first link, which by convention points forward."""
    return np.asarray(reach.kinematics.link_poses(reach.chain.q)[reach.links[0], :2, 0])


def _pointing(reach: Reach) -> Array:
    """The level direction from an arm's shoulder to its tool as it stands, or zero."""
    offset = (reach.kinematics.tool_pose(reach.chain.q, reach.arm)[:3, 3] - reach.shoulder)[:2]
    return unit(offset) if np.linalg.norm(offset) > STRETCHED * reach.length else np.zeros(2)


def work_heights(collider: Collider, reaches: list[Reach]) -> list[float]:
    """The table's height or, for shoulders high above a floor, heights that would suit a work surface."""
    floor = collider.cell.table_z
    shoulder = reaches[0].shoulder[2]
    length = reaches[0].length
    if collider.kinematics.body.base is None and shoulder - floor < 0.6 * length:
        return [floor]
    least = floor + (0.3 if shoulder - floor > length or collider.kinematics.body.base else 0.0)
    return sorted({round(max(shoulder - share * length, least), 3) for share in (0.55, 0.35)})


def reach_box(kinematics: Kinematics, table_z: float) -> tuple[Vec3, Vec3]:
    """A box around all that the tools reach above the table."""
    q = np.vstack([kinematics.body.home, random_poses(kinematics, 2000)])
    tips = [kinematics.tool_pose(q, arm)[:, :3, 3] for arm in kinematics.body.arms]
    points = np.vstack(tips or list(kinematics.link_poses(q)[..., :3, 3]))
    low = points.min(axis=0) - 0.05
    high = points.max(axis=0) + 0.05
    return vec3((*low[:2].round(2), round(table_z - 0.015, 3))), vec3(high.round(2))
