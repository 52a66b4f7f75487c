"""`pyrua train`, `trial` and `freeze`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from pyrua.cli import controllers, options, output, play
from pyrua.cli.controllers import Controller, Timeout
from pyrua.cli.options import HERE, Dir, Json, workspace
from pyrua.cli.output import say
from pyrua.cli.prompt import Unconfined

if TYPE_CHECKING:
    from pyrua.training.trial_server import Rules, TrialServer

Video = Annotated[bool, typer.Option(help="Film each trial.")]


def train(
    folder: Dir = HERE,
    agent: Annotated[
        str | None, typer.Option(help="As in `pyrua play`. Default: one that you start.")
    ] = None,
    face: play.Face = None,
    model: play.Model = None,
    base_url: play.BaseUrl = None,
    task: options.Task = None,
    backend: options.OptionalBackend = None,
    option: options.BackendOptions = None,
    sensors: options.OptionalSensors = None,
    engine: options.Engine = None,
    objects: options.Objects = None,
    passes: Annotated[int, typer.Option(min=1, help="Successes in a row before it may be frozen.")] = 3,
    scenes: Annotated[int, typer.Option(min=1, max=100_000, help="Fresh scenes, once it is frozen.")] = 20,
    jobs: Annotated[int, typer.Option(min=1, max=256, help="Of those, at once.")] = 1,
    seed: Annotated[
        int | None, typer.Option(min=0, help="Seeds the choice of scenes. Default: at random.")
    ] = None,
    again: Annotated[bool, typer.Option("--again", help="Go on repairing a frozen controller.")] = False,
    max_trials: Annotated[int, typer.Option(min=1, max=9999, help="Trials, by hand or not.")] = 50,
    max_seconds: Annotated[float, typer.Option(min=1, help="The agent's wall time.")] = 14400.0,
    max_calls: play.MaxCalls = 4000,
    max_tokens: play.MaxTokens = None,
    max_steps: play.MaxSteps = None,
    timeout: Timeout = 600.0,
    video: Video = True,
    unconfined: Unconfined = False,
    verbose: controllers.Verbose = False,
    json: Json = False,
) -> None:
    """Have an agent solve the task and turn that into a controller. Run again to resume."""
    from attrs import asdict

    from pyrua.agents.job import Agent, Budgets
    from pyrua.episodes import statistics
    from pyrua.episodes.report import stores_in, write_report
    from pyrua.training import phases
    from pyrua.training.trial_server import Rules

    if player := Agent(agent, face, model, base_url, unconfined=unconfined) if agent else None:
        player.check()
    rules = Rules(passes, max_trials, timeout, video, unconfined, seed)
    given = options.given_settings(
        option, objects, backend=backend, task=task, sensors=sensors, engine=engine, max_steps=max_steps
    )
    deployed = None
    with (
        controllers.resumable("run the same command"),
        _trial_server(folder, rules, given) as trainer,
    ):
        trainer.progress.repairing |= again
        say(f"Phase: {trainer.phase}, after {len(trainer.store.trials)} trials.")
        say(f"Records: {trainer.store.folder}")
        if player is None and trainer.phase != "deploy":
            say(f"Start your agent in {trainer.root}, and tell it:\n\n{phases.brief(trainer)}\n")
        paused = phases.teach(
            trainer,
            player,
            Budgets(max_seconds, max_calls, max_tokens),
            play.show_event if verbose else None,
        )
        if paused is None:
            say(f"Frozen. Evaluating it on {scenes} fresh scenes, with no model.")
            deployed = phases.deploy(trainer, scenes, jobs, controllers.counter)
    write_report(stores_in(trainer.store.folder), page := trainer.store.folder / "report.html")
    usage = trainer.progress.usage()
    count = len(trainer.store.trials)
    spent = f", {usage.calls:,} model calls and {usage.tokens:,} tokens" if usage.calls else ""
    facts: dict[str, object] = {"trials": count, "path": trainer.store.folder}
    # Both are unknown for an agent that the user starts.
    facts |= {"model_calls": usage.calls or None, "tokens": usage.tokens or None}
    facts |= {"phase": "done" if deployed else trainer.phase, "paused": paused, "report": page}
    text = f"Training took {count} trials{spent}.\nReport: {page}"
    if deployed is None:
        output.report(facts, f"Paused: {paused}. Run it again to resume.\n{text}", json)
        raise typer.Exit(1)
    summary = statistics.summarise(deployed.trials)
    facts |= {"frozen": deployed.frozen, "sha256": deployed.sha256, "evaluation": asdict(summary)}
    facts |= {"episodes": summary.episodes, "successes": summary.successes}
    output.report(facts, f"{statistics.as_text(summary)}\nFrozen controller: {deployed.frozen}\n{text}", json)


def trial(
    file: Controller,
    folder: Dir = HERE,
    seed: Annotated[int | None, typer.Option(min=0, help="The simulated scene. Default: a new one.")] = None,
    task: options.Task = None,
    backend: options.OptionalBackend = None,
    option: options.BackendOptions = None,
    sensors: options.OptionalSensors = None,
    engine: options.Engine = None,
    objects: options.Objects = None,
    timeout: Timeout = 600.0,
    video: Video = True,
    unconfined: Unconfined = False,
    json: Json = False,
) -> None:
    """Run a controller on a new scene, and keep its code and verdict."""
    from attrs import asdict

    from pyrua.training.trial_server import Rules
    from pyrua.workspace.frozen import snapshot

    given = options.given_settings(
        option, objects, backend=backend, task=task, sensors=sensors, engine=engine
    )
    with _trial_server(folder, Rules(seconds=timeout, film=video, unconfined=unconfined), given) as trainer:
        tried = trainer.trial(snapshot(file, trainer.adapter, trainer.root), seed, play.show_event)
    filmed = trainer.store.video(tried)
    facts = asdict(tried) | {"path": trainer.store.folder, "video": filmed if filmed.exists() else None}
    output.report(facts, f"Records: {trainer.store.folder}", json)
    raise typer.Exit(0 if tried.success else 1)


def freeze(
    file: Controller,
    folder: Annotated[
        Path | None, typer.Argument(metavar="[DIR]", help="The workspace. Default: the one that FILE is in.")
    ] = None,
    out: Annotated[Path | None, typer.Option(dir_okay=False, help="Default: FILE, ending in .pyrua.")] = None,
    robot: Annotated[str | None, typer.Option(help="With no workspace: this robot's own tools.")] = None,
    variant: options.Variant = None,
    json: Json = False,
) -> None:
    """Pack a controller and its tools into one hashed file."""
    from pyrua._util.folder import Folder
    from pyrua.client.manifest import enclosing_workspace, read_manifest
    from pyrua.registry import get_adapter
    from pyrua.workspace import frozen

    if frozen.is_frozen(file):
        raise ValueError(f"{file} is frozen already")
    if robot and folder:
        raise ValueError("give a workspace or --robot, not both")
    root = None if robot else workspace(folder or enclosing_workspace(file) or HERE)
    if root:
        robot = (manifest := read_manifest(root)).robot
        variant = manifest.variant
    controller = frozen.freeze(file, get_adapter(robot or "", variant), root)
    if (path := (out or file.with_suffix(frozen.SUFFIX)).absolute()).exists() and not frozen.is_frozen(path):
        raise ValueError(f"{path} is not a frozen controller, and is left as it is")
    path.parent.mkdir(parents=True, exist_ok=True)
    with Folder(path.parent) as parent:
        parent.write(path.name, controller.content)
    facts = {
        "path": path,
        "sha256": controller.sha256,
        "robot": robot,
        "variant": variant,
        "tools": controller.tools,
    }
    text = f"{path}\nsha256 {controller.sha256}\nFor {robot}, with the tools: {', '.join(controller.tools)}"
    output.report(facts | {"files": list(controller.files)}, text, json)


@contextmanager
def _trial_server(folder: Path, rules: "Rules", given: dict[str, Any]) -> Iterator["TrialServer"]:
    from contextlib import closing

    from attrs import evolve

    from pyrua.episodes.setup import settings_in_force
    from pyrua.episodes.store import writing
    from pyrua.training.progress import training_folder, training_plan
    from pyrua.training.trial_server import TrialServer

    root = workspace(folder)
    with play.evaluator_for(root, given):
        settings = evolve(settings_in_force(root), options=given.get("options", {}))
        with (
            writing(training_folder(root, settings), training_plan(settings)) as store,
            closing(TrialServer(root, store, settings, rules, say)) as trainer,
        ):
            yield trainer
