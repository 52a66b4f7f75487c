"""What the dashboard shows of a workspace's evaluator, and of its training."""

import threading
from collections import deque
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from pyrua.errors import PyruaError
from pyrua.evaluator.launch import operate
from pyrua.training import audit
from pyrua.training.progress import Progress, latest_training, usage_of
from pyrua.training.records import load

EVENTS = 200
EVENT_CHARACTERS = 600
LOOK_BACK = 4 * 2**20  # bytes of the audit log that are read at most for one refresh


class View:
    """It follows the evaluator through restarts."""

    def __init__(self, root: Path) -> None:
        self.root, self._lock = root, threading.Lock()
        self._run: Path | None = None
        self._offset = 0
        self._channels: list[dict[str, Any]] = []
        self._events: deque[dict[str, Any]] = deque(maxlen=EVENTS)

    def state(self) -> dict[str, Any]:
        status, requests = operate(self.root, "status"), operate(self.root, "requests")
        with self._lock:
            self._follow(run := Path(status["run_dir"]))
            shown = {"channels": self._channels, "events": list(self._events)}
        return {**status, **shown, "requests": requests, "budgets": self._budgets(status, run)}

    def _follow(self, run: Path) -> None:
        if run != self._run:
            self._channels = audit.header(run)["published"]["body"]["space"]["channels"]
            self._run, self._offset = run, 0
            self._events.clear()
        with (run / "audit.jsonl").open("rb") as log:
            if (start := log.seek(0, 2) - LOOK_BACK) > self._offset:
                log.seek(start)
                self._offset = start + len(log.readline())
            log.seek(self._offset)
            for line in log.read().split(b"\n")[:-1]:
                self._offset += len(line) + 1
                with suppress(ValueError):
                    self._add(msgspec.json.decode(line))

    def _add(self, entry: audit.Entry) -> None:
        if not (told := audit.narrate(entry)):
            return
        kind, text = told[0], told[1][:EVENT_CHARACTERS]
        if kind == "error" and self._events and self._events[-1]["text"] == text:
            return  # the tool passed a refusal on
        sender = entry["sender"][:80]
        self._events.append(
            {"id": self._offset, "time": entry["time"], "kind": kind, "sender": sender, "text": text}
        )

    def _budgets(self, status: dict[str, Any], run: Path) -> list[tuple[str, float, float | None]]:
        """Each one's name, what is used, and its limit if it has one."""
        rows = [
            ("Episode steps", status["steps"], status["max_steps"]),
            ("Episode seconds", status["seconds"], status["max_seconds"]),
        ]
        results = sorted(run.glob("agent-*/result.json"), key=lambda path: path.stat().st_mtime)[-1:]
        usage = usage_of([path.parent for path in results])
        limits = load(results[0], dict)["budgets"] if results else {}
        with suppress(PyruaError):
            progress = Progress.of(folder := latest_training(self.root))
            if str(run) in progress.runs:
                usage, limits = progress.usage(), progress.limits
                rows.append(("Trials", len(list(folder.glob("trials/*.json"))), limits.get("trials")))
        if usage.calls:
            rows += [
                ("Model calls", usage.calls, limits.get("calls")),
                ("Tokens", usage.tokens, limits.get("tokens")),
                ("Agent seconds", usage.seconds, limits.get("seconds")),
            ]
        return rows
