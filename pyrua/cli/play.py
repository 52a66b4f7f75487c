"""`pyrua play`: one episode with a coding agent or a model's API."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pyrua.cli import options
from pyrua.cli.mcp import Images as Images
from pyrua.cli.options import Json, workspace
from pyrua.cli.output import report, say
from pyrua.cli.prompt import Primitives as Primitives
from pyrua.cli.prompt import Unconfined as Unconfined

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
    sensors: Annotated[str | None, typer.Option(help="realistic, ideal, or rgb (no depth).")] = None,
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
    """Play one episode with an agent. It starts a simulator unless an evaluator is up."""
    import signal

    from attrs import asdict

    from pyrua.agents.job import Agent, Budgets
    from pyrua.agents.play import play as play_episode
    from pyrua.registry import get_adapter

    if (folder and robot) or (variant and not robot):
        raise ValueError("give either --robot (with any --variant), or a workspace")
    player = Agent(agent, face, model, base_url, primitives, images, unconfined, options.pairs(option or []))
    player.check()
    budgets = Budgets(max_seconds, max_calls, max_tokens, max_steps)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if robot and (hosted := get_adapter(robot, variant).play):
        result = hosted(agent=player, budgets=budgets, task=task, seed=seed or 0)
        report(result, str(result), json)
        raise typer.Exit(1 if result.error else 0)
    with _workspace(folder, robot, variant, task) as root, _evaluator(root, task, seed, sensors, instruction):
        played = play_episode(root, player, budgets, instruction, on_event=show_event)
    success = played.verdict["success"] if played.verdict else None
    facts = {"success": success, **asdict(played), "run_dir": Path(played.folder).parent}
    report(facts, _summary(played), json)
    raise typer.Exit(1 if played.error or success is False else 0)


def show_event(kind: str, text: str) -> None:
    line = " ".join(text.split())
    say(
        SIGNS.get(kind, "")
        + (f"{line[:SHOWN]}..." if len(line) > SHOWN and kind in ("call", "result") else line)
    )


@contextmanager
def _workspace(
    folder: Path | None, robot: str | None, variant: str | None, task: str | None
) -> Iterator[Path]:
    import shutil
    import tempfile

    from pyrua.evaluator.settings import state_dir
    from pyrua.registry import get_adapter
    from pyrua.workspace.generator import create_workspace

    if robot is None:
        yield workspace(folder or Path())
        return
    with tempfile.TemporaryDirectory(prefix="pyrua-") as scratch:
        try:
            yield create_workspace(Path(scratch), get_adapter(robot, variant), task, manual=False)
        finally:
            shutil.rmtree(state_dir(Path(scratch)), ignore_errors=True)


@contextmanager
def _evaluator(
    root: Path, task: str | None, seed: int | None, sensors: str | None, instruction: str | None
) -> Iterator[None]:
    """The one that is up, or else a simulator for the length of the block."""
    from pyrua.client.manifest import read_manifest
    from pyrua.errors import NotRunning, PyruaError
    from pyrua.evaluator.launch import operate, running
    from pyrua.evaluator.settings import Settings
    from pyrua.workspace.generator import set_task

    manifest = read_manifest(root)
    try:
        status = operate(root, "status")
    except NotRunning:
        status = None
    if status:
        if (task, seed, sensors) != (None, None, None):
            raise PyruaError(
                "an evaluator is up, with its own task, seed and sensors; first run `pyrua down`"
            )
        if not status["armed"]:
            say("The robot will not move until you run `pyrua operator arm`.")
        yield
        return
    settings = Settings(
        str(root),
        manifest.robot,
        manifest.variant,
        manifest.meshes,
        scored=True,
        instruction=instruction,
        task=task or manifest.task,
        seed=seed or 0,
        sensors=sensors or "realistic",
    )
    with running(settings) as status:
        set_task(root, settings.task, status["instruction"])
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
