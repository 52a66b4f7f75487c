"""Requests to the operator, and the replies. Waiting for one blocks nothing else."""

import threading
import time
from typing import Literal

from attrs import define

from pyrua.errors import Refused, unknown
from pyrua.evaluator.record.writer import RunRecord

MAX_OPEN = 20
MAX_CHARACTERS = 4000

Kind = Literal["help", "reset", "trial", "verdict", "move"]
NEEDS_CONSENT = ("move", "reset")
Outcome = Literal["answered", "allowed", "refused", "withdrawn"]


@define
class OperatorRequest:
    """`reply` is None while it is open. A move has its number in `move`, and a drawing at `picture`."""

    id: int
    kind: Kind
    message: str
    time: float
    reply: str | None = None
    granted: bool = False
    move: int | None = None
    picture: str | None = None


class OperatorRequests:
    """A request is closed once, and the audit log records how."""

    def __init__(self, record: RunRecord) -> None:
        self._record = record
        self._requests: dict[int, OperatorRequest] = {}
        self._open: dict[int, OperatorRequest] = {}
        self._changed = threading.Condition()

    @property
    def open(self) -> list[OperatorRequest]:
        with self._changed:
            return list(self._open.values())

    def ask(
        self, kind: Kind, message: str, move: int | None = None, picture: str | None = None
    ) -> OperatorRequest:
        """Duplicate requests are merged."""
        if len(message) > MAX_CHARACTERS:
            raise Refused(f"the message has {len(message)} characters; the limit is {MAX_CHARACTERS}")
        with self._changed:
            for asked in self.open:
                if (asked.kind, asked.message) == (kind, message):
                    return asked
            if len(self._open) >= MAX_OPEN:
                raise Refused(f"{MAX_OPEN} requests are still open; wait for the operator")
            number = len(self._requests) + 1
            asked = OperatorRequest(number, kind, message, time.time(), move=move, picture=picture)
            self._requests[number] = asked
            self._open[number] = asked
            return asked

    def wait(self, id: int, seconds: float) -> OperatorRequest:
        with self._changed:
            if id not in self._requests:
                raise unknown("request", id, map(str, self._requests))
            self._changed.wait_for(lambda: id not in self._open, seconds)
            return self._requests[id]

    def find_open(self, id: int | None) -> OperatorRequest:
        """By default the oldest that is meant for a person, which a trial is not."""
        for asked in self.open:
            if asked.id == id or (id is None and asked.kind != "trial"):
                return asked
        raise Refused(f"no request{'' if id is None else f' {id}'} is waiting for a reply")

    def close(self, asked: OperatorRequest, outcome: Outcome, message: str) -> bool:
        """Returns False, and changes nothing, if it was closed already."""
        with self._changed:
            if self._open.pop(asked.id, None) is None:
                return False
            asked.granted = outcome in ("answered", "allowed")
            asked.reply = message
            sender = "evaluator" if outcome == "withdrawn" else "operator"
            if asked.kind != "trial":
                details = {"request": asked.id, "kind": asked.kind, "outcome": outcome, "reply": message}
                self._record.note("answer", sender, **details)
            self._changed.notify_all()
            return True

    def close_all(self, kind: Kind, outcome: Outcome, message: str) -> None:
        for asked in self.open:
            if asked.kind == kind:
                self.close(asked, outcome, message)
