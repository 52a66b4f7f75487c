"""Cameras: the real pyrealsense2 on software devices, OpenCV on a file, a fake ZED, and ROS topics."""

import itertools
import re
import sys
import threading
import time
from base64 import b64encode
from contextlib import closing, contextmanager
from enum import Enum
from pathlib import Path
from types import SimpleNamespace as Space

import cv2
import numpy as np
import pytest
from hardware.ros_server import Ros
from isolated import isolated

from pyrua import BackendConfig, Camera, Pose, PyruaError, get_adapter
from pyrua.contract import Image
from pyrua.hardware.cameras.camera_set import CameraSet, Frames, RunningCamera, camera_servers
from pyrua.hardware.cameras.realsense import RealSense, RealSenseStream
from pyrua.hardware.cameras.ros import RosCamera
from pyrua.hardware.cameras.server import STARTS, CameraServer
from pyrua.hardware.cameras.usb import Usb
from pyrua.hardware.cameras.zed import Zed
from pyrua.hardware.emulation.camera import SoftwareCamera

SIZE, FOCAL, CENTER = (160, 120), (150.0, 150.0), (79.5, 59.5)
CAMERA = Camera("side", None, Pose(), SIZE, FOCAL, CENTER)
BARREL = (-0.2, 0.065, 0.0, 0.0, -0.02)
RED = np.tile(np.uint8([250, 0, 0]), (120, 160, 1))
FLAT = np.pad(np.full((110, 160), 0.5, np.float32), ((10, 0), (0, 0)))  # with no depth in its top rows


@contextmanager
def serving(driver):
    """A camera's server in this process, and a function that takes a picture."""
    with closing(CameraServer(CAMERA, driver)) as server:
        outlet = RunningCamera(*server.connect(), server.label, driver.timeout)
        yield server, lambda: Frames({"side": outlet}, time.monotonic())["side"]


def spot(u, v):
    return cv2.circle(np.zeros_like(RED), (round(u * 16), round(v * 16)), 40, (255,) * 3, -1, cv2.LINE_AA, 4)


def middle(picture):
    moments = cv2.moments(picture[..., 1])
    return moments["m10"] / moments["m00"], moments["m01"] / moments["m00"]


def realsense(rgb=RED, depth=FLAT, units=0.001, dead_starts=0, serial="7", timeout=20.0, **device):
    """A driver of a software device, and that device's state. It sends nothing for its first starts."""
    state = Space(starts=0, resets=0, sending=True)

    class Driver(RealSense, kw_only=True):
        def open(self, camera):
            made = SoftwareCamera(context := self.context(), self, camera, units, **device)
            stream, state.starts = RealSenseStream(context, self, camera), state.starts + 1
            threading.Thread(target=feed, args=(made, state.starts > dead_starts), daemon=True).start()
            return stream

        def reset(self):
            state.resets += 1

    def feed(made, alive):
        while alive:
            if state.sending:
                made.push(Image(rgb, depth, time.time()))
            time.sleep(0.05)

    return Driver(serial=serial, timeout=timeout), state


@isolated
def test_two_realsenses_at_once_each_with_its_own_depth_scale():
    with (
        serving(realsense()[0]) as (_, coarse),
        serving(realsense(units=0.0001, serial="8")[0]) as (server, fine),
    ):
        for image in coarse(), fine():
            assert (image.rgb == RED).all() and image.depth.dtype == np.float32
            seen = image.depth[image.depth > 0]  # the SDK's alignment rounds a row or a column away
            assert seen == pytest.approx(0.5) and len(seen) > 0.95 * (FLAT > 0).sum()
            assert not image.depth[:8].any()
        assert all(array.flags.owndata for array in server._newest.develop())


@isolated
def test_depth_is_aligned_to_colour_and_every_model_of_distortion_is_undone():
    import pyrealsense2 as rs

    step = np.tile(np.where(np.arange(160) < 80, 0.5, 0.0), (120, 1))
    with serving(realsense(depth=step, shift=(0.05, 0.0, 0.0))[0]) as (_, take):
        assert np.flatnonzero(take().depth[60]).max() == pytest.approx(79 + 150 * 0.05 / 0.5, abs=1)
    for model in "brown_conrady", "inverse_brown_conrady", "modified_brown_conrady":
        lens = rs.intrinsics()
        (lens.fx, lens.fy), (lens.ppx, lens.ppy) = FOCAL, CENTER
        lens.model, lens.coeffs = getattr(rs.distortion, model), list(BARREL)
        raw = spot(*rs.rs2_project_point_to_pixel(lens, [0.45, 0.3, 1.0]))
        with serving(realsense(rgb=raw, distortion=(model, BARREL))[0]) as (_, take):
            assert middle(take().rgb) == pytest.approx((147, 104.5), abs=0.3) != middle(raw)


