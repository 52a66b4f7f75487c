"""Where a two-fingered hand can grip an object, in six degrees of freedom.

`shape` completes the points that the cameras saw. `orientations` lists the ways for a hand to come at them.
For each of those, `pinches` finds the parts that fit between the fingers, and scores them. `sampler` turns
the best into tool poses, and tests the whole hand (`jaws`) against the object and all round it. `brims` has
the grasps on a shallow dish.
"""

from pyrua.vision.grasps.boxes import UP, beyond, box_points, box_pose
from pyrua.vision.grasps.jaws import AMPLE, LEAST_ROOM, Grasps, Jaws, room
from pyrua.vision.grasps.orientations import TILTS, leanings

__all__ = [
    "AMPLE",
    "LEAST_ROOM",
    "TILTS",
    "UP",
    "Grasps",
    "Jaws",
    "beyond",
    "box_points",
    "box_pose",
    "leanings",
    "room",
]
