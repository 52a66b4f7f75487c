"""How every backend must behave. Each move is small and slow, and passes the gate first."""

import pickle
import time
from collections.abc import Callable, Iterator
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from pyrua.capabilities import Parkable, Powered, SelfCalibrated, capability
from pyrua.contract import Backend, JointCommand, Observation, Run, Values
from pyrua.errors import Refused
from pyrua.evaluator.gate.gate import Gate
from pyrua.hookspecs import BackendConfig, BackendFactory
from pyrua.motion.transforms import Array
from pyrua.testing.findings import Failed, Finding, Skipped, attempt, require

JOG = {"rad": 0.08, "m": 0.016, "m/s": 0.1, "rad/s": 0.1}  # by a channel's unit
JOG_SECONDS = 0.8
WATCH = 0.4  # seconds for which a robot that should be still is watched
PATIENCE = 5.0  # seconds in which it must arrive, or come to rest


def backend_findings(
    make: BackendFactory,
    config: BackendConfig,
    move: bool = True,
    truth: Callable[[], Values] | None = None,
) -> Iterator[Finding]:
    """Checks the backend that `make(config)` gives. Without `move` it is sent no command.

    With it, joints go 0.08 rad or 16 mm and back, and a base 8 cm. `truth` reads every channel's position
    past the backend, from an emulator, say; it shows a move made while connecting, and a wrong unit.
    """
    rig = BackendHarness(make, config, move, truth)
    try:
        yield (finding := attempt("connecting moves nothing", rig.connect))
        if finding.status == "failed":
            return
        checks = {
            "observations": rig.observations,
            "cameras": rig.cameras,
            "commands are followed": rig.commands,
            "hold stops": rig.hold,
        }
        for name, check in checks.items():
            yield (finding := attempt(name, check))
            rig.move &= finding.status != "failed"
        yield attempt("close twice is safe", rig.close)
    finally:
        with suppress(Exception):  # a close that fails is among the findings
            rig.backend.close()


