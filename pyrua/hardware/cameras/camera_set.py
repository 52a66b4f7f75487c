"""A cell's cameras, as a backend sees them. No picture passes through the control loop."""

import socket
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack

import msgspec
import numpy as np
from attrs import field, frozen

from pyrua.contract import Image
from pyrua.errors import PyruaError, unknown
from pyrua.hardware.cameras.driver import CameraDriver
from pyrua.hardware.cameras.realsense import RealSense
from pyrua.hardware.cameras.ros import RosCamera
from pyrua.hardware.cameras.server import REQUEST, STARTS, CameraReply, CameraServer
from pyrua.hardware.cameras.usb import Usb
from pyrua.hardware.cameras.zed import Zed
from pyrua.hardware.process import ChildProcess
from pyrua.hardware.tables import read_table
from pyrua.hookspecs import BackendConfig
from pyrua.registry import registry
from pyrua.specs import Camera

CHECK_EVERY = 0.1  # seconds
PATIENCE = 60.0  # seconds for a camera to start, beside the time that it may go without a frame


def camera_drivers() -> dict[str, type[CameraDriver]]:
    """Every kind of camera, by the name that a cell file gives."""
    ours: dict[str, type[CameraDriver]] = {
        "realsense": RealSense,
        "zed": Zed,
        "usb": Usb,
        "rosbridge": RosCamera,
    }
    return ours | registry().gather("pyrua_camera_drivers")


def camera_servers(config: BackendConfig) -> list[CameraServer]:
    """The cell's cameras with their keys checked, not yet connected."""
    drivers = camera_drivers()
    servers = list[CameraServer]()
    try:
        for camera in config.cameras:
            keys = dict(config.options.get("cameras", {}).get(camera.name, {}))
            where = f"[cameras.{camera.name}]"
            if str(name := keys.pop("driver", None)) not in drivers:
                raise unknown(f"driver in {where}:", name, drivers)
            driver = read_table(keys, drivers[name], where)
            for other in servers:
                if other.driver.identity == driver.identity:
                    raise ValueError(f"{where} is the same device as {other.label}")
            servers.append(CameraServer(camera, driver))
    except ValueError as error:
        raise PyruaError(f"cannot use the cell file: {error}") from None
    return servers


@frozen
class RunningCamera:
    """A camera that is running: its model with its own lens, how it is attached, and its socket."""

    camera: Camera
    link: str
    address: str
    label: str
    timeout: float


def start_camera(server: CameraServer) -> tuple[ChildProcess, RunningCamera]:
    child = ChildProcess(server)
    timeout = server.driver.timeout
    try:
        camera, link, address = child.call("connect", within=PATIENCE + STARTS * timeout)
    except BaseException:
        child.close(timeout)
        raise
    return child, RunningCamera(camera, link, address, server.label, timeout)


class CameraSet:
    def __init__(self, config: BackendConfig) -> None:
        self._servers = {server.camera.name: server for server in camera_servers(config)}
        self._running: dict[str, tuple[ChildProcess, RunningCamera]] = {}
        self._asked: dict[str, float] = {}

    @property
    def models(self) -> tuple[Camera, ...]:
        return tuple(outlet.camera for _, outlet in self._running.values())

    def open(self) -> None:
        """Starts each camera that is not working, one at a time, which USB needs."""
        for name, server in self._servers.items():
            if name in self._running:
                child, outlet = self._running[name]
                try:
                    child.call("check", within=outlet.timeout)
                except PyruaError:
                    child.close(outlet.timeout)
            if name not in self._running or self._running[name][0].lost:
                self._running[name] = start_camera(server)
            self._running[name][0].ask("check")
            self._asked[name] = time.monotonic()

    def check(self) -> None:
        """Raises if a camera is gone. It never waits."""
        for name, (child, outlet) in self._running.items():
            waited = time.monotonic() - self._asked[name]
            if waited > CHECK_EVERY and (child.answered or waited > outlet.timeout):
                try:
                    child.answer(0)
                finally:
                    child.ask("check")
                    self._asked[name] = time.monotonic()

    def frames(self, names: Sequence[str], after: float) -> "Frames":
        for name in names:
            if name not in self._running:
                raise unknown("camera", name, self._running)
        return Frames({name: self._running[name][1] for name in names}, after)

    def close(self) -> None:
        for child, _ in self._running.values():
            child.hang_up()
        for child, _ in self._running.values():
            child.close(5)


@frozen(eq=False)
class Frames(Mapping[str, Image]):
    """Pictures taken no earlier than `after`. All are fetched together, when the first is looked at."""

    outlets: dict[str, RunningCamera]
    after: float
    _fetched: dict[str, Image] = field(factory=dict, init=False, repr=False)

    def __getitem__(self, name: str) -> Image:
        if name in self.outlets and not self._fetched:
            self._fetched.update(self._fetch())
        return self._fetched[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.outlets)

    def __len__(self) -> int:
        return len(self.outlets)

    def _fetch(self) -> dict[str, Image]:
        with ExitStack() as stack:
            lines = {name: stack.enter_context(socket.socket(socket.AF_UNIX)) for name in self}
            images = {}
            try:
                for name, outlet in self.outlets.items():
                    lines[name].settimeout(3 * outlet.timeout)
                    lines[name].connect(outlet.address)
                    lines[name].sendall(REQUEST.pack(self.after))
                for name, outlet in self.outlets.items():
                    with lines[name].makefile("rb") as answer:
                        images[name] = _image(
                            msgspec.msgpack.decode(answer.read(), type=CameraReply), outlet.camera
                        )
            except (OSError, msgspec.DecodeError):
                raise PyruaError(f"the driver of {outlet.label} has stopped answering") from None
        return images


def _image(reply: CameraReply, camera: Camera) -> Image:
    if reply.error:
        raise PyruaError(reply.error)
    width, height = camera.size
    rgb = np.frombuffer(reply.rgb, np.uint8).reshape(height, width, 3).copy()
    depth = (
        None if reply.depth is None else np.frombuffer(reply.depth, np.float32).reshape(height, width).copy()
    )
    return Image(rgb, depth, reply.time)
