"""Decides what an upgrade does to a workspace's Python, so that no file of the agent's own stops working.

- A helper that is no longer generated stays for as long as the agent's code imports it.
- A helper whose new version lacks a name that the agent's code uses is replaced, and forwards that name to a
  copy of the old version.
- A file whose new version needs a name that an edited helper lacks is not replaced.
"""

import ast
import hashlib
import re
from collections.abc import Collection, Mapping
from functools import lru_cache

from attrs import frozen

from pyrua.workspace.imports import defined_names, imported_modules, imported_names

MARKER = b"\n\n# Added by `pyrua workspace upgrade`: your own files use these names of an earlier version.\n"
FORWARDING = """\
def __getattr__(name):
    if name not in {names!r}:
        raise AttributeError(f"module {{__name__!r}} has no attribute {{name!r}}")
    import {module} as earlier

    return getattr(earlier, name)
"""


@frozen
class CodeUpgrade:
    """By path from the workspace's root: the files to `write`, and the generated ones to `retain`."""

    write: dict[str, bytes]
    retain: set[str]


def without_forwarding(content: bytes) -> bytes:
    """A file as it was generated."""
    return content.partition(MARKER)[0]


def plan_code_upgrade(
    present: Mapping[str, bytes], unedited: Collection[str], changed: Mapping[str, bytes], obsolete: set[str]
) -> CodeUpgrade:
    """`present` has the workspace's Python files, of which `unedited` are as they were generated.

    `changed` has the new content of those that may be written, and `obsolete` are no longer generated.
    """
    write = dict(changed)
    while blocked := [path for path in write if path in present and _lacks_imports(path, write, present)]:
        for path in blocked:
            del write[path]
    retain = changed.keys() - write.keys()

    waiting = [(path, content) for path, content in present.items() if path not in unedited or path in retain]
    forwarded: dict[str, set[str]] = {}
    followed: set[str] = set()  # helpers that an earlier upgrade made forward names
    while waiting:
        path, content = waiting.pop()
        words = set(re.findall(r"\w+", content.decode(errors="replace")))
        for module in imported_modules(path, _parse(content)):
            old = _file_of(module, present)
            new = _file_of(module, write)
            if old is None:
                continue
            if new is not None:
                lost = _names(present[old]) - _names(write[new])
                lost = {name for name in lost if _file_of(f"{module}/{name}", {**present, **write}) is None}
                used = lost if (module, "*") in imported_names(path, _parse(content)) else lost & words
                if used and module not in forwarded:
                    waiting.append((old, present[old]))
                if used:
                    forwarded.setdefault(module, set()).update(used)
            elif old in obsolete and old not in retain:
                retain.add(old)
                waiting.append((old, present[old]))
            elif MARKER in present[old] and old not in followed:
                followed.add(old)
                waiting.append((old, present[old].partition(MARKER)[2]))

    for module, names in forwarded.items():
        old = _file_of(module, present)
        new = _file_of(module, write)
        assert old and new
        folder, _, stem = old.removesuffix(".py").rpartition("/")
        copy = f"{folder}/_{stem}_{hashlib.sha256(present[old]).hexdigest()[:8]}"  # `_`: it is not a tool
        write[f"{copy}.py"] = present[old]
        write[new] += MARKER + FORWARDING.format(names=sorted(names), module=copy.replace("/", ".")).encode()
    return CodeUpgrade(write, retain)


def _lacks_imports(path: str, write: Mapping[str, bytes], present: Mapping[str, bytes]) -> bool:
    """Whether a new file imports a name that will not be there, from a module that is not replaced."""
    after = {**present, **write}
    for module, name in imported_names(path, _parse(write[path])):
        file = _file_of(module, after)
        if file and name not in _names(after[file]) and _file_of(f"{module}/{name}", after) is None:
            return True
    return False


def _file_of(module: str, files: Collection[str]) -> str | None:
    """As in Python, a package hides a module of the same name."""
    return next((path for path in (f"{module}/__init__.py", f"{module}.py") if path in files), None)


def _names(content: bytes) -> set[str]:
    """Those that a module defines, and those that it forwards."""
    forwarding = _parse(content.partition(MARKER)[2])
    lists = (node for node in ast.walk(forwarding) if isinstance(node, ast.List))
    return defined_names(_parse(content)) | {name for node in lists for name in ast.literal_eval(node)}


@lru_cache(maxsize=1024)
def _parse(content: bytes) -> ast.Module:
    """A file that is not valid Python imports nothing."""
    try:
        return ast.parse(content)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return ast.Module([], [])
