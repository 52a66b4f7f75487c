"""The run folder: what was asked, what the robot did, and what the tools saw.

run.json         the format number, the settings without the seed, and the model and limits in force
audit.jsonl      every request, refusal and result, with who sent it
states.jsonl     the command and the measured state of each period spent moving
frames/          the pictures that tools asked for; depth is 16-bit millimetres
moves/           a drawing of each move, in a dry run or where the operator confirms each
episodes.jsonl   each episode's seed and verdict, written when it ends; a later line corrects an earlier

The cap covers states and pictures. The audit log is never cut.
"""

import os
import shutil
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from pyrua.contract import Observation
from pyrua.errors import Refused
from pyrua.evaluator.settings import Settings
from pyrua.protocol import Published, pack_observation

FORMAT = 1
RESERVE = 2**16  # bytes of disk that are set aside for an episode's end, in case the disk fills


class DiskFull(Refused):
    """The log cannot be written, so nothing may move."""


class RunRecord:
    """`unrecorded` has the ends of episodes that a full disk has so far kept out of episodes.jsonl."""

    def __init__(self, folder: Path, published: Published, settings: Settings, simulator: str | None) -> None:
        self.folder = folder
        self.unrecorded: list[dict[str, Any]] = []
        self._left = settings.record_bytes
        self._lock = threading.Lock()
        self._reserve = folder / ".reserve"
        shown = msgspec.to_builtins(settings) | {"options": {}}
        del shown["seed"]
        about = {"format": FORMAT, "settings": shown, "published": published, "simulator": simulator}
        try:
            (folder / "frames").mkdir(parents=True)
            (folder / "run.json").write_bytes(msgspec.json.encode(about))
            self._reserve.write_bytes(os.urandom(RESERVE))
        except OSError as error:
            shutil.rmtree(folder, ignore_errors=True)
            raise DiskFull(f"cannot write the run folder {folder}: {error.strerror}") from None
        names = "audit", "states", "episodes"
        self._logs = {name: (folder / f"{name}.jsonl").open("ab", buffering=0) for name in names}

    @property
    def full(self) -> bool:
        return self._left <= 0

    def audit(self, event: str, sender: str, **details: Any) -> None:
        """Raises DiskFull if the entry cannot be written whole."""
        self._append("audit", {"time": time.time(), "event": event, "sender": sender, **details})

    def note(self, event: str, sender: str, **details: Any) -> None:
        """`audit`, for what must go ahead even if it cannot be logged, such as a stop."""
        with suppress(DiskFull):
            self.audit(event, sender, **details)

    def episode(self, **details: Any) -> None:
        self.unrecorded.append(details)
        if not self._write_episodes():
            self.finish()

    def finish(self) -> None:
        """Frees the reserve, and writes what was waiting for room."""
        with suppress(OSError):
            self._reserve.unlink()
        self._write_episodes()

    def state(self, episode: int, observation: Observation) -> None:
        if not self.full:
            with suppress(DiskFull):
                self._spend(self._append("states", {"episode": episode, **pack_observation(observation)}))

    def frame(self, name: str, content: bytes) -> None:
        self._picture(self.folder / "frames" / name, content)

    def move(self, number: int, content: bytes) -> Path | None:
        return self._picture(self.folder / "moves" / f"{number:04d}.jpg", content)

    def _write_episodes(self) -> bool:
        with suppress(DiskFull):
            while self.unrecorded:
                self._append("episodes", self.unrecorded[0])
                del self.unrecorded[0]
        return not self.unrecorded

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
        log = self._logs[name]
        line = msgspec.json.encode(entry) + b"\n"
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
