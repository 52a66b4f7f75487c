"""Starts a workspace's evaluator, and speaks to it as the operator."""

import fcntl
import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec

from pyrua import protocol
from pyrua._util.folder import Folder
from pyrua._util.paths import home
from pyrua._util.startup import NUMERIC_ENVIRONMENT
from pyrua.errors import NotRunning, PyruaError
from pyrua.evaluator import sockets
from pyrua.evaluator.settings import Settings, state_dir

ALREADY_RUNNING = "an evaluator is already running for {root}; `pyrua down` ends it"
LAST_RUN = "last-run"  # a file in the state folder, with the path of the newest run folder
STOP_TIMEOUT = 10.0  # seconds for the control process to confirm a stop
DOWN_TIMEOUT = 90.0


def up(settings: Settings, attached: bool = False) -> dict[str, Any]:
    """Starts an evaluator, and returns its status once ready. An `attached` one ends with this process."""
    root = Path(settings.root)
    folder = state_dir(root)
    if home().is_relative_to(root.resolve()):
        raise PyruaError(f"the agent could edit PYRUA_HOME at {home()}; keep it outside the workspace")
    if sockets.locate(root) != folder:
        raise PyruaError(ALREADY_RUNNING.format(root=root))
    folder.mkdir(parents=True, exist_ok=True)
    folder.chmod(0o700)
    # -P and the folder keep a workspace off its import path.
    environment = {**NUMERIC_ENVIRONMENT, **os.environ, "PYRUA_HOME": str(folder.parents[1])}
    paths = environment.pop("PYTHONPATH", "").split(os.pathsep)
    outside = [str(p) for path in paths if not (p := Path(path).resolve()).is_relative_to(settings.root)]
    if outside and any(paths):
        environment["PYTHONPATH"] = os.pathsep.join(outside)
    command = [sys.executable, "-P", "-m", "pyrua.evaluator"]
    with (folder / "log").open("ab") as log:
        pipe = subprocess.PIPE
        process = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=log, cwd=folder, env=environment, start_new_session=True
        )
    assert process.stdin and process.stdout
    process.stdin.write(msgspec.json.encode([settings, attached]) + b"\n")
    process.stdin.flush()
    threading.Thread(target=_reap, args=(process,), daemon=True).start()
    with process.stdout:
        answer = process.stdout.readline()
    if not answer:
        raise PyruaError(f"the evaluator crashed while starting; see {folder / 'log'}")
    reply = msgspec.json.decode(answer)
    if "error" in reply:
        process.wait()  # so that the next attempt finds the lock free
    return dict(protocol.unpack_reply(reply))


def operate(root: Path, op: str, **arguments: Any) -> Any:
    """Sends "stop", or one of `OperatorServer.OPERATIONS`, and returns its result."""
    if op == "stop":
        return stop(root)
    if op == "arm":
        arguments["asked_at"] = time.monotonic()
    return _send(root, op, arguments)


def stop(root: Path) -> dict[str, Any]:
    """The operator's stop: halts and disarms the robot. It needs neither the evaluator nor room on a disk.

    In the result, `stopped` is true only if the robot was measured at rest.
    """
    folder = sockets.locate(root)
    if folder != state_dir(root):  # found through /tmp, where some agents' sandboxes can write
        _signal_hold(root, b"\n")
    try:
        answer = sockets.exchange(folder / "stop", b"", STOP_TIMEOUT)
    except (TimeoutError, BlockingIOError):
        raise PyruaError("the control process does not answer") from None
    except OSError:
        answer = b""
    if answer:
        return dict(protocol.unpack_reply(msgspec.json.decode(answer)))
    if _signal_hold(root, b"\n"):
        raise PyruaError(f"the robot was told to halt, but is not disarmed: {_out_of_reach()}")
    raise _not_running(root)


def stop_failure(report: dict[str, Any]) -> str | None:
    """Why the result of a stop does not confirm it, or None if it does."""
    if report["stopped"]:
        return None
    if report["top_speed"] is None:
        return f"the robot cannot be measured ({report['fault']})"
    return f"a joint still moves, at {report['top_speed']:.3g}"


def down(root: Path) -> dict[str, Any]:
    """Stops the robot and shuts its evaluator down. Returns when another can start.

    In the result, `unrecorded` has the ends of episodes for which the disk had no room, and `unparked` says
    why a robot that can park did not.
    """
    folder = sockets.locate(root)
    try:
        answer = dict(_send(root, "down", {}, DOWN_TIMEOUT))
    except TimeoutError:
        raise PyruaError("the evaluator does not answer; `pyrua stop` works without it") from None
    except NotRunning:
        if not sockets.is_locked(folder) and _signal_hold(root, b""):
            _signal_hold(root, b"\n")
            raise PyruaError(f"the robot was told to halt, but is not shut down: {_out_of_reach()}") from None
        raise
    with (folder / "lock").open("rb") as lock:
        fcntl.flock(lock, fcntl.LOCK_SH)
    return answer | _parking_notice(Path(answer["run_dir"]))


def last_run(root: Path) -> Path:
    """The run folder of the workspace's running evaluator, or else of its last one."""
    with suppress(FileNotFoundError):
        run = Path(os.fsdecode((sockets.locate(root) / LAST_RUN).read_bytes()))
        if (run / "run.json").is_file():
            return run
    raise PyruaError(f"{root} has no run under {home()}; give a run folder, or start one with `pyrua up`")


@contextmanager
def running(settings: Settings) -> Iterator[dict[str, Any]]:
    """An evaluator for the length of a `with` block."""
    status = up(settings, attached=True)
    try:
        yield status
    finally:
        with suppress(NotRunning):
            down(Path(settings.root))


def _send(root: Path, op: str, arguments: dict[str, Any], timeout: float | None = None) -> Any:
    request = msgspec.json.encode([op, arguments]) + b"\n"
    if not (answer := sockets.exchange(sockets.locate(root) / "operator", request, timeout)):
        raise _not_running(root)
    return protocol.unpack_reply(msgspec.json.decode(answer))


def _parking_notice(run: Path) -> dict[str, str]:
    """The control process's last entry in the audit log, if it is about parking."""
    with suppress(OSError, ValueError, IndexError), (run / "audit.jsonl").open("rb") as log:
        log.seek(max(log.seek(0, os.SEEK_END) - 2**14, 0))
        if (entry := msgspec.json.decode(log.readlines()[-1])).get("unparked"):
            return {"unparked": entry["message"]}
    return {}


def _signal_hold(root: Path, message: bytes) -> bool:
    """Writes to the workspace's own stop pipe. Returns whether a control process has it open."""
    if not (root / protocol.LINK).is_dir():
        return False
    with Folder(root) as folder:
        return folder.poke(f"{protocol.LINK}/stop", message)


def _out_of_reach() -> str:
    return (
        f"its evaluator cannot be reached from {home()}. Run this as the user and with the PYRUA_HOME of `up`"
    )


def _not_running(root: Path) -> NotRunning:
    return NotRunning(f"no evaluator is running for {root}; start one there with `pyrua up`")


def _reap(process: "subprocess.Popen[bytes]") -> None:
    """Keeps the evaluator's input open for as long as this process lives, and leaves no zombie."""
    process.wait()
    if process.stdin:
        process.stdin.close()
