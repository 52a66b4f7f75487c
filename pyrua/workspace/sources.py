"""Finds the files that a controller uses, by reading its code. It imports nothing and follows no link."""

import ast
import os
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath

from pyrua._util.folder import Folder
from pyrua.client.toolbox import CONTROL
from pyrua.errors import PyruaError, ToolError
from pyrua.workspace.imports import imported_modules

MAX_FILES = 2000
MAX_BYTES = 64 * 2**20
MAX_CODE_BYTES = 2**20  # of one Python file
BESIDE = "controllers/"  # where the controller and what lies beside it go
EVERY_CALL = ("tools/util/robot.py", "tools/track_points.py")
# What the members of `robo` that are not tools use.
MEMBERS = {
    "frame": ("tools/observe.py", "tools/status.py"),
    "points": ("tools/status.py", "tools/util/objects.py"),
    "mask": ("tools/status.py", "tools/util/objects.py"),
}

Reader = Callable[[str], bytes | None]
"""The file at a path from a workspace's root, or None if there is none."""


def reader(root: Path) -> Reader:
    def read(path: str) -> bytes | None:
        try:
            if not (root / path).is_file():
                return None
        except OSError:  # text that is too long for a name
            return None
        try:
            with Folder(root) as folder:
                return folder.read(path, MAX_BYTES)
        except (OSError, ToolError) as error:
            raise PyruaError(f"{root / path} must be a plain file, reached by no link: {error}") from None

    return read


def files_beside(controller: Path) -> list[Path]:
    """The helpers that a controller imports from its folder, and the data files that they name."""

    def read(name: str) -> bytes | None:
        path = controller.parent / name
        if not os.path.isfile(path) or path.resolve() != path:  # noqa: PTH113 (never raises)
            return None
        return reader(controller.parent)(name) if path.suffix == ".py" or path == controller else b""

    used = used_files(controller.name, read, lambda path: None, [])
    return [controller.parent / path.removeprefix(BESIDE) for path in used]


def used_files(entry: str, beside: Reader, workspace: Reader, tools: list[str]) -> dict[str, bytes]:
    """The controller `entry`, the tools that it names, the files that it names, and all that those import."""
    files: dict[str, bytes] = {}
    waiting = [BESIDE + entry, *EVERY_CALL]
    tried = set[str]()
    size = 0
    while waiting:
        if (path := waiting.pop()) in tried:
            continue
        tried.add(path)
        own = path.startswith(BESIDE)
        if (content := beside(path.removeprefix(BESIDE)) if own else workspace(path)) is None:
            continue
        files[path], size = content, size + len(content)
        if len(files) > MAX_FILES or size > MAX_BYTES:
            raise PyruaError(f"{entry} uses more than {MAX_FILES} files or {MAX_BYTES // 2**20} MB")
        if path.endswith(".py") or path == BESIDE + entry:
            tree = _parse(path, content)
            nodes = list(ast.walk(tree))
            waiting += _imported(path, tree)
            waiting += _called(nodes, tools) if own else ()
            waiting += _named(path, nodes)
    return dict(sorted(files.items()))


def _parse(path: str, content: bytes) -> ast.AST:
    if len(content) > MAX_CODE_BYTES:
        raise PyruaError(
            f"{path} is larger than {MAX_CODE_BYTES // 2**20} MB; put its data in a file beside it"
        )
    try:
        return ast.parse(content, path)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise PyruaError(f"{path} is not valid Python: {error}") from None


def _imported(path: str, tree: ast.AST) -> Iterator[str]:
    """Every file that an import could mean."""
    for module in sorted(imported_modules(path, tree)):
        if module.partition("/")[0] not in ("tools", "controllers"):
            if not path.startswith(BESIDE):
                continue
            module = BESIDE + module
        if "/" in module and module != "tools/_launch":
            yield from (f"{module}.py", f"{module}/__init__.py")


def _called(nodes: list[ast.AST], tools: list[str]) -> Iterator[str]:
    """Any attribute may be a tool of `robo`; and `getattr` of a computed name may call any tool."""
    names = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    spelled = [
        node.args[1].value
        for node in nodes
        if isinstance(node, ast.Call) and _is_getattr(node.func) and len(node.args) > 1
        if isinstance(node.args[1], ast.Constant)
    ]
    dynamic = sum(map(_is_getattr, nodes)) > len(spelled)
    for name in [*tools, "control"]:
        if dynamic or name in names or name in spelled:
            yield CONTROL if name == "control" else f"tools/{name}.py"
    for name, files in MEMBERS.items():
        if dynamic or name in names or name in spelled:
            yield from files


def _is_getattr(node: ast.AST) -> bool:
    return isinstance(node, ast.Name) and node.id == "getattr"


def _named(path: str, nodes: list[ast.AST]) -> Iterator[str]:
    """Text that could name a data file beside the code."""
    for node in nodes:
        if isinstance(node, ast.Constant) and isinstance(text := node.value, str) and text.isprintable():
            name = PurePosixPath(text)
            if name.suffix and not name.is_absolute() and not any(p.startswith(".") for p in name.parts):
                yield str(PurePosixPath(path).parent / name)
