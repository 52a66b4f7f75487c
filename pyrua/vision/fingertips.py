"""Where closed fingers can hook a handle from above, or push on its front, with no grip."""

import itertools

import numpy as np

from pyrua.motion.solids import local
from pyrua.motion.transforms import Array, rotation, transform
from pyrua.results import Box
from pyrua.vision.grasps import AMPLE, LEAST_ROOM, UP, Grasps, Jaws, box_points

GAP = 0.008  # between the fingers and the handle, before they close in on it
HOOK_LEANS = np.radians([90, 75, 60, 52, 45, 38, 30, 22])  # of the fingers, down from level
PUSH_LEANS = np.radians([0, 15, 25, 35, 45, 60, 75, 90])
HOOK_DEPTHS = (1.2, 0.9, 0.65, 0.4, 0.15)  # of the fingertips behind the bar's middle, in its thicknesses
PUSH_YAWS = np.radians([0, 25, -25, 45, -45])
NEARBY = 0.3


def hook_poses(jaws: Jaws, handle: Box, outward: Array, points: Array) -> list[Grasps]:
    """Poses `GAP` above those in which the fingers lie over a handle. Steep and deep ones hold best."""
    thickness = float(np.median(handle.size))
    poses, costs = [], []
    for lean, depth, sign in itertools.product(HOOK_LEANS, HOOK_DEPTHS, (1, -1)):
        tip = handle.center - depth * thickness * outward
        poses.append(_pose(jaws, tip, outward, lean, sign))
        costs.append((max(HOOK_LEANS) - lean) + (max(HOOK_DEPTHS) - depth))
    touching = _touching(jaws, np.array(poses), handle, UP)
    return _clear(jaws, touching, UP, np.array(costs), points, handle)


def push_poses(jaws: Jaws, handle: Box, outward: Array, points: Array) -> list[Grasps]:
    """Poses `GAP` before those in which the fingers touch a handle's front. Level ones stay clear longest."""
    thickness = min(handle.size)
    poses, costs = [], []
    for lean, yaw, sign in itertools.product(PUSH_LEANS, PUSH_YAWS, (1, -1)):
        tip = handle.center - np.sin(lean) * thickness / 2 * UP
        poses.append(_pose(jaws, tip, rotation(yaw * UP) @ outward, lean, sign))
        costs.append(2 * lean + 3 * abs(yaw))
    touching = _touching(jaws, np.array(poses), handle, outward)
    return _clear(jaws, touching, outward, np.array(costs), points, handle)


def _pose(jaws: Jaws, tip: Array, outward: Array, lean: float, sign: int) -> Array:
    """The tool pose with closed fingertips at `tip`. The hand's wide side is level, to need least height."""
    closed = jaws.hand.openings[0]
    approach = -np.cos(lean) * outward - np.sin(lean) * UP
    across = sign * np.cross(UP, outward)
    axes = np.column_stack([np.cross(across, approach), across, approach])
    return transform(tip - axes @ (0, jaws.middle(closed), jaws.tip(closed)), axes)


def _touching(jaws: Jaws, poses: Array, handle: Box, away: Array) -> Array:
    """Moves each pose (n, 4, 4) along the unit vector `away`, to where the fingers first touch the handle."""
    fingers = jaws.solids(jaws.hand.openings[0], True)[:, None]
    surface = box_points(handle, 0.004)
    found = []
    for pose in transform((np.abs(away) @ handle.size + 0.02) * away) @ poses:
        for _ in range(6):
            pose = transform(-min(fingers.distance(local(pose, surface)).min(), 0.03) * away) @ pose
        found.append(pose)
    return np.array(found)


def _clear(
    jaws: Jaws, touching: Array, away: Array, costs: Array, points: Array, handle: Box
) -> list[Grasps]:
    closed = jaws.hand.openings[0]
    points = points[np.linalg.norm(points - handle.center, axis=1) < NEARBY]
    poses = transform(GAP * away) @ touching
    rooms = np.minimum(jaws.room(poses, closed, points), jaws.room(touching, closed, points))
    grasps = Grasps(closed, closed, poses, rooms, costs + 0.5 * (1 - rooms / AMPLE) ** 2)
    return [grasps.only(rooms >= LEAST_ROOM)] if (rooms >= LEAST_ROOM).any() else []
