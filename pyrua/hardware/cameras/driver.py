"""What a plugin writes to add a kind of camera: a `CameraDriver`, and the `Stream` that it opens."""

from collections.abc import Callable, Sequence
from typing import Annotated, ClassVar, Protocol

import cv2
import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from pyrua.hardware.tables import Table, about
from pyrua.motion.transforms import Array
from pyrua.specs import Camera

Pixels = tuple[NDArray[np.uint8], NDArray[np.float32] | None]


@frozen
class Lens:
    """A device's own intrinsics. Pictures are resampled to the pinhole with this `focal` and `center`.

    `project` takes rays (n, 3) to the raw picture's pixels (n, 2), and is None when nothing is distorted.
    """

    focal: tuple[float, float]
    center: tuple[float, float]
    depth: bool
    project: Callable[[Array], Array] | None = None


def opencv_lens(
    focal: tuple[float, float], center: tuple[float, float], distortion: Sequence[float], depth: bool
) -> Lens:
    """A lens whose distortion has OpenCV's coefficients: k1, k2, p1, p2, k3 and so on."""
    matrix = np.array([[focal[0], 0, center[0]], [0, focal[1], center[1]], [0, 0, 1]])
    still = np.zeros(3)

    def project(rays: Array) -> Array:
        return np.asarray(cv2.projectPoints(rays, still, still, matrix, np.array(distortion))[0], float)

    return Lens(focal, center, depth, project if any(distortion) else None)


@frozen
class CameraFrame:
    """A picture taken at `time`, by `time.monotonic`. Most are never looked at, so `develop` does the work.

    It returns RGB, and depth in metres along z as the colour camera sees it, 0 where there is none.
    """

    time: float
    develop: Callable[[], Pixels]


class Stream(Protocol):
    """An open camera. `link` tells how it is attached, for messages."""

    lens: Lens
    link: str

    def grab(self) -> CameraFrame | None:
        """The next new frame, or None after a short wait without one."""

    def close(self) -> None: ...


class CameraDriver(Table, kw_only=True):
    """Its fields are a camera's keys in the cell file. Its methods run in the camera's own process."""

    install: ClassVar[str] = "install it"

    timeout: Annotated[
        float, about("Seconds without a frame, after which the camera counts as gone.", ge=0.2, le=60)
    ] = 2.0

    @property
    def identity(self) -> str:
        """Which device this is, such as "RealSense 1234"."""
        raise NotImplementedError

    def open(self, camera: Camera) -> Stream:
        """Starts the device at `camera.size`."""
        raise NotImplementedError

    def reset(self) -> None:
        """The last resort for a device that opens and gives no frame."""
