"""The evaluator's process: it reads settings on stdin, and writes a line once it is ready or has failed."""

import os
import signal
import sys
import threading
import traceback
from contextlib import closing
from pathlib import Path

import msgspec

from pyrua import protocol
from pyrua._util.folder import Folder
from pyrua.errors import EpisodeFinished
from pyrua.evaluator.configure import claim
from pyrua.evaluator.link_server import LinkServer
from pyrua.evaluator.operator.server import OperatorServer
from pyrua.evaluator.service import Evaluator
from pyrua.evaluator.settings import Settings, state_dir


def main() -> None:
    settings, attached = msgspec.json.decode(sys.stdin.buffer.readline(), type=tuple[Settings, bool])
    root, answer = Path(settings.root), os.dup(1)
    os.dup2(2, 1)  # what a vendor's library prints goes to the log
    os.register_at_fork(after_in_child=lambda: os.close(answer))
    try:
        claim(state_dir(root) / "lock", f"an evaluator is already running for {root}; `pyrua down` ends it")
        folder = Folder(root)
        evaluator = Evaluator(settings, folder, folder.make_pipe(f"{protocol.LINK}/stop"))
        server = LinkServer(evaluator, folder)
        operator = OperatorServer(server, state_dir(root))
    except (Exception, EpisodeFinished) as error:
        if not isinstance(error, protocol.ERRORS):
            traceback.print_exc()
        os.write(answer, msgspec.json.encode(protocol.pack_error(error)) + b"\n")
        return
    signal.signal(signal.SIGTERM, lambda *_: server.quit())
    if attached:
        threading.Thread(target=_orphaned, args=(server,), daemon=True).start()
    with closing(evaluator):
        os.write(answer, msgspec.json.encode({"result": operator.status()}) + b"\n")
        server.serve()


def _orphaned(server: LinkServer) -> None:
    """Ends the evaluator when the process that started it closes its input, or dies."""
    os.read(0, 1)
    server.quit()


if __name__ == "__main__":
    try:
        main()
    except BaseException:
        traceback.print_exc()
    os._exit(0)  # threads may still be waiting on behalf of clients
