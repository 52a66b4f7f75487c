"""`pyrua train`, `trial` and `freeze`; and `replay`, `report` and `export`, which read their records."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pyrua.cli import controllers, options, output, play
from pyrua.cli.controllers import Controller, Timeout
from pyrua.cli.options import HERE, Dir, Json, workspace
from pyrua.cli.output import say
from pyrua.cli.prompt import Unconfined
from pyrua.cli.records import export, replay, report

if TYPE_CHECKING:
    from pyrua.training.trial_server import Rules, TrialServer

__all__ = ["export", "freeze", "replay", "report", "train", "trial"]

Video = Annotated[bool, typer.Option(help="Film each trial.")]
Sensors = Annotated[str | None, typer.Option(help="realistic, ideal, or rgb (no depth).")]


def train(
    folder: Dir = HERE,
    agent: Annotated[
        str | None, typer.Option(help="As in `pyrua play`. Default: one that you start.")
    ] = None,
    face: play.Face = None,
    model: play.Model = None,
    base_url: play.BaseUrl = None,
    task: options.Task = None,
    sensors: Sensors = None,
    passes: Annotated[int, typer.Option(min=1, help="Successes in a row before it may be frozen.")] = 3,
    scenes: Annotated[int, typer.Option(min=1, max=100_000, help="Fresh scenes, once it is frozen.")] = 20,
    jobs: Annotated[int, typer.Option(min=1, max=256, help="Of those, at once.")] = 1,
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
    """Have an agent solve the task, then write, repair and freeze a controller. Run again to resume."""
    from attrs import asdict

    from pyrua.agents.job import Agent, Budgets
    from pyrua.episodes import statistics
    from pyrua.episodes.report import studies_in, write_report
    from pyrua.training import phases
    from pyrua.training.trial_server import Rules

    if player := Agent(agent, face, model, base_url, unconfined=unconfined) if agent else None:
        player.check()
    rules, deployed = Rules(passes, max_trials, timeout, video, unconfined), None
    with (
        controllers.resumable("run the same command"),
        _trial_server(folder, rules, task, sensors, max_steps) as trainer,
    ):
        trainer.progress.repairing |= again
        say(f"Phase: {trainer.phase}, after {len(trainer.study.trials)} trials.")
        say(f"Records: {trainer.study.folder}")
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
    write_report(studies_in(trainer.study.folder), page := trainer.study.folder / "report.html")
    usage, count = trainer.progress.usage(), len(trainer.study.trials)
    spent = f", {usage.calls:,} model calls and {usage.tokens:,} tokens" if usage.calls else ""
    facts: dict[str, object] = {"trials": count, "path": trainer.study.folder}
    facts |= {
        "model_calls": usage.calls or None,
        "tokens": usage.tokens or None,
    }  # unknown for your own agent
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
    sensors: Sensors = None,
    timeout: Timeout = 600.0,
    video: Video = True,
    unconfined: Unconfined = False,
    json: Json = False,
) -> None:
    """Reset the scene, run a controller unattended, and record its code and the verdict."""
    from attrs import asdict

    from pyrua.training.trial_server import Rules
    from pyrua.workspace.frozen import snapshot

    with _trial_server(
        folder, Rules(seconds=timeout, film=video, unconfined=unconfined), task, sensors
    ) as trainer:
        tried = trainer.trial(snapshot(file, trainer.adapter, trainer.root), seed, say)
    filmed = trainer.study.video(tried)
    facts = asdict(tried) | {"path": trainer.study.folder, "video": filmed if filmed.exists() else None}
    output.report(facts, f"Records: {trainer.study.folder}", json)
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
    """Make one hashed file of a controller and the tools that it uses."""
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
        robot, variant = (manifest := read_manifest(root)).robot, manifest.variant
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
def _trial_server(
    folder: Path, rules: "Rules", task: str | None, sensors: str | None, max_steps: int | None = None
) -> Iterator["TrialServer"]:
    """On the workspace's evaluator or, if none is up, on a simulated one for the length of the block."""
    from contextlib import ExitStack, closing

    from pyrua.client.manifest import read_manifest
    from pyrua.episodes.runner import settings_in_force
    from pyrua.episodes.store import writing
    from pyrua.errors import NotRunning
    from pyrua.evaluator.launch import running
    from pyrua.evaluator.settings import Settings
    from pyrua.training.progress import training_folder, training_plan
    from pyrua.training.trial_server import TrialServer
    from pyrua.workspace.generator import set_task

    manifest = read_manifest(root := workspace(folder))
    with ExitStack() as stack:
        try:
            settings = settings_in_force(root)
        except NotRunning:
            model = manifest.robot, manifest.variant, manifest.meshes
            settings = Settings(
                str(root),
                *model,
                task=task or manifest.task,
                sensors=sensors or "realistic",
                max_steps=max_steps,
            )
            say("No evaluator is up, so this runs in simulation.")
            set_task(root, settings.task, stack.enter_context(running(settings))["instruction"])
        for name, given in ("task", task), ("sensors", sensors), ("max_steps", max_steps):
            if given not in (None, used := getattr(settings, name)):
                raise ValueError(
                    f"the evaluator is up with {name} {used}; end it with `pyrua down` to change that"
                )
        study = stack.enter_context(writing(training_folder(root, settings), training_plan(settings)))
        yield stack.enter_context(closing(TrialServer(root, study, rules, say)))
