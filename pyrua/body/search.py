"""Finds the mesh files that a maker's URDF names, wherever they have been moved to."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from itertools import islice, takewhile
from pathlib import Path
from urllib.parse import unquote

from attrs import field, frozen

MAX_FILES = 50_000  # looked at under one folder
LEVELS_UP = 5
COMMON_FOLDERS = {
    "urdf",
    "urdfs",
    "xacro",
    "robots",
    "meshes",
    "visual",
    "collision",
    "assets",
    "share",
    "src",
}


def files_under(folder: Path) -> list[Path]:
    def walk() -> Iterator[Path]:
        for parent, folders, names in os.walk(folder):
            folders[:] = sorted(name for name in folders if not name.startswith("."))
            yield from (Path(parent, name) for name in sorted(names))

    return list(islice(walk(), MAX_FILES))


def package_name(folder: Path) -> str | None:
    """The name in a folder's `package.xml`, which need not be the folder's own."""
    manifest = folder / "package.xml"
    found = re.search(rb"<name>\s*([\w.-]+)", manifest.read_bytes()) if manifest.is_file() else None
    return found[1].decode() if found else None


@frozen
class Found:
    """A mesh's file, if any; whether it was where the URDF said; and the folders that were searched."""

    path: Path | None
    as_written: bool
    searched: tuple[Path, ...] = ()


@frozen
class MeshSearch:
    """Looks for the meshes of a URDF in `folder`. `packages` say where ROS packages are, by name."""

    folder: Path
    packages: Mapping[str, Path] = field(factory=dict)
    _files: Callable[[Path], list[Path]] = field(factory=lambda: cache(files_under), init=False)

    @property
    def parents(self) -> list[Path]:
        return [self.folder, *self.folder.parents][: LEVELS_UP + 1]

    @property
    def own_folder(self) -> Path:
        """The robot's package or, without one, the nearest folder that is not named like a part of one."""
        packages = (parent for parent in self.parents if package_name(parent))
        others = (parent for parent in self.parents if parent.name not in COMMON_FOLDERS)
        return next(packages, None) or next(others, self.folder)

    def package(self, name: str) -> Path | None:
        """The folder of a package: as given, at or beside a parent folder, or on a ROS path."""
        if name in self.packages:
            return self.packages[name]
        places = [parent for parent in self.parents if package_name(parent) == name]
        places += [parent / name for parent in self.parents]
        for variable, below in ("ROS_PACKAGE_PATH", ""), ("AMENT_PREFIX_PATH", "share"):
            for root in map(Path, filter(None, os.environ.get(variable, "").split(os.pathsep))):
                places += [root / below / name, *[root] * (root.name == name)]
        return next((place for place in places if place.is_dir()), None)

    def find(self, written: str) -> Found:
        """The file as written or else, in the robot's own folders, the one whose path ends most like it."""
        scheme, _, path = written.strip().replace("\\", "/").rpartition("://")
        parts = [part for part in unquote(path).split("/") if part not in ("", ".")]
        if not parts or max(len(part.encode()) for part in parts) > 255 or len(path) > 2000:
            return Found(None, False)
        base: Path | None = self.folder
        if scheme in ("package", "model"):
            base, path = self.package(parts[0]), path.partition("/")[2]
        for spelling in path, unquote(path):
            if base and (base / spelling).is_file():
                return Found((base / spelling).resolve(), True)

        own = self.own_folder
        named = [part for part in parts[:-1] if part not in COMMON_FOLDERS and part != ".."]
        packages = [found for found in map(self.package, named) if found and package_name(found)]
        folders = tuple(dict.fromkeys([base if base and base != self.folder else own, *packages, own]))
        wanted = [part.casefold() for part in parts]

        def likeness(file: Path) -> tuple[int, int]:
            have = [part.casefold() for part in file.parts]
            ending = takewhile(lambda pair: pair[0] == pair[1], zip(have[::-1], wanted[::-1], strict=False))
            return len(list(ending)), len(set(have) & set(wanted))

        files = [
            file for folder in folders for file in self._files(folder) if file.name.casefold() == wanted[-1]
        ]
        return Found(max(files, key=likeness, default=None), False, folders)
