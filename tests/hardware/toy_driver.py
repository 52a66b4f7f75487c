"""A driver with one `flaw`, whose motors are a file that its test can read."""

import math
import time
from contextlib import closing, contextmanager

import numpy as np
from attrs import evolve

from pyrua import BackendConfig, Grip, get_adapter
from pyrua.hardware import READY_DRIVERS, Device, Driver, Reading

POSITION, TARGET, LONGEST_STEP, FROZEN = range(4)  # the file's rows
REST = 0.0


class ToyDriver(Driver, kw_only=True):
    path: str
    flaw: str = ""

    def devices(self, config):
        kind = {"parks": Resting, "parks by itself": Folding}.get(self.flaw, Toy)
        return [kind(self, config.body, (*arm.joints, *arm.hand.channels)) for arm in config.body.arms]


class Toy(Device):
    keeps_target = True

    def __init__(self, keys, body, channels):
        super().__init__(f"the toy with {channels[0]}", channels)
        self.keys = keys
        self.columns = body.space.indices(channels)

    def connect(self):
        self.motors = np.memmap(self.keys.path, float).reshape(4, -1)
        self.coasting = 0  # periods

    def read(self):
        positions = self.motors[POSITION, self.columns]
        if self.keys.flaw in ("reports within a turn", "takes angles within a turn"):
            positions[5] = math.remainder(positions[5], math.tau)
        efforts = None if self.columns[0] else (1.0,) * 6 + (None,)
        return Reading(tuple(positions.tolist()), efforts)

    def limits(self):
        from pyrua.hardware import JointLimits

        return {"joint1": JointLimits(-0.1, 0.3, 0.2)} if self.keys.flaw == "has limits" else {}

    def enable(self):
        self.motors[TARGET, self.columns] = self.motors[POSITION, self.columns]
        self.motors[POSITION, 1] += 0.1 * (self.keys.flaw == "jumps on arming")

    def send(self, values, grip):
        flaw = self.keys.flaw
        target = np.array(values)
        if flaw.startswith("clips"):
            target[0] = min(target[0], 0.5 if flaw == "clips far out" else 0.04)
        if flaw == "takes angles within a turn":
            target[5] = math.remainder(target[5], math.tau)
        longest, before, position, frozen = self.motors[[LONGEST_STEP, TARGET, POSITION, FROZEN]][
            :, self.columns
        ]
        self.motors[LONGEST_STEP, self.columns] = np.maximum(longest, np.abs(target - before))
        self.motors[TARGET, self.columns] = target
        if self.coasting:
            self.coasting -= 1
            target[:6] = (position + self.step)[:6]
        self.step = target - position
        if flaw == "trails":
            target = position + 0.025 * (target - position)
        self.motors[POSITION, self.columns] = np.where(frozen, position, target)
        return tuple(target.tolist()) if flaw == "clips, and says so" else None

    def hold(self):
        self.coasting = 6 * (self.keys.flaw == "coasts")

    def close(self):
        self.motors[POSITION, 1] += 0.2 * (self.keys.flaw == "goes limp")


class Resting(Toy):
    def rest(self):
        return dict.fromkeys(self.channels[1:6], REST)


class Folding(Toy):
    """It swings inward, with no thought of the other arm."""

    def park(self):
        start = self.motors[POSITION, self.columns]
        end = start.copy()
        end[:3] = -1.57 * np.sign(3 - self.columns[0]), 2.2, 2.2
        for row in np.linspace(start, end, 50):
            self.send(tuple(row), Grip())
            time.sleep(0.001)


def toy(folder, monkeypatch, flaw="", variant="single", endless=False, **pose):
    """How to make an X5's backend with this driver, its config, and its motors. `endless` frees joint6."""
    adapter = get_adapter("x5", variant)
    monkeypatch.setitem(READY_DRIVERS, "toy", ToyDriver)
    body = adapter.body
    if endless:
        channels = [evolve(c, min=None, max=None) if c.name == "joint6" else c for c in body.space.channels]
        body = evolve(body, space=evolve(body.space, channels=tuple(channels)))
    motors = np.memmap(folder / "motors", float, "w+", shape=(4, body.space.size))
    motors[POSITION] = [pose.get(name, home) for name, home in zip(body.space.names, body.home, strict=True)]
    options = {"driver": "toy", "path": str(folder / "motors"), "flaw": flaw}
    cell = evolve(adapter.cell, joint_speed=0.4 if variant else 3.0, tool_speed=1.0)
    return adapter.backends["hardware"], BackendConfig(body, {}, (), cell, options=options), motors


@contextmanager
def connected_toy(*arguments, **options):
    make, config, motors = toy(*arguments, **options)
    with closing(make(config)) as backend:
        backend.period = backend.connect().period
        yield backend, motors
