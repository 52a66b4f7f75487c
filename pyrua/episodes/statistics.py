"""What many trials add up to, and how two runs differ."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from statistics import NormalDist, fmean, median

from attrs import frozen

from pyrua.episodes.store import BOOKKEEPING, POLICY, Experiment, SceneKey, Trial, TrialStore
from pyrua.errors import PyruaError

StepLimits = Mapping[str, Mapping[str, int]]  # by task, then by the protocol's name

Z = NormalDist().inv_cdf(0.975)


@frozen
class Cause:
    """Failures that differ only in figures. `example` is the first one's text."""

    stage: str | None
    cause: str
    example: str
    trials: tuple[int, ...]
    seeds: tuple[int | str, ...]

    def where(self, by_seed: bool = True) -> str:
        name, numbers = ("seed", self.seeds) if by_seed and self.seeds else ("trial", self.trials)
        return f"{name}{'s' * (len(numbers) > 1)} {listed(numbers)}"


@frozen
class StageTimes:
    """The mean seconds in a stage, over the `trials` that reached it."""

    name: str
    trials: int
    robot_seconds: float
    wall_seconds: float


@frozen
class TaskRate:
    """A row of the table by task. Calls, tokens and steps are medians.

    `within` counts the successes that came within each published step limit.
    """

    task: str
    instruction: str | None
    episodes: int
    successes: int
    interval: tuple[float, float]
    calls: float
    model_calls: float
    tokens: float
    steps: float | None
    within: dict[str, int]


@frozen
class Summary:
    """`interval` is Wilson's, at 95%. `assisted` counts successes that had help, and `unjudged` the episodes
    with no verdict, which count as no success. Seconds, calls and tokens are totals.

    `tasks` ends with a row for all of them, if there are several. `suites` is empty unless there are several.
    """

    episodes: int
    successes: int
    assisted: int
    interval: tuple[float, float]
    failures: tuple[Cause, ...]
    stages: tuple[StageTimes, ...]
    robot_seconds: float
    calls: int
    model_calls: int
    tokens: int
    unjudged: int
    tasks: tuple[TaskRate, ...]
    suites: tuple[TaskRate, ...]


@frozen
class Comparison:
    """Seeds that both runs have, by which run succeeded. `p` is that of McNemar's exact two-sided test."""

    other: str
    both: tuple[int | str, ...]
    only_this: tuple[int | str, ...]
    only_other: tuple[int | str, ...]
    neither: tuple[int | str, ...]
    p: float


def wilson(successes: int, count: int) -> tuple[float, float]:
    if not count:
        return 0.0, 1.0
    centre = (successes + Z**2 / 2) / (count + Z**2)
    half = Z / (count + Z**2) * math.sqrt(successes * (count - successes) / count + Z**2 / 4)
    return round(max(centre - half, 0.0), 4), round(min(centre + half, 1.0), 4)


def summarise(trials: Sequence[Trial], step_limits: StepLimits | None = None) -> Summary:
    successes = sum(bool(trial.success) for trial in trials)
    spent = defaultdict(list)
    for trial in trials:
        for name, seconds in trial.stages.items():
            spent[name].append(seconds)
    stages = [
        StageTimes(name, len(times), *(round(fmean(each), 2) for each in zip(*times, strict=True)))
        for name, times in spent.items()
    ]
    suites = _rates(trials, step_limits or {}, lambda trial: trial.suite or "in no suite")
    return Summary(
        len(trials),
        successes,
        successes - sum(trial.unassisted for trial in trials),
        wilson(successes, len(trials)),
        _causes([trial for trial in trials if trial.success is False], _is_suite(trials)),
        tuple(stages),
        round(sum(trial.robot_seconds or 0 for trial in trials), 2),
        sum(trial.calls for trial in trials),
        sum(trial.model_calls for trial in trials),
        sum(trial.tokens for trial in trials),
        sum(trial.success is None for trial in trials),
        _rates(trials, step_limits or {}, lambda trial: trial.task or "the scene"),
        suites if len(suites) > 1 else (),
    )


