"""A plugin with a stand-in for a real robot: its clock does not wait, and a test can read and trouble it."""

import json
import time
from pathlib import Path

import numpy as np

from pyrua import Image, Observation, PyruaError, Timing, hookimpl
from pyrua.capabilities import Exclusive, Guidable, LivePictures, Parkable


class BenchTop(Exclusive, Guidable, Parkable, LivePictures):
    """It logs every call to `wire` in its folder, where a file named after a trouble brings that about."""

    def __init__(self, config):
        self.config, self.folder = config, Path(config.options["folder"])
        self.device, self.positions = str(self.folder), config.body.home

    def log(self, *entry):
        with (self.folder / "wire").open("a") as wire:
            wire.write(json.dumps(entry) + "\n")

    def connect(self):
        return Timing(0.02, waits=False)

    def observe(self, cameras=()):
        now = time.monotonic()
        taken = now - 5 * (self.folder / "frozen").exists()
        images = {name: Image(np.zeros((480, 640, 3), np.uint8), None, taken) for name in cameras}
        speed = 0.5 * (self.folder / "runaway").exists()
        return Observation(now, self.positions, (speed, *[0.0] * 6), images=images)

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

    def park(self):
        self.log("park")

    def close(self):
        self.log("close")


@hookimpl
def pyrua_backends():
    return {"bench-top": BenchTop}
