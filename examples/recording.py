"""Records every camera at a fixed rate while the robot moves. A dataset from hardware needs that.

python examples/recording.py
"""

import subprocess
import sys
from pathlib import Path

import pyrua


def command(*words: str | Path) -> None:
    subprocess.run([sys.executable, "-m", "pyrua.cli", *words], check=True)


# On a real robot, `pyrua up --backend hardware` and `pyrua.connect(DIR)` take the simulator's place.
with pyrua.connect(robot="xarm6", task="brick-in-tray") as (robo, operator):
    command("record", operator.workspace, "--fps", "5")
    robo.move_joints({"joint1": 0.4})
    command("record", operator.workspace, "--off")
    print(operator.run_dir / "recording")
