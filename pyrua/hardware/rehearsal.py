"""What a plugin writes for `pyrua rehearse`: an `Emulator` of its controller, which moves a `Stage`."""

import pickle
import pkgutil
import threading
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from attrs import evolve

from pyrua.contract import Grip, JointCommand, Values, Verdict
from pyrua.hookspecs import BackendConfig
from pyrua.registry import get_adapter
from pyrua.sim.backend import SimBackend
from pyrua.specs import Body

SHOW_EVERY = 2  # periods between looks at whether the cameras' view has changed
VISIBLE = 1e-4  # a change of that much, in metres or radians
RETURN_STEPS = 50


class Emulator(Protocol):
    """A controller's stand-in, already listening. `keys` of [hardware] reach it.

    Under `Stage.lock` it reads `Stage.seen` and writes `Stage.targets`.
    """

    @property
    def keys(self) -> Mapping[str, Any]: ...

    @property
    def mishaps(self) -> Sequence[str]: ...

    def cause(self, mishap: str) -> None: ...

    def mend(self) -> None:
        """Removes every cause, as by releasing the emergency stop. Errors stay until they are cleared."""

    def describe(self) -> dict[str, Any]:
        """Its state. "wire" has the time and the values of each joint target that came."""


class Stage:
    """The simulator in real time, in a process of its own. `applied` are the targets of its last step."""

    label = "the rehearsal rig"
    install = "install pyrua-sdk again"

    def __init__(self, body: Body, task: str | None, sensors: str, emulator: str, folder: Path) -> None:
        self.body = body
        self._task = task
        self._sensors = sensors
        self._kind = emulator
        self._folder = folder

    def open(self, seed: int) -> tuple[Mapping[str, Any], list[str]]:
        adapter = get_adapter(self.body.name, self.body.variant)
        task = adapter.task(self._task) if self._task else next(iter(adapter.tasks.values()), None)
        self._config = BackendConfig(
            self.body, adapter.visuals, adapter.cameras, adapter.cell, task, sensors=self._sensors
        )
        self.lock = threading.RLock()
        self.targets = np.array(self.body.home)
        self.grip = Grip()
        self._unplugged: set[str] = set()
        self._due = time.monotonic()
        self._steps = 0
        self.reset(seed)
        emulator: Emulator = pkgutil.resolve_name(self._kind)(self)
        self._emulator = emulator
        threading.Thread(target=self._keep_time, daemon=True).start()
        return emulator.keys, [*emulator.mishaps, *(f"camera:{camera.name}" for camera in adapter.cameras)]

    def advance(self) -> None:
        """Takes a step if one is due. A busy machine slows the world, and never makes it jump."""
        if (now := time.monotonic()) >= self._due:
            self._due = max(self._due + self._sim.period, now)
            self._steps = self._steps + 1
            self.applied = self.targets.copy()
            self._sim.command(JointCommand(tuple(self.applied.tolist()), grip=self.grip))
            self.seen = self._sim.observe()
            if self._steps % SHOW_EVERY == 0:
                self._show()

    def reset(self, seed: int) -> None:
        """Lays out a new scene, and brings the arm from home to where it was, as no controller may jump."""
        sim = SimBackend(evolve(self._config, seed=seed))
        sim.connect()
        away = np.abs(self.targets - self.body.home).max() > VISIBLE
        for row in np.linspace(self.body.home, self.targets, RETURN_STEPS * away):
            sim.command(JointCommand(tuple(row.tolist())))
        with self.lock:
            old = getattr(self, "_sim", None)
            self._sim = sim
            self.seen = sim.observe()
            self.applied = self.targets.copy()
            self._shown = np.zeros(0)
            self._show()
            if old:
                old.close()

    def verdict(self) -> Verdict:
        with self.lock:
            return self._sim.verdict()

    def cause(self, mishap: str) -> None:
        with self.lock:
            if mishap.startswith("camera:"):
                self._unplugged.add(name := mishap.removeprefix("camera:"))
                view_file(self._folder, name).unlink(missing_ok=True)
            else:
                self._emulator.cause(mishap)

    def mend(self) -> None:
        with self.lock:
            self._unplugged = set()
            self._shown = np.zeros(0)
            self._emulator.mend()
            self._show()

    def describe(self) -> dict[str, Any]:
        with self.lock:
            return self._emulator.describe()

    def positions(self) -> Values:
        return self.seen.positions

    def close(self) -> None:
        """The process ends, and takes its sockets with it."""

    def _keep_time(self) -> None:
        while True:
            with self.lock:
                self.advance()
            time.sleep(max(self._due - time.monotonic(), 0.001))

    def _show(self) -> None:
        items = [value for pose in self._sim.world.poses() for value in (*pose.position, *pose.quat_xyzw)]
        state = np.array([*self.seen.positions, *items])
        if state.shape != self._shown.shape or np.abs(state - self._shown).max() > VISIBLE:
            self._shown = state
            names = [c.name for c in self._config.cameras if c.name not in self._unplugged]
            (draft := self._folder / "draft").write_bytes(pickle.dumps(self._sim.observe(names).images))
            for name in names:
                (link := self._folder / "link").hardlink_to(draft)
                link.replace(view_file(self._folder, name))
            draft.unlink()


def view_file(folder: Path, camera: str) -> Path:
    return folder / f"{camera}.view"
