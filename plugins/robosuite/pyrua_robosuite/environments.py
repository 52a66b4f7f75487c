"""The two Pythons in which the benchmarks run, and how to make each."""

import sys
from pathlib import Path

from pyrua.bridge.environment import EnvironmentSpec

REMOTE = Path(__file__).parent / "remote"
# Joint control runs none of robosuite's compiled functions in its loop, so starting Numba only costs time.
DEFAULTS = {"NUMBA_DISABLE_JIT": "1"}
if sys.platform == "linux":
    # Software rendering needs no GPU or display. With one thread, parallel jobs do not compete.
    DEFAULTS |= {"MUJOCO_GL": "osmesa", "LP_NUM_THREADS": "1"}

ROBOSUITE = EnvironmentSpec(
    "robosuite",
    "PYRUA_ROBOSUITE_PYTHON",
    REMOTE / "start.py",
    "robosuite_scene",
    """
sudo apt install libosmesa6 libgl1 libglib2.0-0
python3.11 -m venv ~/robosuite-env
~/robosuite-env/bin/pip install robosuite==1.5.2 mujoco==3.3.0
export PYRUA_ROBOSUITE_PYTHON=~/robosuite-env/bin/python
""",
    DEFAULTS,
)

LIBERO = EnvironmentSpec(
    "LIBERO",
    "PYRUA_LIBERO_PYTHON",
    REMOTE / "start.py",
    "libero_scene",
    """
sudo apt install libosmesa6 libgl1 libglib2.0-0
git clone https://github.com/Lifelong-Robot-Learning/LIBERO ~/LIBERO
python3.8 -m venv ~/libero-env
~/libero-env/bin/pip install robosuite==1.4.0 mujoco==2.3.7 numpy==1.22.4 bddl==1.0.1 gym==0.25.2
~/libero-env/bin/pip install torch==1.11.0 easydict future matplotlib pyyaml termcolor
echo ~/LIBERO > ~/libero-env/lib/python3.8/site-packages/libero.pth
export PYRUA_LIBERO_PYTHON=~/libero-env/bin/python
""",
    # The makers' initial states are pickled arrays, which PyTorch 2.6 and later refuse by default.
    {**DEFAULTS, "TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD": "1"},
)
