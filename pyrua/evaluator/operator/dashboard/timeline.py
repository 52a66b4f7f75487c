"""The dashboard's timeline, read from a run's audit log as it grows."""

from collections import deque
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from pyrua.evaluator.record import audit

EVENTS = 200
EVENT_CHARACTERS = 600
LOOK_BACK = 4 * 2**20  # bytes of the audit log that are read at most for one refresh
REPEATS_WITHIN = 3  # rows; a retry loop is a call and its refusal, over and over

Row = dict[str, Any]


class Timeline:
    def __init__(self, run: Path) -> None:
        self.run = run
        self._offset = 0
        self._rows: deque[Row] = deque(maxlen=EVENTS)

    def rows(self, verdicts: list[Row]) -> list[Row]:
        """Oldest first. Verdicts come from the evaluator's memory, since the log has none."""
        self._read()
        rows = [*map(dict, self._rows), *map(_verdict_row, verdicts)]
        return sorted(rows, key=lambda row: row["time"])

    def _read(self) -> None:
        with (self.run / "audit.jsonl").open("rb") as log:
            if (start := log.seek(0, 2) - LOOK_BACK) > self._offset:
                log.seek(start)
                self._offset = start + len(log.readline())
            log.seek(self._offset)
            for line in log.read().split(b"\n")[:-1]:
                self._offset += len(line) + 1
                with suppress(ValueError):
                    self._add(msgspec.json.decode(line))

    def _add(self, entry: audit.Entry) -> None:
        if not (told := _narrate(entry)):
            return
        kind = told[0]
        text = told[1][:EVENT_CHARACTERS]
        recent = list(self._rows)[-REPEATS_WITHIN:]
        if kind == "error" and any((row["kind"], row["text"]) == ("refusal", text) for row in recent):
            return  # the tool passed a refusal on
        count = 1
        for row in recent if kind in ("call", "refusal", "error", "halt") else ():
            if (row["kind"], row["text"]) == (kind, text):
                self._rows.remove(row)
                count += row["count"]
        row = {"id": self._offset, "time": entry["time"], "sender": entry["sender"][:80]}
        self._rows.append(row | {"kind": kind, "text": text, "count": count})


def _narrate(entry: audit.Entry) -> tuple[str, str] | None:
    event = entry["event"]
    if event == "answer" and entry["kind"] != "verdict":
        return entry["outcome"], f"request {entry['request']} ({entry['kind']}): {entry['reply']}"
    if event == "move":
        return "move", entry["message"]
    if event == "armed":
        return ("armed", "the robot may move") if entry["on"] else ("disarmed", entry.get("reason", ""))
    if event == "paced":
        return "speed", f"{entry['pace']:.0%}"
    told = audit.narrate(entry)
    if (
        told
        and told[0] == "operator"
        and entry["op"] in ("reply", "arm", "disarm", "stop", "speed", "verdict")
    ):
        return None  # their effects have rows
    return told


def _verdict_row(verdict: Row) -> Row:
    return {
        "id": f"verdict {verdict['time']}",
        "time": verdict["time"],
        "sender": "judge",
        "kind": "success" if verdict["success"] else "failure",
        "text": f"episode {verdict['episode']}: {verdict['reason']}"[:EVENT_CHARACTERS],
        "count": 1,
    }
