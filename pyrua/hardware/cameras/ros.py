"""A ROS 2 robot's camera, over rosbridge."""

import time
from base64 import b64decode
from functools import partial
from typing import Annotated, ClassVar

import cv2
import numpy as np

from pyrua.errors import PyruaError
from pyrua.hardware.cameras.driver import CameraDriver, CameraFrame, Pixels, opencv_lens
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
    delay: Annotated[float, about("Seconds from taking a picture until it is here.", ge=0, le=1)] = 0.15

    @property
    def identity(self) -> str:
        return f"{self.image} at {self.url}"

    def open(self, camera: Camera) -> "RosStream":
        return RosStream(self)


class RosStream:
    """A robot's clock may be off, so a picture's time is its arrival less the `delay`."""

    link = "rosbridge"

    def __init__(self, driver: RosCamera) -> None:
        self._bridge, self._delay, self._arrived = (
            RosbridgeClient(driver.url, driver.timeout),
            driver.delay,
            0.0,
        )
        self._topics = [driver.image, *filter(None, [driver.depth])]
        self._bridge.subscribe(driver.info, "sensor_msgs/msg/CameraInfo")
        for topic, kind in zip(self._topics, ("CompressedImage", "Image"), strict=False):
            self._bridge.subscribe(topic, f"sensor_msgs/msg/{kind}")
        _, info = self._bridge.stamped(driver.info)
        if info["distortion_model"] not in DISTORTIONS or not (k := info["k"])[0]:
            raise PyruaError(
                f"{driver.info} is not a calibrated pinhole; give the topics of a rectified picture"
            )
        self.lens = opencv_lens((k[0], k[4]), (k[2], k[5]), info["d"], driver.depth is not None)

    def grab(self) -> CameraFrame | None:
        times, messages = zip(*map(self._bridge.stamped, self._topics), strict=True)
        if min(times) == self._arrived:
            time.sleep(POLL)
            return None
        self._arrived = min(times)
        return CameraFrame(self._arrived - self._delay, partial(_develop, *messages))

    def close(self) -> None:
        self._bridge.close()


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
