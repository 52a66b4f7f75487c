"""Checks an installation and, with a cell file, its robot and cameras. Nothing moves."""

import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from statistics import median

import numpy as np

from pyrua.errors import PyruaError
from pyrua.hardware.backend import read_driver
from pyrua.hardware.calibration.file import read_calibration
from pyrua.hardware.cameras.camera_set import Frames, RunningCamera, camera_servers, start_camera
from pyrua.hardware.cell_file import calibration_path, load_cell, read_cell
from pyrua.hardware.device import Device
from pyrua.hardware.process import ChildProcess, Diagnosis
from pyrua.hardware.supervisor import DeviceSupervisor
from pyrua.hookspecs import BackendConfig
from pyrua.registry import get_adapter, registry
from pyrua.specs import Motor

LIBRARIES = {"cv2": "opencv-python-headless", "mujoco": "mujoco", "embreex": "embreex"}
READINGS = 20
LEAST_DEPTH = 0.3  # the share of a picture that should have depth
DARK = 10  # mean brightness, of 255
WORST_CALIBRATION = 0.005  # metres
WORST_DEPTH_BIAS = 0.01  # metres
AGAIN = "then run `pyrua doctor` again"


def examine_installation() -> Iterator[Diagnosis]:
    for module, package in LIBRARIES.items():
        done = subprocess.run(
            [sys.executable, "-P", "-c", f"import {module}"], capture_output=True, text=True
        )
        if done.returncode:
            why = done.stderr.strip().rpartition("\n")[2] or f"exit status {done.returncode}"
            yield Diagnosis(module, "failed", why, f"pip install --force-reinstall {package}")
        else:
            yield Diagnosis(module, "ok", "it loads")
    yield Diagnosis("robots", "ok", ", ".join(sorted(registry().robots)))
    for plugin, why in registry().problems:
        yield Diagnosis(f"plugin {plugin}", "failed", why, "mend or uninstall that plugin")


def examine_cell(path: Path) -> Iterator[Diagnosis]:
    """No evaluator may be using the cell's devices."""
    try:
        spec = read_cell(path)
        config = load_cell(path, adapter := get_adapter(spec.robot, spec.variant))
        devices = read_driver(config).devices(config)
        servers = camera_servers(config)
    except (PyruaError, ValueError) as error:
        yield Diagnosis("cell file", "failed", str(error), f"correct it, {AGAIN}")
        return
    yield Diagnosis("cell file", "ok", f"{spec.robot}, with cameras: {', '.join(spec.cameras) or '(none)'}")
    for estimate in config.body.estimates:
        yield Diagnosis(
            "model", "warning", estimate, "measure it, and correct the plugin or add an [[attachment]]"
        )
    for device in devices:
        yield from _examine_device(device, config, adapter.spec.motors)
    if not servers:
        yield Diagnosis("cameras", "warning", "there are none, so an agent is blind", "add a [cameras.NAME]")
    with ExitStack() as running:  # all at once, since they share the USB bus
        for server in servers:
            try:
                child, outlet = start_camera(server)
                running.callback(child.close, 5)
                yield _examine_camera(outlet)
            except PyruaError as error:
                yield Diagnosis(
                    f"camera {server.camera.name}", "failed", str(error), f"do as that says, {AGAIN}"
                )
    yield from _examine_calibration(calibration_path(path), config)


