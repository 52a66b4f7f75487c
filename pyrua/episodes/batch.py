"""Runs many scenes into a store. Each is kept as it ends, and a second call runs only the rest."""

import random
import re
import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from queue import SimpleQueue

from attrs import evolve

from pyrua.episodes.identity import evaluation_of
from pyrua.episodes.judge import SceneJudge
from pyrua.episodes.policy import OnEvent, Policy
from pyrua.episodes.runner import Attempt, run_episode
from pyrua.episodes.store import SceneKey, Trial, TrialStore, writing
from pyrua.episodes.workers import EpisodeWorker, Work, Worker
from pyrua.errors import PyruaError
from pyrua.evaluator.settings import Settings
from pyrua.hookspecs import TaskInfo
from pyrua.registry import get_adapter
from pyrua.workspace.frozen import Frozen

MAX_SCENES = 100_000
SEED_RANGE = 2**31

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


def scenes_of(settings: Settings, seeds: Sequence[int]) -> list[SceneKey]:
    """Every task of the settings' suite, or its one task or scene file, on every seed."""
    if settings.task is None or settings.scene:
        return [SceneKey(settings.task, seed) for seed in seeds]
    tasks = get_adapter(settings.robot, settings.variant).suite(settings.task, settings.backend)
    if len(tasks) * len(seeds) > MAX_SCENES:
        raise ValueError(f"{len(tasks)} tasks on {len(seeds):,} seeds are more than {MAX_SCENES:,} scenes")
    for task in tasks:
        if task.seeds is not None and max(seeds) >= task.seeds:
            raise ValueError(f"{task.name} has the seeds 0-{task.seeds - 1}, and no seed {max(seeds)}")
    return [SceneKey(task.name, seed) for task in tasks for seed in seeds]


def new_seeds(settings: Settings, count: int, used: Collection[int | None], rng: random.Random) -> list[int]:
    """Random seeds of the settings' task that have not been used."""
    limit = SEED_RANGE
    if settings.task and not settings.scene:
        adapter = get_adapter(settings.robot, settings.variant)
        limit = adapter.task(settings.task, settings.backend).seeds or SEED_RANGE
    drawn = rng.sample(range(limit), min(count + len(used), limit))
    unused = [seed for seed in drawn if seed not in used]
    if len(unused) < count:
        raise PyruaError(f"{settings.task} has {limit} scenes, of which {len(unused)} are new, not {count}")
    return unused[:count]


def reference_controller(*tasks: TaskInfo) -> Path:
    """The reference controller that all these tasks share."""
    for task in tasks:
        if task.controller is None or task.controller != tasks[0].controller:
            raise ValueError(
                f"the task {task.name!r} has no reference controller; give --controller or --agent"
            )
    assert tasks[0].controller
    return tasks[0].controller


def evaluate(settings: Settings, policy: Policy, seeds: Sequence[int], jobs: int = 1) -> list[Trial]:
    """`pyrua eval` from Python, into a new folder."""
    with writing(None, evaluation_of(settings, policy)) as store:
        return run_scenes(store, Work(settings, policy), scenes_of(settings, seeds), lambda trial: None, jobs)


def keep(store: TrialStore, attempt: Attempt, policy: Policy) -> Trial:
    code = policy.controller if isinstance(policy.controller, Frozen) else None
    return store.add(attempt.trial, attempt.video, code)


def run_scenes(
    store: TrialStore,
    work: Work,
    scenes: Sequence[SceneKey],
    on_trial: OnTrial,
    jobs: int | None = None,
    ray: str | None = None,
    on_event: OnEvent | None = None,
) -> list[Trial]:
    """Seeded scenes, by default in one local job, or in one for each CPU of the cluster at `ray`."""
    done = {(trial.task, trial.seed) for trial in store.trials}
    if waiting := _shuffled([scene for scene in scenes if scene not in done]):
        with ExitStack() as stack:
            workers: list[Worker]
            if ray:
                from pyrua.episodes.cluster import RayWorker, connected

                cpus = stack.enter_context(connected(ray))
                workers = [RayWorker(work) for _ in range(min(jobs or cpus, cpus, len(waiting)))]
            else:
                work = evolve(work, policy=stack.enter_context(work.policy.prepared()))
                workers = [EpisodeWorker(work, on_event) for _ in range(min(jobs or 1, len(waiting)))]
            for attempt in stack.enter_context(_shared(workers, waiting)):
                on_trial(keep(store, attempt, work.policy))
    by_scene = {(trial.task, trial.seed): trial for trial in store.trials}
    return [by_scene[scene] for scene in scenes]


def _shuffled(scenes: list[SceneKey]) -> list[SceneKey]:
    """Each task's seeds in a random order, so that an episode's number does not give its seed away."""
    by_task: dict[str | None, list[SceneKey]] = {}
    for scene in scenes:
        by_task.setdefault(scene.task, []).append(scene)
    rng = random.SystemRandom()
    return [scene for each in by_task.values() for scene in rng.sample(each, len(each))]


@contextmanager
def _shared(workers: list[Worker], scenes: list[SceneKey]) -> Iterator[Iterator[Attempt]]:
    """Attempts as they end. Only the caller's thread stores them, so a scene cut off by Ctrl-C is not one."""
    waiting = scenes[::-1]
    lock = threading.Lock()
    ended: SimpleQueue[Attempt | BaseException | None] = SimpleQueue()

    def take() -> SceneKey | None:
        with lock:
            return waiting.pop() if waiting else None

    def serve(worker: Worker) -> None:
        try:
            with closing(worker):
                for scene in iter(take, None):
                    ended.put(worker.run(scene))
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
    store: TrialStore,
    work: Work,
    judge: SceneJudge,
    count: int,
    on_trial: OnTrial,
    on_event: OnEvent | None = None,
) -> list[Trial]:
    """On a workspace's running evaluator, as hardware needs, until the store has that many scenes."""
    store.plan(count)
    while (number := len(store.trials) + 1) <= count:
        used = {trial.seed for trial in store.trials}
        seed = new_seeds(work.settings, 1, used, random.SystemRandom())[0] if judge.simulated else None
        judge.lay_out(seed, f"scene {number} of {count}")
        attempt = run_episode(judge.root, work.policy, film=work.film, on_event=on_event, judge=judge)
        on_trial(keep(store, attempt, work.policy))
    return store.trials[:count]
