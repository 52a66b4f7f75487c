"""A workspace's tools, imported from its own files. Only the agent's or a confined process may do this."""

import inspect
import os
import re
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

import msgspec
from attrs import frozen

from pyrua._util.signatures import arguments_type
from pyrua.client.imports import tools_package
from pyrua.errors import ToolError, unknown

CONTROL = "robot_config/control.py"


@frozen
class Tool:
    """The function that is named like its file. All that a face shows of a tool comes from here."""

    name: str
    module: ModuleType
    function: Callable[..., Any]

    @property
    def needs(self) -> set[str]:
        return set(getattr(self.module, "NEEDS", ()))

    @property
    def moves(self) -> bool:
        return inspect.isgeneratorfunction(self.function)

    @property
    def overview(self) -> str:
        return inspect.getdoc(self.module) or ""

    @property
    def summary(self) -> str:
        """The function's docstring, up to `Args:`."""
        return (inspect.getdoc(self.function) or "").partition("Args:")[0].strip()

    @property
    def notes(self) -> dict[str, str]:
        """What the docstring says of each argument."""
        section = inspect.cleandoc("\n" + (inspect.getdoc(self.function) or "").partition("Args:")[2])
        entries = re.findall(r"^(\w+): (.*(?:\n +.*)*)", section, re.MULTILINE)
        return {name: " ".join(text.split()) for name, text in entries}

    @property
    def schema(self) -> dict[str, Any]:
        """The JSON Schema of its input."""
        whole = msgspec.json.schema(arguments_type(self.function, 1))
        definitions = whole["$defs"]
        schema = definitions.pop(whole["$ref"].rpartition("/")[2]) | {"description": self.summary}
        for name, note in self.notes.items():
            schema["properties"].get(name, {})["description"] = note
        return dict(schema | ({"$defs": definitions} if definitions else {}))


class Toolbox:
    """A workspace's tools. Toolboxes may be used from several threads, also for different workspaces."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._package = tools_package(root)

    @property
    def paths(self) -> dict[str, Path]:
        """Tool files by name. A file whose name starts with an underscore is not a tool."""
        files = [*sorted((self.root / "tools").glob("[!_.]*.py")), self.root / CONTROL]
        return {path.stem: path for path in files if path.stem.isidentifier() and path.is_file()}

    def path(self, name: str) -> Path | None:
        """The file of one tool, as in `paths`, with no look at the others."""
        if name == "control" and (self.root / CONTROL).is_file():
            return self.root / CONTROL
        path = self.root / "tools" / f"{name}.py"
        named = name.isidentifier() and not name.startswith("_")
        return path if named and os.path.isfile(path) else None  # noqa: PTH113 (never raises)

    def tool(self, name: str) -> Tool:
        """The tool as its files are now: after any edit, all are imported afresh."""
        if (path := self.path(name)) is None:
            raise unknown("tool", name, self.paths)
        module = self.module(name, path)
        if not callable(getattr(module, name, None)):
            raise ToolError(f"{path.name} is not a tool: it has no function {name}(robot, ...)")
        return Tool(name, module, getattr(module, name))

    def module(self, name: str, path: Path | None = None) -> ModuleType:
        """A module of `tools`, such as "util.robot"."""
        try:
            return self._package.load(name, path)
        except Exception as error:
            raise ToolError(f"{name} cannot be imported: {explain(error, self.root)}") from error


def explain(error: BaseException, root: Path) -> str:
    """An error in the agent's code, with the last line of the workspace that it passed through."""
    where = ""
    trace = error.__traceback__
    while trace:
        file = Path(trace.tb_frame.f_code.co_filename)
        if file.is_relative_to(root):
            where = f" ({file.relative_to(root)}, line {trace.tb_lineno})"
        trace = trace.tb_next
    return f"{type(error).__name__}: {error}{'' if isinstance(error, SyntaxError) else where}"
