"""Tool specifications and results, which cross from a confined process to its host."""

import threading
from collections.abc import Callable
from typing import Any, Literal, Protocol

from attrs import field, frozen

MAX_OUTPUT = 12_000  # bytes of printed output that a model is shown
MAX_PICTURES = 8


@frozen
class ToolSpec:
    """A tool as a model sees it."""

    name: str
    description: str
    schema: dict[str, Any]
    read_only: bool = False


@frozen
class Picture:
    media_type: Literal["image/jpeg", "image/png"]
    content: bytes


@frozen
class Answer:
    text: str
    pictures: tuple[Picture, ...] = ()
    failed: bool = False


@frozen
class CallMonitor:
    """Setting `cancel` ends a call and its motion. `on_progress` gets its seconds and last printed line."""

    cancel: threading.Event = field(factory=threading.Event)
    on_progress: Callable[[float, str], None] = lambda seconds, line: None


class Face(Protocol):
    """Tools for a model. Calls may come from several threads, and a failure is an answer."""

    def offers(self) -> list[ToolSpec]: ...

    def call(self, name: str, arguments: dict[str, Any], watch: CallMonitor) -> Answer: ...

    def close(self) -> None: ...


class Output:
    """Keeps the start and the end of however much is printed."""

    def __init__(self, limit: int = MAX_OUTPUT) -> None:
        self._kept = b""
        self._half = limit // 2
        self._cut = 0

    def add(self, chunk: bytes) -> None:
        self._kept += chunk
        if (excess := len(self._kept) - 2 * self._half) > 0:
            self._kept = self._kept[: self._half] + self._kept[-self._half :]
            self._cut = self._cut + excess

    @property
    def last_line(self) -> str:
        return self._kept[-200:].decode(errors="replace").rstrip().rpartition("\n")[2]

    def __str__(self) -> str:
        gap = f"\n[... {self._cut:,} bytes left out ...]\n".encode() if self._cut else b""
        return (self._kept[: self._half] + gap + self._kept[self._half :]).decode(errors="replace").rstrip()


def described(description: str, required: tuple[str, ...] = (), **texts: str) -> tuple[str, dict[str, Any]]:
    """The description and the schema of a tool whose arguments are all text."""
    properties = {name: {"type": "string", "description": text} for name, text in texts.items()}
    return description, {"type": "object", "properties": properties, "required": list(required)}


def argument_error(offer: ToolSpec, arguments: dict[str, Any]) -> Answer | None:
    """The failure for arguments that do not fit a `described` tool."""
    names = offer.schema["properties"]
    required = offer.schema["required"]
    if {*required} <= arguments.keys() <= names.keys() and all(
        isinstance(v, str) for v in arguments.values()
    ):
        return None
    given = ", ".join(f"{name} ({type(value).__name__})" for name, value in arguments.items())
    return Answer(f"{offer.name} takes {', '.join(names)}, as text; it got {given or 'nothing'}", failed=True)
