"""Checks the size of an MJCF file and of all that it includes, then has it converted."""

import math
import re
from pathlib import Path
from xml.etree.ElementTree import Element

import msgspec
from attrs import frozen

from pyrua.body.scaffold.choices import ImportReport
from pyrua.body.scaffold.limited import run_limited
from pyrua.body.urdf import MAX_BYTES, MAX_LINKS, UrdfError, parse_xml, read_text
from pyrua.specs import Camera

MAX_FILES = 100
MAX_ELEMENTS = 50_000
GENERATORS = ("replicate", "composite", "flexcomp")  # each makes `count` copies


@frozen
class Converted:
    """The path of the URDF that was written, and what a URDF cannot hold. A keyframe has joint positions."""

    urdf: str
    cameras: tuple[Camera, ...]
    keyframes: dict[str, dict[str, float]]
    report: ImportReport


def read_mjcf(path: Path, scratch: Path) -> Converted:
    """Writes the URDF and its meshes in the folder `scratch`."""
    bodies, elements = _SizeCheck(path.parent).of_file(path, ())
    for kind, count, limit in ("bodies", bodies, MAX_LINKS), ("elements", elements, MAX_ELEMENTS):
        if count > limit:
            raise UrdfError(f"it expands to {count:,} {kind}, and the limit is {limit:,}")
    text = run_limited("MuJoCo", f"{__package__}.convert", path.parent, path, scratch)
    return msgspec.json.decode(text, type=Converted)


class _SizeCheck:
    """Counts bodies and elements without expanding them, and refuses XML entities in every file."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._files = 0
        self._bytes = 0

    def of_file(self, path: Path, within: tuple[Path, ...]) -> tuple[int, int]:
        """`within` are the files through which this one was included."""
        if path.resolve() in within:
            raise UrdfError(f"{path.name} includes itself")
        try:
            text = read_text(path)
            root = parse_xml(text)
        except UrdfError as error:
            raise UrdfError(f"the included file {path}: {error}" if within else str(error)) from None
        self._files += 1
        self._bytes += len(text)
        if self._files > MAX_FILES or self._bytes > MAX_BYTES:
            raise UrdfError(f"its includes pass the limit of {MAX_FILES} files or {MAX_BYTES:,} bytes")
        return self._of_element(root, (*within, path.resolve()))

    def _of_element(self, element: Element, within: tuple[Path, ...]) -> tuple[int, int]:
        if element.tag in ("include", "model") and (name := element.get("file", "").replace("\\", "/")):
            places = [self._folder / name, within[-1].parent / name]
            return self.of_file(next(filter(Path.exists, places), places[0]), within)
        counts = [self._of_element(child, within) for child in element]
        bodies = sum(each[0] for each in counts) + (element.tag in ("body", "composite"))
        elements = sum(each[1] for each in counts) + 1
        words = re.findall(r"\d{1,12}", element.get("count", "")) if element.tag in GENERATORS else []
        copies = min(math.prod(map(int, words[:3])), 10**12)
        return min(copies * bodies, 10**12), min(copies * elements, 10**12)
