"""Pairs of links whose shapes, being fatter than the parts, may overlap.

These two pairs graze all through their joints' travel, where a corner of a shape sweeps past a round
housing. Each depth is the deepest such graze. They have not been checked against ARX's meshes.
"""

from pyrua import Margin

DEPTHS = {("base_link", "link2"): 0.002, ("link3", "link5"): 0.011}


def margins(prefixes: tuple[str, ...]) -> tuple[Margin, ...]:
    return tuple(Margin((p + a, p + b), depth) for p in prefixes for (a, b), depth in DEPTHS.items())
