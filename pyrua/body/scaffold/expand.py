"""Expands a xacro file. That runs the Python in it, so it has a process of its own, with limits."""

import json
import re
import resource
import subprocess
import sys
from collections.abc import Mapping
from contextlib import redirect_stdout, suppress
from pathlib import Path

from pyrua.body.search import MeshSearch
from pyrua.body.urdf import MAX_BYTES, UrdfError, read_text

MAX_SECONDS, MAX_MEMORY = 20, 1_500_000_000


def expand(path: Path, arguments: Mapping[str, str], packages: Mapping[str, Path]) -> str:
    """The URDF that a xacro file gives. Its meshes keep their paths as written."""
    job = json.dumps([path, dict(arguments), dict(packages)], default=str)
    command = [sys.executable, "-P", "-m", __name__, job]
    try:
        done = subprocess.run(command, cwd=path.parent, capture_output=True, timeout=MAX_SECONDS)
    except subprocess.TimeoutExpired:
        raise UrdfError(f"xacro did not finish within the limit of {MAX_SECONDS} s") from None
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2] or "it ran out of memory"
        names = dict.fromkeys(re.findall(r"(?:<xacro:arg\s[^>]*?name=[\"']|\$\(arg )(\w+)", read_text(path)))
        hint = f"; its arguments, given as name:=value, are {', '.join(names)}" if names else ""
        raise UrdfError(f"xacro failed: {cause[:500]}{hint}")
    if len(done.stdout) > MAX_BYTES:
        raise UrdfError(f"it expands to {len(done.stdout):,} bytes, and the limit is {MAX_BYTES:,}")
    return done.stdout.decode()


def _expanded(path: Path, arguments: dict[str, str], given: dict[str, Path]) -> str:
    """Tries again for each package that xacrodoc misses and our own search finds."""
    from xacrodoc import XacroDoc, packages

    search, known = MeshSearch(path.parent, given), dict(given)
    while True:
        packages.update_package_cache(known)
        try:
            text = read_text(path)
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
    with suppress(ValueError):  # macOS has no such limit
        resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, MAX_MEMORY))
    file, values, folders = json.loads(sys.argv[1])
    with redirect_stdout(sys.stderr):
        urdf = _expanded(Path(file), values, {name: Path(folder) for name, folder in folders.items()})
    sys.stdout.buffer.write(urdf.encode())
