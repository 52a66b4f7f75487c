"""Bars, knobs and lips on drawers and doors: which way one faces, and where a hand can grip it."""

import itertools
from collections.abc import Iterator

import numpy as np
from attrs import evolve

from pyrua.motion.transforms import Array, rotation, transform, unit, vec3
from pyrua.results import Box
from pyrua.specs import Vec3
from pyrua.vision.grasps import AMPLE, LEAST_ROOM, UP, Grasps, Jaws, beyond, box_points, box_pose

AROUND = 0.2  # how far from a handle its drawer or door is looked for
FLAT = 0.008  # half the thickness of a flat face, as a camera sees it
LEAST_POINTS = 20
MOST_FACES, DISTINCT = 4, np.radians(40)  # that are tried for a handle, and the least angle between them
# Of the hand about the bar, from head on.
ROLLS = np.radians([0, 8, 15, 22, -15, 30, -30, 45, -45, 60, -60, 90, -90])
SLANTS = np.radians([0, 25, -25, 50, -50])  # of the hand along the bar
STEEP_SLANTS = np.radians([-70, -90])  # further ones, from above an upright bar
BITES = (0.014, 0.004)  # how far fingertips reach past the bar's middle; less, where a face is close behind
PROUD = 0.012  # by which a handle stands out from its face, at least
LINK = 0.015  # points of one handle are no farther from their neighbours
THINNEST, THICKEST, TALLEST = 0.015, 0.04, 0.17  # of a bar; of a taller one only the top is gripped
DEEPEST = 0.1  # a box that is deeper than this is the furniture, and not its handle
FRONT = 0.025  # a bar is measured no further back than this from its front
DOOR_HEIGHT = 0.4  # how much of a door, round its handle, is taken to be there


def as_bar(box: Box) -> Box:
    """The level or upright bar at the top of a box, whose underside the cameras may not have seen."""
    (x, y, z), (length, width, height) = box.center, box.size
    thickness = min(max(width, THINNEST), THICKEST)
    size = (length, thickness, thickness)
    if length < THICKEST:  # a knob counts as a short upright bar, since its yaw says nothing
        size = (thickness, thickness, min(max(height, 1.01 * thickness), TALLEST))
    return Box((x, y, z + (height - min(size[2], height)) / 2), size, box.yaw)


def handle_in(box: Box, points: Array) -> Box:
    """The bar in a box. One that is deeper than it is tall holds posts or a lip, so its front is measured."""
    front = handle_at(box.center, points) if box.size[1] > 1.5 * box.size[2] else None
    return front if front and beyond(box, np.array([front.center]))[0] < FLAT else as_bar(box)


def is_one_handle(box: Box, points: Array) -> bool:
    """False for a box round a whole drawer, or round level bars that are one above the other."""
    if box.size[1] > DEEPEST:
        return False
    if box.size[2] < THICKEST or box.size[0] < THICKEST:
        return True
    ends = [
        handle_at(vec3(box.center + side * (box.size[2] - THINNEST) / 2 * UP), points) for side in (1, -1)
    ]
    upper, lower = ends
    if upper is None or lower is None or lower.size[0] < THICKEST:
        return True
    *level, rise = np.subtract(upper.center, lower.center)
    alike = max(*np.abs(level), abs(upper.size[0] - lower.size[0])) < THINNEST
    return not (alike and rise > THICKEST)


def bar_axis(handle: Box) -> Array:
    return UP if handle.size[2] > handle.size[0] else box_pose(handle)[:3, 0]


def facing(handle: Box, points: Array, viewer: Array) -> Array | None:
    """The level direction in which a handle stands out from the points (n, 3) of what it is fixed to.

    A level bar is square to that, and faces the `viewer` if nothing is seen. An upright one needs a face.
    """
    offsets = points[beyond(handle, points) > 0.02] - handle.center
    near = (np.linalg.norm(offsets, axis=1) < AROUND) & (offsets[:, 2] > -handle.size[2] / 2 - 0.015)
    around = offsets[near, :2]
    if bar_axis(handle)[2] == 0:
        across = box_pose(handle)[:3, 1]
        behind = around.mean(axis=0) if len(around) >= LEAST_POINTS else (handle.center - viewer)[:2]
        return across if across[:2] @ behind < 0 else -across
    face = upright_face(around, 0.02)
    return None if face is None else face[0]


def upright_face(around: Array, nearest: float) -> tuple[Array, float] | None:
    """The upright face with the most of the level offsets (n, 2): its outward normal, and its distance."""
    return next(_upright_faces(around, nearest), None)


def _upright_faces(around: Array, nearest: float) -> Iterator[tuple[Array, float]]:
    """By a Hough transform, most points first, each facing another way."""
    angles = np.radians(np.arange(0, 360, 3))
    depths = -np.column_stack([np.cos(angles), np.sin(angles)]) @ around.T
    slabs = np.abs(depths[:, None] - np.arange(nearest, 0.12, FLAT)[:, None]) < FLAT
    votes = slabs.sum(axis=2)
    while votes.max() >= LEAST_POINTS:
        best = np.unravel_index(votes.argmax(), votes.shape)
        face = around[slabs[best]]
        normal = np.linalg.eigh(np.cov(face.T))[1][:, 0]
        offset = float(normal @ face.mean(axis=0))
        yield np.append(normal if offset < 0 else -normal, 0), abs(offset)
        votes[np.cos(angles - angles[best[0]]) > np.cos(DISTINCT)] = 0


