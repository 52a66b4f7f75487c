"""Runs a controller on many simulated scenes, each judged by the simulator."""

import re
import shutil
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

from attrs import evolve, frozen

from pyrua.api.program import run_program
from pyrua.client.manifest import enclosing_workspace, read_manifest
from pyrua.client.toolbox import CONTROL
from pyrua.errors import NotRunning
from pyrua.evaluator.launch import operate, running
from pyrua.evaluator.settings import Settings, office
from pyrua.registry import get_adapter
from pyrua.workspace.generator import create_workspace

MAX_SCENES = 100_000


@frozen
class Result:
    """`reason` is the judge's. `error` is what stopped the controller, which fails the scene."""

    seed: int
    success: bool
    reason: str
    error: str | None = None
    robot_seconds: float | None = None
    wall_seconds: float | None = None


def parse_seeds(text: str) -> list[int]:
    """From "7", "0-19" (both ends included) or a list of those with commas."""
    seeds: list[int] = []
    for part in text.split(","):
        found = re.fullmatch(r"\s*(\d{1,18})\s*(?:-\s*(\d{1,18})\s*)?", part)
        if not found or int(found[1]) > int(found[2] or found[1]):
            raise ValueError(f"seeds {text!r} must be a number or a rising range, such as 0-19")
        first, last = int(found[1]), int(found[2] or found[1])
        if len(seeds) + last - first >= MAX_SCENES:
            raise ValueError(f"seeds {text!r} are more than {MAX_SCENES:,} scenes")
        seeds += range(first, last + 1)
    return list(dict.fromkeys(seeds))


def reference_controller(task: str) -> Path:
    path = Path(__file__).parents[1] / "controllers" / f"{task.replace('-', '_')}.py"
    if not path.is_file():
        raise ValueError(f"the task {task!r} has no reference controller; give one with --controller")
    return path


def evaluate(
    settings: Settings,
    controller: Path,
    seeds: Sequence[int],
    jobs: int = 1,
    seconds: float = 600.0,
    on_result: Callable[[Result], None] = lambda result: None,
    on_line: Callable[[str], None] | None = None,
) -> list[Result]:
    """Each job has a workspace and an evaluator of its own, so `settings.root` is not used."""
    waiting, results, lock = list(reversed(seeds)), dict[int, Result](), threading.Lock()

    def take() -> int | None:
        with lock:
            return waiting.pop() if waiting else None

    def work() -> None:
        with scratch_workspace(settings, controller) as root, ExitStack() as evaluator:
            up = False
            for seed in iter(take, None):
                if not up:
                    evaluator.enter_context(running(evolve(settings, root=str(root), seed=seed)))
                try:
                    if up:
                        operate(root, "reset", seed=seed)
                    results[seed], up = episode(root, controller, seed, seconds, on_line), True
                except NotRunning:
                    results[seed], up = Result(seed, False, "not judged", "the evaluator died"), False
                    evaluator.close()
                with lock:
                    on_result(results[seed])

    with ThreadPoolExecutor(jobs) as pool:
        try:
            for job in [pool.submit(work) for _ in range(min(jobs, len(seeds)))]:
                job.result()
        finally:
            waiting.clear()
    return [results[seed] for seed in seeds]


def episode(
    root: Path, controller: Path, seed: int, seconds: float, on_line: Callable[[str], None] | None = None
) -> Result:
    """Runs a controller on the scene that a workspace's evaluator has laid out, and ends the episode."""
    began = time.monotonic()
    outcome = run_program(root, controller, seconds, on_line)
    operate(root, "end", why=outcome.error or "the controller returned")
    verdict, error = operate(root, "verdict"), None if outcome.status == 3 else outcome.error
    times = round(operate(root, "status")["time"], 2), round(time.monotonic() - began, 2)
    return Result(seed, verdict["success"] and error is None, verdict["reason"], error, *times)


@contextmanager
def scratch_workspace(settings: Settings, controller: Path) -> Iterator[Path]:
    """A workspace for the length of a `with` block, with the tools of the one that the controller is in."""
    adapter, source = get_adapter(settings.robot, settings.variant), enclosing_workspace(controller)
    with tempfile.TemporaryDirectory(prefix="pyrua-") as scratch:
        root = create_workspace(Path(scratch), adapter, settings.task, manual=False)
        if source and read_manifest(source).robot == settings.robot:
            shutil.rmtree(root / "tools")
            shutil.copytree(source / "tools", root / "tools", symlinks=True)
            (root / CONTROL).unlink()
            shutil.copy(source / CONTROL, root / CONTROL, follow_symlinks=False)
        try:
            yield root
        finally:
            shutil.rmtree(office(root), ignore_errors=True)
