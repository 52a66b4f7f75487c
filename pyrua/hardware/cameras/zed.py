"""Stereolabs ZED cameras, through the `pyzed.sl` of the ZED SDK."""

import os
import time
from typing import Annotated, Any, ClassVar, Literal

import cv2
import numpy as np
from msgspec import Meta

from pyrua.errors import PyruaError
from pyrua.hardware.cameras.driver import CameraDriver, CameraFrame, Lens
from pyrua.hardware.tables import about
from pyrua.specs import Camera

NO_PICTURE = ("CORRUPTED_FRAME", "CAMERA_REBOOTING")  # warnings after which there is nothing to use


class Zed(CameraDriver, kw_only=True):
    install: ClassVar[str] = (
        "install the ZED SDK and run its get_python_api.py; the package of that name on PyPI is unrelated"
    )

    serial: Annotated[int, about("The serial number.", 12345678, ge=1)]
    resolution: Annotated[
        Literal["VGA", "HD720", "HD1080", "HD2K", "SVGA", "HD1200"],
        about("The sensor's mode. Pictures are scaled to `size`, so give that the same shape."),
    ] = "HD720"
    fps: Annotated[int, about("Frames a second.", ge=1, le=100)] = 15
    cpus: Annotated[
        tuple[Annotated[int, Meta(ge=0, le=1023)], ...],
        about("The CPUs that it keeps to, so that its threads cannot starve a real-time loop."),
    ] = ()

    @property
    def identity(self) -> str:
        return f"ZED {self.serial}"

    def open(self, camera: Camera) -> "ZedStream":
        if self.cpus:
            os.sched_setaffinity(0, self.cpus)
        return ZedStream(self, camera)


class ZedStream:
    link = "USB"

    def __init__(self, driver: Zed, camera: Camera) -> None:
        import pyzed.sl as sl

        self._sl = sl
        self._device = sl.Camera()
        self._size = sl.Resolution(*camera.size)
        self._warnings: set[str] = set()
        wanted = sl.InitParameters()
        wanted.set_from_serial_number(driver.serial)
        wanted.camera_resolution = getattr(sl.RESOLUTION, driver.resolution)
        wanted.camera_fps = driver.fps
        wanted.depth_mode = sl.DEPTH_MODE.NEURAL
        wanted.coordinate_units = sl.UNIT.METER
        if self._failed(outcome := self._device.open(wanted)):
            raise PyruaError(f"cannot open {driver.identity}: {outcome}")
        left = self._device.get_camera_information(
            self._size
        ).camera_configuration.calibration_parameters.left_cam
        self.lens = Lens((left.fx, left.fy), (left.cx, left.cy), True)  # the left view comes rectified
        self._colour = sl.Mat()
        self._depth = sl.Mat()
        self._period = 1 / driver.fps

    def grab(self) -> CameraFrame | None:
        sl = self._sl
        device = self._device
        if self._failed(outcome := device.grab()) or outcome.name in NO_PICTURE:
            time.sleep(self._period)
            return None
        age = time.time() - device.get_timestamp(sl.TIME_REFERENCE.IMAGE).get_nanoseconds() / 1e9
        taken = time.monotonic() - max(age, 0)
        device.retrieve_image(self._colour, sl.VIEW.LEFT, sl.MEM.CPU, self._size)
        device.retrieve_measure(self._depth, sl.MEASURE.DEPTH, sl.MEM.CPU, self._size)
        # The next grab reuses both buffers. Depth that is too near, too far or hidden is not finite.
        rgb = np.asarray(cv2.cvtColor(self._colour.get_data(), cv2.COLOR_BGRA2RGB), np.uint8)
        depth = np.nan_to_num(self._depth.get_data(), nan=0, posinf=0, neginf=0)
        return CameraFrame(taken, lambda: (rgb, depth))

    def close(self) -> None:
        self._device.close()

    def _failed(self, outcome: Any) -> bool:
        """Codes below SUCCESS are warnings. They are named in `link`, which messages and `doctor` show."""
        if outcome.value < self._sl.ERROR_CODE.SUCCESS.value:
            self._warnings.add(outcome.name)
            self.link = f"USB, with the warning {' and '.join(sorted(self._warnings))}"
        return bool(outcome.value > self._sl.ERROR_CODE.SUCCESS.value)
