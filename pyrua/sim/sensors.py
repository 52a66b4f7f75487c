"""How simulated sensors err. The figures are those of a stereo depth camera and of wheel odometry."""

import math
from functools import cache

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from pyrua.errors import unknown
from pyrua.motion.transforms import Array, rotation, transform, unit
from pyrua.specs import Camera

Floats = NDArray[np.float32]

SENSORS = ("realistic", "ideal", "rgb")
FAULTS = ("depth-offset", "frozen")
DEPTH_OFFSET = 0.2
NEAREST, FARTHEST = 0.15, 6.0
NOISE_AT_0, NOISE_AT_1M = 0.0003, 0.002  # standard deviations; the second grows with the square of range
EDGE_JUMP, EDGE_VALID = 0.03, 0.4  # a step of this share of the range is an edge, and this much is measured
CALIBRATION_SHIFT, CALIBRATION_TURN = 0.002, math.radians(0.5)
ODOMETRY_SCALE, ODOMETRY_VEER = 0.01, 0.01  # share of distance and of turn; radians a metre
SLACK = 128  # pixels by which noise fields are larger than a picture


@frozen
class Fault:
    kind: str
    camera: str


def parse_fault(text: str, cameras: tuple[Camera, ...], sensors: str) -> Fault:
    """From KIND or KIND:CAMERA. By default it strikes the first fixed camera, or else the first of all."""
    kind, colon, name = text.partition(":")
    if kind not in FAULTS:
        raise unknown("fault", kind, FAULTS)
    if kind == "depth-offset":
        cameras = tuple(camera for camera in cameras if camera.depth and sensors != "rgb")
    if not cameras:
        raise ValueError(f"the fault {kind!r} has no camera to strike with sensors {sensors!r}")
    names = [camera.name for camera in sorted(cameras, key=lambda camera: camera.link is not None)]
    if colon and name not in names:
        raise unknown(f"camera for {kind}", name, names)
    return Fault(kind, name or names[0])


def calibration_error(rng: np.random.Generator) -> Array:
    """A camera's true pose (4, 4) in its nominal one."""
    shift, turn = unit(rng.normal(size=(2, 3)))
    return transform(CALIBRATION_SHIFT * shift, rotation(CALIBRATION_TURN * turn))


@cache
def _fields(height: int, width: int) -> tuple[Floats, Floats, NDArray[np.uint8]]:
    """Depth noise with a deviation of 1, patches uniform from 0 to 1, and grain; pictures cut from these."""
    import cv2

    rng, size = np.random.default_rng(0), (width + SLACK, height + SLACK)

    def blobs(pixels: int) -> Floats:
        coarse = rng.standard_normal((size[1] // pixels, size[0] // pixels), np.float32)
        field = cv2.resize(coarse, size, interpolation=cv2.INTER_CUBIC)
        return np.asarray(field / field.std(), np.float32)

    uniform = 1 / (1 + np.exp(-1.7 * blobs(5)))  # close to the normal distribution's integral
    return blobs(3), uniform, rng.integers(0, 5, (size[1], size[0], 3), np.uint8)


def _window(rng: np.random.Generator, shape: tuple[int, ...]) -> tuple[slice, slice]:
    row, column = rng.integers(SLACK, size=2)
    return slice(row, row + shape[0]), slice(column, column + shape[1])


def noisy_rgb(rgb: NDArray[np.uint8], rng: np.random.Generator) -> NDArray[np.uint8]:
    grain = _fields(*rgb.shape[:2])[2][_window(rng, rgb.shape)]
    return np.asarray(rgb - (rgb >> 6) - (rgb >> 7) + grain)


def noisy_depth(depth: Floats, valid: Floats, rng: np.random.Generator) -> Floats:
    """Measured depth. `valid` is, for each pixel, the share of its surface that gives any."""
    import cv2

    noise, patches, _ = _fields(*depth.shape)
    jump = cv2.morphologyEx(depth, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    chance = patches[_window(rng, depth.shape)]
    kept = (chance < valid) & ((jump < EDGE_JUMP * depth) | (chance < EDGE_VALID))
    measured = depth + (NOISE_AT_0 + NOISE_AT_1M * depth * depth) * noise[_window(rng, depth.shape)]
    measured *= kept & (measured >= NEAREST) & (measured <= FARTHEST)
    return np.asarray(measured, np.float32)


class Odometry:
    """Adds up a base's motion into `pose` (x, y, yaw). With `rng` the wheels are off, so it drifts."""

    def __init__(self, rng: np.random.Generator | None) -> None:
        errors = rng.uniform(-1, 1, 4) if rng else np.zeros(4)
        self._scale, self._veer = 1 + ODOMETRY_SCALE * errors[:3], ODOMETRY_VEER * errors[3]
        self.pose = np.zeros(3)

    def advance(self, before: Array, after: Array) -> Array:
        """Follows a true step, and returns it as measured in the base's frame."""
        step = self._scale * _turned(after - before, -(before[2] + after[2]) / 2)
        step[2] += self._veer * step[0]
        self.pose = self.pose + _turned(step, self.pose[2] + step[2] / 2)
        return np.asarray(step)


def _turned(step: Array, yaw: float) -> Array:
    c, s = math.cos(yaw), math.sin(yaw)
    return np.array([c * step[0] - s * step[1], s * step[0] + c * step[1], step[2]])
