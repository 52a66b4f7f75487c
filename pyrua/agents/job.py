"""An agent's settings, budgets and job. A plugin's runtime needs only this module."""

import threading
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from attrs import define, field, frozen

from pyrua.agents.transcript import Transcript
from pyrua.errors import unknown

FACES = ("workspace", "cells", "mcp")
BUILT_IN = ("claude", "codex", "gemini", "opencode", "openai", "anthropic")


@frozen
class Agent:
    """`face` defaults to the runtime's first. `options` are the runtime's own."""

    name: str
    face: str | None = None
    model: str | None = None
    base_url: str | None = None
    primitives: str = "all"
    images: str = "on-demand"
    unconfined: bool = False
    options: dict[str, Any] = field(factory=dict)

    def check(self) -> None:
        """Raises what would keep this agent from playing, before anything is started."""
        from pyrua.api.faces import check_choices
        from pyrua.api.sandbox.process import require_mechanism

        found = runtime(self.name)
        if self.face is not None and self.face not in found.faces:
            raise unknown("face", self.face, found.faces)
        check_choices(self.primitives, self.images)
        face = self.face or found.faces[0]
        if face == "workspace" and self.primitives != "all":
            raise ValueError("a workspace has every tool; --primitives is for the faces cells and mcp")
        if self.base_url and urlsplit(self.base_url).scheme not in ("http", "https"):
            raise ValueError("the base URL must start with http:// or https://")
        if not self.unconfined and (face != "workspace" or not found.sandboxed):
            require_mechanism()
        found.check(self)


@frozen
class Budgets:
    """Wall time, model calls, tokens in and out (cached ones too), and the robot's control periods."""

    seconds: float = 4 * 3600.0
    calls: int = 4000
    tokens: int | None = None
    steps: int | None = None


@define
class Usage:
    """`input_tokens` includes `cached_tokens`."""

    calls: int = 0
    tool_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens


@define
class Job:
    """One runtime's work. It returns when its agent is done, or soon after `stop` is set.

    `system` is the same for every task, so that a provider can cache it, and `task` follows it. `over` says
    whether nothing is left to do, and `insist` whether an agent that stops before then should be urged on.
    """

    root: Path
    agent: Agent
    budgets: Budgets
    system: str
    task: str
    transcript: Transcript
    over: Callable[[], bool]
    insist: bool
    on_usage: Callable[[], None]
    stop: threading.Event = field(factory=threading.Event)
    usage: Usage = field(factory=Usage)
    spent: str | None = None

    def record(self, kind: str, text: str = "", **details: Any) -> None:
        """Adds to the transcript. `kind` is text, call, result, note, or raw for a runtime's own event."""
        self.usage.tool_calls += kind == "call"
        self.transcript.add(kind, text, **details)

    def count(self, calls: int = 1, input: int = 0, output: int = 0, cached: int = 0) -> None:
        """Counts model calls and their tokens, and stops the job once that passes a budget."""
        usage = self.usage
        usage.calls += calls
        usage.input_tokens += input
        usage.output_tokens += output
        usage.cached_tokens += cached
        self.on_usage()
        if usage.calls > self.budgets.calls:
            self.spend("calls")
        elif self.budgets.tokens is not None and usage.tokens > self.budgets.tokens:
            self.spend("tokens")

    def spend(self, budget: str) -> None:
        if not self.stop.is_set():
            self.spent = budget
            self.stop.set()

    def mcp_command(self) -> list[str]:
        """The MCP server for the face cells or mcp."""
        from pyrua.api.mcp.config import mcp_command

        agent = self.agent
        flags = ["--cells"] * (agent.face == "cells") + ["--unconfined"] * agent.unconfined
        return mcp_command(str(self.root), "--primitives", agent.primitives, "--images", agent.images, *flags)


@frozen
class Runtime:
    """What the hook `pyrua_agents` gives. A `sandboxed` one confines its own shell in a workspace."""

    run: Callable[[Job], None]
    faces: tuple[str, ...] = FACES
    check: Callable[[Agent], None] = lambda agent: None
    sandboxed: bool = True


def runtime(name: str) -> Runtime:
    """The runtime of that name: a plugin's, or else the built-in one."""
    from pyrua.registry import registry

    added = registry().gather("pyrua_agents")
    if name not in (*added, *BUILT_IN):
        raise unknown("agent", name, dict.fromkeys([*BUILT_IN, *added]))
    found = added[name] if name in added else import_module(f"pyrua.agents.{name}").RUNTIME
    if not isinstance(found, Runtime):
        raise ValueError(f"the plugin that adds the agent {name!r} must give a pyrua.agents.job.Runtime")
    return found
