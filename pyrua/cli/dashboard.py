"""`pyrua dashboard`: the operator's page in a browser."""

from typing import Annotated

import typer

from pyrua.cli.options import HERE, Dir, Json, workspace
from pyrua.cli.output import report

PATIENCE = 60.0  # seconds that a request waits for an evaluator that hangs


def dashboard(
    folder: Dir = HERE,
    port: Annotated[int, typer.Option(min=0, max=65535, help="On 127.0.0.1. Default: a free one.")] = 0,
    json: Json = False,
) -> None:
    """Watch the robot, answer the agent and stop it, in a browser."""
    import socket
    from contextlib import suppress
    from functools import partial

    from pyrua.client.manifest import read_manifest
    from pyrua.evaluator.operator.dashboard.server import Dashboard
    from pyrua.evaluator.operator.dashboard.view import DashboardView
    from pyrua.training.progress import agent_budgets

    read_manifest(root := workspace(folder))
    view = DashboardView(root, partial(agent_budgets, root))
    socket.setdefaulttimeout(PATIENCE)
    with Dashboard(view, port) as server, suppress(KeyboardInterrupt):
        text = f"Open {server.url}\nWhoever has this address can move the robot. Ctrl-C ends the dashboard."
        report({"url": server.url, "port": server.server_port, "token": server.token}, text, json)
        server.serve_forever()
