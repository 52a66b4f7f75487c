"""A viser server on loopback that answers only its own page, and only with the token.

Viser has no access control and no hook for one, so a check is put before its handler of requests.
"""

import secrets
from collections.abc import Callable
from http import HTTPStatus
from typing import Any
from unittest.mock import patch
from urllib.parse import parse_qs, urlsplit

import websockets.asyncio.server
from websockets.asyncio.server import ServerConnection
from websockets.http11 import Request, Response

from pyrua.errors import PyruaError

try:
    import viser
except ImportError:
    raise PyruaError("the 3-D view needs viser: install pyrua-sdk with its extra `view`") from None

HOST = "127.0.0.1"

Handler = Callable[[ServerConnection, Request], Response | None]


def start_server(port: int) -> tuple[viser.ViserServer, str]:
    """Returns the server and its address, which holds the token."""
    token = secrets.token_urlsafe(24)
    serve = websockets.asyncio.server.serve
    guarded = []

    def guarded_serve(*arguments: Any, process_request: Handler, **options: Any) -> Any:
        guarded.append(True)
        return serve(*arguments, process_request=_guard(process_request, token), **options)

    with patch.object(websockets.asyncio.server, "serve", guarded_serve):
        server = viser.ViserServer(HOST, port, label="pyrua", verbose=False)
    if not guarded:
        server.stop()
        raise PyruaError(f"viser {viser.__version__} cannot be closed to other sites; install viser 1.1")
    server.gui.configure_theme(dark_mode=True, show_share_button=False, show_logo=False)
    return server, f"http://{HOST}:{server.get_port()}/?token={token}"


def _guard(handler: Handler, token: str) -> Handler:
    """The page trades the token for a cookie. Pages on other ports send that too, but another origin."""

    def guarded(connection: ServerConnection, request: Request) -> Response | None:
        cookie = f"pyrua-view-{connection.local_address[1]}={token}"
        host = ",".join(request.headers.get_all("Host"))
        origins = request.headers.get_all("Origin")
        local = host.rpartition(":")[0] in (HOST, "localhost") and origins in ([], [f"http://{host}"])
        sent = [each.strip() for each in ";".join(request.headers.get_all("Cookie")).split(";")]
        given = parse_qs(urlsplit(request.path).query).get("token", [])
        if not (local and (_among(cookie, sent) or _among(token, given))):
            return connection.respond(HTTPStatus.FORBIDDEN, "Open the address that `pyrua view` printed.\n")
        response = handler(connection, request)
        if response:
            response.headers["Set-Cookie"] = f"{cookie}; HttpOnly; SameSite=Strict; Path=/"
            response.headers["X-Frame-Options"] = "DENY"
            response.headers["Referrer-Policy"] = "no-referrer"
        return response

    return guarded


def _among(secret: str, candidates: list[str]) -> bool:
    return any(secrets.compare_digest(secret.encode(), each.encode(errors="replace")) for each in candidates)
