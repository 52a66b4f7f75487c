"""The rate and the picture size of a policy's steps, which a dataset and the environment must share."""

from collections.abc import Sequence

import cv2
import numpy as np
from attrs import evolve
from numpy.typing import NDArray

from pyrua.errors import unknown
from pyrua.hookspecs import BackendConfig
from pyrua.specs import Camera

DEFAULT_FPS = 10
MIN_WIDTH = 16


def scaled(camera: Camera, width: int | None, depth: bool = False) -> Camera:
    """The same view, at most `width` pixels wide. Its sides are even, as video codecs need."""
    if width is not None and width < MIN_WIDTH:
        raise ValueError(f"width {width} must be at least {MIN_WIDTH} pixels")
    old_width, old_height = camera.size
    new_width = min(width or old_width, old_width) // 2 * 2
    new_height = max(round(old_height * new_width / old_width / 2) * 2, 2)
    x = new_width / old_width
    y = new_height / old_height
    return evolve(
        camera,
        size=(new_width, new_height),
        focal=(camera.focal[0] * x, camera.focal[1] * y),
        center=((camera.center[0] + 0.5) * x - 0.5, (camera.center[1] + 0.5) * y - 0.5),
        depth=depth and camera.depth,
    )


def with_width(config: BackendConfig, width: int | None, depth: bool = False) -> BackendConfig:
    """Has a backend draw small pictures, which is quicker than shrinking large ones."""
    return evolve(config, cameras=tuple(scaled(camera, width, depth) for camera in config.cameras))


def picture_sizes(
    cameras: Sequence[Camera], names: Sequence[str] | None, width: int | None
) -> dict[str, tuple[int, int]]:
    """The (width, height) of each camera in `names`, or of all."""
    sizes = {camera.name: scaled(camera, width).size for camera in cameras}
    for name in names or ():
        if name not in sizes:
            raise unknown("camera", name, sizes)
    return sizes if names is None else {name: sizes[name] for name in names}


def resized(rgb: NDArray[np.uint8], size: tuple[int, int]) -> NDArray[np.uint8]:
    """A new array, also if the size is right already."""
    return np.asarray(cv2.resize(rgb, size, interpolation=cv2.INTER_AREA), np.uint8)


def resized_depth(depth: NDArray[np.float32] | None, size: tuple[int, int]) -> NDArray[np.float32]:
    """It takes the nearest pixel, since a mean across an edge or a hole is no surface's depth."""
    if depth is None:
        return np.zeros(size[::-1], np.float32)
    return np.asarray(cv2.resize(depth, size, interpolation=cv2.INTER_NEAREST_EXACT), np.float32)
