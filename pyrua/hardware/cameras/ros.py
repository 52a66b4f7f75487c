"""A ROS 2 robot's camera, over rosbridge."""

import re
import time
from base64 import b64decode
from functools import partial
from typing import Annotated, ClassVar

import cv2
import numpy as np

from pyrua.errors import PyruaError
from pyrua.hardware.cameras.driver import CameraDriver, CameraFrame, Lens, Pixels, opencv_lens
from pyrua.hardware.ros import INSTALL, Message, RosbridgeClient, Topic, Url
from pyrua.hardware.tables import about
from pyrua.specs import Camera

DEPTHS = {"16UC1": ("u2", 0.001), "mono16": ("u2", 0.001), "32FC1": ("f4", 1.0)}  # layout, metres a count
DISTORTIONS = ("", "plumb_bob", "rational_polynomial")
POLL = 0.02  # seconds


class RosCamera(CameraDriver, kw_only=True):
    install: ClassVar[str] = INSTALL

    url: Annotated[Url, about("The robot's rosbridge_server.", "ws://ADDRESS:9090")]
    image: Annotated[Topic, about("Its CompressedImage topic.", "/camera/color/image_raw/compressed")]
    info: Annotated[Topic, about("That picture's CameraInfo topic.", "/camera/color/camera_info")]
    depth: Annotated[
        Topic | None,
        about("Its Image topic of depth, aligned to it.", "/camera/aligned_depth_to_color/image_raw"),
    ] = None
    rectified: Annotated[
        bool | None,
        about("Whether the picture is undistorted. Default: if its topic is named image_rect*.", True),
    ] = None
    delay: Annotated[float, about("Seconds from taking a picture until it is here.", ge=0, le=1)] = 0.15

    @property
    def identity(self) -> str:
        return f"{self.image} at {self.url}"

    def open(self, camera: Camera) -> "RosStream":
        return RosStream(self, camera)


class RosStream:
    """A robot's clock may be off, so a picture's time is its arrival less the `delay`."""

    link = "rosbridge"

    def __init__(self, driver: RosCamera, camera: Camera) -> None:
        self._bridge = RosbridgeClient(driver.url, driver.timeout)
        self._delay = driver.delay
        self._arrived = 0.0
        self._topics = [driver.image, *filter(None, [driver.depth])]
        self._bridge.subscribe(driver.info, "sensor_msgs/msg/CameraInfo")
        for topic, kind in zip(self._topics, ("CompressedImage", "Image"), strict=False):
            self._bridge.subscribe(topic, f"sensor_msgs/msg/{kind}")
        self.lens = _lens(driver, self._bridge.stamped(driver.info)[1], camera.size)

    def grab(self) -> CameraFrame | None:
        times, messages = zip(*map(self._bridge.stamped, self._topics), strict=True)
        if min(times) == self._arrived:
            time.sleep(POLL)
            return None
        self._arrived = min(times)
        return CameraFrame(self._arrived - self._delay, partial(_develop, *messages))

    def close(self) -> None:
        self._bridge.close()


def _lens(driver: RosCamera, info: Message, size: tuple[int, int]) -> Lens:
    """One CameraInfo serves both pictures: K and D are the raw one's, and P is the rectified one's.

    Both are for the whole sensor, before its region of interest is cut out and its pixels are binned.
    """
    rectified = (
        bool(re.search(r"/image_rect", driver.image)) if driver.rectified is None else driver.rectified
    )
    matrix = np.reshape(info.get("p", ()) if rectified else info["k"], (3, -1))
    if not matrix.any():
        raise PyruaError(f"{driver.info} has no {'P' if rectified else 'K'} matrix; calibrate that camera")
    if not rectified and info["distortion_model"] not in DISTORTIONS:
        raise PyruaError(
            f"{driver.info} has {info['distortion_model']} distortion; give the topic of a rectified "
            "picture, and set `rectified = true`"
        )
    region = info.get("roi", {})
    if rectified and region.get("do_rectify"):
        raise PyruaError(f"{driver.info} has a region of interest that rectifying moves; use the raw picture")
    binning = np.array([info.get("binning_x") or 1, info.get("binning_y") or 1])
    sides = np.array([region.get(side) or info.get(side, 0) for side in ("width", "height")]) // binning
    if sides.any() and tuple(sides) != size:
        raise PyruaError(
            f"{driver.info} is for a picture of {sides.tolist()} pixels, not {list(size)}; set `size` in the "
            "cell file, or give this picture's own info"
        )
    corner = region.get("x_offset", 0), region.get("y_offset", 0)
    fx, fy = (matrix.diagonal()[:2] / binning).tolist()
    cx, cy = ((matrix[:2, 2] - corner + 0.5) / binning - 0.5).tolist()
    return opencv_lens((fx, fy), (cx, cy), () if rectified else info["d"], driver.depth is not None)


def _develop(picture: Message, depth: Message | None = None) -> Pixels:
    rgb = np.asarray(
        cv2.imdecode(np.frombuffer(b64decode(picture["data"]), np.uint8), cv2.IMREAD_COLOR_RGB), np.uint8
    )
    if depth is None:
        return rgb, None
    if depth["encoding"] not in DEPTHS or (depth["height"], depth["width"]) != rgb.shape[:2]:
        raise PyruaError(
            f"ROS depth must have the picture's size, and one of the encodings {', '.join(DEPTHS)}"
        )
    layout, scale = DEPTHS[depth["encoding"]]
    counts = np.frombuffer(b64decode(depth["data"]), (">" if depth["is_bigendian"] else "<") + layout)
    metres = counts.reshape(depth["height"], -1)[:, : depth["width"]] * np.float32(scale)
    return rgb, np.nan_to_num(metres, nan=0, posinf=0, neginf=0)
