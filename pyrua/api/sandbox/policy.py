"""What confined code may read and write, and what its environment holds. No mechanism is named here."""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from enum import IntEnum
from functools import cache
from pathlib import Path

from pyrua._util.paths import home
from pyrua._util.startup import NUMERIC_ENVIRONMENT
from pyrua.errors import PyruaError


class Access(IntEnum):
    NONE = 0
    LIST = 1
    READ = 2
    WRITE = 3


Rules = dict[Path, Access]
"""By real path. A rule covers all beneath it, the deepest wins, and what has none is out of reach."""

# What agents, editors and git execute from a workspace, with the user's own rights.
GUARDED_FOLDERS = (".git", ".claude", ".codex", ".gemini", ".opencode", ".agents", ".vscode")
GUARDED_FILES = (".mcp.json", "opencode.json", "opencode.jsonc", ".env", ".envrc")
SCRATCH = ".pyrua/tmp"
PACKAGE = Path(__file__).resolve().parents[2]
SYSTEM = (
    *("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store", "/sys/devices/system/cpu"),
    *("/etc/ld.so.cache", "/etc/alternatives", "/etc/localtime", "/etc/passwd", "/etc/group"),
    *("/System/Library", "/Library/Frameworks", "/opt/homebrew/Cellar", "/opt/homebrew/opt"),
)
KEPT_VARIABLES = re.compile(r"HOME|LANG|LC_\w+|TZ|(LD|DYLD)_LIBRARY_PATH|PYTHON(HASHSEED|USERBASE)")
SECRET = re.compile(r"KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL", re.IGNORECASE)


def workspace_rules(root: Path, readable: Iterable[Path] = ()) -> Rules:
    """The rules for code that works in `root`, and may also read those files and folders."""
    outside = [path for path in readable if not path.is_relative_to(root)]
    rules = {path.parent: Access.LIST for path in outside if path.is_file()}  # for imports to find them
    rules |= {path.resolve(): Access.LIST for path in _import_folders(root)}
    rules |= {path.resolve(): Access.READ for path in installed(root)}
    rules = {
        path: rule for path, rule in rules.items() if rule > access(rules, path.parent) or rule > Access.LIST
    }
    rules |= dict.fromkeys(hidden_sources(), Access.NONE)
    rules |= dict.fromkeys(outside, Access.READ)
    rules |= {home(): Access.NONE, root: Access.WRITE}
    for path in guarded(root):
        if path.is_symlink():
            raise PyruaError(f"{path} is a link, which confinement cannot guard; put a copy in its place")
        rules[path] = Access.READ
    return rules


def hidden_sources() -> list[Path]:
    """Scene generators and reference controllers: ours, and a plugin's `tasks` and `controllers`.

    One that a plugin imports as it loads cannot be hidden, since `robo` loads the plugins.
    """
    from pyrua.registry import registry

    hidden = [PACKAGE / "sim/tasks"]
    for package in dict.fromkeys(_plugins()):
        for name in "tasks", "controllers":
            if package.is_dir() and f"{package.name}.{name}" not in registry().imported:
                hidden += [package / name, package / f"{name}.py", *package.glob(f"__pycache__/{name}.*")]
    return [path.resolve() for path in hidden if path.exists()]


def guarded(root: Path) -> list[Path]:
    return [root / name for name in (*GUARDED_FOLDERS, *GUARDED_FILES)]


def installed(root: Path) -> list[Path]:
    """The system, this Python and its packages, and what PYRUA_READABLE adds, with links unresolved."""
    paths = [*SYSTEM, sys.prefix, sys.base_prefix, sys.executable, str(PACKAGE)]
    for variable in "PYRUA_READABLE", "LD_LIBRARY_PATH":
        paths += filter(os.path.isabs, os.environ.get(variable, "").split(os.pathsep))
    found = [*map(Path, paths), *_plugins()]
    for folder in _import_folders(root):
        found += [folder] if folder.name.endswith("-packages") else _importable(folder)
    return [path for path in found if path.exists()]


def access(rules: Rules, path: Path) -> Access:
    return next((rules[each] for each in (path, *path.parents) if each in rules), Access.NONE)


def environment(root: Path, confined: bool) -> dict[str, str]:
    """The child's environment: minimal if confined, else all but the variables named like secrets."""
    variables = {
        name: value
        for name, value in os.environ.items()
        if (KEPT_VARIABLES.fullmatch(name) if confined else not SECRET.search(name))
    }
    paths = [Path(path).resolve() for path in os.environ.get("PYTHONPATH", "").split(os.pathsep) if path]
    variables["PYTHONPATH"] = os.pathsep.join(str(path) for path in paths if not path.is_relative_to(root))
    if confined:
        search = os.pathsep.join([str(Path(sys.executable).parent), "/usr/local/bin", "/usr/bin", "/bin"])
        variables |= {"PATH": search, "TMPDIR": str(root / SCRATCH)}
    return {**NUMERIC_ENVIRONMENT, "PYTHONIOENCODING": "utf-8:backslashreplace", **variables}


def _import_folders(root: Path) -> list[Path]:
    """Where Python imports from outside its own prefix, as with an editable install."""
    folders = [Path(entry) for entry in sys.path[0 if sys.flags.safe_path else 1 :] if entry]
    return [
        folder
        for folder in folders
        if folder.is_dir()
        and folder.resolve() != root
        and not any(folder.is_relative_to(prefix) for prefix in (sys.prefix, sys.base_prefix))
    ]


def _importable(folder: Path) -> Iterable[Path]:
    """A source tree's modules and packages, without whatever else is kept there."""
    patterns = "*.py", "*.so", "*.dist-info", "*.egg-info", "*/__init__.py"
    return [folder / path.relative_to(folder).parts[0] for each in patterns for path in folder.glob(each)]


def _plugins() -> Iterator[Path]:
    """The plugins' packages, which an editable install may leave off the import path."""
    from importlib.util import find_spec

    for name in _plugin_modules(tuple(sys.path)):
        if spec := find_spec(name):
            yield from map(Path, spec.submodule_search_locations or filter(None, [spec.origin]))


@cache
def _plugin_modules(import_path: tuple[str, ...]) -> list[str]:
    """Reading every package's metadata takes long, and each episode starts a confined process."""
    from importlib.metadata import entry_points

    return [point.module.partition(".")[0] for point in entry_points(group="pyrua")]
