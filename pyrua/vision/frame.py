"""One camera's picture with the pose that it was taken from, and the geometry between pixels and points."""

from functools import cached_property

import numpy as np
from attrs import frozen
from numpy.typing import ArrayLike, NDArray

from pyrua.motion.transforms import Array, apply, inverse
from pyrua.specs import Camera

Pixels = NDArray[np.uint8]


@frozen(eq=False, slots=False)
class Frame:
    """`pose` is the camera in the world and `q` the robot's configuration, both at `time`.

    `depth` is metres along the camera's z, 0 where invalid, and None for a camera without it. Pixels
    are (u, v): column, then row. `age` is how many seconds old the picture was when it was observed.
    """

    camera: Camera
    sequence: int
    time: float
    pose: Array
    q: Array
    rgb: Pixels
    depth: NDArray[np.float32] | None
    age: float = 0.0

    def rays(self, pixels: ArrayLike) -> Array:
        """World directions (..., 3) through pixels (..., 2), scaled to advance 1 m in depth."""
        xy = (np.asarray(pixels, float) - self.camera.center) / self.camera.focal
        return np.asarray(xy @ self.pose[:3, :2].T + self.pose[:3, 2])

    def unproject(self, pixels: ArrayLike, depths: ArrayLike) -> Array:
        """The world points (..., 3) at those depths behind pixels (..., 2)."""
        return np.asarray(self.pose[:3, 3] + self.rays(pixels) * np.asarray(depths, float)[..., None])

    def project(self, points: ArrayLike) -> tuple[Array, Array]:
        """The pixels (..., 2) and depths of world points. A point behind the camera has a negative depth."""
        local = apply(self._world_in_camera, points)
        depths = local[..., 2]
        xy = local[..., :2] / np.maximum(depths, 1e-6)[..., None]
        return xy * self.camera.focal + self.camera.center, depths

    def contains(self, pixels: ArrayLike) -> NDArray[np.bool_]:
        """Whether pixels (..., 2) lie in the picture."""
        uv = np.asarray(pixels, float)
        return np.asarray(((uv >= -0.5) & (uv < np.subtract(self.camera.size, 0.5))).all(axis=-1))

    def index(self, pixel: tuple[float, float]) -> tuple[int, int]:
        """The column and row of a pixel. One outside the picture is a ValueError."""
        if not self.contains(pixel):
            name, (width, height) = self.camera.name, self.camera.size
            raise ValueError(f"pixel {list(pixel)} is outside {name}'s picture, which is {width} x {height}")
        return int(pixel[0] + 0.5), int(pixel[1] + 0.5)

    @cached_property
    def _world_in_camera(self) -> Array:
        return inverse(self.pose)
