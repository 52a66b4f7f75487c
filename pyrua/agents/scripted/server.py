"""Serves a script in whichever wire format a request's path asks for."""

import json
import re
import threading
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from pyrua.agents.scripted import wire
from pyrua.agents.scripted.steps import Call, Fail, Say, Seen, Shell, Step

# Each agent's shell tool, and its argument for the command.
SHELLS = {
    "Bash": "command",
    "exec_command": "cmd",
    "run_shell_command": "command",
    "bash": "command",
    "shell": "command",
}
PATIENCE: dict[str, dict[str, Any]] = {"exec_command": {"yield_time_ms": 30_000, "login": False}}
STILL_RUNNING = re.compile(r"^Process running with session ID (\d+)", re.MULTILINE)  # a slow command in Codex
Reply = tuple[int, str, bytes]


class ScriptedModel:
    """`requests` are the bodies of those that offered tools. Others, as for a title, take no step."""

    def __init__(self, script: Iterable[Step]) -> None:
        self.url = ""
        self.requests = list[dict[str, Any]]()
        self._steps = iter(script)
        self._lock = threading.Lock()
        self._so_far = ""
        self._failure: BaseException | None = None

    def answer(self, path: str, request: dict[str, Any]) -> Reply:
        dialect = next((each for ending, each in wire.DIALECTS.items() if ending in path), None)
        if dialect is None or "count_tokens" in path:
            return _error(404, "The scripted model has no such route.")
        with self._lock:
            try:
                step = self._next(request) if request.get("tools") else Say("OK")
            except BaseException as error:  # a script's assertion is raised again in the test
                self._failure = self._failure or error
                step = Fail(400, "The script failed.")
            if isinstance(step, Fail):
                return _error(step.status, step.message)
            streamed = bool(request.get("stream")) or "alt=sse" in path
            whole, events = dialect(step, f"{len(self.requests):06d}")
        if not streamed:
            return 200, "application/json", json.dumps(whole).encode()
        return 200, "text/event-stream", wire.stream(events, done="chat/completions" in path)

    def _next(self, request: dict[str, Any]) -> Call | Say | Fail:
        self.requests.append(request)
        seen: Seen | None = wire.seen(request) if len(self.requests) > 1 else None
        if seen and (running := STILL_RUNNING.search(seen.text)):
            self._so_far += seen.text + "\n"
            return Call("write_stdin", {"session_id": int(running[1]), "chars": "", "yield_time_ms": 300_000})
        seen = seen and Seen(self._so_far + seen.text, seen.images)
        self._so_far = ""
        try:
            step = self._steps.send(seen) if isinstance(self._steps, Generator) else next(self._steps)
        except StopIteration:
            return Say("Done.")
        offered = wire.tool_names(request["tools"])
        if isinstance(step, Shell):
            name = next((name for name in SHELLS if name in offered), None)
            if name is None:
                raise ValueError(f"the agent offers no shell, only: {', '.join(offered)}")
            return Call(name, {SHELLS[name]: step.command, **PATIENCE.get(name, {})})
        if isinstance(step, Call):
            ours = [
                name
                for name in offered
                if "pyrua" in name and name.endswith((f"_{step.name}", f".{step.name}"))
            ]
            return Call(min(ours, key=len, default=step.name), step.arguments)
        return step


@contextmanager
def scripted_model(script: Iterable[Step]) -> Iterator[ScriptedModel]:
    """Serves for the length of a `with` block. A generator is sent a `Seen` after each step."""
    model = ScriptedModel(script)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            self._send(*model.answer(self.path, request))

        def do_GET(self) -> None:
            self._send(*model.answer("", {}))

        def log_message(self, *_: Any) -> None:
            pass

        def _send(self, status: int, kind: str, body: bytes) -> None:
            with suppress(ConnectionError):
                self.send_response(status)
                for name, value in {
                    "Content-Type": kind,
                    "Content-Length": len(body),
                    "Retry-After": 0,
                }.items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(body)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        model.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield model
        finally:
            server.shutdown()
    if model._failure:
        raise model._failure


def _error(status: int, message: str) -> Reply:
    error = {"type": "rate_limit_error" if status == 429 else "api_error", "code": status, "message": message}
    return status, "application/json", json.dumps({"type": "error", "error": error}).encode()
