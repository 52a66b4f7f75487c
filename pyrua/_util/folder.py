"""The evaluator's only way into a workspace. The agent owns every name there, so no link is followed."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pyrua.errors import ToolError


class Folder:
    """Paths are relative to the workspace's root, with forward slashes. Missing folders are made."""

    def __init__(self, root: Path) -> None:
        self._path, self._root = root, os.open(root, os.O_RDONLY | os.O_DIRECTORY)

    def __enter__(self) -> "Folder":
        return self

    def __exit__(self, *_: object) -> None:
        os.close(self._root)

    @property
    def gone(self) -> bool:
        """Whether it has been deleted or moved."""
        try:
            return not os.path.samestat(os.fstat(self._root), self._path.stat())
        except OSError:
            return True

    def names(self, path: str) -> list[str]:
        with self._parent(f"{path}/") as (folder, _):
            return sorted(os.listdir(folder))  # noqa: PTH208 (a descriptor)

    def write(self, path: str, content: bytes, mode: int = 0o666) -> None:
        """Renames a whole file into place."""
        with self._parent(path) as (folder, name):
            draft = f".{os.urandom(8).hex()}"
            descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode, dir_fd=folder)
            try:
                with os.fdopen(descriptor, "wb") as file:
                    file.write(content)
                os.rename(draft, name, src_dir_fd=folder, dst_dir_fd=folder)
            except OSError:
                os.unlink(draft, dir_fd=folder)
                raise

    def read(self, path: str, limit: int) -> bytes:
        with os.fdopen(self._open(path, os.O_RDONLY, stat.S_IFREG), "rb") as file:
            content = file.read(limit + 1)
        if len(content) > limit:
            raise ToolError(f"{path} is larger than {limit // 2**20} MB")
        return content

    def remove(self, path: str) -> None:
        with suppress(OSError, ToolError), self._parent(path) as (folder, name):
            os.unlink(name, dir_fd=folder)

    def link(self, path: str, target: str) -> None:
        """Makes a symbolic link, unless the name is taken."""
        with suppress(FileExistsError), self._parent(path) as (folder, name):
            os.symlink(target, name, dir_fd=folder)

    def make_pipe(self, path: str) -> int:
        """A new named pipe, open for reading."""
        self.remove(path)
        with self._parent(path) as (folder, name):
            os.mkfifo(name, dir_fd=folder)
        return self._open(path, os.O_RDWR, stat.S_IFIFO)

    def poke(self, path: str, message: bytes) -> bool:
        """Writes to a named pipe, and returns whether anyone has it open."""
        try:
            pipe = self._open(path, os.O_WRONLY, stat.S_IFIFO)
        except (OSError, ToolError):
            return False
        with suppress(BlockingIOError, BrokenPipeError):
            os.write(pipe, message)
        os.close(pipe)
        return True

    def _open(self, path: str, flags: int, kind: int) -> int:
        with self._parent(path) as (folder, name):
            descriptor = os.open(name, flags | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=folder)
        if stat.S_IFMT(os.fstat(descriptor).st_mode) != kind:
            os.close(descriptor)
            raise ToolError(f"{path} is the wrong kind of file")
        return descriptor

    @contextmanager
    def _parent(self, path: str) -> Iterator[tuple[int, str]]:
        *parts, name = path.split("/")
        if ".." in parts:
            raise ToolError(f"{path} leads out of the workspace")
        folder = os.dup(self._root)
        try:
            for depth, part in enumerate(parts, 1):
                if not os.access(part, os.F_OK, dir_fd=folder):
                    with suppress(FileExistsError):
                        os.mkdir(part, dir_fd=folder)
                try:
                    inner = os.open(part, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW, dir_fd=folder)
                except OSError:
                    where = "/".join(parts[:depth])
                    raise ToolError(
                        f"{where} must be a plain folder, not a link or a file; remove it"
                    ) from None
                os.close(folder)
                folder = inner
            yield folder, name
        finally:
            os.close(folder)
