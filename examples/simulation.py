"""Drives a simulated robot from a script. With --view, it then shows the run in 3-D, until Ctrl-C.

python examples/simulation.py [--view]
"""

import os
import sys

import pyrua

with pyrua.connect(robot="xarm6", task="brick-in-tray", seed=3) as (robo, operator):
    tray = robo.locate(color="blue")
    brick = robo.locate(color="red", sequence=tray.sequence)
    robo.pick(brick.box, obstacles=[tray.box])
    robo.place(tray.box, into=True)
    print(operator.verdict(), flush=True)
    run = operator.run_dir

if "--view" in sys.argv:
    os.execv(sys.executable, [sys.executable, "-m", "pyrua.cli", "view", str(run)])
