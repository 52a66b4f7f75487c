"""The workspace's end of the file link. It opens no socket, so it works in every agent's sandbox."""

import json
import os
import select
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from pyrua import protocol
from pyrua.errors import NotRunning
from pyrua.protocol import Published, Request


class Link:
    """One client of a workspace's evaluator. `sender` names it in the audit log.

    Calls block, and may come from several threads. If the process dies, any motion of its own stops.
    """

    def __init__(self, root: Path, sender: str) -> None:
        self.root, self.sender = root, sender
        self._folder = root / protocol.LINK
        self._name = os.urandom(8).hex()
        self._signal("wake")
        self.published = self.read_published()
        os.mkfifo(self._folder / "clients" / self._name)
        self._pipe = os.open(self._folder / "clients" / self._name, os.O_RDWR | os.O_NONBLOCK)
        self._closed = threading.Event()
        threading.Thread(target=self._beat, daemon=True).start()

    def call(self, op: str, **arguments: Any) -> Any:
        """Sends a request, and returns its result or raises its error."""
        expires = time.time() + protocol.EXPIRY
        request = Request(
            protocol.VERSION, self.published.session, self._name, self.sender, expires, op, arguments
        )
        # The standard encoder keeps NaN, so that it is the gate that names and refuses it.
        text = json.dumps(msgspec.to_builtins(request, enc_hook=plain))
        name = os.urandom(8).hex()
        draft = self._folder / "requests" / f".{name}"
        self._signal("wake", b"")
        draft.write_text(text)
        draft.rename(draft.with_name(name))
        self._signal("wake")
        return protocol.unpack_reply(self._await(self._folder / "replies" / name))

    def stop(self) -> Any:
        """Halts the robot, whoever moves it, and returns the state once it is measured at rest."""
        self._signal("stop")
        return self.call("stop")

    def close(self) -> None:
        if not self._closed.is_set():
            self._closed.set()
            os.close(self._pipe)
            (self._folder / "clients" / self._name).unlink(missing_ok=True)

    def _await(self, reply: Path) -> Any:
        while not reply.exists():
            if select.select([self._pipe], [], [], protocol.HEARTBEAT)[0]:
                with suppress(BlockingIOError):  # another thread may have taken the byte
                    os.read(self._pipe, 4096)
            elif not reply.exists():
                self._signal("wake")
                if not (self._folder / "clients" / self._name).exists():
                    raise NotRunning(
                        "the evaluator was restarted, or has no room to reply; no request is repeated"
                    )
        answer = msgspec.json.decode(reply.read_bytes())
        reply.unlink()
        return answer

    def _signal(self, pipe: str, message: bytes | None = None) -> None:
        try:
            descriptor = os.open(self._folder / pipe, os.O_WRONLY | os.O_NONBLOCK)
        except OSError:
            raise NotRunning(
                f"no evaluator is running for {self.root}; start one there with `pyrua up`"
            ) from None
        with suppress(BlockingIOError, BrokenPipeError):
            os.write(descriptor, f"{self._name}\n".encode() if message is None else message)
        os.close(descriptor)

    def _beat(self) -> None:
        with suppress(NotRunning):
            while not self._closed.wait(protocol.HEARTBEAT):
                self._signal("wake")

    def read_published(self) -> Published:
        published = msgspec.json.decode((self._folder / "evaluator.json").read_bytes())
        if published["version"] != protocol.VERSION:
            raise NotRunning("the evaluator is of another pyrua version; run `pyrua down`, then `pyrua up`")
        return msgspec.convert(published, Published)


def plain(value: Any) -> Any:
    """What JSON can hold of a NumPy value or a path."""
    if isinstance(value, Path):
        return str(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise ValueError(f"expected numbers, text, lists or results, not {type(value).__name__}")
