"""Shows a simulated robot in 3-D. Open the address that it prints, and press Enter for each step.

python examples/live_view.py
"""

import subprocess
import sys

import pyrua

with pyrua.connect(robot="xarm6", task="brick-in-tray", seed=3) as (robo, operator):
    view = subprocess.Popen([sys.executable, "-m", "pyrua.cli", "view", operator.workspace])
    try:
        input()
        tray = robo.locate(color="blue")
        robo.pick(robo.locate(color="red").box, obstacles=[tray.box])
        print("It holds the brick.", flush=True)
        input()
        robo.place(tray.box, into=True)
        print(operator.verdict(), flush=True)
        input()
    finally:
        view.terminate()