def _examine_device(device: Device, config: BackendConfig, motors: dict[str, Motor]) -> Iterator[Diagnosis]:
    child = ChildProcess(DeviceSupervisor(device, config.body, config.cell, motors, device.period))
    try:
        child.call("connect", within=device.patience)
        body = child.call("calibrated", config.body, within=device.patience)
        waits = []
        for _ in range(READINGS):
            began = time.monotonic()
            reading = child.call("read", within=device.deadline)
            waits.append(time.monotonic() - began)
        detail = f"{device.label} answers in {median(waits):.4f} s; the period is {device.period:g} s"
        if median(waits) > device.period / 2:
            yield Diagnosis("link", "warning", detail, "use a cable and no Wi-Fi, and close busy programs")
        else:
            yield Diagnosis("link", "ok", detail)
        for index, value in zip(body.space.indices(device.channels), reading.positions, strict=True):
            channel = config.body.space.channels[index]
            motor = motors.get(channel.name, Motor())
            value = motor.sign * value + motor.offset
            if channel.kind == "position" and channel.min is not None and channel.max is not None:
                slack = (channel.max - channel.min) / 50
                if not channel.min - slack <= value <= channel.max + slack:
                    detail = (
                        f"it reads {value:.4g}, outside {channel.min:g} to {channel.max:g} {channel.unit}"
                    )
                    yield Diagnosis(channel.name, "failed", detail, "check its unit, its sign and its zero")
        efforts = dict(zip(device.channels, reading.efforts or (), strict=False))
        limbs = {*body.torso, *(name for arm in body.arms for name in arm.joints)} & set(device.channels)
        if any(efforts.get(name) is None for name in limbs):
            detail = f"no efforts, so it is felt only once a joint is {device.tracking_error:g} rad behind"
            yield Diagnosis("contact", "warning", detail, "keep the speeds low, and limit the motors' torque")
        elif limbs:
            yield Diagnosis("contact", "ok", f"felt by efforts; max_force is {config.cell.max_force:g} N")
        yield from child.call("examine", body, within=device.patience)
    except PyruaError as error:
        yield Diagnosis("link", "failed", str(error), f"do as that says, {AGAIN}")
    finally:
        child.close(device.patience)


def _examine_camera(outlet: RunningCamera) -> Diagnosis:
    camera = outlet.camera
    check = f"camera {camera.name}"
    image = Frames({camera.name: outlet}, time.monotonic())[camera.name]
    share = None if image.depth is None else float(np.mean(image.depth > 0))
    depth = "no depth" if share is None else f"depth in {share:.0%} of it"
    detail = f"{camera.size[0]} by {camera.size[1]}, focal {camera.focal[0]:.0f}, {depth}, on {outlet.link}"
    if image.rgb.mean() < DARK:
        return Diagnosis(
            check, "warning", f"the picture is black: {detail}", "uncover the lens, or add light"
        )
    if share is not None and share < LEAST_DEPTH:
        return Diagnosis(
            check, "warning", detail, "move it back: a camera has no depth for what is too close"
        )
    if "warning" in outlet.link:
        return Diagnosis(check, "warning", detail, "look that warning up in its maker's manual")
    if outlet.link.startswith("USB 2"):
        return Diagnosis(check, "warning", detail, "use a USB 3 port and cable")
    return Diagnosis(check, "ok", detail)


def _examine_calibration(path: Path, config: BackendConfig) -> Iterator[Diagnosis]:
    mounts = read_calibration(path).cameras if path.exists() else {}
    fix = "run `pyrua calibrate`"
    for name in sorted(mounts.keys() - {camera.name for camera in config.cameras}):
        detail = "the cell file has no camera of that name, so this is not used"
        yield Diagnosis(f"calibration {name}", "warning", detail, "correct the name, or remove its entry")
    for camera in config.cameras:
        check = f"calibration {camera.name}"
        mount = mounts.get(camera.name)
        if mount is None:
            yield Diagnosis(check, "warning", "there is none, so its pose is a guess", fix)
        elif mount.depth_bias is not None and abs(mount.depth_bias) > WORST_DEPTH_BIAS:
            detail = f"its depth is off by {mount.depth_bias * 1000:.0f} mm"
            yield Diagnosis(check, "warning", detail, f"calibrate it with its maker's tool, then {fix}")
        elif mount.error is not None and mount.error > WORST_CALIBRATION:
            yield Diagnosis(
                check, "warning", f"its error is {mount.error * 1000:.1f} mm", f"tighten it, then {fix}"
            )
        else:
            yield Diagnosis(
                check, "ok", "not measured" if mount.error is None else f"{mount.error * 1000:.1f} mm"
            )
