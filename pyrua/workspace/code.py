"""A workspace's Python: the robot's tools, and the motion and vision code that they really run."""

import ast
import sys
from pathlib import Path

from pyrua.client.needs import declared_needs, features
from pyrua.client.toolbox import CONTROL
from pyrua.registry import RobotAdapter
from pyrua.workspace.imports import redirect_imports

PACKAGE = Path(__file__).parents[1]
COPIED = {"tools/util": "tools/util", "motion": "tools/util/motion", "vision": "tools/util/vision"}
WORKSPACE_MODULES = {
    "pyrua.tools": "tools",
    "pyrua.motion": "tools.util.motion",
    "pyrua.vision": "tools.util.vision",
}
SHEBANG = "#!/usr/bin/env python3\n"
LAUNCH = 'if __name__ == "__main__":\n    import _launch  # runs this file as a command\n'
LAUNCH_FROM_AFAR = """\
if __name__ == "__main__":
    import sys

    sys.path[0] += "/../tools"
    import _launch  # runs this file as a command
"""
LAUNCHER = """\
\"\"\"{summary} It uses the Python that has pyrua, so no environment need be active.\"\"\"

import os
import sys

PYTHON = {python!r}
ROOT = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
sys.argv = [{arguments}]
try:
    beside = os.path.dirname(sys.executable) == os.path.dirname(PYTHON)
    if not (beside and os.path.samefile(sys.executable, PYTHON)):
        os.execv(PYTHON, [PYTHON, "-P", "-m", *sys.argv])
except OSError:
    print('{{"error": "the Python that has pyrua is gone; run `pyrua workspace upgrade`"}}')
    sys.exit(1)

del sys.path[0]  # so that no tool hides a library
import runpy

runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
"""
LAUNCHERS = {
    "tools/_launch.py": ("Runs the tool that imports this.", '"pyrua.client", *sys.argv'),
    "tools/_run.py": ("Runs a controller: _run.py FILE.", '"pyrua.api.program", ROOT, *sys.argv[1:2], ROOT'),
}


def tool_sources(adapter: RobotAdapter) -> dict[str, Path]:
    """The files of the tools whose needs the robot meets, by name."""
    has = features(adapter.body, adapter.cameras, adapter.services)
    return {name: path for name, path in adapter.tools.items() if declared_needs(path) <= has}


def code_files(adapter: RobotAdapter) -> dict[str, bytes]:
    """By path from the workspace's root."""
    sources = {
        f"{there}/{path.relative_to(PACKAGE / here).as_posix()}": path
        for here, there in COPIED.items()
        for path in (PACKAGE / here).rglob("*.py")
    }
    if adapter.kinematics:
        sources["tools/util/motion/builtin_ik.py"] = sources["tools/util/motion/ik.py"]
        sources["tools/util/motion/ik.py"] = adapter.kinematics
    texts = {name: _localised(path, path == adapter.kinematics) for name, path in sources.items()}
    for name, path in tool_sources(adapter).items():
        where, launch = (CONTROL, LAUNCH_FROM_AFAR) if name == "control" else (f"tools/{name}.py", LAUNCH)
        texts[where] = _runnable(_localised(path), launch)
    for name, (summary, arguments) in LAUNCHERS.items():
        texts[name] = LAUNCHER.format(summary=summary, python=sys.executable, arguments=arguments)
    return {name: text.encode() for name, text in sorted(texts.items())}


def _localised(path: Path, replaces_ik: bool = False) -> str:
    """A file's text, importing from the workspace's copies. A plugin's IK may build on ours."""
    modules = WORKSPACE_MODULES | ({"pyrua.motion.ik": "tools.util.motion.builtin_ik"} if replaces_ik else {})
    return redirect_imports(path.read_text("utf-8-sig"), modules)


def _runnable(text: str, launch: str) -> str:
    """Puts the launch before the first import, which any Python must never get to."""
    head = 0
    for node in ast.parse(text).body:
        future = isinstance(node, ast.ImportFrom) and node.module == "__future__"
        if not (future or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))):
            break
        head = node.end_lineno or head
    lines = [f"{line}\n" for line in text.rstrip("\n").split("\n")]
    return "".join([SHEBANG, *lines[:head], "\n", launch, *lines[head:]])
