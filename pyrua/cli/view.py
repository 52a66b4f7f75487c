"""`pyrua view`: the robot and what it believes, in 3-D in a browser."""

from typing import Annotated

import typer

from pyrua.cli.options import HERE, Json
from pyrua.cli.output import report
from pyrua.cli.records import Run, find_run

PERIOD = 0.05  # seconds between updates


def view(
    run: Run = HERE,
    port: Annotated[int, typer.Option(min=0, max=65535, help="On 127.0.0.1. Default: a free one.")] = 0,
    json: Json = False,
) -> None:
    """Show the running robot, or a recorded run, in 3-D."""
    import io
    import sys
    import time
    from contextlib import ExitStack, redirect_stdout, suppress

    from pyrua.client.manifest import enclosing_workspace
    from pyrua.episodes.view.server import start_server
    from pyrua.episodes.view.viewers import LiveViewer, RecordedViewer
    from pyrua.evaluator import sockets
    from pyrua.evaluator.operator.view_address import announced

    folder = find_run(run)
    root = enclosing_workspace(run) if run.is_dir() and not (run / "run.json").exists() else None
    with redirect_stdout(io.StringIO()):  # viser prints an address that lacks the token
        server, url = start_server(port)
    with ExitStack() as stack, suppress(KeyboardInterrupt):
        viewer: LiveViewer | RecordedViewer
        if root and sockets.is_locked(sockets.locate(root)):
            viewer = LiveViewer(server, root)
            stack.enter_context(announced(root, url))
        else:
            viewer = RecordedViewer(server, folder)
        viewer.update()
        live = isinstance(viewer, LiveViewer)
        text = f"Open {url}\nIt can show the true objects, so keep it from the agent. Ctrl-C ends the view."
        report({"url": url, "port": server.get_port(), "live": live, "run_dir": folder}, text, json)
        sys.stdout = sys.stderr  # viser prints as it ends
        while True:
            time.sleep(PERIOD)
            if server.get_clients():
                viewer.update()
