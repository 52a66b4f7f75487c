"""The evaluator's process: reads settings on stdin, and writes a line once it is ready or has failed."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
import time
from contextlib import ExitStack, closing
from pathlib import Path

import msgspec

from pyrua import protocol
from pyrua._util.folder import Folder
from pyrua.errors import EpisodeFinished, PyruaError
from pyrua.evaluator import sockets
from pyrua.evaluator.configure import claim
from pyrua.evaluator.control.process import CLOSE_TIMEOUT
from pyrua.evaluator.control.server import StopInputs
from pyrua.evaluator.launch import ALREADY_RUNNING, LAST_RUN
from pyrua.evaluator.link_server import LinkServer, log_unexpected
from pyrua.evaluator.operator.server import OperatorServer
from pyrua.evaluator.service import Evaluator
from pyrua.evaluator.settings import Settings, state_dir


def main() -> None:
    gc.freeze()  # or each full collection would pause the control loop to go through every module
    settings, attached = msgspec.json.decode(sys.stdin.buffer.readline(), type=tuple[Settings, bool])
    answer = os.dup(1)
    os.dup2(2, 1)  # what a vendor's library prints goes to the log
    os.register_at_fork(after_in_child=lambda: os.close(answer))
    with ExitStack() as cleanup:
        try:
            server, operator = _start(settings, cleanup)
        except (Exception, EpisodeFinished) as error:
            log_unexpected(error)
            for control in multiprocessing.active_children():
                control.terminate()
                control.join(CLOSE_TIMEOUT)
            failure = PyruaError(f"cannot start: {error}") if isinstance(error, OSError) else error
            os.write(answer, msgspec.json.encode(protocol.pack_error(failure)) + b"\n")
            return
        signal.signal(signal.SIGTERM, lambda *_: server.quit())
        if attached:
            threading.Thread(target=_quit_with_parent, args=(server,), daemon=True).start()
        with closing(server.evaluator):
            os.write(answer, msgspec.json.encode({"result": operator.status()}) + b"\n")
            server.serve()


def _start(settings: Settings, cleanup: ExitStack) -> tuple[LinkServer, OperatorServer]:
    root = Path(settings.root)
    state = state_dir(root)
    try:
        claim(state / "lock", "")
    except PyruaError:  # `sockets.is_locked` holds it for an instant, and a dashboard asks all the time
        time.sleep(0.25)
        claim(state / "lock", ALREADY_RUNNING.format(root=root))
    cleanup.enter_context(sockets.advertised(state))
    folder = Folder(root)
    stops = StopInputs(folder.make_pipe(f"{protocol.LINK}/stop"), sockets.listen(state / "stop"))
    evaluator = Evaluator(settings, folder, stops)
    (state / LAST_RUN).write_bytes(os.fsencode(evaluator.record.folder))
    server = LinkServer(evaluator, folder)
    return server, OperatorServer(server, sockets.listen(state / "operator"))


def _quit_with_parent(server: LinkServer) -> None:
    """Ends the evaluator when the process that started it closes its input, or dies."""
    os.read(0, 1)
    server.quit()


if __name__ == "__main__":
    try:
        main()
    except BaseException as error:
        log_unexpected(error)
    finally:
        os._exit(0)  # threads may still be waiting on behalf of clients
