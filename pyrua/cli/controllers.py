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
from pyrua.cli.play import BaseUrl, Face, MaxCalls, MaxSteps, MaxTokens, Model, show_event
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
    import msgspec

    from pyrua.client.manifest import read_manifest
    from pyrua.episodes.policy import run_controller
    from pyrua.evaluator.launch import operate
    from pyrua.protocol import Published
    from pyrua.workspace.frozen import is_frozen, read_frozen

    read_manifest(root := workspace(folder))
    if controller := read_frozen(file) if is_frozen(file) else None:
        controller.check_body(msgspec.convert(operate(root, "published"), Published).body)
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
    task: Annotated[
        str | None, typer.Option(help="Tasks or suites from `pyrua robots show`, with commas or patterns.")
    ] = None,
    seeds: Annotated[str | None, typer.Option(help="Scenes of each task: A-B, both ends included.")] = None,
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
    sensors: options.OptionalSensors = None,
    fault: options.Fault = None,
    scene: options.Scene = None,
    backend: options.OptionalBackend = None,
    option: options.BackendOptions = None,
    engine: options.Engine = None,
    objects: options.Objects = None,
    clock: Annotated[str | None, typer.Option(help=options.CLOCK)] = None,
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
    from attrs import asdict

    from pyrua.agents.job import Agent, Budgets
    from pyrua.episodes import batch, statistics
    from pyrua.episodes.identity import evaluation_of
    from pyrua.episodes.judge import SceneJudge
    from pyrua.episodes.policy import Policy
    from pyrua.episodes.setup import settings_in_force
    from pyrua.episodes.store import TrialStore, writing
    from pyrua.episodes.workers import Work
    from pyrua.evaluator.launch import operate
    from pyrua.evaluator.settings import Settings
    from pyrua.protocol import Published
    from pyrua.registry import DEFAULT_BACKEND, get_adapter
    from pyrua.workspace.frozen import snapshot

    if agent and controller:
        raise ValueError("give --agent or --controller, not both")
    published = None
    if scenes:
        conditions = backend, option, engine, objects, fault, link_delay, max_steps
        if any((seeds, jobs, ray, task, robot, variant, scene, *conditions, sensors, clock)):
            raise ValueError(
                "--scenes uses the robot, task and conditions of `pyrua up`, one scene at a time"
            )
        root = workspace(folder or HERE)
        settings = settings_in_force(root)
        published = msgspec.convert(operate(root, "published"), Published)
    elif robot and seeds and not (task and scene) and (task or scene or backend) and not folder:
        settings = Settings(
            "",
            robot,
            variant,
            backend=backend or DEFAULT_BACKEND,
            task=task,
            scene=options.absolute(scene),
            sensors=sensors or "realistic",
            fault=fault,
            free_clock=options.free_clock(clock or "wait"),
            link_delay=link_delay,
            max_steps=max_steps,
            live=bool(agent),
            scored=True,
            record_bytes=record_mb * 2**20,
            options=options.backend_options(option),
            engine=engine,
            objects=options.prepared_objects(objects),
        )
    else:
        raise ValueError(
            "give --robot, --task and --seeds; or, for a workspace whose evaluator is up, --scenes"
        )
    adapter = get_adapter(settings.robot, settings.variant)
    chosen = batch.scenes_of(settings, batch.parse_seeds(seeds)) if seeds else []

    budgets = Budgets(timeout, max_calls, max_tokens)
    if agent:
        policy = Policy(agent=Agent(agent, face, model, base_url, unconfined=unconfined), budgets=budgets)
    elif controller or (settings.task and not settings.scene):
        file = controller or batch.reference_controller(*adapter.suite(settings.task or "", settings.backend))
        policy = Policy(snapshot(file, adapter), budgets=budgets, unconfined=unconfined)
    else:
        raise ValueError("this scene has no reference controller; give --controller or --agent")
    policy.check()
    experiment = evaluation_of(settings, policy, published)
    other = TrialStore(against) if against else None
    if other:
        statistics.check_comparable(experiment, chosen, other)

    work = Work(settings, policy, film=video or bool(scenes and not operate(root, "status")["replayable"]))
    with writing(out, experiment) as store:
        done = (
            len(store.trials)
            if scenes
            else len({(each.task, each.seed) for each in store.trials} & set(chosen))
        )
        say(
            f"Results go to {store.folder}" + (f", which has {done} of these scenes already." if done else "")
        )
        show = counter(done, scenes or len(chosen), suite=len({each.task for each in chosen}) > 1)
        on_event = show_event if verbose else None
        # Ray prints its warnings on stdout.
        with resumable(f"add --out {store.folder} to the same command"), redirect_stdout(sys.stderr):
            if scenes:
                trials = batch.run_in_place(store, work, SceneJudge(root, say), scenes, show, on_event)
            else:
                store.plan(chosen)
                trials = batch.run_scenes(store, work, chosen, show, jobs, ray, on_event)
    summary = statistics.summarise(trials, experiment.step_limits)
    comparison = statistics.compare(trials, other) if other else None
    facts: dict[str, object] = {
        "robot": settings.robot,
        "backend": settings.backend,
        "task": settings.task,
        "path": store.folder,
    }
    facts |= asdict(summary) | {"comparison": comparison, "results": trials}
    report(facts, statistics.as_text(summary, comparison), json)


def counter(done: int, total: int, suite: bool = False) -> Callable[["Trial"], None]:
    """Shows each scene as it ends."""

    def show(trial: "Trial") -> None:
        nonlocal done
        done += 1
        name = f"scene {trial.number}" if trial.seed is None else f"seed {trial.seed}"
        name = f"{trial.task}, {name}" if suite else name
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
