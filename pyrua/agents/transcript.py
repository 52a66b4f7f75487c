"""An agent's folder in a run. Whatever goes there, or to the screen, passes through `redact`.

prompt.md          what the agent was told
transcript.jsonl   its words, calls and results, and its runtime's own events
result.json        the settings, calls and tokens so far, and at the end the verdict
"""

import json
import os
import re
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec

from pyrua.api.sandbox.policy import SECRET

FORMAT = 1
SHORTEST_SECRET = 8
PASSWORD_IN_URL = re.compile(r"(?<=://)[^/@\s\"\\]{1,256}@")
ENCODED_PICTURE = re.compile(r"[A-Za-z0-9+/]{2000,}=*")


class Transcript:
    def __init__(self, folder: Path, on_event: Callable[[str, str], None] | None = None) -> None:
        self.folder = folder
        self._on_event = on_event
        self._lock = threading.Lock()
        secrets = {
            text for name, text in os.environ.items() if SECRET.search(name) and len(text) >= SHORTEST_SECRET
        }
        self._secrets = sorted(secrets | {json.dumps(text)[1:-1] for text in secrets}, key=len, reverse=True)
        folder.mkdir(parents=True, exist_ok=True)

    def redact(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "[secret]")
        return PASSWORD_IN_URL.sub("[secret]@", text)

    def add(self, kind: str, text: str, **details: Any) -> None:
        """Pictures are left out: the run's frames/ has those that the cameras took."""
        line = json.dumps({"time": round(time.time(), 3), "kind": kind, "text": text, **details})
        with self._lock, (self.folder / "transcript.jsonl").open("a") as log:
            log.write(ENCODED_PICTURE.sub(lambda found: f"{found[0][:8]}[picture]", self.redact(line)) + "\n")
        if self._on_event and kind != "raw":
            self._on_event(kind, self.redact(text))

    def write_prompt(self, text: str) -> None:
        (self.folder / "prompt.md").write_text(self.redact(text), "utf-8")

    def write_result(self, result: dict[str, Any]) -> None:
        text = json.dumps({"format": FORMAT, **msgspec.to_builtins(result)}, indent=2)
        with self._lock:
            (draft := self.folder / "result.draft").write_text(self.redact(text))
            draft.replace(self.folder / "result.json")
