"""Runs a parser that a file could keep busy or crash in a child process, with limits of time and memory."""

import json
import resource
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import redirect_stdout, suppress
from pathlib import Path

from pyrua.body.urdf import MAX_BYTES, UrdfError

MAX_SECONDS = 20  # of processor time
MAX_WAIT = 120  # seconds on the clock, for a parser that is blocked
MAX_MEMORY = 1_500_000_000


class ParserFailed(UrdfError):
    """The child ended with an error, which is this one's message."""


def run_limited(parser: str, module: str, folder: Path, *arguments: object) -> str:
    """What a module that calls `serve` returns for these arguments. `parser` names it in errors."""
    command = [sys.executable, "-P", "-m", module, json.dumps(arguments, default=str)]
    try:
        done = subprocess.run(
            command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, timeout=MAX_WAIT
        )
    except subprocess.TimeoutExpired:
        raise UrdfError(f"{parser} did not finish within the limit of {MAX_WAIT} s") from None
    if done.returncode == -signal.SIGXCPU:
        raise UrdfError(f"{parser} did not finish within the limit of {MAX_SECONDS} s")
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        cause = cause or f"it crashed, or needed more than the limit of {MAX_MEMORY:,} bytes of memory"
        raise ParserFailed(f"{parser} failed: {cause[:500]}")
    if len(done.stdout) > MAX_BYTES:
        raise UrdfError(f"it expands to {len(done.stdout):,} bytes, and the limit is {MAX_BYTES:,}")
    return done.stdout.decode()


def serve(parse: Callable[..., str]) -> None:
    """The child's side of `run_limited`."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_CPU, (MAX_SECONDS, MAX_SECONDS + 5))
    with suppress(ValueError):  # macOS has no such limit
        resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, MAX_MEMORY))
    with redirect_stdout(sys.stderr):
        text = parse(*json.loads(sys.argv[1]))
    sys.stdout.buffer.write(text.encode())
