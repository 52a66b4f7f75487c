"""Takes the cameras' calibration errors out of an object's points, so that its views coincide."""

from collections.abc import Sequence
from itertools import permutations

import numpy as np

from pyrua.motion.transforms import Array
from pyrua.vision.depth import depth_at
from pyrua.vision.frame import Frame
from pyrua.vision.objects.outlines import DIRECTIONS, SHIFT, SHIFT_A_METRE
from pyrua.vision.segment.regions import evenly

SAMPLES = 600
ROUGHNESS = 0.003  # deviation of how far one view's points reach past another's
OCCLUDED = 0.012  # points that reach farther past an outline are of something else


def view_shifts(frames: Sequence[Frame], clouds: Sequence[Array]) -> Array:
    """A level shift (views, 3) for each view's points, after which none lies outside another's outline."""
    count = len(frames)
    if count == 1:
        return np.zeros((1, 3))
    samples = [evenly(cloud, SAMPLES) for cloud in clouds]
    middle = np.vstack(samples).mean(axis=0)
    ranges = np.array([max(float(frame.project(middle)[1]), 0.05) for frame in frames])

    def reach(view: int, points: Array) -> Array:
        """How far points extend in each direction of a view's picture, in metres at the object."""
        along = DIRECTIONS.T @ frames[view].project(points)[0].T
        rank = len(points) - 1 - len(points) // 200
        return np.asarray(np.partition(along, rank)[:, rank] * ranges[view] / frames[view].camera.focal[0])

    own = [reach(view, samples[view]) for view in range(count)]
    excesses, rows = [], []
    for mover, view in permutations(range(count), 2):
        # Only a point that the camera sees past is out of place. Others may be hidden from it.
        pixels, depths = frames[view].project(samples[mover])
        misplaced = samples[mover][depth_at(frames[view], pixels) > depths + 2 * ROUGHNESS]
        excess = np.minimum(reach(view, samples[mover]) - own[view], 0)
        if len(misplaced) > len(pixels) / 100:
            excess = np.maximum(excess, reach(view, misplaced) - own[view])
        excesses.append(excess)
        pixels = frames[view].project(middle + 1e-3 * np.eye(3, k=-1))[0]
        motion = (pixels[1:] - pixels[0]) * 1e3 * ranges[view] / frames[view].camera.focal[0]
        slopes = np.zeros((DIRECTIONS.shape[1], count, 2))
        slopes[:, mover] = (motion @ DIRECTIONS).T
        slopes[:, view] = -slopes[:, mover]
        rows.append(slopes.reshape(len(slopes), -1))
    slopes = np.vstack(rows)
    excess = np.concatenate(excesses)

    firmness = np.diag((SHIFT + SHIFT_A_METRE * ranges).repeat(2) ** -2.0)
    shifts = np.zeros(2 * count)
    for _ in range(6):
        left = excess + slopes @ shifts
        weights = (left > 0) * np.maximum(1 - (left / OCCLUDED) ** 2, 0) ** 2 / ROUGHNESS**2
        shifts = np.linalg.solve(slopes.T * weights @ slopes + firmness, -slopes.T @ (weights * excess))
    return np.column_stack([shifts.reshape(-1, 2), np.zeros(count)])
