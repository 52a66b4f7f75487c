"""`pyrua status`, `stop` and `down`: a workspace's evaluator."""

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
    """Halt all motion now."""
    from pyrua.evaluator.launch import operate

    answer = operate(workspace(folder), "stop")
    if not answer["stopped"]:
        speed = answer["top_speed"]
        raise PyruaError(f"the stop is NOT confirmed: a joint still moves at {speed:.3g}. Use the e-stop")
    report(answer, "Stopped: the robot is measured at rest.", json)


def down(folder: Dir = HERE, json: Json = False) -> None:
    """Stop the robot, and shut the evaluator down."""
    from pyrua.evaluator import launch

    try:
        answer = launch.down(workspace(folder))
    except NotRunning:
        report({"running": False}, f"No evaluator is running for {workspace(folder)}.", json)
    else:
        report(answer, f"Shut down. Run folder: {answer['run_dir']}", json)
