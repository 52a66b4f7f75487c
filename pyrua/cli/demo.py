"""`pyrua demo`: a simulated task, with a video."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from pyrua.cli import options
from pyrua.cli.output import report, say

LONG_TASKS = {"clear-table": 5}  # how many times as fast their videos play


def demo(
    robot: options.Robot = "",
    variant: options.Variant = None,
    seed: options.Seed = 0,
    task: Annotated[
        str | None,
        typer.Option(help="From `pyrua robots show`. Default: clear-table, or brick-in-tray with --robot."),
    ] = None,
    sensors: options.Sensors = "realistic",
    engine: options.Engine = None,
    out: Annotated[Path, typer.Option(file_okay=False, help="The folder for the video.")] = Path(
        "pyrua-demo"
    ),
    json: options.Json = False,
) -> None:
    """Watch a simulated robot clear household things into a bin."""
    from pyrua.episodes.batch import keep, reference_controller
    from pyrua.episodes.identity import evaluation_of
    from pyrua.episodes.policy import Policy
    from pyrua.episodes.runner import run_episode
    from pyrua.episodes.setup import set_up
    from pyrua.episodes.store import writing
    from pyrua.evaluator.launch import operate
    from pyrua.evaluator.settings import Settings
    from pyrua.registry import get_adapter, registry
    from pyrua.workspace.frozen import snapshot

    adapter = get_adapter(robot or registry().demo, variant)
    task = task or ("brick-in-tray" if robot else "clear-table")
    speedup = LONG_TASKS.get(task, 1)
    chosen = adapter.task(task)
    policy = Policy(snapshot(reference_controller(chosen), adapter), unconfined=True)  # it is our own code
    settings = Settings(
        "", adapter.name, variant, task=task, seed=seed, sensors=sensors, live=False, engine=engine
    )
    video = out.resolve() / f"{adapter.name}-{task}-{seed}.webm"
    out.mkdir(parents=True, exist_ok=True)
    say(f"{adapter.name}, in simulation: {chosen.instruction}")
    with (
        set_up(settings, "empty") as root,
        _narrated(Path(operate(root, "status")["run_dir"], "audit.jsonl")),
    ):
        attempt = run_episode(root, policy, film=True, speedup=speedup, on_event=lambda kind, text: say(text))
    video.write_bytes(attempt.video or b"")
    with writing(None, evaluation_of(settings, policy)) as store:
        trial = keep(store, attempt, policy)
    facts = {"success": trial.success, "reason": trial.reason, "video": video, "run_dir": trial.run_dir}
    outcome = f"{'Success' if trial.success else 'Failure'}: {trial.error or trial.reason}"
    text = f"{outcome}, after {trial.robot_seconds:g} s of robot time.\nVideo: {video}"
    text += f" ({speedup} times as fast)" if speedup > 1 else ""
    report(facts | {"path": store.folder}, text, json)
    raise typer.Exit(0 if trial.success else 1)


@contextmanager
def _narrated(audit: Path) -> Iterator[None]:
    """Names each tool as the audit log shows it called."""
    import json
    import threading

    done = threading.Event()

    def follow() -> None:
        with audit.open("rb") as log:
            rest = b""
            while not done.wait(0.1):
                *lines, rest = (rest + log.read()).split(b"\n")
                for entry in map(json.loads, lines):
                    if entry["event"] == "request" and (tool := entry["arguments"].get("tool")):
                        say(f"  {tool} {entry['arguments']['arguments'].get('color', '')}".rstrip())
                    elif entry["event"] == "operator" and entry["op"] == "end":
                        say("Drawing the video's last frames.")

    (thread := threading.Thread(target=follow)).start()
    try:
        yield
    finally:
        done.set()
        thread.join()