class BackendHarness:
    """One connection, and the checks that are made on it in turn."""

    backend: Backend

    def __init__(
        self, make: BackendFactory, config: BackendConfig, move: bool, truth: Callable[[], Values] | None
    ) -> None:
        self.make, self.config, self.move, self.truth = make, config, move, truth
        self.body, self.enabled = (body := config.body), False
        self.names, channels = body.space.names, body.space.channels
        self.kinds = np.array([channel.kind for channel in channels])
        self.jog = np.array([JOG.get(channel.unit, JOG["m"]) for channel in channels])
        hands = [name for arm in body.arms if arm.hand for name in arm.hand.channels]
        self.hands = np.isin(self.names, hands)

    def connect(self) -> str:
        before = self.truth and self.truth()
        self.backend = self.make(self.config)
        self.timing = self.backend.connect()
        require(0 < self.timing.period <= 1, f"the period is {self.timing.period}; give it in seconds")
        if calibrated := capability(self.backend, SelfCalibrated):
            self.body, _ = calibrated.model()
        first = self._positions()
        self._pause(WATCH)
        self._alike(self._positions(), first, "after connecting")
        if self.truth and before:
            self._alike(np.array(self.truth()), np.array(before), "on connecting")
            self._alike(self._positions(), np.array(before), "as observed, against the truth,")
        clock = "waits for commands" if self.timing.waits else "runs on"
        return f"a period of {self.timing.period * 1000:g} ms, on a clock that {clock}"

    def observations(self) -> str:
        first, seen = self.backend.observe(), self.backend.observe()
        require(isinstance(seen, Observation), f"observe gave a {type(seen).__name__}, not an Observation")
        require(seen.time >= first.time, f"time ran backward, from {first.time} to {seen.time}")
        for name in "positions", "velocities", "efforts":
            if (values := getattr(seen, name)) is None and name == "efforts":
                continue
            require(len(values) == len(self.names), f"{len(values)} {name} for {len(self.names)} channels")
            require(all(type(each) in (float, int) for each in values), f"{name} must be plain floats")
            require(np.isfinite(values).all(), f"{name} are not finite: {values}")
        for channel, value, jog in zip(
            self.config.body.space.channels, seen.positions, self.jog, strict=True
        ):
            if channel.kind == "position" and channel.min is not None and channel.max is not None:
                require(
                    channel.min - jog <= value <= channel.max + jog,
                    f"{channel.name} reads {value:g}, outside {channel.min:g} to {channel.max:g} "
                    f"{channel.unit}; check its unit, sign and zero",
                )
        require(not seen.images, "observe gave images that were not asked for")
        return f"{len(self.names)} channels, {'without' if seen.efforts is None else 'with'} efforts"

    def cameras(self) -> str:
        if not (cameras := self.config.cameras):
            raise Skipped("there are none")
        images = pickle.loads(pickle.dumps(self.backend.observe([each.name for each in cameras]))).images
        for camera in cameras:
            name, shape = camera.name, camera.size[::-1]
            require(name in images, f"no image came from {name}")
            rgb, depth = images[name].rgb, images[name].depth
            require(
                rgb.shape == (*shape, 3) and rgb.dtype == np.uint8,
                f"{name} gave {rgb.dtype} {rgb.shape}, not uint8 {(*shape, 3)}",
            )
            if depth is not None:
                require(depth.shape == shape, f"the depth of {name} is {depth.shape}, not {shape}")
                require(np.isfinite(depth).all(), f"the depth of {name} is not finite; 0 marks invalid")
                require(
                    depth.dtype.kind == "f" and np.median(depth) < 100, f"{name}'s depth is not in metres"
                )
        return ", ".join(camera.name for camera in cameras)

    def commands(self) -> str:
        start = self._begin()
        target, rows = self._jog(start, self.kinds == "position")
        self._follow(rows, target)
        self._follow(self._plan(target, start), start)
        return f"{np.count_nonzero(target - start)} channels went a little way and came back"

    def hold(self) -> str:
        start = self._begin()
        _, rows = self._jog(start, ~self.hands)
        self._send(rows[: len(rows) // 2])
        self.backend.hold()
        deadline, earlier = time.monotonic() + PATIENCE, self._positions()
        for _ in range(3):  # a robot needs a moment to brake
            self._pause(WATCH)
            now = self._positions()
            if (np.abs(now - earlier) < self.jog / 16).all() or time.monotonic() > deadline:
                break
            earlier = now
        self._pause(WATCH)
        self._alike(self._positions(), now, "after hold")
        sent = np.where(self.kinds == "position", rows[len(rows) // 2 - 1], now)
        self._alike(now, sent, "from the last command, after hold,", 1.0)
        self._follow(self._plan(self._begin(), start), start)
        return "it stopped in mid-move, and then took commands again"

    def close(self) -> str:
        if self.enabled and (parkable := capability(self.backend, Parkable)):
            parkable.park()
        before = self.truth and self.truth()
        self.backend.close()
        self.backend.close()
        if self.truth and before:
            self._pause(WATCH)
            self._alike(np.array(self.truth()), np.array(before), "on closing")
        return "closed twice"

    def _positions(self) -> Array:
        return np.array(self.backend.observe().positions)

    def _pause(self, seconds: float) -> None:
        time.sleep(0 if self.timing.waits else seconds)

    def _alike(self, now: Array, before: Array, when: str, jogs: float = 0.125) -> None:
        worst = int(np.argmax(np.abs(now - before) / self.jog))
        shift = now[worst] - before[worst]
        require(abs(shift) <= jogs * self.jog[worst], f"{self.names[worst]} moved {when} by {shift:.4g}")

    def _begin(self) -> Array:
        """The command that keeps the robot where it is."""
        if not self.move:
            raise Skipped("it would move the robot")
        if not self.enabled:
            self.gate, self.enabled = Gate(self.body, self.config.cell, self.timing.period), True
            if powered := capability(self.backend, Powered):
                powered.enable()
        kinematics = self.gate.kinematics  # a joint that rests on its limit may read a hair beyond it
        return np.where(
            self.kinds == "position", self._positions().clip(kinematics.lower, kinematics.upper), 0.0
        )

    def _plan(self, start: Array, target: Array) -> Array:
        run = Run((JOG_SECONDS,), (tuple(target.tolist()),))
        return self.gate.plan(run, np.array([start, start]), self.backend.observe()).rows

    def _jog(self, start: Array, chosen: NDArray[np.bool_]) -> tuple[Array, Array]:
        """A target with every chosen channel moved that the gate lets move, and the commands to get there.

        Each goes the way that leaves the links nearer to where they began: the gate knows of no furniture.
        """

        def strayed(q: Array) -> float:
            began, now = self.gate.kinematics.link_poses([start, q])[..., :3, 3]
            return round(float(np.square(now - began).sum()), 9)

        target, rows, refusal = start, None, "no channel can be moved"
        for index in np.flatnonzero(chosen):
            step = self.jog[index] * (np.arange(len(start)) == index)
            for trial in sorted([target + step, target - step], key=strayed):
                try:
                    target, rows = trial, self._plan(start, trial)
                    break
                except Refused as error:
                    refusal = f"the gate refuses every small move from here: {error}"
        if rows is None:
            raise Failed(refusal)
        return target, rows

    def _send(self, rows: Array) -> None:
        for row in rows:
            due = time.monotonic() + self.timing.period
            self.backend.command(JointCommand(tuple(row.tolist())))
            self.backend.observe()
            self._pause(max(due - time.monotonic(), 0))

    def _follow(self, rows: Array, target: Array) -> None:
        self._send(rows)
        for _ in range(round(PATIENCE / self.timing.period)):
            self._send(rows[-1:])
            misses = np.abs(self._positions() - target) / self.jog * (self.kinds == "position")
            if misses.max() < 0.1:
                break
        now = np.array(self.truth()) if self.truth else self._positions()
        misses = np.maximum(misses, np.abs(now - target) / self.jog * (self.kinds == "position"))
        if misses[worst := int(misses.argmax())] > 0.3:
            self.backend.hold()
            raise Failed(f"{self.names[worst]} was sent to {target[worst]:.4g}, and is at {now[worst]:.4g}")
