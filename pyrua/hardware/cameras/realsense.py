"""RealSense depth cameras, through pyrealsense2."""

import json
import time
from contextlib import suppress
from functools import partial
from typing import Annotated, Any, ClassVar

import numpy as np

from pyrua.errors import PyruaError
from pyrua.hardware.cameras.driver import CameraDriver, CameraFrame, Lens, Pixels
from pyrua.hardware.tables import about
from pyrua.motion.transforms import Array
from pyrua.specs import Camera

WAIT_MS = 200
REBOOT_SECONDS = 5.0


class RealSense(CameraDriver, kw_only=True):
    install: ClassVar[str] = "install pyrua-sdk[realsense], and the system's libusb (Debian: libusb-1.0-0)"

    serial: Annotated[str, about("The serial number, in quotes.", "123456789012", min_length=1)]
    fps: Annotated[int, about("Frames a second. Several cameras may need fewer.", ge=1, le=90)] = 15

    @property
    def identity(self) -> str:
        return f"RealSense {self.serial}"

    def context(self) -> Any:
        """Where devices are looked for: on USB, and not on the network."""
        import pyrealsense2 as rs

        return rs.context(json.dumps({"dds": {"enabled": False}}))

    def open(self, camera: Camera) -> "RealSenseStream":
        return RealSenseStream(self.context(), self, camera)

    def reset(self) -> None:
        find(self.context(), self.serial).hardware_reset()
        time.sleep(REBOOT_SECONDS)


def find(context: Any, serial: str) -> Any:
    import pyrealsense2 as rs

    devices = {device.get_info(rs.camera_info.serial_number): device for device in context.query_devices()}
    if serial not in devices:
        raise PyruaError(
            f"no RealSense has the serial {serial}; plugged in are: {', '.join(devices) or '(none)'}"
        )
    return devices[serial]


class RealSenseStream:
    def __init__(self, context: Any, driver: RealSense, camera: Camera) -> None:
        import pyrealsense2 as rs

        device = find(context, driver.serial)
        usb = rs.camera_info.usb_type_descriptor
        self.link = f"USB {device.get_info(usb)}" if device.supports(usb) else "a link of unknown speed"
        self._pipeline = rs.pipeline(context)
        wanted = rs.config()
        wanted.enable_device(driver.serial)
        wanted.enable_stream(rs.stream.color, *camera.size, rs.format.rgb8, driver.fps)
        wanted.enable_stream(rs.stream.depth, *camera.size, rs.format.z16, driver.fps)
        if not wanted.can_resolve(self._pipeline):  # `start` would block for 15 s
            raise PyruaError(
                f"{driver.identity}, on {self.link}, has no mode of {list(camera.size)} pixels at "
                f"{driver.fps} fps; change `size` or `fps` in the cell file, or use a USB 3 port and cable"
            )
        own = (
            self._pipeline.start(wanted)
            .get_stream(rs.stream.color)
            .as_video_stream_profile()
            .get_intrinsics()
        )

        def project(rays: Array) -> Array:  # unlike its inverse, this knows every model of distortion
            return np.array([rs.rs2_project_point_to_pixel(own, ray) for ray in rays.tolist()])

        self.lens = Lens((own.fx, own.fy), (own.ppx, own.ppy), True, project if any(own.coeffs) else None)
        self._align = rs.align(rs.stream.color)
        self._numbers = (-1, -1)
        self._host_clocks = rs.timestamp_domain.global_time, rs.timestamp_domain.system_time

    def grab(self) -> CameraFrame | None:
        arrived, frames = self._pipeline.try_wait_for_frames(WAIT_MS)
        if not arrived:
            return None
        colour = frames.get_color_frame()
        depth = frames.get_depth_frame()
        if (
            not (colour and depth)
            or colour.frame_number == self._numbers[0]
            or depth.frame_number == self._numbers[1]
        ):
            return None  # a stream that has stopped comes again as its last frame
        self._numbers = colour.frame_number, depth.frame_number
        stamps = [
            each.timestamp / 1000
            for each in (colour, depth)
            if each.frame_timestamp_domain in self._host_clocks
        ]
        age = time.time() - min([time.time(), *stamps])
        return CameraFrame(time.monotonic() - age, partial(self._develop, frames))

    def close(self) -> None:
        with suppress(RuntimeError):  # when it is unplugged
            self._pipeline.stop()

    def _develop(self, frames: Any) -> Pixels:
        """Copies: a view would keep its frame out of the SDK's small pool."""
        aligned = self._align.process(frames)
        scale = np.float32(frames.get_depth_frame().get_units())
        return np.array(aligned.get_color_frame().get_data()), np.asarray(
            aligned.get_depth_frame().get_data()
        ) * scale
