"""The newest picture from each camera, fetched in the background so that a dead camera delays no other."""

import threading
import time
from pathlib import Path
from typing import Any

from pyrua.errors import EpisodeFinished, PyruaError
from pyrua.evaluator.launch import operate

INTERVAL = 0.2  # seconds between pictures, at least
RETRY = 1.0  # seconds between attempts on a camera that fails
WATCHED = 2.0  # seconds after the page's last request for which fetching goes on


class CameraFeed:
    def __init__(self, root: Path, camera: str) -> None:
        self._root = root
        self._camera = camera
        self._jpeg: str | None = None  # in base64
        self._taken: float | None = None
        self._error: str | None = None
        self._requested = 0.0
        self._fetching = threading.Lock()

    def latest(self) -> dict[str, Any]:
        """Returns at once. `age` is in seconds, and None until there is a picture."""
        self._requested = time.monotonic()
        if self._fetching.acquire(blocking=False):
            threading.Thread(target=self._fetch, daemon=True).start()
        age = None if self._taken is None else self._requested - self._taken
        return {"name": self._camera, "jpeg": self._jpeg, "age": age, "error": self._error}

    def _fetch(self) -> None:
        try:
            while (began := time.monotonic()) - self._requested < WATCHED:
                try:
                    self._jpeg = operate(self._root, "frame", camera=self._camera)
                    self._taken = began
                    self._error = None
                except (PyruaError, EpisodeFinished, ValueError, OSError) as error:
                    self._error = str(error)
                time.sleep(RETRY if self._error else INTERVAL)
        finally:
            self._fetching.release()
