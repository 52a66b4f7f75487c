"""The episodes of a run or of an evaluation, and whether each can become part of a dataset."""

from collections.abc import Iterator
from pathlib import Path

from attrs import evolve, frozen

from pyrua.episodes.replay import ended_episodes
from pyrua.episodes.store import TrialStore
from pyrua.evaluator import recorder
from pyrua.evaluator.record import audit


@frozen
class Source:
    """An episode of a run. One that is `replayable` is drawn again; any other needs a recording."""

    run: str
    episode: int
    seed: int | None
    success: bool | None
    instruction: str
    replayable: bool


@frozen
class LeftOut:
    run: str
    episode: int | None
    why: str


def find_sources(folder: Path, failures: bool) -> tuple[list[Source], list[LeftOut]]:
    """Without `failures`, only successes. Episodes in which the robot never moved are passed over."""
    found = _of_evaluation(folder, failures) if (folder / "study.json").exists() else _of_run(folder)
    sources = []
    left_out = []
    for each in found:
        if isinstance(each, LeftOut):
            left_out.append(each)
        elif not (each.success or failures):
            continue
        elif each.replayable or recorder.samples_of(Path(each.run), each.episode):
            sources.append(each)
        else:
            why = "it cannot be replayed, and was not recorded; run `pyrua record` before the episodes"
            left_out.append(LeftOut(each.run, each.episode, why))
    return sources, left_out


def _of_run(run: Path) -> Iterator[Source | LeftOut]:
    if audit.settings_of(run).dry_run:
        yield LeftOut(str(run), None, "it was a dry run, in which nothing moved")
        return
    instructions = _instructions(run)
    for number, ending in ended_episodes(run).items():
        if ending["steps"]:
            success = ending["verdict"]["success"] if ending["verdict"] else None
            replayable = ending["items"] is not None
            seed = ending["seed"] if replayable else None
            yield Source(str(run.resolve()), number, seed, success, instructions[number], replayable)


def _of_evaluation(folder: Path, failures: bool) -> Iterator[Source | LeftOut]:
    """A trial's success counts, not the scene's: a controller that crashed has failed."""
    runs: dict[str, list[Source | LeftOut]] = {}
    for trial in sorted(TrialStore(folder).trials, key=lambda each: (each.task or "", each.seed or 0)):
        if not (trial.run_dir and (trial.success or failures)):
            continue
        if not Path(trial.run_dir, "run.json").is_file():
            yield LeftOut(trial.run_dir, trial.episode, "its run folder is not on this machine")
            continue
        if trial.run_dir not in runs:
            runs[trial.run_dir] = list(_of_run(Path(trial.run_dir)))
        for each in runs[trial.run_dir]:
            if isinstance(each, LeftOut):
                yield each
            elif each.episode == trial.episode:
                yield evolve(each, success=trial.success)


def _instructions(run: Path) -> dict[int, str]:
    """By episode. A backend may give each its own."""
    instruction = audit.published_in(run).instruction or ""
    episode = 1
    found = {episode: instruction}
    for entry in audit.entries(run):
        if entry["event"] == "episode":
            episode = entry["number"]
        elif entry["event"] == "briefed":
            instruction = entry["instruction"] or ""
        found[episode] = instruction
    return found