@isolated
def test_a_silent_camera_is_restarted_then_reset_and_a_stale_frame_is_refused():
    driver, state = realsense(dead_starts=STARTS - 1, timeout=2.0)
    with serving(driver) as (_, take):
        began = time.monotonic()
        assert (state.starts, state.resets) == (STARTS, 1) and take().time >= began
        state.sending = False
        with pytest.raises(PyruaError, match=r"'side' \(RealSense 7\) has sent no frame"):
            take(), take()
    with pytest.raises(PyruaError, match="Unplug it"), serving(realsense(dead_starts=STARTS, timeout=0.2)[0]):
        pass
    context = driver.context()
    with pytest.raises(PyruaError, match="has no mode of"):
        _ = SoftwareCamera(context, driver, CAMERA, 0.001)
        RealSenseStream(context, RealSense(serial="7", fps=60), CAMERA)
    with pytest.raises(PyruaError, match=r"no RealSense has the serial 9; plugged in are: .*7"):
        RealSenseStream(context, RealSense(serial="9"), CAMERA)


def config(**cameras):
    robot, models = get_adapter("xarm6"), tuple(Camera(name, None, Pose(), SIZE) for name in cameras)
    return BackendConfig(robot.body, {}, models, robot.cell, options={"cameras": cameras})


def test_one_device_cannot_be_two_cameras():
    keys = {"driver": "realsense", "serial": "7"}
    with pytest.raises(PyruaError, match=r"\[cameras.b\] is the same device as the camera 'a'"):
        camera_servers(config(a=keys, b=keys))


def test_a_usb_camera_gives_straight_rgb_and_no_depth(tmp_path, monkeypatch):
    keys = {
        "path": str(tmp_path / "video0"),
        "focal": FOCAL,
        "center": CENTER,
        "distortion": BARREL,
        "timeout": 20,
    }
    with (
        closing(CameraSet(config(a={"driver": "usb", **keys}))) as bank,
        pytest.raises(PyruaError, match="group"),
    ):
        bank.open()

    matrix, still = np.array([[150, 0, 79.5], [0, 150, 59.5], [0, 0, 1]]), np.zeros(3)
    raw = spot(
        *cv2.projectPoints(np.array([[0.45, 0.3, 1.0]]), still, still, matrix, np.array(BARREL))[0].ravel()
    )
    raw[..., 0] = 0  # blue, to OpenCV
    device = Space(isOpened=lambda: True, set=lambda *_: True, release=lambda: None)
    device.read = lambda: (time.sleep(0.03) is None, raw)
    monkeypatch.setattr(cv2, "VideoCapture", lambda path: device)
    with serving(Usb(**keys)) as (server, take):
        image = take()
    assert middle(image.rgb) == pytest.approx((147, 104.5), abs=0.3) and not image.rgb[..., 2].any()
    assert image.depth is None and not server.camera.depth


def test_a_zed_is_chosen_by_serial_gives_metres_and_works_through_warnings(monkeypatch):
    class Names:
        def __getattr__(self, name):
            return name

    codes = {"CONFIGURATION_FALLBACK": -4, "CORRUPTED_FRAME": -2, "SUCCESS": 0, "CAMERA_NOT_DETECTED": 4}
    Code = Enum("Code", codes | {"POTENTIAL_CALIBRATION_ISSUE": -5})
    grabs = itertools.cycle([Code.CORRUPTED_FRAME, Code.POTENTIAL_CALIBRATION_ISSUE])

    class Mat(Space):
        def get_data(self):
            return self.data

    class Parameters:
        coordinate_units = "MILLIMETER"

        def set_from_serial_number(self, serial):
            self.serial = serial

    class Device:
        def open(self, wanted):
            self.scale = {"METER": 1, "MILLIMETER": 1000}[wanted.coordinate_units]
            return Code.CONFIGURATION_FALLBACK if wanted.serial == 12 else Code.CAMERA_NOT_DETECTED

        def get_camera_information(self, size):
            lenses = Space(left_cam=Space(fx=140.0, fy=141.0, cx=80.0, cy=61.0))
            return Space(camera_configuration=Space(calibration_parameters=lenses))

        def grab(self):
            time.sleep(0.03)
            self.outcome = next(grabs)
            return self.outcome

        def get_timestamp(self, reference):
            return Space(get_nanoseconds=time.time_ns)

        def retrieve_image(self, mat, view, memory, size):
            mat.data = cv2.cvtColor(RED, cv2.COLOR_RGB2BGRA) * (self.outcome != Code.CORRUPTED_FRAME)

        def retrieve_measure(self, mat, measure, memory, size):
            mat.data = np.where(FLAT, FLAT * self.scale, np.float32([np.nan, np.inf] * 80))

        def close(self):
            pass

    kinds = "RESOLUTION", "DEPTH_MODE", "UNIT", "TIME_REFERENCE", "VIEW", "MEM", "MEASURE"
    sl = Space(Camera=Device, Mat=Mat, InitParameters=Parameters, Resolution=lambda *size: size)
    vars(sl).update(dict.fromkeys(kinds, Names()), ERROR_CODE=Code)
    monkeypatch.setitem(sys.modules, "pyzed", Space(sl=sl))
    monkeypatch.setitem(sys.modules, "pyzed.sl", sl)
    with serving(Zed(serial=12, timeout=20)) as (server, take):
        image = take()
    assert (image.rgb == RED).all() and (image.depth == FLAT).all() and server.camera.focal == (140, 141)
    assert "CONFIGURATION_FALLBACK" in server._stream.link
    with pytest.raises(PyruaError, match=r"ZED 13: .*CAMERA_NOT_DETECTED"), serving(Zed(serial=13)):
        pass
    bank = CameraSet(config(a={"driver": "zed", "serial": 12}))
    with closing(bank), pytest.raises(PyruaError, match="on PyPI is unrelated"):
        bank.open()


