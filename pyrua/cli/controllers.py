"""`pyrua run` and `pyrua eval`: programs that drive the robot with no model."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pyrua.cli import options
from pyrua.cli.options import HERE, Dir, Json, workspace
from pyrua.cli.output import report, say

if TYPE_CHECKING:
    from pyrua.training.evaluation import Result


def run(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", exists=True, dir_okay=False, help="Has `def run(robo)`.")
    ],
    folder: Dir = HERE,
    timeout: Annotated[float | None, typer.Option(min=0, help="Seconds before it is killed.")] = None,
    json: Json = False,
) -> None:
    """Run a controller in a workspace whose evaluator is up."""
    from pyrua.api.program import run_program
    from pyrua.client.manifest import read_manifest

    read_manifest(root := workspace(folder))
    outcome = run_program(root, file, timeout, say if json else lambda line: report(None, line, False))
    if outcome.error:
        say(f"error: {outcome.error}")
    if json:
        report(
            {"completed": outcome.status == 0} | ({"error": outcome.error} if outcome.error else {}), "", True
        )
    raise typer.Exit(outcome.status)


def evaluate(
    robot: options.Robot,
    task: Annotated[str, typer.Option(help="A task from `pyrua robots show`.")],
    seeds: Annotated[str, typer.Option(help="A-B, both ends included.")],
    controller: Annotated[
        Path | None,
        typer.Option(exists=True, dir_okay=False, help="Default: the task's reference controller."),
    ] = None,
    variant: options.Variant = None,
    sensors: options.Sensors = "realistic",
    fault: options.Fault = None,
    clock: options.Clock = "wait",
    link_delay: options.LinkDelay = 0.0,
    jobs: Annotated[int, typer.Option(min=1, max=256, help="Scenes at once.")] = 1,
    timeout: Annotated[float, typer.Option(min=0, help="Seconds of wall time for a scene.")] = 600.0,
    record_mb: Annotated[int, typer.Option(min=0, help="Record states and frames, up to this much.")] = 0,
    verbose: Annotated[bool, typer.Option("--verbose", help="Show what the controller prints.")] = False,
    json: Json = False,
) -> None:
    """Run a controller on many simulated scenes."""
    from pyrua.evaluator.settings import Settings
    from pyrua.registry import get_adapter
    from pyrua.training import evaluation

    get_adapter(robot, variant).task(task)
    scenes, file = evaluation.parse_seeds(seeds), controller or evaluation.reference_controller(task)
    settings = Settings(
        "",
        robot,
        variant,
        task=task,
        sensors=sensors,
        fault=fault,
        free_clock=options.free_clock(clock),
        link_delay=link_delay,
        live=False,
        scored=True,
        record_bytes=record_mb * 2**20,
    )
    results = evaluation.evaluate(
        settings, file.resolve(), scenes, jobs, timeout, _show, say if verbose else None
    )
    successes = sum(result.success for result in results)
    summary = {"robot": robot, "task": task, "episodes": len(results), "successes": successes}
    report(summary | {"results": results}, f"{successes} of {len(results)} scenes succeeded.", json)


def _show(result: "Result") -> None:
    times = (
        f" [{result.robot_seconds} s of robot time, {result.wall_seconds} s]" if result.wall_seconds else ""
    )
    error = f"; the controller stopped: {result.error}" if result.error else ""
    say(f"seed {result.seed}: {'success' if result.success else 'FAILURE'}: {result.reason}{error}{times}")
