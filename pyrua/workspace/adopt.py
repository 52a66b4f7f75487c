"""Copies what an agent added to one workspace into another. It loses no edit, and follows no link."""

import ast
import os
from collections.abc import Iterator
from pathlib import Path

from attrs import field, frozen

from pyrua._util.folder import Folder
from pyrua.client.manifest import Manifest, read_manifest
from pyrua.client.needs import declared_needs, features
from pyrua.errors import PyruaError, ToolError
from pyrua.workspace.generator import adapter_of, digest_of, list_additions
from pyrua.workspace.pages import skill_needs

FOLDERS = "tools", "skills", "notes", "controllers"
MAX_FILES = 10_000
MAX_BYTES = 2**26  # of one file


@frozen
class Adoption:
    """Paths by what became of them. `conflicts` were not copied, and `lacking` were; each has the reason."""

    copied: list[str] = field(factory=list)
    same: list[str] = field(factory=list)
    conflicts: dict[str, str] = field(factory=dict)
    lacking: dict[str, str] = field(factory=dict)


def adopt(source: Path, root: Path) -> Adoption:
    if source.resolve() == root.resolve():
        raise ValueError(f"{source} is this workspace; name the one to copy from")
    theirs = read_manifest(source)
    ours = read_manifest(root)
    adapter = adapter_of(ours)
    report = Adoption()
    paths = sorted(_paths(source))
    if len(paths) > MAX_FILES:
        raise PyruaError(f"{source} has more than {MAX_FILES:,} files in {', '.join(FOLDERS)}")
    with Folder(source) as origin, Folder(root) as folder:
        for path in paths:
            try:
                _adopt_file(path, origin.read(path, MAX_BYTES), theirs, ours, folder, report)
            except (OSError, ToolError) as error:
                report.conflicts[path] = (
                    f"only plain files of up to {MAX_BYTES // 2**20} MB are copied: {error}"
                )
    list_additions(root, link=True)

    has = features(adapter.body, adapter.cameras, adapter.services)
    absent = _tools(source) - _tools(root)
    for path in report.copied:
        try:
            if missing := _missing(root, path, has, absent):
                report.lacking[path] = f"needs {', '.join(sorted(missing))}"
        except (SyntaxError, ValueError, TypeError, RecursionError, PyruaError) as error:
            report.lacking[path] = f"cannot be read: {error}"
    return report


def _paths(source: Path) -> Iterator[str]:
    """Links are listed too, so that they are reported."""
    for top in FOLDERS:
        for directory, inner, names in os.walk(source / top):
            inner[:] = [name for name in inner if name != "__pycache__" and not name.startswith(".")]
            links = [name for name in inner if Path(directory, name).is_symlink()]
            for name in (*names, *links):
                if not name.startswith("."):
                    yield Path(directory, name).relative_to(source).as_posix()


def _adopt_file(
    path: str, content: bytes, theirs: Manifest, ours: Manifest, folder: Folder, report: Adoption
) -> None:
    """An edit of a generated file carries over only onto the very version that was edited."""
    original = theirs.files.get(path)
    if digest_of(content) == original:
        return
    try:
        present = folder.read(path, MAX_BYTES)
    except FileNotFoundError:
        present = None
    if present == content:
        report.same.append(path)
    elif present is None and original and path not in ours.files:
        report.conflicts[path] = "it is an edit of a file that this robot does not have"
    elif present is None or digest_of(present) == original:
        folder.write(path, content, mode=0o777 if content.startswith(b"#!") else 0o666)
        report.copied.append(path)
    else:
        report.conflicts[path] = "this workspace has another version"


def _tools(root: Path) -> set[str]:
    return {path.stem for path in root.glob("tools/[!_.]*.py")}


def _missing(root: Path, path: str, has: set[str], absent: set[str]) -> set[str]:
    """The parts that a file declares it needs, and the `absent` tools that its code calls or imports."""
    file = root / path
    if file.name == "SKILL.md":
        return skill_needs(file.parent) - has
    if file.suffix != ".py":
        return set()
    named = set()
    for node in ast.walk(ast.parse(file.read_bytes(), path)):
        if isinstance(node, ast.Attribute):
            named.add(node.attr)
        elif isinstance(node, ast.ImportFrom) and (node.module or "").partition(".")[0] == "tools":
            named |= {(node.module or "").removeprefix("tools."), *(each.name for each in node.names)}
    return (declared_needs(file) - has) | {f"the tool {name}" for name in named & absent}
