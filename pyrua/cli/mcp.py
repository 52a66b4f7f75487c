"""`pyrua mcp`: a workspace's tools, or cells, for any MCP client."""

from typing import Annotated

import typer

from pyrua.cli.options import HERE, Dir, workspace
from pyrua.cli.prompt import Primitives, Unconfined

Images = Annotated[str, typer.Option(help="For cells: on-demand, or on-motion (after each that moves).")]


def mcp(
    folder: Dir = HERE,
    prefix: Annotated[str, typer.Option(help="Put before the tools' names, as in arm_observe.")] = "",
    cells: Annotated[bool, typer.Option("--cells", help="Offer only `python` and `finish`.")] = False,
    primitives: Primitives = "all",
    images: Images = "on-demand",
    timeout: Annotated[float, typer.Option(min=0, help="Seconds that a call may take.")] = 600.0,
    memory_mb: Annotated[int, typer.Option(min=1024, help="Address space of the agent's code.")] = 4096,
    unconfined: Unconfined = False,
) -> None:
    """Serve MCP on stdin and stdout."""
    import re
    from contextlib import closing

    import anyio

    from pyrua.api.cells.worker import WorkerLimits
    from pyrua.api.faces import CellsFace, ToolsFace
    from pyrua.api.mcp.server import McpServer
    from pyrua.api.prompt.primitives import TEXTS
    from pyrua.api.sandbox.process import require_mechanism
    from pyrua.client.manifest import read_manifest

    if not re.fullmatch(r"[\w-]{0,24}", prefix, re.ASCII):
        raise ValueError(f"prefix {prefix!r} must be at most 24 letters, digits, _ or -")
    if prefix and cells:
        raise ValueError("--prefix is for the tools, which --cells does not offer")
    read_manifest(root := workspace(folder))
    if not unconfined:
        require_mechanism()
    limits = WorkerLimits(timeout, memory_mb, unconfined)
    face = (
        CellsFace(root, limits, primitives, images) if cells else ToolsFace(root, limits, primitives, prefix)
    )
    with closing(face):
        anyio.run(McpServer(root, face, "" if cells else (TEXTS / "mcp.md").read_text("utf-8")).serve)
