"""`pyrua operator`: what the person at the robot does. None of it can be done through a workspace's link."""

from pathlib import Path
from typing import Annotated, Any

import typer

from pyrua.cli.options import HERE, Dir, Json, workspace
from pyrua.cli.output import report

app = typer.Typer(help="Arm the robot, answer the agent, reset and judge the scene.", no_args_is_help=True)


def _operate(folder: Path, op: str, **arguments: Any) -> Any:
    from pyrua.evaluator.launch import operate

    return operate(workspace(folder), op, **arguments)


@app.command()
def arm(
    folder: Dir = HERE,
    accept_estimates: Annotated[
        bool, typer.Option("--accept-estimates", help="Arm although parts of the model were guessed.")
    ] = False,
    json: Json = False,
) -> None:
    """Let the robot move."""
    report(_operate(folder, "arm", accept_estimates=accept_estimates), "Armed.", json)


@app.command()
def disarm(folder: Dir = HERE, json: Json = False) -> None:
    """Stop the robot, and refuse all motion."""
    report(_operate(folder, "disarm"), "Disarmed.", json)


@app.command()
def recover(folder: Dir = HERE, json: Json = False) -> None:
    """Clear a fault. The robot stays disarmed."""
    answer = _operate(folder, "recover")
    report(answer, answer["fault"] or "No fault remains. Run `pyrua operator arm` to go on.", json)


@app.command()
def requests(folder: Dir = HERE, json: Json = False) -> None:
    """List the agent's open requests."""
    tickets = _operate(folder, "requests")
    lines = [f"{each['id']} ({each['kind']}): {' '.join(each['message'].split())}" for each in tickets]
    report(tickets, "\n".join(lines) or "No request is open.", json)


@app.command()
def reply(
    folder: Dir = HERE,
    message: Annotated[str, typer.Option("--message", "-m", help="What to tell the agent.")] = "Done.",
    id: Annotated[int | None, typer.Option(help="Default: the oldest open request.")] = None,
    json: Json = False,
) -> None:
    """Answer a request. Answering a reset starts the next episode."""
    if not folder.is_dir():
        raise ValueError(f"{str(folder)!r} is not a folder; give the reply's text with --message")
    ticket = _operate(folder, "reply", message=message, id=id)
    report(ticket, f"Answered request {ticket['id']}.", json)


@app.command()
def reset(
    folder: Dir = HERE,
    seed: Annotated[int | None, typer.Option(min=0, help="Default: the next.")] = None,
    json: Json = False,
) -> None:
    """End the episode and start the next; in simulation, with a new scene."""
    answer = _operate(folder, "reset", seed=seed)
    report(answer, f"Episode {answer['episode']} has begun.", json)


@app.command()
def verdict(folder: Dir = HERE, json: Json = False) -> None:
    """Judge the scene as it is."""
    answer = _operate(folder, "verdict")
    report(answer, f"{'Success' if answer['success'] else 'Failure'}: {answer['reason']}", json)
