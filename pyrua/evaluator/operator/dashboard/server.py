"""Serves the dashboard on loopback. Every request needs the token, our Host, and no other Origin."""

import hmac
import secrets
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs

import msgspec

from pyrua.errors import EpisodeFinished, NotRunning, PyruaError
from pyrua.evaluator.launch import operate, stop_failure
from pyrua.evaluator.operator.dashboard.view import DashboardView

ACTIONS = ("stop", "arm", "disarm", "recover", "speed", "reset", "verdict", "reply")
MAX_BODY = 2**16
POLICY = "default-src 'none'; frame-ancestors 'none'; form-action 'none'"
SCRIPTS = ("common", "consent", "panels", "page")  # joined in this order into one module
STATIC = Path(__file__).parent / "static"


class Dashboard(ThreadingHTTPServer):
    """With port 0 it takes a free one. `url` has the token, which is new with every start."""

    request_queue_size = 64

    def __init__(self, view: DashboardView, port: int = 0) -> None:
        try:
            super().__init__(("127.0.0.1", port), _Handler)
        except OSError as error:
            raise PyruaError(f"cannot listen on port {port}: {error.strerror}; give another --port") from None
        self.root = view.root
        self.view = view
        self.token = secrets.token_urlsafe(32)
        self.hosts = [f"{name}:{self.server_port}" for name in ("127.0.0.1", "localhost")]
        self.url = f"http://{self.hosts[0]}/?token={self.token}"

    def act(self, action: str, arguments: dict[str, Any]) -> Any:
        answer = operate(self.root, action, **arguments)
        return answer | {"failure": stop_failure(answer)} if action in ("stop", "disarm") else answer


class _Handler(BaseHTTPRequestHandler):
    server: Dashboard
    timeout = 10
    server_version = "pyrua"
    sys_version = ""

    def do_GET(self) -> None:
        path, _, query = self.path.partition("?")
        if not self._admitted(parse_qs(query).get("token", [""])[0] if path == "/" else ""):
            return
        if path == "/":
            self._page()
        elif path == "/state":
            self._answer(self.server.view.state)
        elif path == "/frames":
            self._answer(self.server.view.frames)
        elif path == "/drawing":
            self._answer(lambda: operate(self.server.root, "drawing", move=int(query)))
        else:
            self._error(HTTPStatus.NOT_FOUND, "there is no such page")

    def do_POST(self) -> None:
        if not self._admitted():
            return
        length = self.headers.get("Content-Length", "0")
        if (action := self.path[1:]) not in ACTIONS:
            self._error(HTTPStatus.NOT_FOUND, f"the actions are: {', '.join(ACTIONS)}")
        elif not (length.isdecimal() and len(length) < 9 and int(length) <= MAX_BODY):
            self._error(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"a request may have {MAX_BODY} bytes")
        else:
            body = self.rfile.read(int(length)) or b"{}"
            self._answer(lambda: self.server.act(action, msgspec.json.decode(body, type=dict[str, Any])))

    def log_message(self, format: str, *args: Any) -> None:
        """A request's line may hold the token."""

    def _admitted(self, token: str = "") -> bool:
        host = self.headers.get("Host")
        origin = self.headers.get("Origin")
        token = token or self.headers.get("Authorization", "").removeprefix("Bearer ")
        if host not in self.server.hosts or origin not in (None, f"http://{host}"):
            self._error(HTTPStatus.FORBIDDEN, "the request is from another site, or for another host")
        elif not hmac.compare_digest(token.encode(), self.server.token.encode()):
            self._error(
                HTTPStatus.UNAUTHORIZED, "open the address that `pyrua dashboard` printed, with its token"
            )
        else:
            return True
        return False

    def _page(self) -> None:
        nonce = secrets.token_urlsafe(16)
        page = (STATIC / "page.html").read_text("utf-8")
        style = (STATIC / "page.css").read_text("utf-8")
        script = "\n".join((STATIC / f"{name}.js").read_text("utf-8") for name in SCRIPTS)
        page = page.replace("<style>", f'<style nonce="{nonce}">{style}')
        page = page.replace("<script>", f'<script type="module" nonce="{nonce}">{script}')
        allowed = (
            f"; script-src 'nonce-{nonce}'; style-src 'nonce-{nonce}'; img-src data:; connect-src 'self'"
        )
        self._send(HTTPStatus.OK, "text/html; charset=utf-8", page.encode(), allowed)

    def _answer(self, work: Callable[[], Any]) -> None:
        try:
            result = work()
        except (NotRunning, OSError) as error:
            self._error(HTTPStatus.SERVICE_UNAVAILABLE, str(error))
        except (PyruaError, EpisodeFinished) as error:
            self._error(HTTPStatus.CONFLICT, str(error))
        except (ValueError, TypeError, RecursionError) as error:
            self._error(HTTPStatus.BAD_REQUEST, str(error))
        else:
            self._send(HTTPStatus.OK, "application/json", msgspec.json.encode(result))

    def _error(self, status: HTTPStatus, message: str) -> None:
        self._send(status, "application/json", msgspec.json.encode({"error": message}))

    def _send(self, status: HTTPStatus, kind: str, content: bytes, allowed: str = "") -> None:
        headers = {
            "Content-Type": kind,
            "Content-Length": str(len(content)),
            "Content-Security-Policy": POLICY + allowed,
            "Cache-Control": "no-store",
            "Referrer-Policy": "same-origin",
            "X-Content-Type-Options": "nosniff",
        }
        with suppress(OSError):  # the page has given up on it
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)
