"""`pyrua status`, `stop` and `down`: a workspace's evaluator."""

from json import dumps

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


def stop(folder: Dir = HERE, json: Json = False) -> None:
    """Halt all motion now, and disarm the robot."""
    from pyrua.evaluator import launch

    try:
        answer = launch.stop(workspace(folder))
        failure = launch.stop_failure(answer)
    except PyruaError as error:
        failure = str(error)
    if failure:
        raise PyruaError(f"the stop is NOT confirmed: {failure}. Use the e-stop if the robot moves")
    text = "Stopped: the robot is measured at rest. Nothing moves until you run `pyrua operator arm`."
    report(answer, text, json)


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
