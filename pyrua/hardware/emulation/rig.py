"""Starts a `Stage` in its own process, and writes the cell file that reaches it."""

import tempfile
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pyrua._util.paths import home
from pyrua.contract import Values, Verdict
from pyrua.errors import PyruaError, unknown
from pyrua.hardware.cell_file import FORMAT
from pyrua.hardware.process import ChildProcess
from pyrua.hardware.rehearsal import Stage, view_file
from pyrua.hardware.tables import toml
from pyrua.registry import RobotAdapter
from pyrua.specs import Body

PATIENCE = 120.0  # seconds
CAMERA = {"driver": "rehearsal", "fps": 6, "timeout": 5.0}  # drawing is slow on a busy machine


class Rig:
    """A running rig. `cell` is the cell file that reaches it, and `mishaps` are what `cause` takes."""

    def __init__(self, stage: ChildProcess, cell: Path, mishaps: list[str]) -> None:
        self._stage = stage
        self._lock = threading.Lock()
        self.cell = cell
        self.mishaps = mishaps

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
