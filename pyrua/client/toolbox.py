"""A workspace's tools, imported from its own files. Only the agent's or a confined process may do this."""

import inspect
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

    def tool(self, name: str) -> Tool:
        """The tool as its files are now: after any edit, all are imported afresh."""
        paths = self.paths
        if name not in paths:
            raise unknown("tool", name, paths)
        module = self.module(name, paths[name])
        if not callable(getattr(module, name, None)):
            raise ToolError(f"{paths[name].name} is not a tool: it has no function {name}(robot, ...)")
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
