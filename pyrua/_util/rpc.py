"""Method calls between trusted processes, pickled over a `multiprocessing` connection."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any, NamedTuple

from pyrua.errors import EpisodeFinished

Translate = Callable[[str, BaseException], BaseException]
"""From a method's name and what it raised to the error that the caller gets, which must pickle."""


class Reply(NamedTuple):
    result: Any = None
    error: BaseException | None = None

    def unwrap(self) -> Any:
        if self.error is not None:
            raise self.error
        return self.result


def invoke(target: object, method: str, arguments: tuple[Any, ...], translate: Translate) -> Reply:
    """Calls a method. An iterator that it returns becomes a list."""
    try:
        result = getattr(target, method)(*arguments)
        return Reply(list(result) if isinstance(result, Iterator) else result)
    except (Exception, EpisodeFinished) as error:
        return Reply(error=translate(method, error))


def serve(connection: Connection, target: object, translate: Translate) -> None:
    """Answers each `(method, arguments)` with a `Reply`, until the caller hangs up."""
    with suppress(EOFError, ConnectionError):
        while True:
            method, arguments = connection.recv()
            connection.send(invoke(target, method, arguments, translate))
