"""The built-in tasks. Each is a folder, with its scene and judge, and its reference controller."""

from importlib import import_module
from pathlib import Path

from attrs import evolve

from pyrua.sim.task import Task

FOLDERS = (
    "brick_in_tray",
    "stack_blocks",
    "lego_stack",
    "press_button",
    "open_drawer",
    "handover",
    "open_door",
    "fetch",
    "pick_anything",
    "clear_table",
    "shelf",
    "push",
    "peg_in_hole",
    "turn_knob",
)
SHARED_CONTROLLERS = {"clear_table": "pick_anything"}


def _load(folder: str) -> Task:
    task: Task = import_module(f"{__name__}.{folder}").TASK
    controller = Path(__file__).with_name(SHARED_CONTROLLERS.get(folder, folder)) / "controller.py"
    return evolve(task, controller=controller if controller.is_file() else None)


TASKS = tuple(map(_load, FOLDERS))
