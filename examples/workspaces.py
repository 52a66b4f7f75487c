"""Carries a note and a controller from one robot's workspace to another's, and lists the runs.

python examples/workspaces.py FOLDER
"""

import subprocess
import sys
from pathlib import Path

old = Path(sys.argv[1], "xarm6")
new = Path(sys.argv[1], "franka")


def pyrua(*words: str | Path) -> None:
    subprocess.run([sys.executable, "-m", "pyrua.cli", *words], check=True)


pyrua("workspace", "create", old, "--robot", "xarm6")
(old / "notes/tray.md").write_text("Name the tray as an obstacle when picking beside it.\n")
(old / "controllers/look.py").write_text("def run(robo):\n    print(robo.observe().images)\n")
pyrua("workspace", "create", new, "--robot", "franka")
pyrua("workspace", "adopt", old, new)
pyrua("runs", "list")
