"""A plugin with a stand-in for a real robot: its clock does not wait, and a test can read and trouble it."""

import json
import time
from pathlib import Path

import numpy as np

from pyrua import Image, Observation, PyruaError, Timing, hookimpl
from pyrua.capabilities import Exclusive, Guidable, LivePictures, Parkable, SelfCalibrated


class BenchTop(Exclusive, Guidable, Parkable, LivePictures, SelfCalibrated):
    """It logs every call to `wire` in its folder, where a file named after a trouble brings that about."""

    def __init__(self, config):
        self.config = config
        self.folder = Path(config.options["folder"])
        self.device = str(self.folder)
        self.positions = config.body.home

    def log(self, *entry):
        with (self.folder / "wire").open("a") as wire:
            wire.write(json.dumps(entry) + "\n")

    def connect(self):
        return Timing(0.02, waits=False)

    def model(self):
        """With the file `one-camera`, it has found only the first."""
        cameras = self.config.cameras
        return self.config.body, cameras[:1] if (self.folder / "one-camera").exists() else cameras

    def observe(self, cameras=()):
        if (self.folder / "cut").exists():
            raise PyruaError("the link is cut")
        now = time.monotonic()
        images = {name: self.picture(name, now) for name in cameras}
        if cameras and (self.folder / "slow").exists():
            time.sleep(0.4)
            self.log("drawn", now, time.monotonic())
        speed = 0.5 * (self.folder / "runaway").exists()
        return Observation(now, self.positions, (speed, *[0.0] * 6), images=images)

    def picture(self, camera, now):
        frozen = (self.folder / "frozen").exists() or (self.folder / f"frozen-{camera}").exists()
        rgb = np.full((480, 640, 3), 90 * (self.folder / "light").exists(), np.uint8)
        depth = np.ones((480, 640), np.float32) if (self.folder / "depth").exists() else None
        return Image(rgb, depth, now - 5 * frozen)

    def command(self, command):
        if (self.folder / "fault").exists():
            raise PyruaError("the motor of joint2 is too hot")
        self.positions = command.values
        self.log("command", command.values)

    def hold(self):
        self.log("hold")

    def guide(self, on):
        self.log("guide", on)
        if on:
            self.positions = (0.4, *self.positions[1:])

    def park(self, stopped):
        self.log("park")

    def close(self):
        self.log("close")


@hookimpl
def pyrua_backends():
    return {"bench-top": BenchTop}
