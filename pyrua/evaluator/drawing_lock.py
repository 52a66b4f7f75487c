"""The lock that is held while a backend's lazy images are rendered."""

import threading
from collections import deque


class FairLock:
    """A reentrant lock that is granted in order of arrival, so that a polling thread starves no one."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._queue: deque[int] = deque()
        self._depth = 0

    def __enter__(self) -> None:
        thread = threading.get_ident()
        with self._changed:
            if not self._queue or self._queue[0] != thread:
                self._queue.append(thread)
                self._changed.wait_for(lambda: self._queue[0] == thread)
            self._depth += 1

    def __exit__(self, *_: object) -> None:
        with self._changed:
            self._depth -= 1
            if not self._depth:
                self._queue.popleft()
                self._changed.notify_all()


DRAWING = FairLock()
