"""One camera's process. It keeps the newest frame, and develops it for whoever asks on its socket."""

import shutil
import socket
import struct
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path

import cv2
import msgspec
import numpy as np
from attrs import evolve
from numpy.typing import NDArray

from pyrua.errors import PyruaError
from pyrua.hardware.cameras.driver import CameraDriver, CameraFrame, Lens, Stream
from pyrua.specs import Camera

STARTS = 3  # the last follows a reset of the device
WARM_UP = 0.5  # seconds of frames that are dropped while the exposure settles
GRID = 65  # rays along each side of a picture, between which distortion is interpolated
REQUEST = struct.Struct("d")  # the time that a frame must be no older than


class CameraReply(msgspec.Struct):
    error: str | None = None
    time: float = 0.0
    rgb: bytes = b""
    depth: bytes | None = None


class CameraServer:
    def __init__(self, camera: Camera, driver: CameraDriver) -> None:
        self.camera = camera
        self.driver = driver
        self.install = driver.install
        self.label = f"the camera {camera.name!r} ({driver.identity})"
        self._grabber: threading.Thread | None = None

    def connect(self) -> tuple[Camera, str, str]:
        """Once a frame has come: the camera with its own lens, how it is attached, and the socket."""
        self._stream, self._newest = self._start()
        self._folder = Path(tempfile.mkdtemp(prefix="pyrua-"))
        self._closing = False
        lens = self._stream.lens
        self._arrived = threading.Condition()
        self.camera = evolve(
            self.camera, focal=lens.focal, center=lens.center, depth=lens.depth and self.camera.depth
        )
        self._sources = straightening(lens, self.camera.size)
        listener = socket.create_server(address := str(self._folder / "frames"), family=socket.AF_UNIX)
        self._grabber = threading.Thread(target=self._grab, daemon=True)
        self._grabber.start()
        threading.Thread(target=self._serve, args=(listener,), daemon=True).start()
        return self.camera, self._stream.link, address

    def check(self) -> None:
        if (age := time.monotonic() - self._newest.time) > self.driver.timeout:
            raise PyruaError(self._gone(age))

    def close(self) -> None:
        if self._grabber is None:
            return
        self._closing = True
        shutil.rmtree(self._folder)
        self._grabber.join(2)
        self._stream.close()

    def _gone(self, age: float) -> str:
        return f"{self.label} has sent no frame for {age:.1f} s; check its cable"

    def _start(self) -> tuple[Stream, CameraFrame]:
        for attempt in range(1, STARTS + 1):
            if attempt == STARTS:
                self.driver.reset()
            stream = self.driver.open(self.camera)
            began = time.monotonic()
            while time.monotonic() < began + WARM_UP + self.driver.timeout:
                if (frame := stream.grab()) and frame.time > began + WARM_UP:
                    return stream, frame
            stream.close()
        raise PyruaError(
            f"{self.label}, on {stream.link}, started {STARTS} times and sent no frame. Unplug it and plug "
            "it in again, on a USB controller that no other camera shares"
        )

    def _grab(self) -> None:
        while not self._closing:
            if frame := self._stream.grab():
                with self._arrived:
                    self._newest = frame
                    self._arrived.notify_all()

    def _serve(self, listener: socket.socket) -> None:
        while True:
            with listener.accept()[0] as asker, suppress(OSError, struct.error):
                asker.settimeout(self.driver.timeout)
                [after] = REQUEST.unpack(asker.recv(REQUEST.size))
                try:
                    reply = self._develop(after)
                except Exception as error:
                    reply = CameraReply(
                        str(error) if isinstance(error, PyruaError) else f"{self.label}: {error}"
                    )
                asker.sendall(msgspec.msgpack.encode(reply))

    def _develop(self, after: float) -> CameraReply:
        self.check()
        with self._arrived:
            if not self._arrived.wait_for(lambda: self._newest.time >= after, self.driver.timeout):
                raise PyruaError(self._gone(time.monotonic() - self._newest.time))
            frame = self._newest
        rgb, depth = frame.develop()
        if rgb.shape[1::-1] != self.camera.size:
            raise PyruaError(
                f"{self.label} gives {list(rgb.shape[1::-1])} pixels; set that `size` in the cell file"
            )
        colour = self._straight(rgb, cv2.INTER_LINEAR)
        distances = (
            None if depth is None or not self.camera.depth else self._straight(depth, cv2.INTER_NEAREST)
        )
        return CameraReply(None, frame.time, colour, distances)

    def _straight(self, picture: NDArray[np.uint8] | NDArray[np.float32], how: int) -> bytes:
        if self._sources is None:
            return picture.tobytes()
        return cv2.remap(picture, self._sources[0], self._sources[1], how).tobytes()


def straightening(lens: Lens, size: tuple[int, int]) -> NDArray[np.float32] | None:
    """For each pixel of the pinhole, its u and v in the raw picture (2, height, width)."""
    if lens.project is None:
        return None
    coarse = np.stack(np.meshgrid(*(np.linspace(0, side - 1, GRID) for side in size)), axis=-1)
    rays = np.dstack([(coarse - lens.center) / lens.focal, np.ones((GRID, GRID))])
    shifts = (lens.project(rays.reshape(-1, 3)).reshape(coarse.shape) - coarse).astype(np.float32)
    u, v = np.meshgrid(*(np.arange(side, dtype=np.float32) for side in size))
    fine = cv2.remap(
        shifts, u * ((GRID - 1) / (size[0] - 1)), v * ((GRID - 1) / (size[1] - 1)), cv2.INTER_LINEAR
    )
    return np.stack([u + fine[..., 0], v + fine[..., 1]])