def handle_at(point: Vec3, points: Array) -> Box | None:
    """The bar that stands out from an upright face at a point, among what the cameras saw (n, 3).

    Something in front of the handle may show more than its own face does, or all but touch it. So several
    faces are tried, each also without what is ahead of the point.
    """
    offsets = points - point
    offsets = offsets[(np.linalg.norm(offsets, axis=1) < AROUND) & (np.abs(offsets[:, 2]) < TALLEST / 2)]
    near = offsets[np.linalg.norm(offsets, axis=1) < AROUND / 2]
    faces = itertools.islice(_upright_faces(near[:, :2], PROUD), MOST_FACES)
    for (outward, distance), ahead in itertools.product(faces, (AROUND, FLAT)):
        bar = _bar_on(outward, distance, offsets[offsets @ outward < ahead])
        if bar and beyond(bar, np.zeros((1, 3)))[0] < FRONT:
            return evolve(bar, center=vec3(np.add(point, bar.center)))
    return None


def _bar_on(outward: Array, distance: float, offsets: Array) -> Box | None:
    """What is joined to the origin of some offsets (n, 3), and stands out from a face at that distance."""
    axes = np.array([np.cross(UP, outward), outward, UP])
    proud = offsets[offsets @ outward > max(PROUD - distance, -THINNEST)] @ axes.T
    member = np.linalg.norm(proud, axis=1) < 1.5 * LINK
    front = member
    while front.any():
        front = ~member & (np.linalg.norm(proud[:, None] - proud[front], axis=2) < LINK).any(axis=1)
        member = member | front
    if member.sum() < 3:
        return None
    member &= proud[:, 1] > np.quantile(proud[member, 1], 0.97) - FRONT
    low, high = np.quantile(proud[member], (0.03, 0.97), axis=0)
    length, _, height = high - low
    thickness = min(max(min(length, height), THINNEST), THICKEST)
    centre = (low + high) / 2
    centre[1] = high[1] - min(thickness, high[1] + distance) / 2
    upright = height > length or length < THICKEST
    size = (
        (thickness, thickness, max(height, 1.01 * thickness)) if upright else (length, thickness, thickness)
    )
    return Box(vec3(centre @ axes), vec3(size), float(np.arctan2(axes[0, 1], axes[0, 0])))


def door_points(handle: Box, outward: Array, hinge: Array) -> Array:
    """Points (n, 3) on a door's panel, from its upright hinge to behind its handle."""
    foot = handle.center - ((handle.center - hinge) @ outward) * outward
    edge = np.linspace((*hinge[:2], foot[2]), foot, 15)
    return np.reshape(edge[:, None] + np.outer(np.linspace(-0.5, 0.5, 11), DOOR_HEIGHT * UP), (-1, 3))


def handle_grips(jaws: Jaws, handle: Box, outward: Array, points: Array) -> list[Grasps]:
    """Grips across a bar in which no part of the hand meets a point, widest opening first."""
    axis = bar_axis(handle)
    width = float(np.median(handle.size))
    found = []
    points = points[np.linalg.norm(points - handle.center, axis=1) < 0.3]
    turns, costs = [], []
    slants = [*SLANTS, *STEEP_SLANTS] if axis[2] else SLANTS
    for roll, slant, sign in itertools.product(ROLLS, slants, (1, -1)):
        inward = rotation(roll * axis) @ -outward
        approach = np.cos(slant) * inward + np.sin(slant) * axis
        across = sign * unit(np.cross(axis, inward))
        turns.append(np.column_stack([np.cross(across, approach), across, approach]))
        costs.append(0.3 * abs(roll) + abs(slant))
    from_above = np.array(turns)[:, 2, 2] < -np.sin(max(SLANTS) + 0.1)
    centres = handle.center + np.outer(from_above, (handle.size[2] - width) / 2 * UP)  # by its top end
    openings = sorted({min(width + spare, jaws.hand.openings[-1]) for spare in (0.04, 0.022)})[::-1]
    for bite, opening in itertools.product(BITES, openings):
        grip = np.array([0, jaws.middle(opening), jaws.tip(width) - bite])
        poses = transform(centres - np.array(turns) @ grip, np.array(turns))
        rooms = np.minimum(jaws.room(poses, opening, points), jaws.room(poses, width, points))
        rooms = np.minimum(rooms, jaws.room(poses, opening, box_points(handle)))
        if (keep := rooms >= LEAST_ROOM).any():
            cramped = costs + 3 * (1 - rooms / AMPLE) ** 2
            found.append(Grasps(opening, width, poses[keep], rooms[keep], cramped[keep]))
    return found
