"""Takes a link's visuals in place of collision geometry that is too coarse to stand for it."""

from collections.abc import Mapping

import numpy as np

from pyrua.body.scaffold.choices import Choices, ImportReport, some
from pyrua.body.scaffold.fitting import sample
from pyrua.body.scaffold.hands import LEAST_STROKE, PAD, Wrist
from pyrua.body.scaffold.limbs import Limbs
from pyrua.body.scaffold.surfaces import LinkGeometry, point_clouds
from pyrua.body.scaffold.tree import Tree
from pyrua.motion.solids import Solids
from pyrua.motion.transforms import apply

OUTSIDE = 0.012  # a point of a visual that is this far from all collision shapes is not covered
MOST_UNCOVERED = 0.02  # of a link's surface


def enclosing(
    tree: Tree, surfaces: Mapping[str, LinkGeometry], report: ImportReport
) -> dict[str, LinkGeometry]:
    """The visuals of each link that sticks out of its collision primitives.

    The gate would let that part collide, and the tools would take it for an object.
    """
    drawn = {}
    for link, surface in surfaces.items():
        rigid = [each for each, path in tree.paths.items() if path == tree.paths[link]]
        looks = surface.as_drawn()
        if not surface.shapes or len(surface.corners) or not len(looks.corners):
            continue
        points = apply(tree.rest[link], sample(looks.corners, 500))
        covers = [
            Solids.of(surfaces[each].shapes).moved(tree.rest[each]) for each in rigid if surfaces[each].shapes
        ]
        distances = np.vstack([solids[:, None].distance(points) for solids in covers]).min(axis=0)
        if (distances > OUTSIDE).mean() > MOST_UNCOVERED:
            drawn[link] = looks
    if drawn:
        report.estimates.append(
            f"{some(list(drawn))} stick out of their collision shapes, which are now from their visuals"
        )
    return drawn


def finer_hands(
    tree: Tree,
    limbs: Limbs,
    surfaces: Mapping[str, LinkGeometry],
    choices: Choices,
    report: ImportReport,
) -> dict[str, LinkGeometry]:
    """The visuals of each hand whose collision geometry is too coarse to show its jaws, or fills them."""
    clouds = point_clouds(surfaces)
    finer: dict[str, LinkGeometry] = {}
    for *_, last in limbs.arms.values():
        if not tree.after(last):
            continue
        drawn = {link: surfaces[link].as_drawn() for link in tree.carried(last) if link in clouds}
        depth, stroke = Wrist(tree, last, clouds).jaw_space(choices.grippers)
        drawn_depth, drawn_stroke = Wrist(tree, last, point_clouds(drawn)).jaw_space(choices.grippers)
        shallow = depth < 2.5 * PAD and drawn_depth > depth + PAD
        if shallow or (drawn_stroke > stroke + LEAST_STROKE and drawn_depth > 2.5 * PAD):
            finer |= drawn
    if finer:
        report.estimates.append(f"the collision shapes of {some(list(finer))} are from their finer visuals")
    return finer
