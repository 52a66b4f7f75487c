"""The run folders under PYRUA_HOME: what each holds, and what still needs it."""

import os
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from attrs import evolve, frozen

from pyrua._util.paths import home
from pyrua.client import manifest
from pyrua.episodes.replay import ended_episodes
from pyrua.episodes.store import USED_BY, TrialStore
from pyrua.errors import PyruaError
from pyrua.evaluator import recorder, sockets
from pyrua.evaluator.launch import LAST_RUN
from pyrua.evaluator.record import audit
from pyrua.evaluator.settings import state_dir

UNKNOWN_EVALUATION = "an evaluation that was moved or deleted"


@frozen
class RunSummary:
    """`workspace` is None once it is gone. `kept_for` says what needs the run, if anything does."""

    path: Path
    started: datetime
    bytes: int
    robot: str | None = None
    task: str | None = None
    workspace: str | None = None
    successes: int = 0
    failures: int = 0
    unjudged: int = 0
    recorded: bool = False
    kept_for: str | None = None


def list_runs() -> list[RunSummary]:
    """Oldest first. A run that cannot be read is listed, and kept."""
    used = _used_in_home()
    runs = []
    for header in home().glob("runs/*/run.json"):
        run = header.parent
        started = datetime.fromtimestamp(header.stat().st_mtime)
        summary = RunSummary(run, started, _size(run), recorded=(run / recorder.FOLDER).is_dir())
        try:
            runs.append(_described(summary, used))
        except (PyruaError, ValueError, OSError, KeyError) as error:
            runs.append(evolve(summary, kept_for=f"it cannot be read: {error}"))
    return sorted(runs, key=lambda each: each.started)


def prunable(days: float, orphans: bool) -> list[RunSummary]:
    """The runs older than `days` that nothing needs. `orphans` adds those whose evaluation is not found."""
    free = (None, UNKNOWN_EVALUATION) if orphans else (None,)
    now = datetime.now()
    return [
        run
        for run in list_runs()
        if run.kept_for in free and not run.path.is_symlink()
        if (now - run.started).total_seconds() >= days * 86400
    ]


def _described(summary: RunSummary, used: dict[str, Path]) -> RunSummary:
    run = summary.path
    settings = audit.settings_of(run)
    root = Path(settings.root)
    endings = [each for each in ended_episodes(run).values() if each["steps"]]
    verdicts = [each["verdict"]["success"] if each["verdict"] else None for each in endings]
    workspace = str(root) if (root / manifest.PATH).is_file() else None
    return evolve(
        summary,
        robot=settings.robot,
        task=settings.task or (Path(settings.scene).name if settings.scene else None),
        workspace=workspace,
        successes=verdicts.count(True),
        failures=verdicts.count(False),
        unjudged=verdicts.count(None),
        kept_for=_workspace_need(run, root, bool(workspace)) or _evaluation_need(run, settings.scored, used),
    )


def _workspace_need(run: Path, root: Path, exists: bool) -> str | None:
    """An evaluator that is starting has made its run, and not yet named it as the last."""
    state = state_dir(root)
    last = False
    newer = True
    with suppress(FileNotFoundError):
        last = Path(os.fsdecode((state / LAST_RUN).read_bytes())).name == run.name
        newer = (run / "run.json").stat().st_mtime >= (state / LAST_RUN).stat().st_mtime
    if (last or newer) and sockets.is_locked(state):
        return "a running evaluator"
    return "its workspace, as the last run" if last and exists else None


def _evaluation_need(run: Path, scored: bool, used: dict[str, Path]) -> str | None:
    """A scored run from before there was a `USED_BY` file may belong to an evaluation anywhere."""
    marker = run / USED_BY
    named = [Path(os.fsdecode(line)) for line in marker.read_bytes().splitlines()] if marker.exists() else []
    found = used.get(run.name) or next((each for each in named if (each / "study.json").exists()), None)
    if found:
        return f"the evaluation {found}"
    return UNKNOWN_EVALUATION if named or scored else None


def _used_in_home() -> dict[str, Path]:
    """By a run's name, an evaluation or a training under PYRUA_HOME that has a trial in it."""
    used: dict[str, Path] = {}
    for directory, inner, names in os.walk(home()):
        if "study.json" in names:
            trials = TrialStore(Path(directory)).trials
            used |= {Path(trial.run_dir).name: Path(directory) for trial in trials if trial.run_dir}
        if Path(directory) == home() / "runs":
            inner.clear()
    return used


def _size(folder: Path) -> int:
    total = 0
    for directory, _, names in os.walk(folder):
        for name in names:
            with suppress(FileNotFoundError):
                total += Path(directory, name).lstat().st_size
    return total
