"""A tool as a command."""

import json
import os
import signal
import sys
from contextlib import closing, redirect_stdout, suppress
from pathlib import Path
from typing import Any

from pyrua._util.signatures import validate
from pyrua.client.flags import described, parse, usage
from pyrua.client.link import signal_hold
from pyrua.client.session import Session
from pyrua.client.toolbox import Tool, Toolbox, explain
from pyrua.errors import EpisodeFinished, NotRunning, PyruaError, exit_status


def main(file: str, words: list[str]) -> int:
    """Prints the result as one JSON object, and returns the exit status. A tool's prints go to stderr."""
    path = Path(file).absolute()
    root = path.parent.resolve().parent
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if path.stem == "hold" and not words:  # before the tools are imported, which may be slow or fail
        with suppress(NotRunning):
            signal_hold(root)
    status = 1
    try:
        with redirect_stdout(sys.stderr):
            answer = _answer(Toolbox(root), path.stem, words)
        status = 0
    except (PyruaError, ValueError, EpisodeFinished) as error:
        answer = {"error": str(error)}
        status = exit_status(error)
    except KeyboardInterrupt:
        answer = {"error": "interrupted; any motion that it began was told to stop"}
    except Exception as error:
        answer = {"error": explain(error, root)}
    try:
        print(answer if isinstance(answer, str) else json.dumps(answer, ensure_ascii=False), flush=True)
    except BrokenPipeError:  # Python would flush again at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return status


def _answer(toolbox: Toolbox, name: str, words: list[str]) -> Any:
    tool = toolbox.tool(name)
    if "--help" in words or words == ["-h"]:
        return _help(tool)
    if "--schema" in words:
        return tool.schema
    if "--describe" in words and hasattr(tool.module, "describe"):
        return tool.module.describe(toolbox.root)
    arguments = parse(tool, words)
    validate(tool.function, 1, arguments)
    with closing(Session(toolbox.root, f"script:{name}", refresh=True, toolbox=toolbox)) as session:
        return session.answer(name, arguments)


def _help(tool: Tool) -> str:
    flags = "".join(f"\n  {line}" for line in described(tool))
    return f"usage: {usage(tool)}\n\n{tool.summary}{flags}\n\n{tool.overview}"
