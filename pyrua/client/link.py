"""The workspace's end of the file link. It opens no socket, so it works in every agent's sandbox."""

import json
import os
import select
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec

from pyrua import protocol
from pyrua.errors import NotRunning
from pyrua.protocol import Published, Request

UNCONFIRMED = "the robot was told to halt, but that is not confirmed: "
HOLD_EXPIRY = 3.0  # seconds within which the evaluator must begin to confirm a hold


def signal_hold(root: Path) -> None:
    """Tells the control process to halt. It needs no help from the evaluator, and no room on the disk."""
    _write_pipe(root, "stop", b"\n")


def _write_pipe(root: Path, pipe: str, message: bytes) -> None:
    try:
        descriptor = os.open(root / protocol.LINK / pipe, os.O_WRONLY | os.O_NONBLOCK)
    except OSError:
        raise NotRunning(f"no evaluator is running for {root}; start one there with `pyrua up`") from None
    with suppress(BlockingIOError, BrokenPipeError):
        os.write(descriptor, message)
    os.close(descriptor)


class Link:
    """One client of a workspace's evaluator. `sender` names it in the audit log.

    Calls block, and may come from several threads. If the process dies, any motion of its own stops.
    """

    def __init__(self, root: Path, sender: str) -> None:
        self.root = root
        self.sender = sender
        self._expiry = protocol.EXPIRY
        self._folder = root / protocol.LINK
        self._name = os.urandom(8).hex()
        self._wake()
        self.published = self.read_published()
        os.mkfifo(self._folder / "clients" / self._name)
        self._pipe = os.open(self._folder / "clients" / self._name, os.O_RDWR | os.O_NONBLOCK)
        self._closed = threading.Event()
        threading.Thread(target=self._send_heartbeats, daemon=True).start()

    def call(self, op: str, **arguments: Any) -> Any:
        """Sends a request, and returns its result or raises its error."""
        expires = time.time() + self._expiry
        request = Request(
            protocol.VERSION, self.published.session, self._name, self.sender, expires, op, arguments
        )
        # The standard encoder keeps NaN, so that it is the gate that names and refuses it.
        text = json.dumps(msgspec.to_builtins(request, enc_hook=plain))
        name = os.urandom(8).hex()
        draft = self._folder / "requests" / f".{name}"
        _write_pipe(self.root, "wake", b"")
        try:
            draft.write_text(text)
        except OSError:
            draft.unlink(missing_ok=True)
            raise
        draft.rename(draft.with_name(name))
        self._wake()
        return protocol.unpack_reply(self._await(name, expires))

    def stop(self) -> Any:
        """Halts the robot, whoever moves it, and returns the state once it is measured at rest."""
        with self.holding():
            return self.call("stop")

    @contextmanager
    def holding(self) -> Iterator[None]:
        """Halts the robot at once. If the evaluator fails within the block, the error says so."""
        signal_hold(self.root)
        self._expiry = HOLD_EXPIRY
        try:
            yield
        except (NotRunning, OSError) as error:
            cause = str(error).removeprefix(UNCONFIRMED)
            raise NotRunning(f"{UNCONFIRMED}{cause}") from None
        finally:
            self._expiry = protocol.EXPIRY

    def close(self) -> None:
        if not self._closed.is_set():
            self._closed.set()
            os.close(self._pipe)
            (self._folder / "clients" / self._name).unlink(missing_ok=True)

    def _await(self, name: str, expires: float) -> Any:
        reply = self._folder / "replies" / name
        while not reply.exists():
            if select.select([self._pipe], [], [], protocol.HEARTBEAT)[0]:
                with suppress(BlockingIOError):  # another thread may have taken the byte
                    os.read(self._pipe, 4096)
            elif not reply.exists():
                self._wake()
                if not (self._folder / "clients" / self._name).exists():
                    raise NotRunning(
                        "the evaluator was restarted, or has no room to reply; no request is repeated"
                    )
                if time.time() > expires and self._withdraw(name):
                    raise NotRunning("the evaluator does not answer; tell the operator")
        answer = msgspec.json.decode(reply.read_bytes())
        reply.unlink()
        return answer

    def _withdraw(self, name: str) -> bool:
        """Removes a request. Returns False if the evaluator has taken it up."""
        try:
            (self._folder / "requests" / name).unlink()
        except FileNotFoundError:
            return False
        return True

    def _wake(self) -> None:
        _write_pipe(self.root, "wake", f"{self._name}\n".encode())

    def _send_heartbeats(self) -> None:
        with suppress(NotRunning):
            while not self._closed.wait(protocol.HEARTBEAT):
                self._wake()

    def read_published(self) -> Published:
        published = msgspec.json.decode((self._folder / "evaluator.json").read_bytes())
        if published["version"] != protocol.VERSION:
            raise NotRunning("the evaluator is of another pyrua version; run `pyrua down`, then `pyrua up`")
        return msgspec.convert(published, Published)


def plain(value: Any) -> Any:
    """Converts a NumPy value or a path to JSON values."""
    if isinstance(value, Path):
        return str(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise ValueError(f"expected numbers, text, lists or results, not {type(value).__name__}")
