"""`pyrua run` and `pyrua eval`: programs that drive the robot with no model, and how often they succeed."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pyrua.cli import options
from pyrua.cli.options import HERE, Dir, Json, workspace
from pyrua.cli.output import report, say
from pyrua.cli.play import BaseUrl, Face, MaxCalls, MaxSteps, MaxTokens, Model
from pyrua.cli.prompt import Unconfined

if TYPE_CHECKING:
    from pyrua.episodes.store import Trial

Controller = Annotated[
    Path,
    typer.Argument(metavar="FILE", exists=True, dir_okay=False, help="Has `def run(robo)`, or is frozen."),
]
Timeout = Annotated[float, typer.Option(min=0.001, max=10**6, help="Seconds of wall time for a scene.")]
Jobs = Annotated[int | None, typer.Option(min=1, max=4096, help="Scenes at once. Default: 1, or Ray's CPUs.")]
Against = Annotated[Path | None, typer.Option(help="Another evaluation's folder, to compare scene by scene.")]
Verbose = Annotated[bool, typer.Option("--verbose", help="Show what the controller or the agent prints.")]


def run(
    file: Controller,
    folder: Dir = HERE,
    timeout: Annotated[float | None, typer.Option(min=0, help="Seconds before it is killed.")] = None,
    unconfined: Unconfined = False,
    json: Json = False,
) -> None:
    """Run a controller in a workspace whose evaluator is up."""
    from pyrua.client.manifest import read_manifest
    from pyrua.episodes.runner import published_by, run_controller
    from pyrua.workspace.frozen import is_frozen, read_frozen

    read_manifest(root := workspace(folder))
    if controller := read_frozen(file) if is_frozen(file) else None:
        controller.check_body(published_by(root).body)
    show = say if json else lambda line: report(None, line, False)
    outcome = run_controller(root, controller or file, timeout, show, unconfined)
    if outcome.error:
        say(f"error: {outcome.error}")
    if json:
        failure = {"error": outcome.error} if outcome.error else {}
        report({"completed": outcome.status == 0} | failure, "", True)
    raise typer.Exit(outcome.status)


def evaluate(
    folder: Annotated[
        Path | None, typer.Argument(metavar="[DIR]", help="The workspace, with --scenes.")
    ] = None,
    robot: Annotated[str | None, typer.Option(help="A name from `pyrua robots list`.")] = None,
    task: options.Task = None,
    seeds: Annotated[str | None, typer.Option(help="Simulated scenes: A-B, both ends included.")] = None,
    scenes: Annotated[
        int | None, typer.Option(min=1, help="That many, on the workspace's running evaluator: for hardware.")
    ] = None,
    controller: Annotated[
        Path | None,
        typer.Option(exists=True, dir_okay=False, help="Default: the task's reference controller."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(file_okay=False, help="For results. Give it again to resume.")
    ] = None,
    against: Against = None,
    jobs: Jobs = None,
    ray: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Ray cluster.")] = None,
    timeout: Timeout = 600.0,
    video: Annotated[bool, typer.Option("--video", help="Film each scene, as is done on hardware.")] = False,
    variant: options.Variant = None,
    sensors: options.Sensors = "realistic",
    fault: options.Fault = None,
    scene: options.Scene = None,
    backend: options.Backend = "sim",
    option: options.BackendOptions = None,
    engine: options.Engine = None,
    objects: options.Objects = None,
    clock: options.Clock = "wait",
    link_delay: options.LinkDelay = 0.0,
    max_steps: MaxSteps = None,
    record_mb: Annotated[int, typer.Option(min=0, help="Record states and frames, up to this much.")] = 0,
    agent: Annotated[str | None, typer.Option(help="An agent to try instead, as in `pyrua play`.")] = None,
    face: Face = None,
    model: Model = None,
    base_url: BaseUrl = None,
    max_calls: MaxCalls = 4000,
    max_tokens: MaxTokens = None,
    unconfined: Unconfined = False,
    verbose: Verbose = False,
    json: Json = False,
) -> None:
    """Run a controller or an agent on many scenes."""
    import msgspec
    from attrs import asdict, evolve

    from pyrua.episodes import batch, statistics
    from pyrua.episodes.judge import SceneJudge
    from pyrua.episodes.runner import settings_in_force
    from pyrua.episodes.store import Experiment, TrialStore, writing
    from pyrua.episodes.workers import Work
    from pyrua.evaluator.settings import Settings
    from pyrua.registry import get_adapter
    from pyrua.workspace.frozen import snapshot

    if agent and controller:
        raise ValueError("give --agent or --controller, not both")
    if scenes:
        if seeds or jobs or ray or task or robot or variant or scene:
            raise ValueError(
                "--scenes uses the robot and the task that `pyrua up` has started, one scene at a time"
            )
        settings = settings_in_force(root := workspace(folder or HERE))
    elif robot and seeds and bool(task) != bool(scene) and not folder:
        settings = Settings("", robot, variant, task=task, scene=str(scene.resolve()) if scene else None)
        settings = evolve(settings, sensors=sensors, fault=fault, free_clock=options.free_clock(clock))
        settings = evolve(settings, link_delay=link_delay, max_steps=max_steps)
        settings = evolve(settings, backend=backend, options=options.pairs(option or []), engine=engine)
        settings = evolve(settings, objects=str(objects.resolve()) if objects else None)
        settings = evolve(settings, live=bool(agent), scored=True, record_bytes=record_mb * 2**20)
    else:
        raise ValueError(
            "give --robot, --task and --seeds; or, for a workspace whose evaluator is up, --scenes"
        )
    adapter = get_adapter(settings.robot, settings.variant)
    if task:
        adapter.task(task, backend)
    chosen, other = batch.parse_seeds(seeds) if seeds else [], TrialStore(against) if against else None
    if other:
        statistics.check_comparable((settings.robot, settings.task), chosen, other)

    if agent:
        from pyrua.agents.job import Agent, Budgets

        (player := Agent(agent, face, model, base_url, unconfined=unconfined)).check()
        given = msgspec.to_builtins([player, Budgets(timeout, max_calls, max_tokens)])
        work = Work(Experiment("evaluation", settings, None, None, given[0], given[1], timeout), None)
    else:
        code = snapshot(
            controller or batch.reference_controller(adapter.task(settings.task or "", settings.backend)),
            adapter,
        )
        work = Work(Experiment("evaluation", settings, code.name, code.sha256, seconds=timeout), code)
    work = evolve(work, film=video or bool(scenes), unconfined=unconfined)

    with writing(out or batch.new_folder(settings.robot), work.plan) as study:
        done = len(study.trials) if scenes else len({trial.seed for trial in study.trials} & set(chosen))
        say(
            f"Results go to {study.folder}" + (f", which has {done} of these scenes already." if done else "")
        )
        show, on_line = counter(done, scenes or len(chosen)), say if verbose else None
        # Ray prints its warnings on stdout.
        with resumable(f"add --out {study.folder} to the same command"), redirect_stdout(sys.stderr):
            if scenes:
                trials = batch.run_in_place(study, work, SceneJudge(root, say), scenes, show, on_line)
            else:
                trials = batch.run_scenes(study, work, chosen, show, jobs, ray, on_line)
    summary, comparison = statistics.summarise(trials), statistics.compare(trials, other) if other else None
    facts = {"robot": settings.robot, "task": settings.task, "path": study.folder, **asdict(summary)}
    report(
        facts | {"comparison": comparison, "results": trials}, statistics.as_text(summary, comparison), json
    )


def counter(done: int, total: int) -> Callable[["Trial"], None]:
    """Shows each scene as it ends."""

    def show(trial: "Trial") -> None:
        nonlocal done
        done += 1
        name = f"scene {trial.number}" if trial.seed is None else f"seed {trial.seed}"
        say(f"[{done}/{total}] {name}: {trial.describe()}")

    return show


@contextmanager
def resumable(how: str) -> Iterator[None]:
    """Ctrl-C and SIGTERM end a long run in good order, and say how to go on."""
    import signal

    from pyrua.errors import PyruaError

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    except KeyboardInterrupt:
        raise PyruaError(f"interrupted; what has finished is kept. To resume, {how}") from None
