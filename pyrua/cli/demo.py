"""`pyrua demo`: a simulated pick and place, with a video."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from pyrua.cli import options
from pyrua.cli.output import progress, report, say


def demo(
    robot: options.Robot = "",
    variant: options.Variant = None,
    seed: options.Seed = 0,
    task: Annotated[str, typer.Option(help="A task from `pyrua robots show`.")] = "brick-in-tray",
    sensors: options.Sensors = "realistic",
    out: Annotated[Path, typer.Option(file_okay=False, help="The folder for the video.")] = Path(
        "pyrua-demo"
    ),
    json: options.Json = False,
) -> None:
    """Watch a simulated robot put a brick in a tray."""
    import time

    from attrs import evolve

    from pyrua.episodes.batch import reference_controller, scratch_workspace
    from pyrua.episodes.judge import SceneJudge
    from pyrua.episodes.runner import attempt
    from pyrua.evaluator.launch import operate, running
    from pyrua.evaluator.settings import Settings
    from pyrua.registry import get_adapter, registry

    adapter = get_adapter(robot or registry().demo, variant)
    instruction, controller = adapter.task(task).instruction, reference_controller(adapter.task(task))
    video = out.resolve() / f"{adapter.name}-{task}-{seed}.webm"
    out.mkdir(parents=True, exist_ok=True)
    settings = Settings(
        "", adapter.name, variant, task=task, seed=seed, sensors=sensors, live=False, video=str(video)
    )
    say(f"{adapter.name}, in simulation: {instruction}")
    with scratch_workspace(settings, controller) as root, running(evolve(settings, root=str(root))) as state:
        with _narrated(Path(state["run_dir"]) / "audit.jsonl"):
            result, _ = attempt(SceneJudge(root), controller, 600, say, unconfined=True)  # it is our own code
        total = operate(root, "status")["frames_to_film"]
        with progress("Drawing the video's last frames") as advance:
            done = 0
            while done < total:
                time.sleep(0.1)
                before, done = done, total - operate(root, "status")["frames_to_film"]
                for each in range(before, done):
                    advance(each + 1, total)
    facts = {"success": result.success, "reason": result.reason, "video": video, "run_dir": state["run_dir"]}
    outcome = f"{'Success' if result.success else 'Failure'}: {result.error or result.reason}"
    report(facts, f"{outcome}, after {result.robot_seconds:g} s of robot time.\nVideo: {video}", json)
    raise typer.Exit(0 if result.success else 1)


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

    (thread := threading.Thread(target=follow)).start()
    try:
        yield
    finally:
        done.set()
        thread.join()
