"""Scores `segment` against the labels of recorded frames.

An object is found if a mask overlaps its label by an IoU of 0.5 or more. Labels under 300 pixels are left
out, and the pixel that is pointed at is the one deepest inside a label.
"""

import time
from collections import Counter
from statistics import median

import cv2
import numpy as np


def score(running, folder, everything=True):
    """Counts over a folder's frames, and the median CPU seconds for all the objects of one."""
    counts, seconds = Counter(), []
    for seed, frame in enumerate(sorted(path.parent for path in folder.glob("*/rgb.png"))):
        if not (frame / "labels.png").exists():
            continue
        running.operator("reset", seed=seed)
        sequence = running.robo.observe().sequence
        began = time.process_time()
        regions = running.robo.segment("camera", sequence=sequence).regions if everything else ()
        seconds.append(time.process_time() - began)
        masks = [_read(running.root / region.mask) > 0 for region in regions]
        labels = _read(frame / "labels.png")
        for truth in (labels == label for label in np.unique(labels[labels > 0])):
            if truth.sum() < 300:
                continue
            pixel = cv2.minMaxLoc(cv2.distanceTransform(truth.view(np.uint8), cv2.DIST_L2, 3))[3]
            pointed = running.robo.segment("camera", pixel=pixel, sequence=sequence)
            right = any(_matches(_read(running.root / each.mask) > 0, truth) for each in pointed.regions)
            counts["objects"] += 1
            counts["with no pixel"] += any(_matches(mask, truth) for mask in masks)
            counts["at a pixel"] += right
            counts["right, with a note" if right else "wrong, with a note"] += pointed.note is not None
    return counts, median(seconds)


def _read(path):
    return cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)


def _matches(mask, truth):
    return bool(2 * (mask & truth).sum() >= (mask | truth).sum())
