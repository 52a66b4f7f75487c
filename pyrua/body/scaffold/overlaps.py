"""Finds the neighbouring links whose shapes overlap though the parts themselves do not meet."""

from collections.abc import Mapping

import numpy as np
from embreex.mesh_construction import TriangleMesh
from embreex.rtcore_scene import EmbreeScene
from numpy.typing import NDArray

from pyrua.body.scaffold.choices import ImportReport, some
from pyrua.body.scaffold.tree import Tree
from pyrua.motion.collision import Collider
from pyrua.motion.kinematics import Kinematics
from pyrua.motion.transforms import Array, apply, inverse
from pyrua.specs import Margin

POSES = 400
TRIED = 24
NEIGHBOURS = 3  # joints between two links, at most
OFTEN, CRIPPLING, ALWAYS = 0.05, 0.4, 0.9  # shares of all poses


def random_poses(kinematics: Kinematics, count: int) -> Array:
    """Configurations (count, size) within the limits, the same each time, with a base at the origin."""
    body = kinematics.body
    free = np.isinf(kinematics.lower)
    low = np.where(free, -np.pi, kinematics.lower)
    high = np.where(free, np.pi, kinematics.upper)
    q = np.random.default_rng(0).uniform(low, high, (count, body.space.size))
    q[:, body.space.indices(body.base.channels if body.base else ())] = 0
    return q


def room(collider: Collider, q: Array, within: float = 0.0) -> Array:
    """How far each pair is above its floor (n, pairs), a few rows at a time to spare memory."""
    chunks = np.array_split(q, len(q) // 50 + 1)
    return np.vstack([collider.gaps(rows, within) for rows in chunks]) - collider.pairs.floors


class LinkSurface:
    """A link's triangles. Two parts meet when an edge of one passes through the other."""

    def __init__(self, corners: Array) -> None:
        self.corners = corners
        self.scene = EmbreeScene(robust=True)
        self.low = corners.min(axis=(0, 1))
        self.high = corners.max(axis=(0, 1))
        TriangleMesh(self.scene, corners.astype(np.float32))

    def pierced_by(self, other: "LinkSurface", pose: Array) -> bool:
        """One edge of each triangle is enough, since neighbours supply the others."""
        starts, ends = (apply(pose, other.corners[:, index]).astype(np.float32) for index in (0, 1))
        near = ((np.maximum(starts, ends) >= self.low) & (np.minimum(starts, ends) <= self.high)).all(axis=1)
        starts, ways = starts[near], (ends - starts)[near]
        return bool(near.any() and (self.scene.run(starts, ways, query="DISTANCE", dists=1.0) < 1).any())


def find_margins(
    collider: Collider, tree: Tree, meshes: Mapping[str, Array], report: ImportReport
) -> list[Margin]:
    """Margins for neighbours whose shapes often overlap, judged by where their `meshes` meet."""
    kinematics = collider.kinematics
    margins = []
    parts = dict[str, LinkSurface]()
    q = np.vstack([kinematics.body.home, random_poses(kinematics, POSES)])
    poses = kinematics.link_poses(q)
    unsure = []

    def meet(a: str, b: str, row: int) -> bool:
        if a not in meshes or b not in meshes:
            return True
        parts.update({link: LinkSurface(meshes[link]) for link in (a, b) if link not in parts})
        pose = inverse(poses[row, kinematics.links[a]]) @ poses[row, kinematics.links[b]]
        return parts[a].pierced_by(parts[b], pose) or parts[b].pierced_by(parts[a], inverse(pose))

    for pair, depths in zip(collider.pairs.parts, -room(collider, q).T, strict=True):
        a, b = (collider.names[part] for part in sorted(pair))
        if b not in tree.paths:
            continue
        share = (depths > 0).mean()
        apart = len(set(tree.paths[a]) ^ set(tree.paths[b]))
        if share < ALWAYS and (apart > NEIGHBOURS or (share < OFTEN and depths[0] <= 0)):
            continue
        rows = np.flatnonzero(depths > 0)
        rows = rows[np.argsort(depths[rows])]
        rows = rows[np.unique(np.linspace(0, len(rows) - 1, TRIED).astype(int))]
        depth, sure = _allowance(depths[rows], np.array([meet(a, b, row) for row in rows]), share)
        margins += [Margin((a, b), depth)] if depth != 0 else []
        unsure += [] if sure else [f"{a} with {b}"]
    if unsure:
        report.estimates.append(
            f"neighbours may overlap though they can meet, or little would move: {some(unsure)}"
        )
    return margins


def _allowance(depths: Array, met: NDArray[np.bool_], share: float) -> tuple[float | None, bool]:
    """The overlap to allow, and whether it is short of the least of the rising `depths` at which parts `met`.

    The shapes overlap in that `share` of poses. Parts that always or never meet, and so are built into each
    other, may overlap by any amount.
    """
    if share >= ALWAYS and (met.mean() >= ALWAYS or not met.any()):
        return None, True
    if not met.any():
        return round(float(depths[-1]) + 0.001, 4), True
    clear = int(met.argmax())
    if sure := bool(share * (1 - clear / len(met)) < CRIPPLING):
        depth = 0.9 * depths[clear - 1] if clear else 0.0
    else:
        depth = depths[max(int((~met).sum()) - 1, int(len(met) * (1 - CRIPPLING / share)))]
    return round(float(depth), 4) if depth > 0.001 else 0.0, sure
