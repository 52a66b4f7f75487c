"""Plain colour cameras, through OpenCV."""

import time
from typing import Annotated

import cv2
import numpy as np
from msgspec import Meta

from pyrua.errors import PyruaError
from pyrua.hardware.cameras.driver import CameraDriver, CameraFrame, opencv_lens
from pyrua.hardware.tables import about
from pyrua.specs import Camera

Focal = Annotated[float, Meta(ge=16, le=20000)]
Centre = Annotated[float, Meta(ge=1, le=4096)]
Coefficient = Annotated[float, Meta(ge=-100, le=100)]


class Usb(CameraDriver, kw_only=True):
    path: Annotated[
        str, about("The device. Numbers change when it is replugged.", "/dev/v4l/by-id/NAME", pattern="^/")
    ]
    focal: Annotated[tuple[Focal, Focal], about("fx and fy, in pixels at this size.", (600.0, 600.0))]
    center: Annotated[tuple[Centre, Centre], about("cx and cy, in pixels.", (319.5, 239.5))]
    distortion: Annotated[
        tuple[Coefficient, Coefficient, Coefficient, Coefficient, Coefficient],
        about("k1, k2, p1, p2 and k3, as OpenCV's calibration gives them."),
    ] = (0.0, 0.0, 0.0, 0.0, 0.0)
    fps: Annotated[int, about("Frames a second.", ge=1, le=120)] = 15

    @property
    def identity(self) -> str:
        return self.path

    def open(self, camera: Camera) -> "UsbStream":
        return UsbStream(self, camera)


class UsbStream:
    link = "USB"

    def __init__(self, driver: Usb, camera: Camera) -> None:
        self._capture = cv2.VideoCapture(driver.path)
        self._period = 1 / driver.fps
        if not self._capture.isOpened():
            raise PyruaError(
                f"cannot open the camera {driver.path}; check the path, that no other program has it, and "
                "that you are in the group `video`"
            )
        self._capture.set(cv2.CAP_PROP_FRAME_WIDTH, camera.size[0])
        self._capture.set(cv2.CAP_PROP_FRAME_HEIGHT, camera.size[1])
        self._capture.set(cv2.CAP_PROP_FPS, driver.fps)
        self.lens = opencv_lens(driver.focal, driver.center, driver.distortion, depth=False)

    def grab(self) -> CameraFrame | None:
        arrived, picture = self._capture.read()
        if not arrived:
            time.sleep(self._period)
            return None
        # A picture arrives about a frame after it was exposed.
        return CameraFrame(
            time.monotonic() - self._period, lambda: (np.array(picture[..., ::-1], np.uint8), None)
        )

    def close(self) -> None:
        self._capture.release()
