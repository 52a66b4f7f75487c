"""`pyrua operator`: what the person at the robot does. None of it can be done through a workspace's link."""

from pathlib import Path
from typing import Annotated, Any

import typer

from pyrua.cli.options import HERE, Dir, Json, workspace
from pyrua.cli.output import printable, report, say
from pyrua.errors import PyruaError, Refused

app = typer.Typer(help="Arm and teach the robot, answer the agent, reset and judge.", no_args_is_help=True)


def _operate(folder: Path, op: str, **arguments: Any) -> Any:
    from pyrua.evaluator.launch import operate

    return operate(workspace(folder), op, **arguments)


def _describe(asked: dict[str, Any]) -> str:
    picture = f". See {asked['picture']}" if asked["picture"] else ""
    return f"{asked['id']} ({asked['kind']}): {' '.join(asked['message'].split())}{picture}"


@app.command()
def arm(
    folder: Dir = HERE,
    minutes: Annotated[float | None, typer.Option(help="Default: 30, on a real robot.")] = None,
    accept_estimates: Annotated[
        bool, typer.Option("--accept-estimates", help="Arm although parts of the model were guessed.")
    ] = False,
    json: Json = False,
) -> None:
    """Let the robot move, for a while."""
    answer = _operate(folder, "arm", minutes=minutes, accept_estimates=accept_estimates)
    report(answer, f"Armed for {answer['minutes']:g} minutes." if answer["minutes"] else "Armed.", json)


@app.command()
def disarm(folder: Dir = HERE, json: Json = False) -> None:
    """Stop the robot, and refuse all motion."""
    from pyrua.evaluator.launch import stop_failure

    answer = _operate(folder, "disarm")
    if failure := stop_failure(answer):
        raise PyruaError(
            f"disarmed, but the stop is NOT confirmed: {failure}. Use the e-stop if the robot moves"
        )
    report(answer, "Disarmed.", json)


@app.command()
def recover(folder: Dir = HERE, json: Json = False) -> None:
    """Clear a fault. The robot stays disarmed."""
    answer = _operate(folder, "recover")
    report(answer, answer["fault"] or "No fault remains. Run `pyrua operator arm` to go on.", json)


@app.command()
def requests(folder: Dir = HERE, json: Json = False) -> None:
    """List the agent's open requests."""
    waiting = _operate(folder, "requests")
    report(waiting, "\n".join(map(_describe, waiting)) or "No request is open.", json)


@app.command()
def reply(
    folder: Dir = HERE,
    message: Annotated[str, typer.Option("--message", "-m", help="What to tell the agent.")] = "",
    id: Annotated[int | None, typer.Option(help="Default: the oldest open request.")] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Allow the move or the reset that --id names.")] = False,
    refuse: Annotated[bool, typer.Option("--refuse", help="Say no to a move or a reset.")] = False,
    json: Json = False,
) -> None:
    """Answer a request. Text alone never allows a move or a reset."""
    if not folder.is_dir():
        raise ValueError(f"{str(folder)!r} is not a folder; give the reply's text with --message")
    if yes and refuse:
        raise ValueError("give --yes or --refuse, not both")
    asked = _operate(folder, "reply", message=message, id=id, granted=yes if yes or refuse else None)
    verb = "Refused" if not asked["granted"] else "Answered" if asked["kind"] == "help" else "Allowed"
    report(asked, f"{verb} request {_describe(asked)}", json)


@app.command()
def reset(
    folder: Dir = HERE,
    seed: Annotated[int | None, typer.Option(min=0, help="Default: a random one.")] = None,
    json: Json = False,
) -> None:
    """End the episode and start the next; in simulation, with a new scene."""
    answer = _operate(folder, "reset", seed=seed)
    report(answer, f"Episode {answer['episode']} has begun.", json)


