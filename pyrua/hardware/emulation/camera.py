"""A RealSense that exists only in software. The real SDK's pipeline reads what the simulator draws."""

import pickle
import threading
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from pyrua.contract import Image
from pyrua.hardware.cameras.realsense import RealSense, RealSenseStream
from pyrua.hardware.tables import about
from pyrua.specs import Camera, Vec3

VIEW_AGE = 0.06  # seconds that the file of a moving scene may be behind it


class SoftwareCamera:
    """Adds a device to a context. `units` is metres a count, and `shift` goes from depth to colour camera."""

    def __init__(
        self,
        context: Any,
        driver: RealSense,
        camera: Camera,
        units: float,
        shift: Vec3 = (0.0, 0.0, 0.0),
        distortion: tuple[str, Sequence[float]] = ("none", (0.0,) * 5),
    ) -> None:
        import pyrealsense2 as rs

        self._device = rs.software_device()
        self._units = units
        self._number = 0
        self._device.register_info(rs.camera_info.serial_number, driver.serial)
        self._device.register_info(rs.camera_info.name, "Rehearsal camera")
        self._sensors = []
        self._profiles = []
        self._kept = list[Any]()
        kinds = (rs.stream.depth, rs.format.z16, 2), (rs.stream.color, rs.format.rgb8, 3)
        for uid, (kind, layout, depth) in enumerate(kinds):
            lens = rs.intrinsics()
            stream = rs.video_stream()
            lens.width, lens.height = camera.size
            lens.fx, lens.fy = camera.focal
            lens.ppx, lens.ppy = camera.center
            if kind == rs.stream.color:
                lens.model = getattr(rs.distortion, distortion[0])
                lens.coeffs = list(distortion[1])
            stream.type = kind
            stream.fmt = layout
            stream.bpp = depth
            stream.uid = uid
            stream.index = 0
            stream.width, stream.height = camera.size
            stream.fps = driver.fps
            stream.intrinsics = lens
            self._sensors.append(self._device.add_sensor(kind.name))
            self._profiles.append(self._sensors[-1].add_video_stream(stream).as_video_stream_profile())
        self._sensors[0].add_read_only_option(rs.option.depth_units, units)
        between = rs.extrinsics()
        between.rotation = np.eye(3).ravel().tolist()
        between.translation = list(shift)
        self._profiles[0].register_extrinsics_to(self._profiles[1], between)
        self._device.create_matcher(rs.matchers.default)
        # A context forgets a software device that nothing refers to.
        context.set_devices_changed_callback(lambda change: self._kept.append(change.get_new_devices()))
        self._device.add_to(context)

    def push(self, image: Image) -> None:
        """Sends a picture, whose time is that of `time.time`."""
        import pyrealsense2 as rs

        metres = np.zeros(image.rgb.shape[:2]) if image.depth is None else image.depth
        counts = np.rint(metres / self._units)
        depth = np.where(counts < 2**16, counts, 0).astype(np.uint16)
        pictures: list[NDArray[Any]] = [depth, np.ascontiguousarray(image.rgb)]
        self._number += 1
        for sensor, profile, picture in zip(self._sensors, self._profiles, pictures, strict=True):
            frame = rs.software_video_frame()
            frame.stride, frame.bpp = picture.strides[:2]
            frame.pixels = picture
            frame.profile = profile
            frame.depth_units = self._units
            frame.timestamp = image.time * 1000
            frame.domain = rs.timestamp_domain.system_time
            frame.frame_number = self._number
            sensor.on_video_frame(frame)


class EmulatedRealSense(RealSense, kw_only=True):
    """`pyrua rehearse` writes these into its own cell file."""

    view: Annotated[str, about("The file in which the rig keeps what this camera sees.")]

    def open(self, camera: Camera) -> RealSenseStream:
        context = self.context()
        device = SoftwareCamera(context, self, camera, 0.0001 if camera.link else 0.001)  # a D405 on a wrist
        stream = RealSenseStream(context, self, camera)
        threading.Thread(target=self._feed, args=(device, camera.name), daemon=True).start()
        return stream

    def reset(self) -> None:
        """There is nothing to reset."""

    def _feed(self, device: SoftwareCamera, name: str) -> None:
        """Draws the scene whenever it has changed. A camera without its file is unplugged."""
        drawn = b""
        image = None
        while True:
            began = time.time()
            try:
                view = Path(self.view).read_bytes()
            except FileNotFoundError:
                view = b""
            if view != drawn:
                drawn = view
                image = pickle.loads(view)[name] if view else None
            if image:
                device.push(Image(image.rgb, image.depth, began - VIEW_AGE))
            time.sleep(max(began + 1 / self.fps - time.time(), 0))
