"""Starts a confined Python process, and sees to it that the process ends."""

import json
import os
import signal
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from pyrua._util.folder import Folder
from pyrua.api.sandbox import bubblewrap, landlock, seatbelt, seccomp
from pyrua.api.sandbox.policy import SCRATCH, environment, workspace_rules
from pyrua.errors import PyruaError, unknown

MECHANISMS = {"bubblewrap": bubblewrap.works, "landlock": landlock.works, "sandbox-exec": seatbelt.works}
MEMORY_MB = 4096
WARDEN = 'read _; kill -s KILL -- "-$0"'


def mechanism() -> str | None:
    """The first that works on this machine. PYRUA_CONFINE names the only one to try, or is `none`."""
    chosen = os.environ.get("PYRUA_CONFINE")
    if chosen and chosen not in (*MECHANISMS, "none"):
        raise unknown("PYRUA_CONFINE", chosen, [*MECHANISMS, "none"])
    return next((name for name in MECHANISMS if chosen in (None, "", name) and _works(name)), None)


def require_mechanism() -> str:
    if not (name := mechanism()):
        raise PyruaError(
            "this machine cannot confine an agent's code: that takes bubblewrap, Linux 6.2 with Landlock, or "
            "macOS. Install bubblewrap, or pass --unconfined to run the code with your own rights"
        )
    return name


@contextmanager
def confined(
    root: Path,
    module: str,
    arguments: Sequence[str] = (),
    *,
    readable: Sequence[Path] = (),
    forks: bool = False,
    memory_mb: int = MEMORY_MB,
    unconfined: bool = False,
    **streams: Any,
) -> Iterator["subprocess.Popen[bytes]"]:
    """Runs a module in a workspace, for the length of a `with` block. `streams` are Popen's.

    `readable` are files and folders outside the workspace that it may read. Without `forks` the process
    can start no other, so its memory limit is the whole limit.
    """
    root = root.resolve()
    command = [sys.executable, "-P", "-u", "-m"]
    with ExitStack() as stack:
        if not unconfined:
            name = require_mechanism()
            rules = workspace_rules(root, [path.resolve() for path in readable])
            with Folder(root) as folder:
                folder.names(SCRATCH)  # which makes it
            named = {str(path): rule for path, rule in rules.items()} if name == "landlock" else {}
            terms = {"mechanism": name, "rules": named, "memory": memory_mb * 2**20, "forks": forks}
            command += ["pyrua.api.sandbox", json.dumps(terms)]
            if name == "bubblewrap":
                stack.enter_context(bubblewrap.placeholders(root))
                command = bubblewrap.command(rules, root) + command
            elif name == "sandbox-exec":
                command = seatbelt.command(rules, forks) + command
        options = {"stdin": subprocess.DEVNULL, "env": environment(root, not unconfined), **streams}
        yield stack.enter_context(watched([*command, module, *arguments], cwd=root, **options))


@contextmanager
def watched(command: Sequence[str], **options: Any) -> Iterator["subprocess.Popen[bytes]"]:
    """A process in a group of its own. The group is killed after the block, or if this process dies first."""
    with subprocess.Popen(command, start_new_session=True, **options) as process:
        words = ["/bin/sh", "-c", WARDEN, str(process.pid)]
        quiet = subprocess.DEVNULL
        with subprocess.Popen(
            words, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, env={}, start_new_session=True
        ):
            yield process


def send(process: "subprocess.Popen[bytes]", number: signal.Signals) -> None:
    """Signals a watched process and all that it has started."""
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, number)


def death(status: int) -> str:
    """How a process ended. bubblewrap, like a shell, reports a signal as 128 plus its number."""
    number = -status if status < 0 else status - 128
    return f"died of {signal.Signals(number).name}" if 0 < number < 32 else f"exited with status {status}"


@cache
def _works(name: str) -> bool:
    filtered = sys.platform != "linux" or os.uname().machine in seccomp.MACHINES
    return filtered and MECHANISMS[name]()
