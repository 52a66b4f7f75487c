"""Two vessels that touch are parted, and nothing else is."""

import numpy as np
import pytest

from pyrua.vision.segment.waists import split_at_waists

X, Y = np.meshgrid(np.arange(-0.15, 0.15, 0.002), np.arange(-0.1, 0.1, 0.002))


def dish(x, radius, hollow=True):
    out = np.hypot(X - x, Y) / radius
    return np.where(out < 1, 0.005 + 0.04 * (out**2 if hollow else 1), 0)


def parts(heights):
    xyz = np.stack([X, Y, heights]).astype(np.float32)
    labels = split_at_waists((heights > 0).astype(np.int32), xyz, np.ones(X.shape, np.float32))
    return [labels == number for number in np.unique(labels[labels > 0])]


def test_two_dishes_whose_rims_touch_are_two_objects():
    bowl = dish(-0.054, 0.055)
    cup = dish(0.039, 0.04)
    found = parts(np.maximum(bowl, cup))
    assert len(found) == 2
    for each in bowl, cup:
        assert max((part & (each > 0)).sum() / (part | (each > 0)).sum() for part in found) > 0.95


BIN = (np.abs(X) < 0.08) & (np.abs(Y) < 0.06)


@pytest.mark.parametrize(
    "heights",
    [
        np.maximum(dish(-0.045, 0.05, hollow=False), dish(0.045, 0.05, hollow=False)),
        0.05 * (BIN & ((np.abs(X) > 0.07) | (Y > 0.05))),
        0.05 * (BIN & ((np.abs(X) > 0.07) | (np.abs(Y) > 0.05)) & ((np.abs(X) > 0.015) | (Y > 0))),
        np.maximum(dish(0, 0.045), 0.04 * ((np.abs(Y) < 0.008) & (X > 0) & (X < 0.09))),
        0.05 * (BIN & ((np.abs(np.abs(X) - 0.072) > 0.005) | (np.abs(Y) < 0.004))),
    ],
    ids=["a dumbbell", "three walls of a bin", "a bin behind a finger", "a mug", "slivers at the ends"],
)
def test_one_object_stays_whole(heights):
    assert len(parts(heights)) == 1
