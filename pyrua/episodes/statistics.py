"""What many trials add up to, and how two runs differ."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import NormalDist, fmean

from attrs import frozen

from pyrua.episodes.store import Trial, TrialStore
from pyrua.errors import PyruaError

Z = NormalDist().inv_cdf(0.975)


@frozen
class Cause:
    """Failures that differ only in their figures. `example` is the first one's text."""

    stage: str | None
    cause: str
    example: str
    trials: tuple[int, ...]
    seeds: tuple[int, ...]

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
class Summary:
    """`interval` is Wilson's, at 95%. `assisted` counts successes that had help. The last four are totals."""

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


@frozen
class Comparison:
    """Seeds that both runs have, by which run succeeded. `p` is that of McNemar's exact two-sided test."""

    other: str
    both: tuple[int, ...]
    only_this: tuple[int, ...]
    only_other: tuple[int, ...]
    neither: tuple[int, ...]
    p: float


def wilson(successes: int, count: int) -> tuple[float, float]:
    if not count:
        return 0.0, 1.0
    centre = (successes + Z**2 / 2) / (count + Z**2)
    half = Z / (count + Z**2) * math.sqrt(successes * (count - successes) / count + Z**2 / 4)
    return round(max(centre - half, 0.0), 4), round(min(centre + half, 1.0), 4)


def summarise(trials: Sequence[Trial]) -> Summary:
    successes, spent = sum(trial.success for trial in trials), defaultdict(list)
    for trial in trials:
        for name, seconds in trial.stages.items():
            spent[name].append(seconds)
    stages = [
        StageTimes(name, len(times), *(round(fmean(each), 2) for each in zip(*times, strict=True)))
        for name, times in spent.items()
    ]
    return Summary(
        len(trials),
        successes,
        successes - sum(trial.unassisted for trial in trials),
        wilson(successes, len(trials)),
        _causes([trial for trial in trials if not trial.success]),
        tuple(stages),
        round(sum(trial.robot_seconds or 0 for trial in trials), 2),
        sum(trial.calls for trial in trials),
        sum(trial.model_calls for trial in trials),
        sum(trial.tokens for trial in trials),
    )


def _causes(failed: Sequence[Trial]) -> tuple[Cause, ...]:
    groups: dict[tuple[str | None, str], list[Trial]] = defaultdict(list)
    for trial in failed:
        text = re.sub(r" \([^()]*, line \d+\)$", "", trial.error or trial.reason)
        groups[trial.stage, re.sub(r"(?<![\w.])-?\d+(\.\d+)?(e-?\d+)?", "#", text)].append(trial)
    causes = [
        Cause(
            *key,
            group[0].error or group[0].reason,
            tuple(trial.number for trial in group),
            tuple(sorted(trial.seed for trial in group if trial.seed is not None)),
        )
        for key, group in groups.items()
    ]
    return tuple(sorted(causes, key=lambda cause: -len(cause.trials)))


def check_comparable(scenes: tuple[str, str | None], seeds: Iterable[int | None], other: TrialStore) -> None:
    """`scenes` are a robot and a task."""
    if scenes != (theirs := (other.plan.settings.robot, other.plan.settings.task)):
        raise PyruaError(f"{other.folder} ran {theirs[1]} on {theirs[0]}, so its seeds name other scenes")
    if not (set(seeds) - {None}) & {trial.seed for trial in other.trials}:
        raise PyruaError(f"no seed of this run is in {other.folder}, so no scene can be compared")


def compare(trials: Sequence[Trial], other: TrialStore) -> Comparison:
    ours, theirs = (
        {t.seed: t.success for t in each if t.seed is not None} for each in (trials, other.trials)
    )
    shared = sorted(ours.keys() & theirs.keys())
    both, won, lost, neither = (
        tuple(seed for seed in shared if (ours[seed], theirs[seed]) == outcome)
        for outcome in ((True, True), (True, False), (False, True), (False, False))
    )
    count, ways, tail = len(won) + len(lost), 1, 0
    for fewer in range(min(len(won), len(lost)) + 1):
        tail, ways = tail + ways, ways * (count - fewer) // (fewer + 1)
    return Comparison(str(other.folder), both, won, lost, neither, min(2 * tail / 2**count, 1.0))


def as_text(summary: Summary, comparison: Comparison | None = None) -> str:
    low, high = summary.interval
    lines = [
        f"{summary.successes} of {summary.episodes} scenes succeeded (95% interval: {low:.0%} to {high:.0%})."
    ]
    lines += [f"{summary.assisted} of those had help."] if summary.assisted else []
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


def listed(numbers: Sequence[int], most: int = 20) -> str:
    more = f" and {len(numbers) - most} more" if len(numbers) > most else ""
    return (", ".join(map(str, numbers[:most])) or "none") + more
