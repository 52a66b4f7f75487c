"""The built-in tasks, one to a file."""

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
    module.TASK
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
