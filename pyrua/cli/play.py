"""`pyrua play`: one episode with a coding agent or a model's API."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from pyrua.cli import options
from pyrua.cli.mcp import Images as Images
from pyrua.cli.options import Json, workspace
from pyrua.cli.output import report, say
from pyrua.cli.prompt import Primitives as Primitives
from pyrua.cli.prompt import Unconfined as Unconfined
from pyrua.errors import PyruaError

if TYPE_CHECKING:
    from pyrua.agents.play import Played

AgentName = Annotated[str, typer.Option(help="claude, codex, gemini, opencode, openai or anthropic.")]
Face = Annotated[str | None, typer.Option(help="workspace, cells or mcp. Default: what suits the agent.")]
Model = Annotated[str | None, typer.Option(help="Default: the coding agent's own.")]
BaseUrl = Annotated[str | None, typer.Option(help="Another server for the model.")]
MaxSeconds = Annotated[float, typer.Option(min=0, help="Budget of wall time.")]
MaxCalls = Annotated[int, typer.Option(min=1, help="Budget of model calls.")]
MaxTokens = Annotated[int | None, typer.Option(min=1, help="Budget of tokens, in and out.")]
MaxSteps = Annotated[int | None, typer.Option(min=1, help="Budget of the robot's control periods.")]
SIGNS = {"text": "", "call": "> ", "result": "  ", "note": "! "}
SHOWN = 300  # characters of a call or a result


def play(
    agent: AgentName,
    folder: Annotated[Path | None, typer.Argument(metavar="[DIR]", help="The workspace.")] = None,
    face: Face = None,
    model: Model = None,
    base_url: BaseUrl = None,
    robot: Annotated[str | None, typer.Option(help="Play in a temporary workspace for this robot.")] = None,
    variant: options.Variant = None,
    task: options.Task = None,
    seed: Annotated[int | None, typer.Option(min=0, help="Which scene. Default: 0.")] = None,
    backend: options.OptionalBackend = None,
    backend_option: Annotated[list[str] | None, typer.Option(help="NAME=VALUE, for the backend.")] = None,
    sensors: options.OptionalSensors = None,
    engine: options.Engine = None,
    objects: options.Objects = None,
    instruction: Annotated[str | None, typer.Option(help="The task, in your own words.")] = None,
    primitives: Primitives = "all",
    images: Images = "on-demand",
    max_seconds: MaxSeconds = 4 * 3600,
    max_calls: MaxCalls = 4000,
    max_tokens: MaxTokens = None,
    max_steps: MaxSteps = None,
    option: Annotated[list[str] | None, typer.Option(help="NAME=VALUE, for the agent's runtime.")] = None,
    unconfined: Unconfined = False,
    json: Json = False,
) -> None:
    """Play one episode with an agent. It starts the backend unless an evaluator is up."""
    import signal
    from contextlib import ExitStack

    from attrs import asdict, evolve

    from pyrua.agents.job import Agent, Budgets
    from pyrua.episodes.batch import keep
    from pyrua.episodes.identity import evaluation_of
    from pyrua.episodes.policy import Policy
    from pyrua.episodes.runner import run_episode
    from pyrua.episodes.setup import set_up, settings_in_force
    from pyrua.episodes.store import writing
    from pyrua.evaluator.settings import Settings
    from pyrua.registry import get_adapter

    if (folder and robot) or (variant and not robot):
        raise ValueError("give either --robot (with any --variant), or a workspace")
    player = Agent(agent, face, model, base_url, primitives, images, unconfined, options.pairs(option or []))
    policy = Policy(agent=player, budgets=Budgets(max_seconds, max_calls, max_tokens, max_steps))
    policy.check()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if robot and not backend and (hosted := get_adapter(robot, variant).play):
        result = hosted(agent=player, budgets=policy.budgets, task=task, seed=seed or 0)
        report(result, result.describe() if hasattr(result, "describe") else str(result), json)
        raise typer.Exit(1 if result.error else 0)

    given = options.given_settings(
        backend_option, objects, backend=backend, task=task, seed=seed, sensors=sensors, engine=engine
    )
    with ExitStack() as stack:
        if robot:
            settings = Settings("", robot, variant, scored=True, instruction=instruction, **given)
            root = stack.enter_context(set_up(settings, "all"))
        else:
            root = workspace(folder or Path())
            stack.enter_context(evaluator_for(root, given, scored=True, instruction=instruction))
        attempt = run_episode(root, policy, on_event=show_event, task=instruction)
        settings = settings_in_force(root)
    settings = evolve(
        settings, instruction=instruction or settings.instruction, max_steps=max_steps or settings.max_steps
    )
    with writing(None, evaluation_of(settings, policy)) as store:
        keep(store, attempt, policy)
    played = attempt.played
    assert played
    success = played.verdict["success"] if played.verdict else None
    facts = {
        "success": success,
        **asdict(played),
        "run_dir": Path(played.folder).parent,
        "path": store.folder,
    }
    report(facts, f"{_summary(played)}\nResults: {store.folder}", json)
    raise typer.Exit(1 if played.error or success is False else 0)


def show_event(kind: str, text: str) -> None:
    if kind == "output":
        say(text)
        return
    line = " ".join(text.split())
    say(
        SIGNS.get(kind, "")
        + (f"{line[:SHOWN]}..." if len(line) > SHOWN and kind in ("call", "result") else line)
    )


@contextmanager
def evaluator_for(root: Path, given: dict[str, Any], **more: Any) -> Iterator[None]:
    """A workspace's evaluator if it is up, or else one for the length of the block.

    `given` are fields of `Settings` from the command line. A running evaluator must agree with them.
    """
    from pyrua.client.manifest import read_manifest
    from pyrua.episodes.setup import set_up, settings_in_force, workspace_task
    from pyrua.errors import NotRunning
    from pyrua.evaluator.launch import operate
    from pyrua.evaluator.settings import Settings
    from pyrua.registry import DEFAULT_BACKEND, get_adapter

    manifest = read_manifest(root)
    chosen = dict(given)
    try:
        in_force = settings_in_force(root)
    except NotRunning:
        in_force = None
    if in_force:
        for name, value in chosen.items():
            if name in ("seed", "options") or value != getattr(in_force, name):
                raise PyruaError(
                    f"an evaluator is up, with its own {name}; to change that, first run `pyrua down`"
                )
        if not operate(root, "status")["armed"]:
            say("The robot will not move until you run `pyrua operator arm`.")
        yield
        return
    backend = chosen.get("backend", DEFAULT_BACKEND)
    if "task" not in chosen:
        chosen["task"] = workspace_task(get_adapter(manifest.robot, manifest.variant), backend, manifest.task)
    say(f"No evaluator is up, so this starts one on the {backend} backend.")
    with set_up(Settings(str(root), manifest.robot, manifest.variant, manifest.meshes, **chosen, **more)):
        yield


def _summary(played: "Played") -> str:
    verdict = "No verdict: give yours with `pyrua operator verdict`."
    if played.verdict:
        verdict = f"{'Success' if played.verdict['success'] else 'Failure'}: {played.verdict['reason']}"
    costs = (
        f"{played.calls:,} model calls, {played.tool_calls:,} tool calls, {played.tokens:,} tokens, "
        f"{played.steps:,} steps, {played.seconds:g} s"
    )
    ending = f"Ended: {played.ended}" + (
        f": {played.error}" if played.error not in (None, played.ended) else ""
    )
    return "\n".join([verdict, ending, costs, f"Transcript: {played.folder}"])
