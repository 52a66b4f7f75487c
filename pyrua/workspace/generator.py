"""Writes a workspace, and brings one up to date without losing an edit."""

import fnmatch
import os
import tempfile
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from pathlib import Path

import msgspec
from attrs import field, frozen

from pyrua._util.folder import Folder
from pyrua.client import manifest as manifests
from pyrua.client.manifest import Manifest, read_manifest
from pyrua.errors import PyruaError, ToolError
from pyrua.evaluator.pages import SCENE_ROWS, with_scene_rows
from pyrua.registry import RobotAdapter, get_adapter
from pyrua.workspace.additions import find_additions, with_additions
from pyrua.workspace.code import SHEBANG, code_files
from pyrua.workspace.pages import page_files, suited_skills
from pyrua.workspace.upgrade import plan_code_upgrade, without_forwarding

Progress = Callable[[int, int], None]

SKILL_FOLDERS = (".claude/skills", ".agents/skills")
LISTINGS = "AGENTS.md", "robo.pyi"  # the files that list the agent's own tools
NEWER = ".pyrua/newer"
LARGEST = 2**28  # bytes in a generated file
LARGEST_CODE = 2**22  # bytes in a Python file whose imports are followed


@frozen
class Upgrade:
    """Paths by what became of them. For each of `kept`, the new version is under `.pyrua/newer/`.

    `retained` are no longer generated, and stay because the agent's own files import them.
    """

    written: list[str] = field(factory=list)
    removed: list[str] = field(factory=list)
    kept: list[str] = field(factory=list)
    retained: list[str] = field(factory=list)


def create_workspace(
    root: Path,
    adapter: RobotAdapter,
    task: str | None = None,
    progress: Progress | None = None,
    manual: bool = True,
    skills: Collection[str] | None = None,
) -> Path:
    """`progress(done, total)` counts joint pictures. Without `manual` there are none, and no URDF.

    `skills` names the only ones to give.
    """
    if root.exists() and (not root.is_dir() or any(root.iterdir())):
        hint = "; use `pyrua workspace upgrade`" if (root / manifests.PATH).exists() else ""
        raise PyruaError(f"{root} is not an empty folder, and is left as it is{hint}")
    chosen = {name: path for name, path in suited_skills(adapter).items() if skills is None or name in skills}
    files = _generated(adapter, task, chosen, progress, manual)
    root.mkdir(parents=True, exist_ok=True)
    (root / "perception").mkdir()
    with Folder(root) as folder:
        for path, content in files.items():
            _write(folder, path, content)
        _link_skills(folder, chosen)
        meshes = str(adapter.meshes.resolve()) if adapter.meshes else None
        _save(folder, Manifest(manifests.FORMAT, adapter.name, adapter.variant, task, meshes), files)
    return root.resolve()


def upgrade_workspace(root: Path, progress: Progress | None = None) -> Upgrade:
    """Replaces the generated files that no one has edited. One that was deleted stays so."""
    manifest = read_manifest(root)
    report = Upgrade()
    adapter = adapter_of(manifest)
    files = _generated(adapter, None, suited_skills(adapter), progress, manual=True)
    with Folder(root) as folder:
        task_digest = _keep_in_force(folder, manifest, files)
        additions = find_additions(folder, {*files, *manifest.files})
        files |= {path: with_additions(path, files[path], additions) for path in files.keys() & LISTINGS}
        _link_skills(folder, additions.skills)
        before = {path: digest for path, digest in manifest.files.items() if path not in task_digest}
        now = {path: _present(folder, path) for path in {*files, *before}}
        outdated = [path for path in files if digest_of(files[path]) not in (now[path], before.get(path))]
        changed = {path: files[path] for path in outdated if now[path] == before.get(path)}
        unedited = {path for path in before if now[path] == before[path] != ""}
        code = plan_code_upgrade(
            _python_files(root, folder),
            unedited,
            {path: content for path, content in changed.items() if path.endswith(".py")},
            unedited - files.keys(),
        )
        writing = {path: changed[path] for path in changed.keys() - code.retain} | code.write
        for path, content in sorted(writing.items()):
            _write(folder, path, content)
            report.written.append(path)
        for path in outdated:
            if path not in writing:
                _write(folder, f"{NEWER}/{path}", files[path])
                report.kept.append(path)
        for path in sorted(unedited - files.keys() - code.retain - writing.keys()):
            folder.remove(path)
            report.removed.append(path)
        report.retained.extend(sorted(code.retain - files.keys()))
        _link_skills(
            folder, [name for name in suited_skills(adapter) if f"skills/{name}/SKILL.md" in report.written]
        )
        digests = {path: digest_of(content) for path, content in (files | code.write).items()}
        digests |= {path: before[path] for path in code.retain} | task_digest
        _store(folder, msgspec.structs.replace(manifest, format=manifests.FORMAT, files=digests))
    return report


