"""The agent's requests to the operator, and the replies. Waiting for one blocks nothing else."""

import threading
import time
from typing import Literal

from attrs import define

from pyrua.errors import Refused, unknown

MAX_OPEN = 20
MAX_CHARACTERS = 4000

Kind = Literal["help", "reset", "trial", "verdict", "move"]


@define
class OperatorRequest:
    """`reply` is None until the operator has answered. It is `granted` unless they refused."""

    id: int
    kind: Kind
    message: str
    time: float
    reply: str | None = None
    granted: bool = False


class OperatorRequests:
    def __init__(self) -> None:
        self._requests: dict[int, OperatorRequest] = {}
        self._changed = threading.Condition()

    @property
    def open(self) -> list[OperatorRequest]:
        with self._changed:
            return [asked for asked in self._requests.values() if asked.reply is None]

    def ask(self, kind: Kind, message: str) -> OperatorRequest:
        """A request that is the same as an open one is that one."""
        if len(message) > MAX_CHARACTERS:
            raise Refused(f"the message has {len(message)} characters; the limit is {MAX_CHARACTERS}")
        with self._changed:
            for asked in self.open:
                if (asked.kind, asked.message) == (kind, message):
                    return asked
            if len(self.open) >= MAX_OPEN:
                raise Refused(f"{MAX_OPEN} requests are still open; wait for the operator")
            asked = OperatorRequest(len(self._requests) + 1, kind, message, time.time())
            self._requests[asked.id] = asked
            return asked

    def wait(self, id: int, seconds: float) -> OperatorRequest:
        with self._changed:
            if id not in self._requests:
                raise unknown("request", id, map(str, self._requests))
            self._changed.wait_for(lambda: self._requests[id].reply is not None, seconds)
            return self._requests[id]

    def waiting(self, id: int | None) -> OperatorRequest:
        """An open request; by default the oldest that is for a person, which a trial is not."""
        for asked in self.open:
            if asked.id == id or (id is None and asked.kind != "trial"):
                return asked
        raise Refused(f"no request{'' if id is None else f' {id}'} is waiting for a reply")

    def reply(self, asked: OperatorRequest, message: str, granted: bool = True) -> OperatorRequest:
        with self._changed:
            asked.reply, asked.granted = message, granted
            self._changed.notify_all()
            return asked

    def close(self, kind: Kind, message: str) -> None:
        """Answers every open request of a kind."""
        for asked in self.open:
            if asked.kind == kind:
                self.reply(asked, message)
