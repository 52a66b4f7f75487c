"""Runs an agent's cells of Python in one namespace. This is inside the confined process."""

import ast
import builtins
import linecache
import math
import re
import sys
import traceback
from collections.abc import Callable
from types import ModuleType
from typing import Any

import numpy as np

from pyrua import errors
from pyrua.api.cells.answers import MAX_PICTURES, Answer, Picture
from pyrua.api.cells.pictures import picture
from pyrua.api.robot import RobotBase
from pyrua.client.session import Session
from pyrua.client.toolbox import explain
from pyrua.results import Box

LONG_FLOAT = re.compile(r"(?<![\w.'\"/])-?\d+\.\d{6,}(?:e-\d+)?(?![\w.])")
CONFINED = "A cell writes only in the workspace's folders, and has no network and no child processes."


class Cells:
    """`guide` gives the API prompt, for a model whose host did not."""

    def __init__(self, robo: RobotBase, guide: Callable[[], str]) -> None:
        self._robo = robo
        self._count = 0
        self._pictures = list[Picture]()
        self._texts = list[str]()
        sys.modules["cell"] = module = ModuleType("cell")
        sys.path += [str(robo._session.root), str(robo._session.root / "controllers")]
        raised = errors.ToolError, errors.Refused, errors.Stopped, errors.EpisodeFinished
        self._names = vars(module)
        self._names |= {kind.__name__: kind for kind in (Box, *raised)}
        self._names |= {"robo": robo, "np": np, "math": math, "print": _print, "display": self.display}
        self._names["finish"] = lambda summary="": robo.finish(summary)
        self._names["guide"] = lambda: self._texts.append(guide())  # not printed, as it would be cut

    def display(self, *images: Any) -> None:
        """Shows the model pictures: paths, arrays, frames, results with `.images`, or lists of those."""
        for image in images:
            if hasattr(image, "images") or isinstance(image, list | tuple):
                self.display(*getattr(image, "images", image))
            elif len(self._pictures) < MAX_PICTURES:
                self._pictures.append(picture(getattr(image, "rgb", image)))
            else:
                print(f"[a picture was left out: a cell shows {MAX_PICTURES} at most]")

    def run(self, session: Session, code: str, on_motion: bool) -> Answer:
        """With `on_motion`, a cell that moved the robot and showed nothing shows what the cameras see."""
        self._robo._session = session
        self._pictures = []
        self._count = self._count + 1
        self._texts = []
        session.toolbox.module("util.robot")  # so that the cell can import from `tools`
        steps = _steps(session) if on_motion else None
        trouble = ""
        try:
            self._execute(code.removeprefix("\ufeff"), f"<cell {self._count}>")
        except BaseException as error:
            trouble = _trouble(error, session)
        interrupted = getattr(session, "interrupted", False)
        if on_motion and not (self._pictures or interrupted) and _steps(session) != steps:
            self.display(session.call("observe", {}))
        budget = "" if session.steps_left is None else f"[steps_left: {session.steps_left}]"
        return Answer(
            "\n".join(filter(None, [*self._texts[:1], trouble, budget])).strip(),
            tuple(self._pictures),
            bool(trouble) or interrupted,
        )

    def _execute(self, code: str, name: str) -> None:
        """Like a notebook, it prints the value of a last expression."""
        linecache.cache[name] = len(code), None, code.splitlines(keepends=True), name
        tree = ast.parse(code, name)
        last = tree.body.pop() if tree.body and isinstance(tree.body[-1], ast.Expr) else None
        exec(compile(tree, name, "exec"), self._names)
        if isinstance(last, ast.Expr):
            value = eval(compile(ast.Expression(last.value), name, "eval"), self._names)
            if value is not None:
                _print(value)


def _print(*values: Any, **options: Any) -> None:
    """Floats to a hundredth of a millimetre: the other digits would be most of what a model reads."""

    def short(number: re.Match[str]) -> str:
        return str(round(float(number[0]), 5) + 0.0)

    if "file" not in options:
        values = tuple(v if isinstance(v, str) else LONG_FLOAT.sub(short, str(v)) for v in values)
    builtins.print(*values, **options)


def _steps(session: Session) -> int:
    return int(session.link.call("state")["episode"]["steps"])


def _trouble(error: BaseException, session: Session) -> str:
    """The error, under the lines of cells that led to it."""
    frames = [
        frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename.startswith("<cell")
    ]
    lines = [f"{frame.filename}, line {frame.lineno}: {frame.line}"[:300] for frame in frames[-5:]]
    if isinstance(error, errors.PyruaError | ValueError | errors.EpisodeFinished | SyntaxError):
        lines.append("".join(traceback.format_exception_only(error)).replace("pyrua.errors.", "").rstrip())
    elif not getattr(session, "interrupted", False):
        lines.append(explain(error, session.root))
    if isinstance(error, OSError) and (isinstance(error, PermissionError) or "Read-only" in str(error)):
        lines.append(CONFINED)
    return "\n".join(lines)[:4000]
