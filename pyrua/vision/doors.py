"""A door's panel among points: where its hinge is, and which way it shuts."""

import numpy as np
from attrs import frozen

from pyrua.motion.transforms import Array, vec3
from pyrua.results import Box
from pyrua.vision.grasps import UP
from pyrua.vision.handles import AROUND, DOOR_HEIGHT, FLAT, LEAST_POINTS, PROUD, door_points, upright_face

STRIP, WIDEST_GAP = 0.02, 0.07  # a panel is looked for in upright strips, across gaps up to this
LEVELS = 4  # heights, a centimetre apart, that a strip of a panel shows and a table's top does not
NARROWEST, WIDEST = 0.1, 1.2  # from a door's handle to its hinge
THICKEST = 0.03  # of a panel, one side of which may be hidden
FARTHEST_HANDLE = 0.08  # from its panel
ADJOINING = 0.12  # from a panel's end, within which its furniture is looked for
PUSHED_AT = 0.55  # of the way from the hinge to the free edge, which leaves room for a handle that is hidden
UNDER_TOP = 0.015
WIDEST_OPEN = np.radians(155)


@frozen(eq=False)
class OpenDoor:
    """`spot` is a part of the panel to push on, from its `outward` side. It was `pointed_at` itself."""

    spot: Box
    outward: Array
    hinge: Array
    pointed_at: bool


def hinge_of(handle: Box, outward: Array, points: Array) -> Array | None:
    """A point on the far edge of the panel behind a handle, among what the cameras saw (n, 3)."""
    offsets = _at_its_height(points - handle.center)
    panel = _panel(offsets[offsets @ outward < -PROUD], PROUD)
    if panel is None:
        return None
    _, foot, ends = panel
    far = max(ends, key=lambda end: float(np.linalg.norm(end - foot)))
    return np.asarray(handle.center + far) if NARROWEST < np.linalg.norm(far - foot) < WIDEST else None


def open_door_at(point: Array, points: Array) -> OpenDoor | None:
    """The door at or just behind a point. Its hinge is at the end that has furniture beside it."""
    offsets = _at_its_height(points - point)
    panel = _panel(offsets, 0.0)
    if panel is None:
        return None
    normal, foot, ends = panel
    width = float(np.linalg.norm(ends[1] - ends[0]))
    if np.linalg.norm(foot) > FARTHEST_HANDLE or not NARROWEST < width < WIDEST:
        return None
    depths = (offsets - foot) @ normal
    beside = offsets[np.abs(depths) > THICKEST + FLAT]
    reaches = np.linalg.norm(ends - foot, axis=1)
    furniture = [np.sum(np.linalg.norm((beside - end)[:, :2], axis=1) < ADJOINING) for end in ends]
    hinge, free = ends[np.argsort(-np.sqrt(reaches) * furniture)]
    along = (free - hinge) / width
    spokes = (beside - hinge) * (1, 1, 0)
    lengths = np.linalg.norm(spokes, axis=1)
    swept = spokes[(lengths < width) & (spokes @ along > np.cos(WIDEST_OPEN) * lengths)]
    if len(swept) < LEAST_POINTS:
        return None
    outward = -normal * np.sign(np.median(swept @ normal))
    hinge = hinge + _furniture_begins(beside - hinge, along, -outward) * along
    spot = hinge + PUSHED_AT * (free - hinge)
    own = offsets[(np.abs(depths) < THICKEST) & (np.abs((offsets - spot) @ along) < 2 * STRIP)]
    spot[2] = min(0.0, own[:, 2].max() - UNDER_TOP) if len(own) else 0.0
    size = (2 * THICKEST, 2 * THICKEST, 2 * UNDER_TOP)
    box = Box(vec3(point + spot), size, float(np.arctan2(along[1], along[0])))
    return OpenDoor(box, outward, point + hinge, bool(np.linalg.norm(foot) < THICKEST))


def _furniture_begins(offsets: Array, along: Array, inward: Array) -> float:
    """How far along a panel the furniture's front meets it, since a side wall may lie in line with the panel.

    `offsets` (n, 3) are from the panel's end. The front is the line of those that reach furthest along it.
    """
    near = offsets[np.abs(offsets @ along) < ADJOINING]
    bands = np.round(near @ inward / STRIP)
    found = [band for band in np.unique(bands) if 0 < band * STRIP <= ADJOINING]
    if len(found) < 3:
        return 0.0
    fronts = [(near[bands == band] @ along).max() for band in found]
    return float(np.clip(np.polyfit(found, fronts, 1)[1], 0.0, ADJOINING))


def panel_points(handle: Box, outward: Array, hinge: Array, points: Array) -> Array:
    """Points (n, 3) on the panel round a handle, up to the highest of `points` that the cameras saw on it."""
    panel = door_points(handle, outward, hinge)
    middle = panel.mean(axis=0)
    offsets = (points - middle)[:, :2]
    own = (np.abs(offsets @ outward[:2]) < THICKEST) & (np.linalg.norm(offsets, axis=1) < AROUND)
    top = points[own, 2].max() if own.any() else np.inf
    return np.asarray(np.minimum(panel, (np.inf, np.inf, max(top, handle.center[2]))))


def _at_its_height(offsets: Array) -> Array:
    return np.asarray(offsets[np.abs(offsets[:, 2]) < DOOR_HEIGHT / 2])


def _panel(offsets: Array, nearest: float) -> tuple[Array, Array, Array] | None:
    """The upright panel near the origin of some offsets (n, 3): its normal, nearest point and ends (2, 3)."""
    face = upright_face(offsets[np.linalg.norm(offsets, axis=1) < AROUND, :2], nearest)
    if face is None:
        return None
    normal, distance = face
    sideways = np.cross(UP, normal)
    own = offsets[np.abs(offsets @ normal + distance) < 2 * FLAT]
    cells = np.unique(np.round(np.column_stack([own @ sideways / STRIP, own[:, 2] / 0.01])), axis=0)
    strips, levels = np.unique(cells[:, 0], return_counts=True)
    strips = np.sort(np.append(strips[levels >= LEVELS] * STRIP, 0.0))
    runs = np.split(strips, np.flatnonzero(np.diff(strips) > WIDEST_GAP) + 1)
    run = next(run for run in runs if 0.0 in run)
    foot = -distance * normal
    return normal, foot, foot + np.outer(run[[0, -1]], sideways)