@app.command()
def verdict(
    folder: Dir = HERE,
    success: Annotated[
        bool | None, typer.Option("--success/--failure", help="Your own verdict, on a real robot.")
    ] = None,
    reason: Annotated[str, typer.Option(help="Why.")] = "",
    json: Json = False,
) -> None:
    """Judge the scene as it is."""
    if not (answer := _operate(folder, "verdict", success=success, reason=reason)):
        raise PyruaError("only you can judge this scene: give --success or --failure")
    report(answer, f"{'Success' if answer['success'] else 'Failure'}: {answer['reason']}", json)


@app.command()
def confirm(folder: Dir = HERE) -> None:
    """Allow or refuse each move as it comes, after `pyrua up --confirm`. Ctrl-C leaves."""
    import sys
    import termios
    import time

    say("Waiting for moves.")
    while True:
        for asked in _operate(folder, "requests"):
            if asked["kind"] == "move":
                if sys.stdin.isatty():  # a key pressed earlier must not answer this question
                    termios.tcflush(sys.stdin, termios.TCIFLUSH)
                granted = typer.confirm(f"{printable(_describe(asked))}\nMake this move?", err=True)
                try:
                    _operate(folder, "reply", id=asked["id"], granted=granted)
                except Refused:
                    say("That move has been withdrawn.")
        time.sleep(0.2)


@app.command()
def speed(
    share: Annotated[float, typer.Argument(metavar="SHARE", help="From 0.05 to 1.")],
    folder: Dir = HERE,
    json: Json = False,
) -> None:
    """Slow every motion, a running one too."""
    report(_operate(folder, "speed", share=share), f"Moving at {share:.0%} of the cell's speed.", json)


@app.command()
def jog(
    joint: Annotated[str, typer.Argument(metavar="JOINT")],
    by: Annotated[float, typer.Option(help="Radians or metres.")],
    folder: Dir = HERE,
    json: Json = False,
) -> None:
    """Move one joint a little. Compare its direction with the joint manual."""
    done = _operate(folder, "jog", joint=joint, by=by)
    report(done, f"{joint} moved by {done['moved']:+.4f} to {done['position']:.4f} {done['unit']}.", json)


@app.command()
def guide(
    folder: Dir = HERE,
    off: Annotated[bool, typer.Option("--off", help="Hold the pose again.")] = False,
    json: Json = False,
) -> None:
    """Move the arm by hand, where it allows that. This disarms it."""
    text = "The arm holds, and is disarmed." if off else "The arm can be moved by hand. Support it."
    report(_operate(folder, "guide", on=not off), text, json)


@app.command()
def pose(
    folder: Dir = HERE,
    save: Annotated[str | None, typer.Option(help="Keep the present pose under this name.")] = None,
    go: Annotated[str | None, typer.Option(help="Move slowly to this pose, through the gate.")] = None,
    json: Json = False,
) -> None:
    """List, save or go to named poses. The agent sees them in `status`."""
    if save is not None and go is not None:
        raise ValueError("give --save or --go, not both")
    if save is not None:
        report(_operate(folder, "save_pose", name=save), f"Saved {save}.", json)
    elif go is not None:
        report(_operate(folder, "go", name=go), f"At {go}.", json)
    else:
        poses = _operate(folder, "poses")
        lines = [f"{name}: {' '.join(f'{x:.3f}' for x in each.values())}" for name, each in poses.items()]
        report(poses, "\n".join(lines), json)


@app.command("touch-off")
def touch_off(
    folder: Dir = HERE,
    arm: Annotated[str | None, typer.Option(help="Which arm touches.")] = None,
    json: Json = False,
) -> None:
    """Measure the table's height, once you have jogged or guided the fingertips onto it."""
    found = _operate(folder, "touch_off", arm=arm)
    text = (
        f"The fingertips are at z = {found['table_z']} m, and the cell has the table at {found['in_force']}."
    )
    report(found, f"{text}\nTo use it, set the table's height in the cell file, and start again.", json)
