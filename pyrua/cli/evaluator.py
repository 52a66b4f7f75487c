"""`pyrua status`, `stop` and `down`: a workspace's evaluator."""

from json import dumps
from pathlib import Path
from typing import Annotated, Any

import typer

from pyrua.cli.options import HERE, Dir, Json, workspace
from pyrua.cli.output import report
from pyrua.errors import NotRunning, PyruaError


def status(folder: Dir = HERE, json: Json = False) -> None:
    """Show the evaluator's and the robot's state."""
    from pyrua.evaluator.launch import operate

    state = operate(workspace(folder), "status")
    joints = "".join(f"\n  {name:28} {value:8.4f}" for name, value in state["joints"].items())
    shown = state | {"joints": joints}
    report(state, "\n".join(f"{key}: {value}" for key, value in shown.items() if value is not None), json)


def stop(
    folder: Annotated[Path | None, typer.Argument(metavar="[DIR]", help="The workspace.")] = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Every robot under PYRUA_HOME, also those of `pyrua eval`.")
    ] = False,
    json: Json = False,
) -> None:
    """Halt all motion now, and disarm the robot.

    With no DIR, in a folder that has no running evaluator, it does as with --all.
    """
    root = workspace(folder or HERE)
    outcomes = {root: _stop(root)}
    absent = isinstance(outcomes[root], NotRunning)
    if everything or (absent and folder is None):
        outcomes = {**({} if absent else outcomes), **_stop_others(root)} or outcomes
    failures = [
        str(outcome) if each == root else f"{each}: {outcome}"
        for each, outcome in outcomes.items()
        if isinstance(outcome, PyruaError)
    ]
    if failures:
        raise PyruaError(
            f"the stop is NOT confirmed: {'; '.join(failures)}. Use the e-stop if the robot moves"
        )
    if list(outcomes) == [root]:
        text = "Stopped: the robot is measured at rest. Nothing moves until you run `pyrua operator arm`."
        report(outcomes[root], text, json)
    else:
        lines = ["Stopped, disarmed and measured at rest:", *(f"  {each}" for each in outcomes)]
        report({"stopped": True, "workspaces": list(outcomes)}, "\n".join(lines), json)


def _stop(root: Path) -> dict[str, Any] | PyruaError:
    """The report of a confirmed stop, or why there is none."""
    from pyrua.evaluator import launch

    try:
        answer = launch.stop(root)
    except PyruaError as error:
        return error
    failure = launch.stop_failure(answer)
    return PyruaError(failure) if failure else answer


def _stop_others(root: Path) -> dict[Path, dict[str, Any] | PyruaError]:
    """All at once, so that none waits for another's confirmation."""
    from concurrent.futures import ThreadPoolExecutor

    from pyrua.evaluator.running import running_workspaces

    roots = [each for each in running_workspaces() if each != root]
    with ThreadPoolExecutor(len(roots) or 1) as pool:
        outcomes = dict(zip(roots, pool.map(_stop, roots), strict=True))
    return {each: outcome for each, outcome in outcomes.items() if not isinstance(outcome, NotRunning)}


def down(folder: Dir = HERE, json: Json = False) -> None:
    """Stop the robot, and shut the evaluator down."""
    from pyrua.evaluator import launch

    try:
        answer = launch.down(workspace(folder))
    except NotRunning:
        report({"running": False}, f"No evaluator is running for {workspace(folder)}.", json)
        return
    lines = [f"Shut down. Run folder: {answer['run_dir']}"]
    if "unparked" in answer:
        lines.append(f"Note: {answer['unparked']}. An arm without brakes sinks; support it.")
    if "unrecorded" in answer:
        lines.append("The disk is full. Once there is room, add these lines to episodes.jsonl there:")
        raise PyruaError("\n".join([*lines, *map(dumps, answer["unrecorded"])]))
    report(answer, "\n".join(lines), json)
