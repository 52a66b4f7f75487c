"""Makes demonstrations with a task's reference controller, and writes the successes as a LeRobot dataset.

python examples/dataset.py FOLDER [SEEDS [WIDTH]]
"""

import subprocess
import sys
from pathlib import Path

folder = Path(sys.argv[1])
seeds = sys.argv[2] if len(sys.argv) > 2 else "0-4"
width = sys.argv[3] if len(sys.argv) > 3 else "320"


def pyrua(*words: str | Path) -> None:
    subprocess.run([sys.executable, "-m", "pyrua.cli", *words], check=True)


pyrua("eval", "--robot", "xarm6", "--task", "brick-in-tray", "--seeds", seeds, "--out", folder / "trials")
pyrua("export", "lerobot", folder / "trials", "--out", folder / "dataset", "--width", width)
