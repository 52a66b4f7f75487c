"""A rig with no robot: the vendors' real SDKs talk to an emulated controller and cameras on the simulator."""

import pickle
import pkgutil
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from attrs import evolve

from pyrua._util.paths import home
from pyrua.contract import Grip, JointCommand, Values, Verdict
from pyrua.errors import PyruaError, unknown
from pyrua.hardware.cell_file import FORMAT
from pyrua.hardware.process import ChildProcess
from pyrua.hardware.tables import toml
from pyrua.hookspecs import BackendConfig
from pyrua.registry import RobotAdapter, get_adapter
from pyrua.sim.backend import SimBackend
from pyrua.specs import Body

PATIENCE = 120.0  # seconds
SHOW_EVERY = 2  # periods between looks at whether the cameras' view has changed
VISIBLE = 1e-4  # a change of that much, in metres or radians
RETURN_STEPS = 50
CAMERA = {"driver": "rehearsal", "fps": 6, "timeout": 5.0}  # drawing is slow on a busy machine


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

    label, install = "the rehearsal rig", "install pyrua-sdk again"

    def __init__(self, body: Body, task: str | None, sensors: str, emulator: str, folder: Path) -> None:
        self.body, self._task, self._sensors, self._kind, self._folder = body, task, sensors, emulator, folder

    def open(self, seed: int) -> tuple[Mapping[str, Any], list[str]]:
        adapter = get_adapter(self.body.name, self.body.variant)
        task = adapter.task(self._task) if self._task else next(iter(adapter.tasks.values()), None)
        self._config = BackendConfig(
            self.body, adapter.visuals, adapter.cameras, adapter.cell, task, sensors=self._sensors
        )
        self.lock, self.targets, self.grip = threading.RLock(), np.array(self.body.home), Grip()
        self._unplugged: set[str] = set()
        self._due, self._steps = time.monotonic(), 0
        self.reset(seed)
        emulator: Emulator = pkgutil.resolve_name(self._kind)(self)
        self._emulator = emulator
        threading.Thread(target=self._keep_time, daemon=True).start()
        return emulator.keys, [*emulator.mishaps, *(f"camera:{camera.name}" for camera in adapter.cameras)]

    def advance(self) -> None:
        """Takes a step if one is due. A busy machine slows the world, and never makes it jump."""
        if (now := time.monotonic()) >= self._due:
            self._due, self._steps = max(self._due + self._sim.period, now), self._steps + 1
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
            old, self._sim = getattr(self, "_sim", None), sim
            self.seen, self.applied, self._shown = sim.observe(), self.targets.copy(), np.zeros(0)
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
            self._unplugged, self._shown = set(), np.zeros(0)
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
            self._shown, names = (
                state,
                [c.name for c in self._config.cameras if c.name not in self._unplugged],
            )
            (draft := self._folder / "draft").write_bytes(pickle.dumps(self._sim.observe(names).images))
            for name in names:
                (link := self._folder / "link").hardlink_to(draft)
                link.replace(view_file(self._folder, name))
            draft.unlink()


def view_file(folder: Path, camera: str) -> Path:
    return folder / f"{camera}.view"


class Rig:
    """A running rig. `cell` is the cell file that reaches it, and `mishaps` are what `cause` takes."""

    def __init__(self, stage: ChildProcess, cell: Path, mishaps: list[str]) -> None:
        self._stage, self._lock, self.cell, self.mishaps = stage, threading.Lock(), cell, mishaps

    def reset(self, seed: int) -> None:
        """Lays out the scene of `seed` round the arm, which should be out of the way."""
        self._call("reset", seed)

    def verdict(self) -> Verdict:
        verdict: Verdict = self._call("verdict")
        return verdict

    def cause(self, mishap: str) -> None:
        if mishap not in self.mishaps:
            raise unknown("mishap", mishap, self.mishaps)
        self._call("cause", mishap)

    def mend(self) -> None:
        """Removes the cause of every mishap. The operator must still recover."""
        self._call("mend")

    def positions(self) -> Values:
        """Where every channel truly is."""
        return tuple(self._call("positions"))

    def controller(self) -> dict[str, Any]:
        """The emulator's state. "wire" has the time and the values of each joint target that came."""
        return dict(self._call("describe"))

    def _call(self, method: str, *arguments: Any) -> Any:
        with self._lock:
            return self._stage.call(method, *arguments, within=PATIENCE)


def emulated_driver(adapter: RobotAdapter) -> str | None:
    return next((name for name, driver in adapter.drivers.items() if driver.emulator), None)


@contextmanager
def rehearsal(
    adapter: RobotAdapter,
    task: str | None = None,
    seed: int = 0,
    sensors: str = "realistic",
    cameras: Sequence[str] | None = None,
    limits: Mapping[str, Any] | None = None,
    body: Body | None = None,
) -> Iterator[Rig]:
    """A rig for a `with` block, with all the robot's `cameras` by default.

    `limits` are the [limits] of its cell file. `body` is the arm as built, if it differs from the model.
    """
    if (driver := emulated_driver(adapter)) is None:
        raise PyruaError(f"{adapter.name} has no emulator; `pyrua up --clock free` simulates it in real time")
    (home() / "rehearsals").mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=home() / "rehearsals", ignore_cleanup_errors=True) as name:
        folder = Path(name)
        stage = ChildProcess(
            Stage(body or adapter.body, task, sensors, adapter.drivers[driver].emulator, folder)
        )
        try:
            keys, mishaps = stage.call("open", seed, within=PATIENCE)
            top = {"format": FORMAT, "robot": adapter.name, "variant": adapter.variant}
            tables = {"": top, "[hardware]": {"driver": driver, **keys}, "[limits]": limits or {}}
            for camera in [each.name for each in adapter.cameras] if cameras is None else cameras:
                tables[f"[cameras.{camera}]"] = CAMERA | {
                    "serial": camera,
                    "view": str(view_file(folder, camera)),
                }
            (cell := folder / "cell.toml").write_text("".join(_text(tables)), encoding="utf-8")
            yield Rig(stage, cell, mishaps)
        finally:
            stage.close(5)


def _text(tables: Mapping[str, Mapping[str, Any]]) -> Iterator[str]:
    for heading, keys in tables.items():
        yield f"\n{heading}\n" if heading else ""
        yield from (f"{key} = {toml(value)}\n" for key, value in keys.items() if value is not None)
