"""Segments a picture with no model: finds the supports, and cuts what stands on them into objects."""

import cv2
import numpy as np
from attrs import evolve, frozen
from numpy.typing import ArrayLike

from pyrua.motion.collision import Collider
from pyrua.motion.transforms import Array
from pyrua.specs import Cell
from pyrua.vision.frame import Frame
from pyrua.vision.segment.background import LEAST_SAMPLES, like_background
from pyrua.vision.segment.blocks import split_by_hue, split_flush
from pyrua.vision.segment.foreground import LEAST_AREA, find_foreground
from pyrua.vision.segment.joining import join_parts
from pyrua.vision.segment.parts import sample_patches
from pyrua.vision.segment.patches import add_flat_parts, convex_patches, find_cuts, snap_to_color
from pyrua.vision.segment.supports import STRIDE
from pyrua.vision.segment.surface import Floats, Labels, Mask, components, grown, smooth_surface
from pyrua.vision.segment.waists import split_at_waists
from pyrua.vision.silhouette import robot_mask

MOST_PIXELS = 500_000  # a larger picture is segmented at a fraction of its size
MARGIN = 12  # pixels by which colour may take an outline past depth
BORDER = 0.045  # how far outside the work area a picture without depth is searched
CORNER = 2  # pixels that an opening takes off a corner


@frozen(eq=False)
class Segmentation:
    """`labels` numbers each object's pixels, and is 0 on the supports, the `robot` and what is not known.

    `background` marks the pixels of a support that have its colour. `depth` is smoothed, and is 0 where
    colour gave a pixel to an object that its depth does not lie on. `level` is the work surface's height,
    and `roughness` is as in `Surface`.
    """

    frame: Frame
    labels: Labels
    robot: Mask
    background: Mask
    depth: Floats | None = None
    level: float | None = None
    roughness: float = 0.0


def segment_frame(frame: Frame, collider: Collider) -> Segmentation:
    width, height = frame.camera.size
    step = int(np.ceil(np.sqrt(width * height / MOST_PIXELS)))
    small = _shrunk(frame, step) if step > 1 else frame
    robot = robot_mask(small, collider) > 0
    found = (_by_color if frame.depth is None else _by_depth)(small, robot, collider.cell)
    if step == 1:
        return found
    rows, columns = (np.minimum((np.arange(n) + step // 2) // step, (n - 1) // step) for n in (height, width))

    def enlarged(picture: np.ndarray) -> np.ndarray:
        return picture.take(rows, 0).take(columns, 1)

    depth = None if found.depth is None else enlarged(found.depth)
    return Segmentation(
        frame,
        enlarged(found.labels),
        enlarged(robot),
        enlarged(found.background),
        depth,
        found.level,
        found.roughness,
    )


def _shrunk(frame: Frame, step: int) -> Frame:
    rgb = np.ascontiguousarray(frame.rgb[::step, ::step])
    (fx, fy), (cx, cy) = frame.camera.focal, frame.camera.center
    camera = evolve(
        frame.camera, size=rgb.shape[1::-1], focal=(fx / step, fy / step), center=(cx / step, cy / step)
    )
    return evolve(
        frame, camera=camera, rgb=rgb, depth=None if frame.depth is None else frame.depth[::step, ::step]
    )


def _by_depth(frame: Frame, robot: Mask, cell: Cell) -> Segmentation:
    surface = smooth_surface(frame)
    foreground = find_foreground(surface, robot, cell)
    labels = np.zeros(robot.shape, np.int32)
    depth = surface.depth * (surface.measured | foreground.background)
    left, top, width, height = cv2.boundingRect(foreground.raised.view(np.uint8))
    if width:
        crop = np.s_[
            max(top - MARGIN, 0) : top + height + MARGIN, max(left - MARGIN, 0) : left + width + MARGIN
        ]
        raised, marked, rgb = foreground.raised[crop], foreground.marked[crop], frame.rgb[crop]
        xyz = np.ascontiguousarray(surface.xyz[:, *crop])
        cuts = find_cuts(xyz, surface.depth[crop], surface.roughness)
        patches = convex_patches(surface.depth[crop], raised, cuts)
        patches = add_flat_parts(rgb, patches, marked, foreground.rise[crop])

        # Depth blurs outlines, so colour decides the pixels along them, and those with no depth.
        inside = patches > 0
        inner = grown(inside | marked, -1) & inside
        known = (surface.measured | foreground.background)[crop]
        outside = (known & ~grown(inside, 3)) | ~grown(inside, MARGIN) | robot[crop]
        snapped = snap_to_color(rgb, patches * (inner | ~grown(inner, 2)), outside)
        depth[crop] *= (snapped == patches) | (snapped == 0)

        sampled = sample_patches(snapped, rgb, xyz, depth[crop], frame.camera.focal[0], surface.roughness)
        joined = join_parts(sampled, snapped, depth[crop], cuts, frame.pose[:3, 3])
        labels[crop] = split_at_waists(split_flush(rgb, joined, xyz[2], depth[crop]), xyz, depth[crop])
    background = foreground.background & (labels == 0)
    return Segmentation(frame, labels, robot, background, depth, foreground.level, surface.roughness)


def on_work_surface(frame: Frame, pixels: ArrayLike, cell: Cell) -> Array:
    """Where (..., 2) the rays through pixels meet the work surface's plane. A rising ray ends far away."""
    eye = frame.pose[:3, 3]
    rays = frame.rays(pixels)
    reach = (cell.work_area.center[2] - eye[2]) / np.minimum(rays[..., 2:], -1e-3)
    return np.asarray(eye[:2] + rays[..., :2] * reach)


def within_limits(spots: Array, cell: Cell) -> Mask:
    """Which places (..., 2) the tool may be over."""
    return np.asarray(((spots > cell.box_min[:2]) & (spots < cell.box_max[:2])).all(axis=-1))


def _by_color(frame: Frame, robot: Mask, cell: Cell) -> Segmentation:
    """Without depth, an object is what differs in colour from the work area."""
    area = cell.work_area
    rows, columns = np.indices(robot.shape)[:, STRIDE // 2 :: STRIDE, STRIDE // 2 :: STRIDE]
    spots = on_work_surface(frame, np.stack([columns, rows], axis=-1), cell)
    within = np.asarray((np.abs(spots - area.center[:2]) < np.divide(area.size, 2) + BORDER).all(axis=-1))
    free = ~robot[rows, columns]
    samples = within & free
    if samples.sum() < LEAST_SAMPLES:  # the camera looks at another part of the table
        samples = within_limits(spots, cell) & free
    like = like_background(frame.rgb, samples, STRIDE)
    # An opening removes specks. It also cuts corners, which tell an object's height, so those are put back.
    like |= ~grown(grown(~like, -1), 1 + CORNER)
    region = cv2.resize(within.view(np.uint8), frame.camera.size, interpolation=cv2.INTER_NEAREST) > 0
    unlike = ~like & ~grown(robot, 3) & like.any()
    labels = components(unlike, LEAST_AREA)
    labels *= (np.bincount(labels[region], minlength=labels.max() + 1) > np.bincount(labels.ravel()) / 2)[
        labels
    ]
    return Segmentation(frame, split_by_hue(frame.rgb, labels), robot, like)
