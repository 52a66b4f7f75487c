"""Measures what a hand holds with the evaluator's own depth pictures, which no tool can edit."""

import itertools
from collections.abc import Sequence

import numpy as np

from pyrua.contract import Observation
from pyrua.evaluator.drawing_lock import DRAWING
from pyrua.evaluator.gate.held import Sighting
from pyrua.evaluator.gate.model import Model
from pyrua.evaluator.perception import camera_pose
from pyrua.motion.solids import Solids, local
from pyrua.motion.transforms import Array, to_pose, transform, vec3
from pyrua.specs import Arm, Camera, Shape
from pyrua.vision.cloud import scene_points
from pyrua.vision.frame import Frame

REACH = 0.8  # metres from the tool centre within which a held thing is looked for
GRIP = 0.06  # what is this near the tool centre is in the hand
VOXEL = 0.02  # points in neighbouring cubes of this size belong together
BLUR = 0.012  # points this near the table or a keep-out are its own
LIFTED = 0.03  # what is this far above the table stands on nothing
SLENDER = 0.08  # a thing on the table that is wider is taken for a heap, or for the bin that it is in
LEAST_POINTS = 8
NEIGHBOURS = list(itertools.product((-1, 0, 1), repeat=3))


def sight_held(model: Model, cameras: Sequence[Camera], seen: Observation, arm: Arm) -> Sighting | None:
    """A box round the points that are joined to the grip. `seen` has the cameras' images."""
    q = np.array(seen.positions)
    with DRAWING:
        images = dict(seen.images)
    frames = [
        Frame(camera, 0, image.time, camera_pose(model.kinematics, q, camera), q, image.rgb, image.depth)
        for camera in cameras
        if (image := images.get(camera.name))
    ]
    tool = model.kinematics.tool_pose(q, arm)
    points = scene_points(frames, model.collider)
    points = points[np.linalg.norm(points - tool[:3, 3], axis=1) < REACH]
    heights = np.abs(points[:, 2:] - (model.cell.table_z, model.cell.work_area.center[2])).min(axis=1)
    apart = Solids.of(model.cell.keep_outs)[:, None].distance(points).min(axis=0, initial=np.inf)
    free = np.minimum(heights, apart) > BLUR
    own = _joined(points[free], tool[:3, 3])
    if len(own) < LEAST_POINTS:
        return None
    in_tool = local(tool, points[free][own])
    axes = np.linalg.eigh(np.cov(in_tool.T))[1]
    axes[:, 0] *= np.linalg.det(axes)
    low = (in_tool @ axes).min(axis=0)
    high = (in_tool @ axes).max(axis=0)
    lifted = bool(heights[free][own].min() > LIFTED)
    if not lifted and (high - low)[1] > SLENDER:
        return None
    return Sighting(Shape("box", vec3(high - low), to_pose(transform(axes @ (low + high) / 2, axes))), lifted)


def _joined(points: Array, grip: Array) -> list[int]:
    """The indices of the points (n, 3) that a flood fill reaches from those at the grip."""
    voxels = [tuple(voxel) for voxel in np.floor(points / VOXEL).astype(int).tolist()]
    near = np.linalg.norm(points - grip, axis=1) < GRIP
    front = set(itertools.compress(voxels, near))
    unreached = set(voxels) - front
    while front:
        front = {(x + i, y + j, z + k) for x, y, z in front for i, j, k in NEIGHBOURS} & unreached
        unreached -= front
    return [index for index, voxel in enumerate(voxels) if voxel not in unreached]
