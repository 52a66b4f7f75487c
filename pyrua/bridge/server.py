"""The WebSocket server that both protocols share."""

import logging
import re
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus

from websockets import ConnectionClosed, Request, Response
from websockets.sync.server import ServerConnection, serve

from pyrua.bridge.wire import MAX_BYTES
from pyrua.errors import PyruaError

LOOPBACK = "127.0.0.1"
LOCAL_ORIGIN = re.compile(r"https?://(localhost|127\.0\.0\.1)(:\d+)?")  # no web page may drive the robot

QUIET = logging.getLogger(
    "pyrua.bridge.websockets"
)  # scripts probe the port with bare TCP, which is no fault
QUIET.setLevel(logging.CRITICAL)


@contextmanager
def listening(
    conversation: Callable[[ServerConnection], None], host: str = LOOPBACK, port: int = 0
) -> Iterator[str]:
    """Serves for the length of a `with` block, and gives the URL. Port 0 is any that is free.

    Pings are answered while a conversation waits. None is sent: a busy client would not answer it.
    """
    connections: set[ServerConnection] = set()

    def converse(connection: ServerConnection) -> None:
        connections.add(connection)
        try:
            with suppress(ConnectionClosed):
                conversation(connection)
        except Exception:
            logging.getLogger(__name__).exception("a connection failed")
        finally:
            connections.discard(connection)

    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        raise PyruaError(f"cannot listen on {host}:{port}: {error}") from None
    name = f"[{host}]" if ":" in host else host
    with serve(
        converse,
        sock=listener,
        origins=[None, LOCAL_ORIGIN],
        process_request=_health,
        compression=None,
        ping_interval=None,
        max_size=MAX_BYTES,
        max_queue=4,
        close_timeout=2,
        logger=QUIET,
    ) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"ws://{name}:{listener.getsockname()[1]}"
        finally:
            for connection in list(connections):
                connection.close()


def _health(connection: ServerConnection, request: Request) -> Response | None:
    return connection.respond(HTTPStatus.OK, "OK\n") if request.path == "/healthz" else None
