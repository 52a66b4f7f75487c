"""Runs many scenes into a study. Each is stored as it ends, and a second call runs only the rest."""

import os
import re
import shutil
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from queue import SimpleQueue

from attrs import evolve

from pyrua._util.paths import home
from pyrua.client.manifest import enclosing_workspace, read_manifest
from pyrua.client.toolbox import CONTROL
from pyrua.episodes.judge import SceneJudge
from pyrua.episodes.runner import OnLine
from pyrua.episodes.store import Experiment, Trial, TrialStore, writing
from pyrua.episodes.workers import Attempt, EpisodeWorker, Work, Worker
from pyrua.evaluator.settings import Settings, state_dir
from pyrua.hookspecs import TaskInfo
from pyrua.registry import get_adapter
from pyrua.workspace.frozen import snapshot
from pyrua.workspace.generator import create_workspace

MAX_SCENES = 100_000

OnTrial = Callable[[Trial], None]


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


def reference_controller(task: TaskInfo) -> Path:
    if task.controller is None:
        raise ValueError(f"the task {task.name!r} has no reference controller; give one with --controller")
    return task.controller


def new_folder(robot: str) -> Path:
    return home() / "evaluations" / f"{time.strftime('%Y%m%d-%H%M%S')}-{robot}-{os.urandom(3).hex()}"


def evaluate(
    settings: Settings,
    controller: Path,
    seeds: Sequence[int],
    jobs: int = 1,
    seconds: float = 600.0,
    on_trial: OnTrial = lambda trial: None,
    on_line: OnLine = None,
) -> list[Trial]:
    """`pyrua eval` from Python. Each job has a folder of its own, so `settings.root` is not used."""
    code = snapshot(controller, get_adapter(settings.robot, settings.variant))
    plan = Experiment(
        "evaluation", evolve(settings, root="", seed=0), code.name, code.sha256, seconds=seconds
    )
    with writing(new_folder(settings.robot), plan) as study:
        return run_scenes(study, Work(plan, code), seeds, on_trial, jobs, None, on_line)


def run_scenes(
    study: TrialStore,
    work: Work,
    seeds: Sequence[int],
    on_trial: OnTrial,
    jobs: int | None = None,
    ray: str | None = None,
    on_line: OnLine = None,
) -> list[Trial]:
    """Simulated scenes, by default in one local job, or in one for each CPU of the cluster at `ray`."""
    done = {trial.seed for trial in study.trials}
    if waiting := [seed for seed in seeds if seed not in done]:
        with ExitStack() as stack:
            workers: list[Worker]
            if ray:
                from pyrua.episodes.cluster import RayWorker, connected

                cpus = stack.enter_context(connected(ray))
                workers = [RayWorker(work) for _ in range(min(jobs or cpus, cpus, len(waiting)))]
            else:
                workers = [EpisodeWorker(work, on_line) for _ in range(min(jobs or 1, len(waiting)))]
            for trial, video in stack.enter_context(_shared(workers, waiting)):
                on_trial(study.add(trial, video, work.controller))
    by_seed = {trial.seed: trial for trial in study.trials}
    return [by_seed[seed] for seed in seeds]


@contextmanager
def _shared(workers: list[Worker], seeds: list[int]) -> Iterator[Iterator[Attempt]]:
    """Attempts as they end. Only the caller's thread stores them, so a scene cut off by Ctrl-C is not one."""
    waiting, lock = seeds[::-1], threading.Lock()
    ended: SimpleQueue[Attempt | BaseException | None] = SimpleQueue()

    def take() -> int | None:
        with lock:
            return waiting.pop() if waiting else None

    def serve(worker: Worker) -> None:
        try:
            with closing(worker):
                for seed in iter(take, None):
                    ended.put(worker.run(seed))
        except BaseException as error:
            ended.put(error)
        ended.put(None)

    def attempts() -> Iterator[Attempt]:
        for _ in workers:
            for item in iter(ended.get, None):
                if isinstance(item, BaseException):
                    raise item
                yield item

    for worker in workers:
        threading.Thread(target=serve, args=(worker,), daemon=True).start()
    try:
        yield attempts()
    finally:
        with lock:
            waiting.clear()
        for worker in workers:
            with suppress(OSError):
                worker.close()


def run_in_place(
    study: TrialStore, work: Work, referee: SceneJudge, scenes: int, on_trial: OnTrial, on_line: OnLine = None
) -> list[Trial]:
    """On a workspace's running evaluator, as hardware needs, until the study has that many scenes."""
    while (number := len(study.trials) + 1) <= scenes:
        referee.lay_out(None, f"scene {number} of {scenes}")
        on_trial(study.add(*work.attempt(referee, on_line), work.controller))
    return study.trials[:scenes]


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
            shutil.rmtree(state_dir(root), ignore_errors=True)
