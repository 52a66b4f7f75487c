"""Pairs of links whose shapes, being fatter than the parts, may overlap."""

from pyrua import Margin

MARGINS: tuple[Margin, ...] = ()
