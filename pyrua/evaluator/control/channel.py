"""Pickled messages between the evaluator and its control process.

The control process's end never blocks, even if the evaluator freezes halfway through a message.
"""

import pickle
import select
import socket
import struct
import threading
from contextlib import suppress
from queue import Queue
from typing import Any

HEADER = struct.Struct("!Q")  # the length of a message
BATCH = 50  # states that are sent together
SMALL = 2**16  # bytes that a writable socket takes without blocking


def encode(message: object) -> bytes:
    content = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return HEADER.pack(len(content)) + content


class Inbox:
    def __init__(self, connection: socket.socket) -> None:
        self._connection = connection
        self._buffer = bytearray()

    def read(self) -> list[Any]:
        """Reads once, and returns the messages that are now whole. Raises EOFError once the peer is gone."""
        if not (chunk := self._connection.recv(4 * SMALL)):
            raise EOFError
        self._buffer += chunk
        messages = []
        while len(self._buffer) >= HEADER.size:
            end = HEADER.size + HEADER.unpack_from(self._buffer)[0]
            if len(self._buffer) < end:
                break
            messages.append(pickle.loads(self._buffer[HEADER.size : end]))
            del self._buffer[:end]
        return messages


class Outbox:
    """Sends batches of (key, value) in order: at once where that cannot block, and else from a thread."""

    def __init__(self, connection: socket.socket) -> None:
        self._connection = connection
        self._batch: list[tuple[int | str, Any]] = []
        self._queue: Queue[bytes | None] = Queue()
        self._thread = threading.Thread(target=self._send_queued, daemon=True)
        self._thread.start()

    def put(self, key: int | str, value: Any) -> None:
        self._batch.append((key, value))
        if key in ("state", "frame") and len(self._batch) < BATCH:
            return
        content = encode(self._batch)
        self._batch = []
        if not self._queue.unfinished_tasks and select.select([], [self._connection], [], 0)[1]:
            with suppress(OSError):
                content = content[self._connection.send(content[:SMALL], socket.MSG_DONTWAIT) :]
        if content:
            self._queue.put(content)

    def close(self) -> None:
        self._queue.put(None)
        self._thread.join(5)

    def _send_queued(self) -> None:
        with suppress(OSError):
            for content in iter(self._queue.get, None):
                self._connection.sendall(content)
                self._queue.task_done()
