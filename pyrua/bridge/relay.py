"""Lets an evaluator's control process reach a trial that lives in the server's process."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing import AuthenticationError
from multiprocessing.connection import Client, Listener
from typing import Any

from pyrua._util import rpc
from pyrua.bridge.hosted import HostedEpisode
from pyrua.errors import EpisodeFinished


@contextmanager
def relayed(trial: HostedEpisode) -> Iterator[tuple[str, str]]:
    """The address and key for one `RemoteEpisode`. The key goes in the evaluator's settings, off the disk."""
    key = os.urandom(16).hex()
    with Listener(authkey=key.encode()) as listener:
        threading.Thread(target=_serve, args=(listener, trial), daemon=True).start()
        yield str(listener.address), key


def _serve(listener: Listener, trial: HostedEpisode) -> None:
    with suppress(EOFError, OSError, AuthenticationError), listener.accept() as connection:
        rpc.serve(connection, trial, lambda method, error: error)


class RemoteEpisode:
    """Has the methods of a `HostedEpisode`."""

    def __init__(self, address: str, key: str) -> None:
        self._connection = Client(address, authkey=key.encode())

    def __getattr__(self, method: str) -> Any:
        def call(*arguments: Any) -> Any:
            try:
                self._connection.send((method, arguments))
                reply: rpc.Reply = self._connection.recv()
            except (EOFError, OSError):
                raise EpisodeFinished("the benchmark's server has ended") from None
            return reply.unwrap()

        return call
