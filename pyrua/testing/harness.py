"""A connection to a backend under test, and small, slow moves on it that pass the gate."""

import time
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from pyrua.capabilities import SelfCalibrated, capability
from pyrua.contract import Backend, JointCommand, Run, Values
from pyrua.errors import Refused
from pyrua.evaluator.gate.gate import Gate
from pyrua.hookspecs import BackendConfig, BackendFactory
from pyrua.motion.transforms import Array
from pyrua.testing.findings import Failed, require

JOG = {"rad": 0.08, "m": 0.016, "m/s": 0.1, "rad/s": 0.1}  # by a channel's unit
JOG_SECONDS = 0.8
PATIENCE = 5.0  # seconds in which it must arrive, or come to rest
WRAPPED = 3.0  # radians between a joint and its command that only a wrong turn explains


class Harness:
    """`truth` reads every channel's position past the backend. Distances are often in units of `jog`."""

    backend: Backend
    start: Array  # the command at arming, to which each check returns

    def __init__(
        self, make: BackendFactory, config: BackendConfig, truth: Callable[[], Values] | None
    ) -> None:
        self.make = make
        self.config = config
        self.truth = truth
        self.body = config.body
        self.names = self.body.space.names
        channels = self.body.space.channels
        self.positional = np.array([channel.kind == "position" for channel in channels])
        self.turning = np.array([channel.unit == "rad" for channel in channels])
        self.jog = np.array([JOG.get(channel.unit, JOG["m"]) for channel in channels])
        self.hands = np.isin(
            self.names, [name for arm in self.body.arms if arm.hand for name in arm.hand.channels]
        )
        self.joints = self.positional & ~self.hands

    def connect(self) -> None:
        self.backend = self.make(self.config)
        self.timing = self.backend.connect()
        require(0 < self.timing.period <= 1, f"the period is {self.timing.period}; give it in seconds")
        if calibrated := capability(self.backend, SelfCalibrated):
            self.body, _ = calibrated.model()
        self.gate = Gate(self.body, self.config.cell, self.timing.period)

    def positions(self) -> Array:
        return np.array(self.backend.observe().positions)

    def true_positions(self) -> Array:
        return np.array(self.truth()) if self.truth else self.positions()

    def resting(self) -> Array:
        """The command that keeps the robot where it is. A joint on its limit may read a hair beyond it."""
        kinematics = self.gate.kinematics
        return np.where(self.positional, self.positions().clip(kinematics.lower, kinematics.upper), 0.0)

    def pause(self, seconds: float) -> None:
        time.sleep(0 if self.timing.waits else seconds)

    def require_alike(self, now: Array, before: Array, when: str, jogs: float = 0.125) -> None:
        worst = int(np.argmax(np.abs(now - before) / self.jog))
        shift = now[worst] - before[worst]
        require(abs(shift) <= jogs * self.jog[worst], f"{self.names[worst]} moved {when} by {shift:.4g}")

    def plan(self, start: Array, target: Array, seconds: float = JOG_SECONDS) -> Array:
        run = Run((seconds,), (tuple(target.tolist()),))
        return self.gate.plan(run, np.array([start, start]), self.backend.observe()).rows

    def jog_target(self, start: Array, chosen: NDArray[np.bool_], against: Array | None = None) -> Array:
        """`start`, with every chosen channel moved that the gate lets move, and not toward `against`.

        Each goes the way that leaves the links nearer to where they began: the gate knows of no furniture.
        """

        def strayed(q: Array) -> float:
            began, now = self.gate.kinematics.link_poses([start, q])[..., :3, 3]
            return round(float(np.square(now - began).sum()), 9)

        target = start
        refusal = "no channel can be moved"
        for index in np.flatnonzero(chosen):
            step = self.jog[index] * (np.arange(len(start)) == index)
            for trial in sorted([target + step, target - step], key=strayed):
                if against is not None and (trial - start)[index] * (against - start)[index] > 0:
                    continue
                try:
                    self.plan(start, trial)
                    target = trial
                    break
                except Refused as error:
                    refusal = f"the gate refuses every small move from here: {error}"
        if target is start and against is None:
            raise Failed(refusal)
        return target

    def send(self, rows: Array) -> Array:
        """Sends a row each period, and returns where the robot was after each."""
        track = []
        for row in rows:
            due = time.monotonic() + self.timing.period
            self.backend.command(JointCommand(tuple(row.tolist())))
            seen = self.positions()
            track.append(np.array(self.truth()) if self.truth else seen)
            for now in seen, track[-1]:
                for index in np.flatnonzero((np.abs(now - row) > WRAPPED) & self.turning):
                    self.backend.hold()
                    raise Failed(
                        f"{self.names[index]} was sent to {row[index]:.4g}, and is at {now[index]:.4g}: its "
                        "angle wraps around"
                    )
            self.pause(max(due - time.monotonic(), 0))
        return np.array(track)

    def move(self, start: Array, target: Array, seconds: float = JOG_SECONDS) -> None:
        """Fails unless the robot arrives."""
        rows = self.plan(start, target, seconds)
        self.send(rows)
        for _ in range(round(PATIENCE / self.timing.period)):
            [now] = self.send(rows[-1:])
            misses = np.maximum(np.abs(self.positions() - target), np.abs(now - target))
            misses *= self.positional / self.jog
            if misses.max() < 0.1:
                break
        if misses[worst := int(misses.argmax())] > 0.3:
            self.backend.hold()
            began = abs(now[worst] - start[worst]) > 0.1 * self.jog[worst]
            cause = "; if its device clips commands, give those limits in `Device.limits`" if began else ""
            raise Failed(
                f"{self.names[worst]} was sent to {target[worst]:.4g}, and is at {now[worst]:.4g}{cause}"
            )
