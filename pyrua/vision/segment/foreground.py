"""Tells what stands on the supports from the supports themselves, by height and by colour."""

import numpy as np
from attrs import frozen

from pyrua.specs import Cell
from pyrua.vision.segment.background import like_background
from pyrua.vision.segment.supports import NEAR_NOMINAL, STRIDE, find_supports, rise
from pyrua.vision.segment.surface import Floats, Mask, Surface, components, grown

LEAST_AREA = 20  # pixels
BELOW_TABLE = 0.2  # what is this far under the lowest place that the robot can reach is ignored


@frozen(eq=False)
class Foreground:
    """Masks of a picture, which leave the robot out.

    `raised` is off every support. `background` is on one, and has its colour. `marked` has another
    colour, and is on one or has no depth. `rise` is as `supports.rise` gives it. `level` is the height
    of the work surface.
    """

    raised: Mask
    background: Mask
    marked: Mask
    rise: Floats
    level: float | None


def find_foreground(surface: Surface, robot: Mask, cell: Cell) -> Foreground:
    nominal = cell.work_area.center[2]
    measured = surface.depth > 0
    free = ~grown(robot, 1)
    raised = measured & free & (surface.xyz[2] > cell.table_z - BELOW_TABLE)
    background = np.zeros_like(robot)
    marked = np.zeros_like(robot)
    rises = np.zeros_like(surface.depth)
    level = None
    for support in find_supports(surface, nominal, cell.table_z - BELOW_TABLE):
        if level is None and abs(support.height - nominal) < NEAR_NOMINAL:
            level = support.height
        heights, outline = rise(surface, support)
        like = grown(grown(like_background(surface.frame.rgb, support.samples, STRIDE), 1), -1)
        # Another colour lowers the bar. What has the same colour must pass a higher one nearby.
        limit = np.where(like, np.where(grown(measured & (heights >= 2), 2), 1, 2), np.float32(0.6))
        on = outline & measured & (heights > -3) & (heights < limit)
        raised &= ~on
        np.copyto(rises, heights, where=on)
        on |= outline & ~measured
        background |= on & like
        marked |= on & ~like
    return Foreground(
        components(raised, LEAST_AREA) > 0, background, marked & ~background & free, rises, level
    )
