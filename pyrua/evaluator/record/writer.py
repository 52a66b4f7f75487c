"""The run folder: what was asked, what the robot did, and what the tools saw.

run.json         the format number, the settings but for the seed, and the model and limits in force
audit.jsonl      every request, refusal and result, with who sent it
states.jsonl     the command and the measured state of each period spent moving
frames/          the pictures that tools asked for; depth is 16-bit millimetres
moves/           a drawing of each move, in a dry run or where the operator confirms each
episodes.jsonl   each episode's seed and verdict, written when it ends; a later line corrects an earlier

The cap covers states and pictures. The audit log is never cut.
"""

import os
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import attrs
import msgspec

from pyrua.contract import Observation
from pyrua.errors import Refused
from pyrua.evaluator.settings import Settings
from pyrua.protocol import Published, pack_observation

FORMAT = 1


class DiskFull(Refused):
    """The log cannot be written, so nothing may move."""


class RunRecord:
    def __init__(self, folder: Path, published: Published, settings: Settings, simulator: str | None) -> None:
        self.folder, self._left, self._lock = folder, settings.record_bytes, threading.Lock()
        (folder / "frames").mkdir(parents=True)
        shown = attrs.evolve(settings, root="", seed=0, options={})
        about = {"format": FORMAT, "settings": shown, "published": published, "simulator": simulator}
        (folder / "run.json").write_bytes(msgspec.json.encode(about))
        names = "audit", "states", "episodes"
        self._logs = {name: (folder / f"{name}.jsonl").open("ab", buffering=0) for name in names}

    @property
    def full(self) -> bool:
        return self._left <= 0

    def audit(self, event: str, sender: str, **details: Any) -> None:
        """Raises NoRoom if the entry cannot be written whole."""
        self._append("audit", {"time": time.time(), "event": event, "sender": sender, **details})

    def note(self, event: str, sender: str, **details: Any) -> None:
        """`audit`, for what must go ahead even if it cannot be logged, such as a stop."""
        with suppress(DiskFull):
            self.audit(event, sender, **details)

    def episode(self, **details: Any) -> None:
        self._append("episodes", details)

    def state(self, episode: int, observation: Observation) -> None:
        if not self.full:
            with suppress(DiskFull):
                self._spend(self._append("states", {"episode": episode, **pack_observation(observation)}))

    def frame(self, name: str, content: bytes) -> None:
        self._picture(self.folder / "frames" / name, content)

    def move(self, number: int, content: bytes) -> Path | None:
        return self._picture(self.folder / "moves" / f"{number:04d}.jpg", content)

    def _picture(self, path: Path, content: bytes) -> Path | None:
        if self.full:
            return None
        try:
            path.parent.mkdir(exist_ok=True)
            self._spend(path.write_bytes(content))
        except OSError:
            path.unlink(missing_ok=True)
            self._spend(self._left)
            return None
        return path

    def _append(self, name: str, entry: dict[str, Any]) -> int:
        log, line = self._logs[name], msgspec.json.encode(entry) + b"\n"
        with self._lock:
            end = log.seek(0, os.SEEK_END)
            with suppress(OSError):
                if log.write(line) == len(line):
                    return len(line)
            log.truncate(end)
        raise DiskFull(f"there is no room to write {log.name}; the robot holds until some is freed")

    def _spend(self, size: int) -> None:
        self._left -= size
        if self.full:
            self.note("notice", "evaluator", message="the record is full; states and frames are not kept")
