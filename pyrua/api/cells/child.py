"""The confined process behind `Worker`: a request is a line on stdin, and its answer a line on stdout."""

import json
import os
import signal
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from pyrua._util.signatures import unquoted
from pyrua.api.cells.answers import MAX_PICTURES, Answer
from pyrua.api.cells.pictures import picture
from pyrua.api.cells.tool_specs import offers
from pyrua.api.cells.worker import INTERRUPT
from pyrua.api.prompt.primitives import left_out
from pyrua.api.robot import RobotBase, bind, robot_class
from pyrua.client.manifest import read_manifest
from pyrua.client.session import Session
from pyrua.client.toolbox import Toolbox, explain
from pyrua.errors import EpisodeFinished, NotRunning, PyruaError, unknown

if TYPE_CHECKING:
    from pyrua.api.cells.interpreter import Cells


class Interrupted(BaseException):
    """The call ran out of time, or was cancelled."""


class _Session(Session):
    """Once interrupted it takes no more calls, so that a bare `except` cannot keep the robot moving."""

    interrupted = False

    def call(self, name: str, arguments: Mapping[str, Any]) -> Any:
        if self.interrupted:
            raise Interrupted
        return super().call(name, arguments)


class WorkerChild:
    """Each request has a session of its own, so that no motion and no old stop outlasts it."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.toolbox = Toolbox(root)
        self.listening = False
        self._session: _Session | None = None
        self._cells: Cells | None = None

    def tools(self, primitives: str) -> Answer:
        return Answer(msgspec.json.encode(offers(self.toolbox, self._surface(primitives)[1])).decode())

    def reference(self, primitives: str) -> Answer:
        from pyrua.api.prompt.reference import reference

        kind, tools = self._surface(primitives)
        return Answer(reference(kind, self.toolbox, tools))

    def call(self, name: str, arguments: dict[str, Any], sender: str, primitives: str) -> Answer:
        with self._connected(f"{sender}:{name}", primitives, refresh=True) as robo:
            if not robo._offers(name):
                raise unknown("tool", name, robo._tools())
            plain = unquoted(self.toolbox.tool(name).function, 1, arguments)
            result = robo._session.answer(name, plain)
        pictures = tuple(picture(path) for path in (result.get("images") or ())[:MAX_PICTURES])
        return Answer(json.dumps(result, ensure_ascii=False), pictures)

    def view(self, path: str) -> Answer:
        return Answer(path, (picture(path),))

    def cell(self, code: str, primitives: str, images: str) -> Answer:
        from pyrua.api.cells.interpreter import Cells

        with self._connected("cell", primitives) as robo:
            self._cells = self._cells or Cells(robo, lambda: self._guide(robo, primitives))
            return self._cells.run(robo._session, code, images == "on-motion")

    def serve(self, op: str, arguments: dict[str, Any]) -> Answer:
        try:
            try:
                self.listening = True
                answer: Answer = getattr(self, op)(**arguments)
                return answer
            finally:
                self.listening = False
        except Interrupted:
            return Answer("", failed=True)
        except (PyruaError, ValueError, EpisodeFinished) as error:
            return _failure(str(error))
        except BaseException as error:
            return _failure(explain(error, self.root))

    def interrupt(self, *_: object) -> None:
        if self.listening:
            self.listening = False
            if self._session:
                self._session.interrupted = True
                self._session.refresh = False
            raise Interrupted

    def _guide(self, robo: RobotBase, primitives: str) -> str:
        from pyrua.api.prompt.assembly import assemble, task_card
        from pyrua.api.prompt.reference import reference
        from pyrua.registry import get_adapter

        now = robo._session.link.published
        api = reference(type(robo), self.toolbox, robo._tools())
        start = assemble(get_adapter(now.body.name, now.body.variant), api, self.toolbox.paths, primitives)
        return f"{start}\n\n{task_card(now.body, now.cameras, now.cell, now.instruction)}"

    def _surface(self, primitives: str) -> tuple[type[RobotBase], list[str]]:
        """The robot's class and tools, which depend on the running evaluator (depth may be off)."""
        with suppress(NotRunning), self._connected("mcp", primitives) as robo:
            return type(robo), robo._tools()
        manifest = read_manifest(self.root)
        paths = self.toolbox.paths
        kind = robot_class(manifest.robot, manifest.variant)
        return kind, [
            name for name in paths if name not in {*left_out(paths, primitives), *kind.ABSENT_MEMBERS}
        ]

    @contextmanager
    def _connected(self, sender: str, primitives: str, refresh: bool = False) -> Iterator[RobotBase]:
        self._session = session = _Session(self.root, sender, refresh, self.toolbox)
        try:
            yield bind(session, left_out(self.toolbox.paths, primitives))
        finally:
            session.close()


def _failure(message: str) -> Answer:
    return Answer(json.dumps({"error": message}), failed=True)


def main() -> None:
    requests = os.fdopen(os.dup(0), "rb")
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    child = WorkerChild(Path.cwd())
    signal.signal(INTERRUPT, child.interrupt)
    for line in requests:
        answer = child.serve(*json.loads(line))
        with suppress(ValueError):  # a cell may have closed it
            sys.stdout.flush()
        replies.write(json.dumps(msgspec.to_builtins(answer)).encode() + b"\n")
        replies.flush()


if __name__ == "__main__":
    main()
