"""Grasps on the brim of a shallow dish, whose wall is too flat for a pinch.

The hand leans outward, with one finger in the dish and one low beside it. Closing wedges that finger under
the brim, so the dish hangs from it as from a hinge.
"""

import numpy as np

from pyrua.motion.transforms import Array, transform
from pyrua.vision.grasps.boxes import UP
from pyrua.vision.grasps.jaws import AMPLE, LEAST_ROOM, Grasps, Jaws
from pyrua.vision.grasps.pinches import LEAST_BITE
from pyrua.vision.grasps.sampler import AGAIN, AWAY, BRIM, FLAT, OWN_ROOM, SWAP, Request

HEADINGS = np.radians(np.arange(0, 360, 20))
TILTS = np.radians([20, 15, 10])
OPENING, WIDTH = 0.04, 0.015  # on the way in, and about that of the grip
BESIDE = 0.007  # between the outer finger and the edge
HOLLOW = 0.005  # a dish's middle, and the fingertips, are at least this far below its brim
SHALLOW = 300.0  # the cost of each metre between the fingertips and the floor


def brim_grasps(jaws: Jaws, request: Request) -> list[Grasps]:
    """The clear grasps on a dish's brim. A wide dish would slip, so it has them only if a point is given."""
    surface = request.surface
    radius = min(surface.box.size[:2]) / 2
    offsets = surface.points - surface.box.center
    middle = offsets[np.linalg.norm(offsets[:, :2], axis=1) < radius / 2, 2]
    height = surface.box.size[2]
    if surface.square or radius < FLAT * height / 2 or height < LEAST_BITE + request.floor - surface.floor:
        return []
    if len(middle) == 0 or np.percentile(middle, 90) > height / 2 - HOLLOW:
        return []
    if (radius > BRIM and request.point is None) or jaws.hand.openings[-1] < OPENING:
        return []

    poses = np.array(
        [pose for heading in HEADINGS for tilt in TILTS for pose in _poses(jaws, request, heading, tilt)]
    )
    around = jaws.room(poses, OPENING, request.others)
    kept = (around >= LEAST_ROOM) & (jaws.room(poses, OPENING, request.sparse) >= OWN_ROOM)
    bites = surface.floor + height - (poses @ (0, 0, jaws.tip(WIDTH), 1))[:, 2]
    kept &= bites > HOLLOW
    costs = 2 * (1 - around / AMPLE) ** 2 + SHALLOW * (height - bites)
    costs += 10 * np.linalg.norm((poses[:, :3, 3] - surface.balance)[:, :2], axis=1)
    if request.point is not None:
        costs += AWAY * np.linalg.norm(poses[:, :3, 3] - request.point, axis=1)
    for failed in request.failed:
        costs += AGAIN * (np.linalg.norm(poses[:, :3, 3] - failed[:3, 3], axis=1) < radius / 2)
    return [Grasps(OPENING, WIDTH, poses, around, costs, hinged=True).only(kept)] if kept.any() else []


def _poses(jaws: Jaws, request: Request, heading: float, tilt: float) -> Array:
    """The two tool poses (2, 4, 4), as low as they may be, at the edge that is toward `heading`."""
    outward = np.array([np.cos(heading), np.sin(heading), 0.0])
    center = np.array(request.surface.box.center)
    edge = center + outward * ((request.surface.points - center) @ outward).max()
    approach = -np.sin(tilt) * outward - np.cos(tilt) * UP
    across = np.cos(tilt) * outward - np.sin(tilt) * UP
    turn = np.column_stack([np.cross(across, approach), across, approach])
    turns = np.array([turn, turn @ SWAP])
    tips = edge + BESIDE * outward - OPENING / 2 * across
    poses = transform(tips - turns @ (0, jaws.middle(OPENING), jaws.tip(OPENING)), turns)
    lowest = np.minimum(jaws.lowest(poses, OPENING), jaws.lowest(poses, jaws.hand.openings[0]))
    poses[:, 2, 3] += request.floor - lowest
    return poses