INFO = {"distortion_model": "plumb_bob", "d": [0.0] * 5, "k": [140.0, 0, 80, 0, 141, 61, 0, 0, 1]}


@contextmanager
def ros_camera(info=INFO, rgb=RED, depth=("32FC1", FLAT), topic="/image_raw/compressed", largest=10**7):
    picture = {"data": b64encode(cv2.imencode(".png", rgb[..., ::-1])[1]).decode()}
    counts = {"encoding": depth[0], "height": 120, "width": 160, "is_bigendian": 0}
    messages = {
        "/info": ("CameraInfo", info),
        topic: ("CompressedImage", picture),
        "/depth": ("Image", counts | {"data": b64encode(depth[1]).decode()}),
    }
    ros = Ros(
        {name: (f"sensor_msgs/msg/{kind}", lambda m=each: [m]) for name, (kind, each) in messages.items()}
    )
    ros.largest = largest
    with (
        ros.serving() as url,
        serving(RosCamera(url=url, image=topic, info="/info", depth="/depth", timeout=20)) as (server, take),
    ):
        yield server.camera, take()


@pytest.mark.parametrize("depth", [("16UC1", (FLAT * 1000).astype("<u2")), ("32FC1", FLAT)])
def test_a_ros_camera_reads_the_depths_encoding_from_fragments(depth):
    with ros_camera(depth=depth, largest=20_000) as (camera, image):
        assert (image.rgb == RED).all() and image.depth == pytest.approx(FLAT) and camera.center == (80, 61)


def test_a_rectified_ros_picture_is_not_undistorted_again():
    info = INFO | {"d": list(BARREL), "p": [130.0, 0, 78, 0, 0, 131, 59, 0, 0, 0, 1, 0]}
    for model in "plumb_bob", "equidistant":
        given = info | {"distortion_model": model}
        with ros_camera(given, spot(140, 100), topic="/image_rect_color/compressed") as (camera, image):
            assert (camera.focal, camera.center) == ((130, 131), (78, 59))
            assert middle(image.rgb) == pytest.approx((140, 100), abs=0.1)


def test_a_ros_lens_follows_binning_and_must_fit_the_picture():
    sensor = INFO | {"width": 640, "height": 480, "k": [600.0, 0, 319.5, 0, 600, 239.5, 0, 0, 1]}
    region = {"x_offset": 160, "y_offset": 120, "width": 320, "height": 240}
    with ros_camera(sensor | {"binning_x": 2, "binning_y": 2, "roi": region}) as (camera, _):
        assert (camera.focal, camera.center) == ((300, 300), CENTER)
    with pytest.raises(PyruaError, match=r"for a picture of \[640, 480\]"), ros_camera(sensor):
        pass


def test_the_manuals_camera_driver_gives_its_picture(tmp_path):
    page = (Path(__file__).parents[2] / "docs/hardware.md").read_text("utf-8")
    exec(re.findall(r"```python\n(.*?)```", page, re.DOTALL)[-1], module := {"__name__": __name__})
    cv2.imwrite(path := str(tmp_path / "scene.png"), RED[..., ::-1])
    with serving(module["pyrua_camera_drivers"]()["still"](path=path, timeout=20)) as (_, take):
        assert (take().rgb == RED).all()
