"""Segments a picture with no model: finds the supports, and cuts what stands on them into objects."""

import cv2
import numpy as np
from attrs import evolve, frozen

from pyrua.motion.collision import Collider
from pyrua.specs import Area
from pyrua.vision.frame import Frame
from pyrua.vision.segment.background import like_background
from pyrua.vision.segment.blocks import split_by_hue, split_flush
from pyrua.vision.segment.joining import join_parts
from pyrua.vision.segment.patches import convex_patches, snap_to_color
from pyrua.vision.segment.supports import NEAR_NOMINAL, STRIDE, find_supports, rise
from pyrua.vision.segment.surface import Floats, Labels, Mask, components, grown, smooth_surface
from pyrua.vision.silhouette import robot_mask

MOST_PIXELS = 500_000  # a larger picture is segmented at a fraction of its size
LEAST_AREA = 20  # pixels
BORDER = 0.045  # how far outside the work area a picture without depth is searched


@frozen(eq=False)
class Segmentation:
    """`labels` numbers each object's pixels, and is 0 on the supports, the `robot` and what is not known.

    `background` marks the pixels of a support that have its colour. `depth` is smoothed, and is 0 where
    colour gave a pixel to an object that its depth does not lie on. `level` is the work surface's height.
    """

    frame: Frame
    labels: Labels
    robot: Mask
    background: Mask
    depth: Floats | None = None
    level: float | None = None


def segment_frame(frame: Frame, collider: Collider) -> Segmentation:
    width, height = frame.camera.size
    step = int(np.ceil(np.sqrt(width * height / MOST_PIXELS)))
    small = _shrunk(frame, step) if step > 1 else frame
    robot = robot_mask(small, collider) > 0
    found = (_by_color if frame.depth is None else _by_depth)(small, robot, collider.cell.work_area)
    if step == 1:
        return found
    rows, columns = (np.minimum((np.arange(n) + step // 2) // step, (n - 1) // step) for n in (height, width))

    def enlarged(picture: np.ndarray) -> np.ndarray:
        return picture.take(rows, 0).take(columns, 1)

    depth = None if found.depth is None else enlarged(found.depth)
    return Segmentation(
        frame, enlarged(found.labels), enlarged(robot), enlarged(found.background), depth, found.level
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


def _by_depth(frame: Frame, robot: Mask, area: Area) -> Segmentation:
    surface = smooth_surface(frame)
    depth = surface.depth
    measured = depth > 0
    raised = measured & ~grown(robot, 1)
    background = np.zeros_like(robot)
    unseen = np.zeros_like(robot)
    level = None
    for support in find_supports(surface, area.center[2]):
        if level is None and abs(support.height - area.center[2]) < NEAR_NOMINAL:
            level = support.height
        heights, outline = rise(surface, support)
        samples = frame.rgb[STRIDE // 2 :: STRIDE, STRIDE // 2 :: STRIDE][support.samples]
        like = like_background(frame.rgb, samples)
        # Half the usual height is enough for what also has another colour.
        on = outline & measured & (heights > -3) & (heights < 1) & (like | (heights < 0.5))
        on |= outline & measured & like & ~grown(heights >= 2, 2) & (heights > -3)
        raised &= ~on
        background |= like & (on | (outline & ~measured))
        unseen |= outline & ~measured & ~like
    raised = components(raised, LEAST_AREA) > 0

    labels = np.zeros(depth.shape, np.int32)
    left, top, width, height = cv2.boundingRect(raised.view(np.uint8))
    if width:
        crop = np.s_[max(top - 8, 0) : top + height + 8, max(left - 8, 0) : left + width + 8]
        xyz, rgb = np.ascontiguousarray(surface.xyz[:, *crop]), frame.rgb[crop]
        noise = 0.0012 * depth[crop]
        patches = convex_patches(xyz, depth[crop], raised[crop], noise)
        # Depth blurs outlines, so colour decides the pixels along them, and those with no depth.
        inner = patches * grown(raised[crop] | unseen[crop], -1)
        thin = (patches > 0) & ~grown(inner > 0, 2)
        clear = ~grown(raised[crop], 3) & (measured | background)[crop] | ~grown(raised[crop], 12)
        snapped = snap_to_color(rgb, inner + patches * thin, clear | robot[crop])
        depth[crop] *= (snapped == patches) | (snapped == 0)
        joined = join_parts(snapped, rgb, xyz, depth[crop], frame.camera.focal[0])
        labels[crop] = split_flush(rgb, joined, xyz[2], depth[crop])
    return Segmentation(frame, labels, robot, background & (labels == 0), depth, level)


def _by_color(frame: Frame, robot: Mask, area: Area) -> Segmentation:
    """Without depth, an object is what differs in colour from the work area."""
    rows, columns = np.indices(robot.shape)[:, STRIDE // 2 :: STRIDE, STRIDE // 2 :: STRIDE]
    eye = frame.pose[:3, 3]
    rays = frame.rays(np.stack([columns, rows], axis=-1))
    spots = eye + rays * (area.center[2] - eye[2]) / np.minimum(rays[..., 2:], -1e-3)
    within = (np.abs(spots - area.center)[..., :2] < np.divide(area.size, 2) + BORDER).all(axis=-1)
    like = like_background(frame.rgb, frame.rgb[rows, columns][within & ~robot[rows, columns]])
    region = cv2.resize(within.view(np.uint8), frame.camera.size, interpolation=cv2.INTER_NEAREST) > 0
    unlike = ~like & ~grown(robot, 3) & like.any()
    labels = components(unlike, LEAST_AREA)
    labels *= (np.bincount(labels[region], minlength=labels.max() + 1) > np.bincount(labels.ravel()) / 2)[
        labels
    ]
    return Segmentation(frame, split_by_hue(frame.rgb, labels), robot, like)
