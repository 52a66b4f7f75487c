"""`pyrua prompt`: what a model that writes Python against `robo` is told."""

from pathlib import Path
from typing import Annotated

import typer

from pyrua.cli import options
from pyrua.cli.output import report

Primitives = Annotated[
    str, typer.Option(help="all, core (only what a program cannot compose), or no-vla (no learned policy).")
]
Unconfined = Annotated[bool, typer.Option("--unconfined", help="Run the agent's code with your own rights.")]


def prompt(
    folder: Annotated[
        Path | None, typer.Argument(metavar="[DIR]", help="A workspace, whose own tools are then shown.")
    ] = None,
    robot: Annotated[str | None, typer.Option(help="A name from `pyrua robots list`.")] = None,
    variant: options.Variant = None,
    task: options.Task = None,
    primitives: Primitives = "all",
    unconfined: Unconfined = False,
    json: options.Json = False,
) -> None:
    """Print the API prompt of a robot, or of a workspace."""
    from contextlib import closing, suppress

    import msgspec

    from pyrua.api.cells.worker import WorkerLimits
    from pyrua.api.faces import CellsFace
    from pyrua.api.prompt.assembly import assemble, task_card
    from pyrua.client.manifest import enclosing_workspace, read_manifest
    from pyrua.client.toolbox import Toolbox
    from pyrua.errors import NotRunning
    from pyrua.evaluator.launch import operate
    from pyrua.protocol import Published
    from pyrua.registry import get_adapter
    from pyrua.workspace.prompt import robot_prompt

    if (folder and robot) or (variant and not robot) or not (folder or robot or enclosing_workspace(Path())):
        raise ValueError("give either --robot (with any --variant), or a workspace")
    card = None
    if robot:
        start = robot_prompt(adapter := get_adapter(robot, variant), primitives)
    else:
        manifest = read_manifest(root := options.workspace(folder or Path()))
        adapter = get_adapter(manifest.robot, manifest.variant)
        with suppress(NotRunning):
            now = msgspec.convert(operate(root, "published"), Published)
            card = task_card(now.body, now.cameras, now.cell, adapter.instruction(task) or now.instruction)
        task = task or manifest.task
        with closing(CellsFace(root, WorkerLimits(unconfined=unconfined), primitives)) as cells:
            start = assemble(adapter, cells.reference(), Toolbox(root).paths, primitives)
    card = card or task_card(adapter.body, adapter.cameras, adapter.cell, adapter.instruction(task))
    text = f"{start}\n\n{card}"
    report({"prompt": text, "characters": len(text), "stable_characters": len(start)}, text, json)