def natural_order(task: str | None) -> list[str]:
    """A sort key by which `suite/2` comes before `suite/10`."""
    return [part.zfill(20) if part.isdecimal() else part for part in re.split(r"(\d+)", task or "")]


def scene_names(scenes: Iterable[tuple[str | None, int | None]], suite: bool) -> tuple[int | str, ...]:
    """In order: the seeds or, in a suite, `task:seed`."""
    seeded = [(task, seed) for task, seed in scenes if seed is not None]
    seeded.sort(key=lambda scene: (natural_order(scene[0]), scene[1]))
    return tuple(f"{task}:{seed}" if suite else seed for task, seed in seeded)


def _is_suite(trials: Sequence[Trial]) -> bool:
    return len({trial.task for trial in trials}) > 1


def _rates(
    trials: Sequence[Trial], step_limits: StepLimits, row: Callable[[Trial], str]
) -> tuple[TaskRate, ...]:
    groups: dict[str, list[Trial]] = defaultdict(list)
    for trial in sorted(trials, key=lambda trial: natural_order(trial.task)):
        groups[row(trial)].append(trial)
    rates = [_rate(task, group, step_limits) for task, group in groups.items()]
    return (*rates, _rate("all", trials, step_limits)) if len(rates) > 1 else tuple(rates)


def _rate(task: str, trials: Sequence[Trial], step_limits: StepLimits) -> TaskRate:
    won = [trial for trial in trials if trial.success]
    protocols = dict.fromkeys(name for limits in step_limits.values() for name in limits)
    steps = [trial.steps for trial in trials if trial.steps is not None]
    instructions = {trial.instruction for trial in trials} - {None}
    return TaskRate(
        task,
        instructions.pop() if len(instructions) == 1 else None,
        len(trials),
        len(won),
        wilson(len(won), len(trials)),
        median(trial.calls for trial in trials),
        median(trial.model_calls for trial in trials),
        median(trial.tokens for trial in trials),
        median(steps) if steps else None,
        {
            name: sum(_within(trial, step_limits.get(trial.task or "", {}).get(name)) for trial in won)
            for name in protocols
        },
    )


def _within(trial: Trial, limit: int | None) -> bool:
    step = trial.steps if trial.first_success_step is None else trial.first_success_step
    return step is not None and limit is not None and step <= limit


def _causes(failed: Sequence[Trial], suite: bool) -> tuple[Cause, ...]:
    groups: dict[tuple[str | None, str], list[Trial]] = defaultdict(list)
    for trial in failed:
        text = re.sub(r" \([^()]*, line \d+\)$", "", trial.error or trial.reason)
        groups[trial.stage, re.sub(r"(?<![\w.])-?\d+(\.\d+)?(e-?\d+)?", "#", text)].append(trial)
    causes = [
        Cause(
            *key,
            group[0].error or group[0].reason,
            tuple(trial.number for trial in group),
            scene_names(((trial.task, trial.seed) for trial in group), suite),
        )
        for key, group in groups.items()
    ]
    return tuple(sorted(causes, key=lambda cause: -len(cause.trials)))


def check_comparable(
    experiment: Experiment, scenes: Iterable[tuple[str | None, int | None]], other: TrialStore
) -> None:
    """Two runs can be compared if they differ only in their policy, and share a scene."""
    if changes := experiment.differences(other.experiment, ignored=(*POLICY, *BOOKKEEPING)):
        raise PyruaError(
            f"{other.folder} ran under other conditions ({', '.join(changes)}), so it cannot be compared"
        )
    seeded = {scene for scene in scenes if scene[1] is not None}
    if not seeded & {(trial.task, trial.seed) for trial in other.trials}:
        raise PyruaError(f"no seed of this run is in {other.folder}, so no scene can be compared")


