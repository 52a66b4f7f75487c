"""Imports each workspace's `tools/` as the package `tools`, of which `sys.modules` holds one at a time.

Every import of `tools` by a tool first swaps its own workspace's modules in, under a lock. So threads may
run the tools of different workspaces at once.
"""

import builtins
import importlib
import importlib.util
import os
import sys
import threading
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any, ClassVar
from weakref import WeakValueDictionary

_LOCK = threading.RLock()
_PACKAGES: "WeakValueDictionary[Path, ToolsPackage]" = WeakValueDictionary()


def tools_package(root: Path) -> "ToolsPackage":
    with _LOCK:
        if _Finder not in sys.meta_path:
            sys.meta_path.insert(0, _Finder)
        return _PACKAGES.setdefault(root, ToolsPackage(root))


class ToolsPackage:
    active: ClassVar["ToolsPackage | None"] = None

    def __init__(self, root: Path) -> None:
        self._folder = str(root / "tools")
        self.builtins = vars(builtins) | {"__import__": self._import}
        self._clear()

    def load(self, name: str, path: Path | None = None) -> ModuleType:
        """A module such as "util.robot", or a file outside `tools/`. An edit reloads them all."""
        full = f"tools.{name}"
        with _LOCK:
            self._activate()
            self._drop_if_edited()
            try:
                if path is not None and path.parent.name != "tools" and full not in sys.modules:
                    loader = _Loader(full, str(path))
                    spec = importlib.util.spec_from_file_location(full, path, loader=loader)
                    assert spec
                    loader.exec_module(module := importlib.util.module_from_spec(spec))
                    sys.modules[full] = module
                return importlib.import_module(full)
            finally:
                files = filter(None, (getattr(each, "__file__", None) for each in _loaded().values()))
                self._stamps |= {file: _stamp(file) for file in files if file not in self._stamps}

    def _clear(self) -> None:
        package = ModuleType("tools")
        package.__path__ = [self._folder]
        self._modules = {"tools": package}
        self._stamps: dict[str, tuple[int, int] | None] = {}

    def _activate(self) -> None:
        previous = ToolsPackage.active
        installed = previous is not None and sys.modules.get("tools") is previous._modules["tools"]
        if previous is self and installed:
            return
        if previous and installed:
            previous._modules = _loaded()
        self._install()

    def _install(self) -> None:
        for name in _loaded():
            del sys.modules[name]
        sys.modules.update(self._modules)
        ToolsPackage.active = self

    def _drop_if_edited(self) -> None:
        if edited := [file for file, stamp in self._stamps.items() if _stamp(file) != stamp]:
            for file in edited:  # bytecode cannot tell two edits within a second apart
                Path(importlib.util.cache_from_source(file)).unlink(missing_ok=True)
            self._clear()
            self._install()
        if finder := sys.path_importer_cache.get(self._folder):
            finder.invalidate_caches()  # type: ignore[attr-defined]

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Sequence[str] = (), level: int = 0
    ) -> ModuleType:
        if not level and name.partition(".")[0] != "tools":
            return builtins.__import__(name, globals, locals, fromlist, level)
        with _LOCK:
            self._activate()
            return builtins.__import__(name, globals, locals, fromlist, level)


class _Loader(SourceFileLoader):
    """Gives a module the `__import__` of the package that is being imported."""

    def exec_module(self, module: ModuleType) -> None:
        assert ToolsPackage.active
        vars(module)["__builtins__"] = ToolsPackage.active.builtins
        super().exec_module(module)


class _Finder:
    @staticmethod
    def find_spec(
        name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if not (name.startswith("tools.") and ToolsPackage.active):
            return None
        spec = PathFinder.find_spec(name, path)
        if spec and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _Loader(name, spec.loader.path)
        return spec


def _loaded() -> dict[str, ModuleType]:
    modules = sys.modules.copy()
    return {name: modules[name] for name in modules if name[:6] in ("tools", "tools.")}


def _stamp(file: str) -> tuple[int, int] | None:
    try:
        status = os.stat(file)  # noqa: PTH116 (a tenth of the time, for every module at every call)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size
