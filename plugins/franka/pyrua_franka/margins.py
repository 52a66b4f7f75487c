"""Pairs of links whose shapes, being fatter than the parts, may overlap.

The depth is less than the least overlap at which Franka's meshes meet.
"""

from pyrua import Margin

MARGINS: tuple[Margin, ...] = (Margin(("fr3_link2", "fr3_link5"), 0.007),)
