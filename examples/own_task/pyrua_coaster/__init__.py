"""A plugin that gives every robot with a hand the task `can-on-coaster`."""

from pyrua import hookimpl


@hookimpl
def pyrua_tasks():
    from pyrua_coaster.tasks import TASK

    return [TASK]
