"""Benchmarks' pictures and camera poses, in our conventions."""

from typing import Any

import cv2
import numpy as np
from attrs import evolve
from numpy.typing import NDArray

from pyrua.contract import Image
from pyrua.motion.kinematics import Kinematics
from pyrua.motion.transforms import Array, inverse, to_matrix, to_pose
from pyrua.specs import Camera

MAX_SIDE = 4096
FLIP = np.diag([1.0, -1.0, -1.0, 1.0])  # between OpenCV's axes and a camera that looks along -z, with y up
TRUE_COLORS = b"XPL-RGB1"  # the comment in a JPEG whose red and blue XPolicyLab has not swapped
JPEG_COMMENT = 0xFE
JPEG_SIZES = (0xC0, 0xC1, 0xC2)
JPEG_SCAN = 0xDA


def picture(name: str, color: Any, depth: Any = None) -> Image:
    """From RGB, RGBA or a JPEG, and depth in metres or whole millimetres. Other depth counts as none."""
    if isinstance(color, bytes) or (isinstance(color, np.ndarray) and color.ndim == 1):
        color = decode_jpeg(name, bytes(color), swapped=True)
    plain = isinstance(color, np.ndarray) and color.dtype == np.uint8 and color.ndim == 3
    if not (plain and color.shape[2] in (3, 4) and all(0 < side <= MAX_SIDE for side in color.shape[:2])):
        raise ValueError(f"the picture of {name} must be uint8, height x width x 3, up to {MAX_SIDE} a side")
    metres = None
    if isinstance(depth, np.ndarray) and depth.shape in (color.shape[:2], (*color.shape[:2], 1)):
        if depth.dtype == np.uint16:
            depth = depth / np.float32(1000)
        if depth.dtype.kind == "f":
            metres = np.where((depth > 0) & (depth < 1e3), depth, 0).astype(np.float32)
            metres = metres.reshape(color.shape[:2])
    return Image(color[..., :3], metres, 0.0)


def decode_jpeg(name: str, jpeg: bytes, swapped: bool = False) -> NDArray[Any]:
    """RGB. The headers are read first, so that a small file cannot ask for a huge picture."""
    at = 2
    side = 0
    for _ in range(64 if jpeg.startswith(b"\xff\xd8") else 0):
        if at + 4 > len(jpeg) or jpeg[at] != 0xFF or jpeg[at + 1] == JPEG_SCAN:
            break
        kind = jpeg[at + 1]
        end = at + 2 + int.from_bytes(jpeg[at + 2 : at + 4])
        if kind in JPEG_SIZES:
            side = max(side, int.from_bytes(jpeg[at + 5 : at + 7]), int.from_bytes(jpeg[at + 7 : at + 9]))
        swapped &= not (kind == JPEG_COMMENT and jpeg[at + 4 : end].startswith(TRUE_COLORS))
        at = end
    order = cv2.IMREAD_COLOR_BGR if swapped else cv2.IMREAD_COLOR_RGB
    rgb = cv2.imdecode(np.frombuffer(jpeg, np.uint8), order) if 0 < side <= MAX_SIDE else None
    if rgb is None:
        raise ValueError(f"the picture of {name} is not a JPEG of up to {MAX_SIDE} pixels a side")
    return rgb


def fitted(camera: Camera, image: Image) -> Camera:
    """The camera at the size of its picture, with the same view across. It has depth only if that came."""
    height, width = image.rgb.shape[:2]
    scale = width / camera.size[0]
    return evolve(
        camera,
        size=(width, height),
        focal=(camera.focal[0] * scale, camera.focal[1] * scale),
        center=((width - 1) / 2, (height - 1) / 2),
        depth=camera.depth and image.depth is not None,
    )


def mounted(camera: Camera, pose: Array, kinematics: Kinematics, q: Array) -> Camera:
    """The camera that has a benchmark's `pose` (4, 4) in the world when the robot is at `q`."""
    return evolve(camera, pose=to_pose(inverse(_mount(camera, kinematics, q)) @ pose @ FLIP))


def benchmark_pose(camera: Camera, kinematics: Kinematics, q: Array) -> Array:
    """The inverse of `mounted`."""
    return _mount(camera, kinematics, q) @ to_matrix(camera.pose) @ FLIP


def _mount(camera: Camera, kinematics: Kinematics, q: Array) -> Array:
    return np.eye(4) if camera.link is None else kinematics.link_poses(q)[kinematics.links[camera.link]]
