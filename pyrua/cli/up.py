"""`pyrua up`: starts a workspace's evaluator."""

from pathlib import Path
from typing import Annotated

import typer

from pyrua.cli import options
from pyrua.cli.options import HERE, Dir, Json, workspace
from pyrua.cli.output import report
from pyrua.errors import PyruaError


def up(
    folder: Dir = HERE,
    backend: options.Backend = "sim",
    task: options.Task = None,
    seed: options.Seed = 0,
    sensors: options.Sensors = "realistic",
    cell: Annotated[Path | None, typer.Option(exists=True, dir_okay=False, help="Your cell file.")] = None,
    instruction: Annotated[str | None, typer.Option(help="The task, in your own words.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Draw each move, and make none.")] = False,
    confirm: Annotated[bool, typer.Option("--confirm", help="Each move waits for the operator.")] = False,
    option: options.BackendOptions = None,
    fault: options.Fault = None,
    scene: options.Scene = None,
    clock: options.Clock = "wait",
    link_delay: options.LinkDelay = 0.0,
    max_steps: Annotated[int | None, typer.Option(min=1, help="Control periods in an episode.")] = None,
    max_seconds: Annotated[float | None, typer.Option(min=0, help="Wall time of an episode.")] = None,
    record_mb: Annotated[int, typer.Option(min=0, help="The cap on recorded states and frames.")] = 1024,
    engine: options.Engine = None,
    objects: options.Objects = None,
    json: Json = False,
) -> None:
    """Start the evaluator, and return when it is ready."""
    from pyrua.client.manifest import read_manifest
    from pyrua.episodes.setup import workspace_task
    from pyrua.evaluator import launch
    from pyrua.evaluator.pages import REPLACED
    from pyrua.evaluator.settings import Settings
    from pyrua.registry import get_adapter
    from pyrua.workspace.generator import list_additions

    if task and scene:
        raise ValueError("give --task or --scene, not both")
    manifest = read_manifest(root := workspace(folder))
    for what, path in ("cell file", cell), ("meshes", manifest.meshes):
        if path and Path(path).resolve().is_relative_to(root):
            raise PyruaError(f"the agent could edit the {what} at {path}; keep it outside the workspace")
    if backend == "hardware" and not cell:
        raise ValueError(
            f"hardware needs --cell FILE; start from `pyrua cell template --robot {manifest.robot}`"
        )
    if not (task or scene) and manifest.task:
        task = workspace_task(get_adapter(manifest.robot, manifest.variant), backend, manifest.task)
    settings = Settings(
        str(root),
        manifest.robot,
        manifest.variant,
        manifest.meshes,
        backend,
        task,
        options.absolute(scene),
        seed,
        sensors,
        fault,
        options.free_clock(clock),
        link_delay,
        max_steps,
        max_seconds,
        record_bytes=record_mb * 2**20,
        cell=options.absolute(cell),
        options=options.backend_options(option),
        instruction=instruction,
        dry_run=dry_run,
        confirm=confirm,
        engine=engine,
        objects=options.prepared_objects(objects),
    )
    list_additions(root)
    replaced = set(root.glob(f"{REPLACED}/*"))
    state = launch.up(settings)
    replaced = set(root.glob(f"{REPLACED}/*")) - replaced
    lines = [f"{manifest.robot} is up on the {backend} backend (process {state['pid']})."]
    lines += [f"Task: {state['instruction']}"] if state["instruction"] else []
    lines += [f"TASK.md has the new task. Your edited one is now {path}" for path in replaced]
    lines += [] if state["armed"] else ["It will not move until you run `pyrua operator arm`."]
    lines += ["It waits for the benchmark's client."] if state["awaiting"] else []
    lines += ["Dry run: moves are drawn in the run folder's moves/, and none is made."] if dry_run else []
    lines += ["Each move waits for you: run `pyrua operator confirm`."] if confirm else []
    report(state, "\n".join([*lines, f"Run folder: {state['run_dir']}"]), json)
