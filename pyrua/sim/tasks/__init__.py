"""The built-in tasks. Each is a folder, with its scene and judge, and its reference controller."""

from pathlib import Path

from attrs import evolve

from pyrua.sim.tasks import (
    brick_in_tray,
    fetch,
    handover,
    lego_stack,
    open_door,
    open_drawer,
    press_button,
    stack_blocks,
)

TASKS = tuple(
    evolve(module.TASK, controller=Path(module.__path__[0], "controller.py"))
    for module in (
        brick_in_tray,
        stack_blocks,
        lego_stack,
        press_button,
        open_drawer,
        handover,
        open_door,
        fetch,
    )
)
