"""A Gymnasium step with two RGB-D pictures, beside a step of robosuite's Stack scene on software GL.

Both step at 25 Hz with a Panda, a fixed camera and one on the wrist, and move the arm. robosuite's pictures
are 256 x 256, and ours have as many pixels at 4:3. The times are CPU time, and they take turns. robosuite
runs in the Python that PYRUA_ROBOSUITE_PYTHON names.
"""

import os
import subprocess
import time
from contextlib import closing
from statistics import median
from typing import Any

import numpy as np

from pyrua.episodes.environment import make_env
from pyrua.errors import PyruaError
from pyrua.registry import get_adapter, registry

TASK = "stack-blocks"
VARIANT = "panda"
FPS = 25
WIDTH = 296  # by 222
STEPS = 10
ROUNDS = 5
LEAST_RATIO = 5.0
STACK = f"""
import os, statistics, sys, time
answers = os.fdopen(os.dup(1), "w", buffering=1)
os.dup2(2, 1)
import robosuite
env = robosuite.make(
    "Stack", robots="Panda", control_freq={FPS}, ignore_done=True, camera_depths=True,
    camera_names=["agentview", "robot0_eye_in_hand"], camera_heights=256, camera_widths=256,
)
env.reset()
for _ in sys.stdin:
    times = []
    for step in range({STEPS}):
        began = time.process_time()
        env.step([0, 0.2 if step < {STEPS} / 2 else -0.2] + [0] * (env.action_dim - 2))
        times.append(time.process_time() - began)
    print(statistics.median(times), file=answers)
os._exit(0)  # OSMesa prints tracebacks at a proper exit
"""


def measure() -> list[dict[str, Any]]:
    if not (python := os.environ.get("PYRUA_ROBOSUITE_PYTHON")):
        raise PyruaError("set PYRUA_ROBOSUITE_PYTHON to a Python that has robosuite")
    robot = next(name for name, info in registry().robots.items() if VARIANT in info.variants)
    cameras = sorted(get_adapter(robot).cameras, key=lambda camera: camera.link is not None)
    names = [cameras[0].name, cameras[-1].name]
    software_gl = os.environ | {"MUJOCO_GL": "osmesa", "LP_NUM_THREADS": "1"}
    pipes: dict[str, Any] = {
        "stdin": subprocess.PIPE,
        "stdout": subprocess.PIPE,
        "stderr": subprocess.DEVNULL,
    }
    with (
        subprocess.Popen([python, "-c", STACK], env=software_gl, bufsize=0, **pipes) as stack,
        closing(make_env(robot, TASK, fps=FPS, cameras=names, width=WIDTH, depth=True)) as env,
    ):
        action = env.reset(seed=0)[0]["joints"]
        rounds = [(_our_step(env, action), _their_step(stack)) for _ in range(ROUNDS + 1)]
    ours, theirs = np.median(rounds[1:], axis=0).tolist()
    return [
        {
            "what": "A Gymnasium step with two RGB-D pictures of 256 x 256 pixels",
            "figure": f"{1000 * ours:.1f} ms, {theirs / ours:.1f} times as fast",
            "baseline": f"robosuite's Stack on OSMesa, {1000 * theirs:.0f} ms",
            "target": f"at least {LEAST_RATIO:g} times",
            "holds": theirs / ours >= LEAST_RATIO,
        }
    ]


def _our_step(env: Any, action: np.ndarray) -> float:
    times = []
    for step in range(STEPS):
        action[0] += 0.01 if step < STEPS / 2 else -0.01
        began = time.process_time()
        env.step(action)
        times.append(time.process_time() - began)
    return median(times)


def _their_step(stack: "subprocess.Popen[bytes]") -> float:
    assert stack.stdin and stack.stdout
    try:
        stack.stdin.write(b"\n")
        return float(stack.stdout.readline())
    except (BrokenPipeError, ValueError):
        raise PyruaError("robosuite did not start in PYRUA_ROBOSUITE_PYTHON; it needs OSMesa") from None