def compare(trials: Sequence[Trial], other: TrialStore) -> Comparison:
    our_simulator, their_simulator = (
        {t.simulator for t in each if t.judge} for each in (trials, other.trials)
    )
    if our_simulator and their_simulator and our_simulator != their_simulator:
        raise PyruaError(
            f"{other.folder} ran on another simulator ({their_simulator.pop()}, not {our_simulator.pop()}), "
            "so it cannot be compared"
        )
    ours, theirs = ({(t.task, t.seed): bool(t.success) for t in each} for each in (trials, other.trials))
    shared = ours.keys() & theirs.keys()
    both, won, lost, neither = (
        scene_names((key for key in shared if (ours[key], theirs[key]) == outcome), _is_suite(trials))
        for outcome in ((True, True), (True, False), (False, True), (False, False))
    )
    count = len(won) + len(lost)
    ways = 1
    tail = 0
    for fewer in range(min(len(won), len(lost)) + 1):
        tail = tail + ways
        ways = ways * (count - fewer) // (fewer + 1)
    return Comparison(str(other.folder), both, won, lost, neither, min(2 * tail / 2**count, 1.0))


def never_ran(store: TrialStore) -> str | None:
    """A sentence on the scenes that were asked for and have no result, if there are any."""
    missing: list[SceneKey] | int = store.never_ran
    if not missing:
        return None
    if isinstance(missing, int):
        return f"{missing} of the {missing + len(store.trials)} scenes that were asked for never ran."
    suite = len({*(scene.task for scene in missing), *(trial.task for trial in store.trials)}) > 1
    total = len(missing) + len(store.trials)
    names = listed(scene_names(missing, suite))
    return f"{len(missing)} of the {total} scenes that were asked for never ran: {names}."


def as_text(summary: Summary, comparison: Comparison | None = None) -> str:
    low, high = summary.interval
    lines = _table("Task", summary.tasks) if len(summary.tasks) > 1 else []
    lines += _table("Suite", summary.suites) if summary.suites else []
    lines.append(
        f"{summary.successes} of {summary.episodes} scenes succeeded: "
        f"{summary.successes / (summary.episodes or 1):.0%} (95% interval: {low:.0%} to {high:.0%})."
    )
    within = summary.tasks[-1].within if summary.tasks else {}
    lines += [f"Within the step limit of {name}: {count}." for name, count in within.items()]
    lines += [f"{summary.unjudged} had no verdict."] if summary.unjudged else []
    lines += [f"{summary.assisted} successes had help."] if summary.assisted else []
    lines += ["Failures:"] if summary.failures else []
    for cause in summary.failures:
        stage = f"in {cause.stage}: " if cause.stage else ""
        lines.append(f"  {len(cause.trials):4}  {stage}{cause.example} ({cause.where()})")
    lines += ["Mean seconds by stage (robot, wall):"] if summary.stages else []
    lines += [f"  {each.robot_seconds:7.2f} {each.wall_seconds:7.2f}  {each.name}" for each in summary.stages]
    lines.append(
        f"{summary.calls:,} tool calls, {summary.model_calls:,} model calls, {summary.tokens:,} tokens."
    )
    if comparison:
        lines += [
            f"Against {comparison.other} (p = {comparison.p:.2g}):",
            f"  both succeeded on {len(comparison.both)} scenes, and neither on {len(comparison.neither)}",
            f"  only this run: {listed(comparison.only_this)}",
            f"  only that run: {listed(comparison.only_other)}",
        ]
    return "\n".join(lines)


def _table(title: str, rates: Sequence[TaskRate]) -> list[str]:
    width = max(len(title), *(len(rate.task) for rate in rates))
    by_model = any(rate.model_calls for rate in rates)
    lines = [f"{title:{width}}  Successes  {'Model calls  ' * by_model}Tool calls  Steps  (medians)"]
    for rate in rates:
        steps = "" if rate.steps is None else f"{rate.steps:.0f}"
        count = f"{rate.successes} of {rate.episodes}"
        calls = f"{rate.model_calls:11g}  " * by_model + f"{rate.calls:10g}"
        lines.append(
            f"{rate.task:{width}}  {count:>9}  {calls}  {steps:>5}  {rate.instruction or ''}".rstrip()
        )
    return lines


def listed(numbers: Sequence[int | str], most: int = 20) -> str:
    more = f" and {len(numbers) - most} more" if len(numbers) > most else ""
    return (", ".join(map(str, numbers[:most])) or "none") + more
