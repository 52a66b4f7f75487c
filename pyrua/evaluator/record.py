"""The run folder: what was asked, what the robot did, and what the tools saw.

run.json         the format number, and the model and limits in force
audit.jsonl      every request, refusal and result, with who sent it
states.jsonl     the command and the measured state of each period spent moving
frames/          the pictures that tools asked for; depth is 16-bit millimetres
episodes.jsonl   each episode's seed and verdict, written when it ends

The cap covers states and frames. The audit log is never cut.
"""

import threading
import time
from pathlib import Path
from typing import Any

import msgspec

from pyrua.contract import Observation
from pyrua.protocol import Published, pack_observation

FORMAT = 1


class Record:
    def __init__(self, folder: Path, published: Published, cap: int) -> None:
        self.folder, self._left, self._lock = folder, cap, threading.Lock()
        (folder / "frames").mkdir(parents=True)
        (folder / "run.json").write_bytes(msgspec.json.encode({"format": FORMAT, "published": published}))
        self._logs = {
            name: (folder / f"{name}.jsonl").open("ab", buffering=0)
            for name in ("audit", "states", "episodes")
        }

    @property
    def full(self) -> bool:
        return self._left <= 0

    def audit(self, event: str, sender: str, **details: Any) -> None:
        self._append("audit", {"time": time.time(), "event": event, "sender": sender, **details})

    def episode(self, **details: Any) -> None:
        self._append("episodes", details)

    def state(self, episode: int, observation: Observation) -> None:
        if not self.full:
            self._spend(self._append("states", {"episode": episode, **pack_observation(observation)}))

    def frame(self, name: str, content: bytes) -> None:
        if not self.full:
            self._spend((self.folder / "frames" / name).write_bytes(content))

    def _append(self, log: str, entry: dict[str, Any]) -> int:
        with self._lock:
            return self._logs[log].write(msgspec.json.encode(entry) + b"\n")

    def _spend(self, size: int) -> None:
        self._left -= size
        if self.full:
            self.audit(
                "notice", "evaluator", message="the record is full; states and frames are no longer kept"
            )
