"""Pairs of links whose shapes, being fatter than the parts, may overlap.

Each depth is less than the least overlap at which UFactory's meshes meet. Those with none never meet.
"""

from pyrua import Margin

MARGINS: tuple[Margin, ...] = (
    Margin(("link2", "link4"), 0.017),
    Margin(("link2", "link5"), 0.004),
    Margin(("link4", "link6")),
)