def list_additions(root: Path, link: bool = False) -> None:
    """Lists the agent's own tools and skills in the generated files, and keeps every edit of those.

    With `link`, its skills also go into the agents' skill folders.
    """
    manifest = read_manifest(root)
    digests = dict(manifest.files)
    with Folder(root) as folder:
        additions = find_additions(folder, manifest.files)
        for path in LISTINGS:
            with suppress(OSError, ToolError):
                present = folder.read(path, LARGEST_CODE)
                if (listed := with_additions(path, present, additions)) != present:
                    folder.write(path, listed)
                    if digests.get(path) == digest_of(present):
                        digests[path] = digest_of(listed)
        if link:
            _link_skills(folder, additions.skills)
        if digests != manifest.files:
            _store(folder, msgspec.structs.replace(manifest, files=digests))


def _keep_in_force(folder: Folder, manifest: Manifest, files: dict[str, bytes]) -> dict[str, str]:
    """Leaves the task, cameras and cell as an evaluator last gave them. Returns TASK.md's digest."""
    with suppress(OSError, ToolError):
        if rows := SCENE_ROWS.search(folder.read("AGENTS.md", LARGEST).decode(errors="replace")):
            files["AGENTS.md"] = with_scene_rows(files["AGENTS.md"], rows[0])
    if "TASK.md" not in manifest.files:
        return {}
    del files["TASK.md"]
    return {"TASK.md": manifest.files["TASK.md"]}


def adapter_of(manifest: Manifest) -> RobotAdapter:
    return get_adapter(manifest.robot, manifest.variant, Path(manifest.meshes) if manifest.meshes else None)


def _generated(
    adapter: RobotAdapter, task: str | None, skills: dict[str, Path], progress: Progress | None, manual: bool
) -> dict[str, bytes]:
    from pyrua.api.mcp.config import agent_configs

    files = page_files(adapter, task, skills) | code_files(adapter)
    files |= agent_configs()
    files["robot_config/body.json"] = msgspec.json.encode(adapter.body)
    if manual:
        from pyrua.body.export import write_urdf
        from pyrua.body.manual.page import write_manual
        from pyrua.workspace.stub import type_stub

        files["robo.pyi"] = type_stub(adapter).encode()
        with tempfile.TemporaryDirectory() as scratch:
            (config := Path(scratch, "robot_config")).mkdir()
            write_urdf(adapter.body, adapter.visuals, config)
            write_manual(adapter.body, adapter.visuals, adapter.joint_notes, config, progress)
            paths = (path for path in sorted(config.rglob("*")) if path.is_file())
            files |= {path.relative_to(scratch).as_posix(): path.read_bytes() for path in paths}
    return files


def _write(folder: Folder, path: str, content: bytes) -> None:
    folder.write(path, content, mode=0o777 if content.startswith(SHEBANG.encode()) else 0o666)


def _link_skills(folder: Folder, names: Iterable[str]) -> None:
    """Agents find skills in these folders. The agent's own go there only at the user's command."""
    for name in names:
        for skills in SKILL_FOLDERS:
            folder.link(f"{skills}/{name}", f"../../skills/{name}")


def _present(folder: Folder, path: str) -> str | None:
    """The digest of what is at a path: None for nothing, and "" for anything but a plain file."""
    try:
        return digest_of(folder.read(path, LARGEST))
    except FileNotFoundError:
        return None
    except (OSError, ToolError):
        return ""


def _python_files(root: Path, folder: Folder) -> dict[str, bytes]:
    """All plain Python files, but for those in hidden folders and virtual environments."""
    files = {}
    for directory, inner, names in os.walk(root):
        inner[:] = [] if "pyvenv.cfg" in names else [name for name in inner if not name.startswith(".")]
        for name in fnmatch.filter(names, "*.py"):
            path = Path(directory, name).relative_to(root).as_posix()
            with suppress(OSError, ToolError):
                files[path] = folder.read(path, LARGEST_CODE)
    return files


def digest_of(content: bytes) -> str:
    return manifests.file_digest(without_forwarding(content))


def _save(folder: Folder, manifest: Manifest, files: dict[str, bytes]) -> None:
    _store(folder, msgspec.structs.replace(manifest, files={path: digest_of(c) for path, c in files.items()}))


def _store(folder: Folder, manifest: Manifest) -> None:
    folder.write(manifests.PATH, manifests.encode_manifest(manifest))
