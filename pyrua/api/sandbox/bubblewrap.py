"""Confinement by bubblewrap: a file system that holds only what the rules allow, and no other process."""

import fcntl
import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pyrua.api.sandbox.policy import GUARDED_FOLDERS, Access, Rules, access, guarded, installed

NAMESPACES = ("--unshare-all", "--cap-drop", "ALL", "--proc", "/proc", "--dev", "/dev")


def works() -> bool:
    """It may be installed where user namespaces are not allowed."""
    trial = ["bwrap", "--ro-bind", "/", "/", *NAMESPACES, "true"]
    return bool(shutil.which("bwrap")) and subprocess.run(trial, capture_output=True).returncode == 0


def command(rules: Rules, root: Path) -> list[str]:
    """The command-line prefix that confines a command."""
    shown: Rules = {path: rule for path, rule in rules.items() if rule != Access.LIST}
    words = [shutil.which("bwrap") or "bwrap", *NAMESPACES]
    sealed = ["/", "/dev", "/proc"]
    for path, rule in sorted(shown.items()):
        if rule == access(shown, path.parent) or not path.exists():
            continue
        if rule == Access.NONE and path.is_dir():
            words += ["--tmpfs", str(path)]
            sealed.append(str(path))
        else:
            source = "/dev/null" if rule == Access.NONE else str(path)
            words += ["--bind" if rule == Access.WRITE else "--ro-bind", source, str(path)]
    for link in sorted({link for path in installed(root) for link in _links(path)}):
        if access(shown, link.parent) == Access.NONE:
            words += ["--symlink", str(link.readlink()), str(link)]
    return [*words, *(word for path in sealed for word in ("--remount-ro", path)), "--chdir", str(root), "--"]


@contextmanager
def placeholders(root: Path) -> Iterator[None]:
    """A name can be mounted read-only only if it exists. The last process to leave removes the empty ones."""
    lock = os.open(root, os.O_RDONLY)
    try:
        fcntl.flock(lock, fcntl.LOCK_SH)
        for path in guarded(root):
            with suppress(FileExistsError):
                path.mkdir() if path.name in GUARDED_FOLDERS else path.touch(exist_ok=False)
        yield
    finally:
        with suppress(BlockingIOError):
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            for path in guarded(root):
                with suppress(OSError):
                    if path.is_dir():
                        path.rmdir()
                    elif not path.stat().st_size:
                        path.unlink()
        os.close(lock)


def _links(path: Path) -> Iterator[Path]:
    """Each symbolic link on the way to a file."""
    for part in (path, *path.parents):
        if part.is_symlink():
            yield (link := part.parent.resolve() / part.name)
            yield from _links(link.parent / link.readlink())
