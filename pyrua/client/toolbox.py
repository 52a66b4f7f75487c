"""A workspace's tools, imported from its own files. Only the agent's or a confined process may do this."""

import importlib
import importlib.util
import inspect
import re
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

import msgspec
from attrs import frozen

from pyrua._util.signatures import arguments_type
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
    """Imports `tools/` as the package `tools`. A process has one toolbox in force: the last used."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._package: ModuleType | None = None
        self._stamps: dict[str, tuple[int, int] | None] = {}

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
        self._activate()
        full = f"tools.{name}"
        try:
            if path is not None and path.parent.name != "tools" and full not in sys.modules:
                spec = importlib.util.spec_from_file_location(full, path)
                assert spec and spec.loader
                spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
                sys.modules[full] = module
            return importlib.import_module(full)
        except Exception as error:
            raise ToolError(f"{name} cannot be imported: {explain(error, self.root)}") from error
        finally:
            self._stamps |= {file: _stamp(file) for file in _imported_files() if file not in self._stamps}

    def _activate(self) -> None:
        stale = [file for file, stamp in self._stamps.items() if _stamp(file) != stamp]
        if stale or self._package is None or sys.modules.get("tools") is not self._package:
            for file in stale:  # bytecode cannot tell two edits within a second apart
                Path(importlib.util.cache_from_source(file)).unlink(missing_ok=True)
            for name in [name for name in sys.modules if name.partition(".")[0] == "tools"]:
                del sys.modules[name]
            self._package, self._stamps = ModuleType("tools"), {}
            self._package.__path__ = [str(self.root / "tools")]
            sys.modules["tools"] = self._package
        finder = sys.path_importer_cache.get(str(self.root / "tools"))
        if finder:
            finder.invalidate_caches()  # type: ignore[attr-defined]


def explain(error: BaseException, root: Path) -> str:
    """An error in the agent's code, with the last line of the workspace that it passed through."""
    where, trace = "", error.__traceback__
    while trace:
        file = Path(trace.tb_frame.f_code.co_filename)
        if file.is_relative_to(root):
            where = f" ({file.relative_to(root)}, line {trace.tb_lineno})"
        trace = trace.tb_next
    return f"{type(error).__name__}: {error}{'' if isinstance(error, SyntaxError) else where}"


def _imported_files() -> list[str]:
    modules = [module for name, module in list(sys.modules.items()) if name.startswith("tools.")]
    return [file for module in modules if (file := getattr(module, "__file__", None))]


def _stamp(file: str) -> tuple[int, int] | None:
    try:
        status = Path(file).stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size
