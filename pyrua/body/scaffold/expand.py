"""Expands a xacro file. That runs the Python in it, so it has a process of its own, with limits."""

import re
import sys
from collections.abc import Mapping
from pathlib import Path

from pyrua.body.scaffold.limited import ParserFailed, run_limited, serve
from pyrua.body.search import MeshSearch
from pyrua.body.urdf import UrdfError, parse_xml, read_text


def expand(path: Path, arguments: Mapping[str, str], packages: Mapping[str, Path]) -> str:
    """The URDF that a xacro file gives. Its meshes keep their paths as written."""
    try:
        return run_limited("xacro", __name__, path.parent, path, dict(arguments), dict(packages))
    except ParserFailed as error:
        names = dict.fromkeys(re.findall(r"(?:<xacro:arg\s[^>]*?name=[\"']|\$\(arg )(\w+)", read_text(path)))
        hint = f"; its arguments, given as name:=value, are {', '.join(names)}" if names else ""
        raise UrdfError(f"{error}{hint}") from None


def _expanded(file: str, arguments: dict[str, str], folders: dict[str, str]) -> str:
    """Tries again for each package that xacrodoc misses and our own search finds."""
    from xacrodoc import XacroDoc, packages

    path = Path(file)
    known = {name: Path(folder) for name, folder in folders.items()}
    search = MeshSearch(path.parent, dict(known))
    text = read_text(path)
    # Xacro reads the root's attributes before the defaults of the arguments that they use.
    robot = parse_xml(text)
    for argument in robot.findall("xacro:arg"):
        name = argument.get("name", "")
        if f"$(arg {name})" in robot.get("name", "") and "$" not in (default := argument.get("default", "$")):
            arguments.setdefault(name, default)
    while True:
        packages.update_package_cache(known)
        try:
            document = XacroDoc.from_string(text, subargs=dict(arguments), resolve_packages=False)
            return str(document.dom.documentElement.toxml())
        except Exception as error:  # xacro wraps whatever the file's expressions raise
            missed = re.search(r"Package not found: ([\w.-]+)", str(error))
            if not missed or missed[1] in known:
                sys.exit(" ".join(str(error).split()) or type(error).__name__)
            if not (folder := search.package(missed[1])):
                sys.exit(
                    f"the package {missed[1]} is not at or beside {path.parent} or its parents, nor on "
                    f"ROS_PACKAGE_PATH or AMENT_PREFIX_PATH; give --package {missed[1]}=FOLDER"
                )
            known[missed[1]] = folder


if __name__ == "__main__":
    serve(_expanded)
