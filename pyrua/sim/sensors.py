"""How simulated sensors err: cameras, efforts, wheel odometry, and what is known of the table."""

import math
from functools import cache

import numpy as np
from attrs import astuple, frozen
from numpy.typing import NDArray

from pyrua.errors import unknown
from pyrua.motion.transforms import Array, rotation, transform, unit
from pyrua.specs import Camera

Floats = NDArray[np.float32]

SENSORS = ("realistic", "ideal", "rgb")
FAULTS = ("depth-offset", "frozen")
DEPTH_OFFSET = 0.2
NEAREST, FARTHEST = 0.15, 6.0
EDGE_JUMP = 0.02  # a step of this share of the range is an edge
WARP_BLUR = 20.0  # pixels
CALIBRATION_SHIFT, CALIBRATION_TURN = 0.002, math.radians(0.5)
ODOMETRY_SCALE, ODOMETRY_VEER = 0.01, 0.01  # share of distance and of turn; radians a metre
TABLE_ERROR = 0.005  # the most by which the scene is higher or lower than the cell says
SERVO_LAG = 0.01, 0.03  # seconds
EFFORT_NOISE, EFFORT_GAIN = (
    0.002,
    0.02,
)  # a deviation as a share of the joint's limit; the largest scale error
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
def _field(height: int, width: int, blur: float) -> Floats:
    """Noise with a deviation of 1, smooth over `blur` pixels. Pictures cut their own from it."""
    import cv2

    rng = np.random.default_rng(round(100 * blur))
    size = width + SLACK, height + SLACK
    coarse = rng.standard_normal((round(size[1] / blur), round(size[0] / blur)), np.float32)
    field = cv2.resize(cv2.GaussianBlur(coarse, (0, 0), 1), size, interpolation=cv2.INTER_CUBIC)
    return np.asarray((field - field.mean()) / field.std(), np.float32)


@cache
def _patches(height: int, width: int) -> Floats:
    """Patches of a few pixels, with values spread evenly from 0 to 1."""
    uniform = 1 / (1 + np.exp(-1.7 * _field(height, width, 2.5)))  # about the normal distribution's integral
    return np.asarray(uniform, np.float32)


@cache
def _grain(height: int, width: int) -> NDArray[np.uint8]:
    return np.random.default_rng(0).integers(0, 5, (height + SLACK, width + SLACK, 3), np.uint8)


def _window(rng: np.random.Generator, shape: tuple[int, ...]) -> tuple[slice, slice]:
    row, column = rng.integers(SLACK, size=2)
    return slice(row, row + shape[0]), slice(column, column + shape[1])


def noisy_rgb(rgb: NDArray[np.uint8], rng: np.random.Generator) -> NDArray[np.uint8]:
    grain = _grain(*rgb.shape[:2])[_window(rng, rgb.shape)]
    return np.asarray(rgb - (rgb >> 6) - (rgb >> 7) + grain)


@frozen
class DepthSensor:
    """A depth camera's errors. Deviations are in metres at a range of 1 m, and grow with its square.

    `noise` is new in each picture and smooth over `blur` pixels. `warp` is a slow ripple that stays. Beside
    an edge a share `holes` of the pixels has no depth, falling off over `spread` pixels.
    """

    noise: float
    blur: float
    warp: float
    holes: float
    spread: float
    seed: int = 0

    @classmethod
    def drawn(cls, rng: np.random.Generator) -> "DepthSensor":
        """One between the two that were measured."""
        share = rng.integers(5) / 4
        figures = (1 - share) * np.array(astuple(STRUCTURED_LIGHT)) + share * np.array(astuple(ACTIVE_STEREO))
        noise, blur, warp, holes, spread, _ = figures.tolist()
        return cls(noise, blur, warp, holes, spread, int(rng.integers(2**31)))

    def measure(self, depth: Floats, valid: Floats, rng: np.random.Generator) -> Floats:
        """Measured depth, in whole millimetres. `valid` is the share of each surface that gives any."""
        import cv2

        shape = depth.shape
        error = self.noise * _field(*shape, self.blur)[_window(rng, shape)]
        error += self.warp * _field(*shape, WARP_BLUR)[_window(np.random.default_rng(self.seed), shape)]
        error *= depth
        error += 1
        measured = np.rint(error * depth * 1000) / 1000

        half = cv2.resize(depth, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_NEAREST)
        smooth = np.abs(cv2.Laplacian(half, cv2.CV_32F)) <= EDGE_JUMP * half
        distances = 2 * cv2.distanceTransform(smooth.view(np.uint8), cv2.DIST_L1, 3, dstType=cv2.CV_8U).clip(
            0, 99
        )
        shares = (1 - self.holes * np.exp(-(np.arange(256) + 1) / self.spread)).astype(np.float32)
        share = cv2.resize(shares.take(distances), shape[::-1]) * valid
        kept = _patches(*shape)[_window(rng, shape)] < share
        measured *= kept & (measured >= NEAREST) & (measured <= FARTHEST)
        return np.asarray(measured, np.float32)


# Fitted to the tables and the outlines of objects in the mOSD (a Kinect) and ClearGrasp (a RealSense D435)
# data sets. tests/sim/test_depth_fit.py measures those frames and ours in the same way.
STRUCTURED_LIGHT = DepthSensor(noise=0.0021, blur=2.25, warp=0.0021, holes=0.33, spread=4.5)
ACTIVE_STEREO = DepthSensor(noise=0.0058, blur=5.0, warp=0.0058, holes=0.6, spread=9.0)


class EffortSensors:
    """Efforts with noise, and with a scale error that stays. `limits` has each channel's effort limit."""

    def __init__(self, limits: Array, rng: np.random.Generator) -> None:
        self._rng = rng
        self._noise = EFFORT_NOISE * limits
        self._gain = 1 + EFFORT_GAIN * rng.uniform(-1, 1, len(limits))

    def measure(self, efforts: Array) -> Array:
        return np.asarray(self._gain * efforts + self._noise * self._rng.standard_normal(len(efforts)))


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
