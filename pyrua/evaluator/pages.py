"""Keeps a workspace's TASK.md and AGENTS.md true to the task, cameras and cell that are in force."""

import re
from collections.abc import Sequence
from contextlib import suppress

import msgspec

from pyrua._util.folder import Folder
from pyrua.client import manifest as manifests
from pyrua.client.manifest import file_digest
from pyrua.errors import ToolError
from pyrua.evaluator.settings import Settings
from pyrua.protocol import Published
from pyrua.specs import Body, Camera, Cell

REPLACED = ".pyrua/replaced"  # edited pages that another task has replaced
MAX_PAGE_BYTES = 2**22
SCENE_ROWS = re.compile(r"^\| Cameras \|.*\n\| Tool box.*\n(\| Work surface \|.*\n)?", re.MULTILINE)


def task_page(instruction: str | None) -> bytes:
    unset = "The operator gives the task. `python3 tools/status.py` shows that of the running episode."
    return f"# Task\n\n{instruction or unset}\n".encode()


def scene_rows(body: Body, cameras: Sequence[Camera], cell: Cell) -> str:
    """The rows of AGENTS.md's table that depend on the backend and the cell file."""
    views = [f"`{c.name}` ({c.size[0]} x {c.size[1]}{'' if c.depth else ', no depth'})" for c in cameras]
    low, high = ([round(value, 3) for value in corner] for corner in (cell.box_min, cell.box_max))
    rows = f"| Cameras | {', '.join(views) or 'none'} |\n"
    rows += f"| Tool box{', from the base' if body.base else ''} | {low} to {high} |\n"
    return rows if body.base else rows + f"| Work surface | about z = {round(cell.table_z, 3) + 0.0} |\n"


def with_scene_rows(guide: bytes, rows: str) -> bytes:
    return SCENE_ROWS.sub(lambda _: rows, guide.decode(errors="surrogateescape"), 1).encode(
        errors="surrogateescape"
    )


def update_pages(folder: Folder, published: Published, settings: Settings) -> None:
    """Does nothing where there is no workspace, or the agent has made its pages unreadable."""
    with suppress(OSError, ToolError, ValueError, RecursionError):
        stored = folder.read(manifests.PATH, manifests.MAX_BYTES).decode("utf-8-sig")
        manifest = msgspec.json.decode(stored, type=manifests.Manifest)
        digests = dict(manifest.files)
        chosen = bool(settings.instruction or settings.scene or settings.task not in (None, manifest.task))
        with suppress(OSError, ToolError):
            _update_task(folder, published.instruction, chosen, digests)
        with suppress(OSError, ToolError):
            _update_guide(folder, published, digests)
        updated = msgspec.structs.replace(manifest, task=settings.task or manifest.task, files=digests)
        if updated != manifest:
            folder.write(manifests.PATH, manifests.encode_manifest(updated))


def _update_task(folder: Folder, instruction: str | None, chosen: bool, digests: dict[str, str]) -> None:
    """An edited page stands until the task changes. The robot's default task is no change."""
    page = task_page(instruction)
    before = digests.get("TASK.md")
    if before == file_digest(page):
        return
    present = folder.read("TASK.md", MAX_PAGE_BYTES)
    edited = file_digest(present) != before
    task_changed = instruction is not None and (chosen or before != file_digest(task_page(None)))
    if edited and task_changed:
        folder.write(f"{REPLACED}/TASK-{file_digest(present)[:8]}.md", present)
    if task_changed or not edited:
        folder.write("TASK.md", page)
    digests["TASK.md"] = file_digest(page)


def _update_guide(folder: Folder, published: Published, digests: dict[str, str]) -> None:
    present = folder.read("AGENTS.md", MAX_PAGE_BYTES)
    guide = with_scene_rows(present, scene_rows(published.body, published.cameras, published.cell))
    if guide != present:
        folder.write("AGENTS.md", guide)
        if digests.get("AGENTS.md") == file_digest(present):
            digests["AGENTS.md"] = file_digest(guide)
