"""What the dashboard shows of a workspace's evaluator, and of its training."""

import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from pyrua.evaluator.launch import operate
from pyrua.evaluator.record import audit

EVENTS = 200
EVENT_CHARACTERS = 600
LOOK_BACK = 4 * 2**20  # bytes of the audit log that are read at most for one refresh

Budget = tuple[str, float, float | None]  # its name, what is used, and any limit


class DashboardView:
    """It follows the evaluator through restarts. `agent_budgets` is given the run folder."""

    def __init__(self, root: Path, agent_budgets: Callable[[Path], list[Budget]]) -> None:
        self.root = root
        self._agent_budgets = agent_budgets
        self._lock = threading.Lock()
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

    def _budgets(self, status: dict[str, Any], run: Path) -> list[Budget]:
        rows: list[Budget] = [
            ("Episode steps", status["steps"], status["max_steps"]),
            ("Episode seconds", status["seconds"], status["max_seconds"]),
        ]
        return rows + self._agent_budgets(run)
