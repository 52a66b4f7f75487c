"""The depth sensors' errors, measured on a table in real frames and in ours in the same way."""

import json

import cv2
import numpy as np
import pytest
from attrs import evolve

from pyrua.sim.sensors import ACTIVE_STEREO, STRUCTURED_LIGHT

FOCAL = 600  # pixels are counted as for this focal length


def errors(depth, plane, table, zoom):
    """Fine and slow deviations (mm at 1 m) from a `plane`, and how alike the fine ones are 4 pixels apart."""
    residual = np.where(table, 1000 * (depth - plane) / plane**2, 0).astype(np.float32)
    weight = table.astype(np.float32)
    slow, share = (cv2.GaussianBlur(each, (0, 0), 12 * zoom) for each in (residual, weight))
    slow /= np.maximum(share, 1e-3)
    fine = (residual - slow) * weight
    lag = round(4 * zoom)
    alike = (fine[:, lag:] * fine[:, :-lag]).sum() / (weight[:, lag:] * weight[:, :-lag]).sum()
    return fine[table].std(), slow[table].std(), alike / fine[table].var()


def figures(depth, plane, objects, zoom, tilt=1.0):
    """`errors` on the table round the objects, and the share of holes within 5 pixels of their outlines."""
    outside, inside = (
        cv2.distanceTransform(m.astype(np.uint8), cv2.DIST_L2, 3) / zoom for m in (~objects, objects)
    )
    table = (depth > 0) & (outside > 12) & (outside < 90) & (np.abs((depth - plane) * tilt) < 0.012)
    return *errors(depth, plane, table, zoom), (depth == 0)[outside + inside <= 5].mean()


def real(folder):
    camera = json.loads((folder / "camera.json").read_text())
    depth = cv2.imread(str(folder / "depth.png"), cv2.IMREAD_UNCHANGED) / 1000
    v, u = np.indices(depth.shape)
    x, y, z, height = camera["pose_over_table"][2]
    tilt = x * (u - camera["cx"]) / camera["fx"] + y * (v - camera["cy"]) / camera["fy"] + z
    objects = cv2.imread(str(folder / "labels.png"), cv2.IMREAD_GRAYSCALE) > 0
    return figures(depth, -height / tilt, objects, camera["fx"] / FOCAL, tilt)


def simulated(sensor, seed):
    objects = np.zeros((480, 640), bool)
    objects[140:340, 200:440] = True
    truth = np.where(objects, 0.65, 0.7).astype(np.float32)
    depth = evolve(sensor, seed=seed).measure(truth, np.ones_like(truth), np.random.default_rng(seed))
    return figures(depth, np.full_like(truth, 0.7), objects, 1)


@pytest.mark.parametrize(("source", "sensor"), [("osd", STRUCTURED_LIGHT), ("cleargrasp", ACTIVE_STEREO)])
def test_a_sensor_errs_as_the_real_one_did(reference_data, source, sensor):
    frames = [path.parent for path in (reference_data / "frames" / source).glob("*/labels.png")]
    theirs = np.median([real(folder) for folder in frames], axis=0)
    ours = np.mean([simulated(sensor, seed) for seed in range(8)], axis=0)
    print(f"{source}: {theirs.round(2)}; ours: {ours.round(2)}")
    assert ours == pytest.approx(theirs, rel=0.2)
