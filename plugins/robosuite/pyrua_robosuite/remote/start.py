"""Checks a benchmark's Python, and makes its scene without the benchmark's start-up chatter."""

from __future__ import annotations

import contextlib
import io
import logging
import sys
from typing import Any


def robosuite_scene(task: str, size: int) -> Any:
    _import_robosuite("1.5.2")
    from .robosuite_scene import RobosuiteScene

    return RobosuiteScene(task, size)


def libero_scene(task: str, size: int) -> Any:
    _import_robosuite("1.4.0", "1.4.1")
    _check_mujoco()
    from .libero_scene import LiberoScene

    with contextlib.redirect_stdout(io.StringIO()):
        return LiberoScene(task, size)


def _import_robosuite(*versions: str) -> None:
    logging.disable(logging.WARNING)
    import robosuite

    if robosuite.__version__ not in versions:
        raise ImportError(f"it needs robosuite {' or '.join(versions)}, and this is {robosuite.__version__}")


def _check_mujoco() -> None:
    import mujoco

    if tuple(map(int, mujoco.__version__.split(".")[:2])) >= (3, 4):
        raise ImportError(
            f"its initial states settle wrongly from MuJoCo 3.4 on, and this is {mujoco.__version__}; "
            f"run {sys.executable} -m pip install mujoco==3.3.0"
        )
