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
class Ticket:
    """`reply` is None until the operator has answered. It is `granted` unless they refused."""

    id: int
    kind: Kind
    message: str
    time: float
    reply: str | None = None
    granted: bool = False


class Desk:
    def __init__(self) -> None:
        self._tickets: dict[int, Ticket] = {}
        self._changed = threading.Condition()

    @property
    def open(self) -> list[Ticket]:
        with self._changed:
            return [ticket for ticket in self._tickets.values() if ticket.reply is None]

    def ask(self, kind: Kind, message: str) -> Ticket:
        """A request that is the same as an open one is that one."""
        if len(message) > MAX_CHARACTERS:
            raise Refused(f"the message has {len(message)} characters; the limit is {MAX_CHARACTERS}")
        with self._changed:
            for ticket in self.open:
                if (ticket.kind, ticket.message) == (kind, message):
                    return ticket
            if len(self.open) >= MAX_OPEN:
                raise Refused(f"{MAX_OPEN} requests are still open; wait for the operator")
            ticket = Ticket(len(self._tickets) + 1, kind, message, time.time())
            self._tickets[ticket.id] = ticket
            return ticket

    def wait(self, id: int, seconds: float) -> Ticket:
        with self._changed:
            if id not in self._tickets:
                raise unknown("request", id, map(str, self._tickets))
            self._changed.wait_for(lambda: self._tickets[id].reply is not None, seconds)
            return self._tickets[id]

    def waiting(self, id: int | None) -> Ticket:
        """An open request; by default the oldest that is for a person, which a trial is not."""
        for ticket in self.open:
            if ticket.id == id or (id is None and ticket.kind != "trial"):
                return ticket
        raise Refused(f"no request{'' if id is None else f' {id}'} is waiting for a reply")

    def reply(self, ticket: Ticket, message: str, granted: bool = True) -> Ticket:
        with self._changed:
            ticket.reply, ticket.granted = message, granted
            self._changed.notify_all()
            return ticket

    def close(self, kind: Kind, message: str) -> None:
        """Answers every open request of a kind."""
        for ticket in self.open:
            if ticket.kind == kind:
                self.reply(ticket, message)
