"""One HTML page on a study: its figures, each trial with its video, and the code's changes between trials."""

import base64
import difflib
from collections.abc import Callable, Iterator
from pathlib import Path

from attrs import frozen

from pyrua._util.templates import templates_in
from pyrua.episodes import statistics
from pyrua.episodes.replay import replay
from pyrua.episodes.store import Trial, TrialStore
from pyrua.errors import PyruaError
from pyrua.workspace.frozen import Frozen, read_frozen

MAX_VIDEO_BYTES = 200 * 2**20  # in one page; failures' videos go in first
MAX_DETAILED = 1000  # trials of a study that are shown one by one
MAX_CHANGED_LINES = 3000  # of one file

_TEMPLATES = templates_in(Path(__file__).parent / "templates")


@frozen
class Change:
    path: str
    lines: list[str]


@frozen
class Section:
    """`videos` (base64) and `changes` are by trial number. `stages` are those of the last version."""

    study: TrialStore
    summary: statistics.Summary
    stages: tuple[statistics.StageTimes, ...]
    comparison: statistics.Comparison | None
    trials: list[Trial]
    videos: dict[int, str]
    changes: dict[int, list[Change]]


def studies_in(folder: Path) -> list[TrialStore]:
    """A study and, for a training, the evaluations that ended it, the last first."""
    later = sorted(
        folder.glob("evaluation-*/study.json"), key=lambda path: (len(str(path)), path), reverse=True
    )
    return [*(TrialStore(path.parent) for path in later), TrialStore(folder)]


def film_missing(studies: list[TrialStore], most: int, on_film: Callable[[int, int], None]) -> None:
    """Replays simulated trials that have no video, failures first, and keeps the videos in their study."""
    lacking = [
        (study.video(trial), Path(trial.run_dir), trial.episode, trial.success)
        for study in studies
        for trial in study.trials
        if study.plan.settings.backend == "sim" and trial.run_dir and trial.episode
        if not study.video(trial).exists() and Path(trial.run_dir).is_dir()
    ]
    lacking = sorted(lacking, key=lambda each: each[-1])[:most]
    for done, (video, run, episode, _) in enumerate(lacking, 1):
        draft = video.with_name(f".{video.name}")
        try:
            if replay(run, episode, draft).matches and draft.exists():
                draft.replace(video)
        except (PyruaError, ValueError):
            pass  # the page says that it has no video
        finally:
            draft.unlink(missing_ok=True)
        on_film(done, len(lacking))


def write_report(studies: list[TrialStore], path: Path, against: TrialStore | None = None) -> list[Section]:
    """`against` is compared with the first study."""
    room, sections = MAX_VIDEO_BYTES, list[Section]()
    for study in studies:
        comparison, videos = None, {}
        if against and not sections:
            statistics.check_comparable(
                (study.plan.settings.robot, study.plan.settings.task), (t.seed for t in study.trials), against
            )
            comparison = statistics.compare(study.trials, against)
        shown = sorted(study.trials, key=lambda trial: trial.success)[:MAX_DETAILED]
        for trial in shown:
            if (video := study.video(trial)).exists() and video.stat().st_size <= room:
                videos[trial.number] = base64.b64encode(video.read_bytes()).decode()
                room -= video.stat().st_size
        shown.sort(key=lambda trial: (trial.seed or 0) if study.plan.kind == "evaluation" else trial.number)
        summary = statistics.summarise(study.trials)
        stages = statistics.summarise([t for t in study.trials if t.code == study.trials[-1].code]).stages
        sections.append(Section(study, summary, stages, comparison, shown, videos, dict(_changes(study))))
    path.parent.mkdir(parents=True, exist_ok=True)
    page = _TEMPLATES.get_template("report.html.jinja").stream(sections=sections, listed=statistics.listed)
    page.dump(str(path), "utf-8")
    return sections


def _changes(study: TrialStore) -> Iterator[tuple[int, list[Change]]]:
    """For the first version the controller itself; for a later one, all that differs from the one before."""
    before: Frozen | None = None
    for trial in study.trials:
        if trial.code and (before is None or trial.code != before.sha256):
            now = read_frozen(study.code(trial.code))
            old = dict(before.files) if before else {}
            if before and before.label.entry not in now.files:  # renamed
                old[now.label.entry] = old.pop(before.label.entry)
            changes = []
            for path in sorted(now.files.keys() | old.keys()):
                own = path.startswith("controllers/")
                if path in old and path in now.files and old[path] == now.files[path]:
                    continue
                if own or (path in old and path in now.files):
                    changes.append(Change(path, _diff(old.get(path, b""), now.files.get(path, b""))))
                elif before:
                    changes.append(
                        Change(f"{path} is {'now' if path in now.files else 'no longer'} used", [])
                    )
            yield trial.number, changes
            before = now


def _diff(old: bytes, new: bytes) -> list[str]:
    before, after = (each.decode("utf-8-sig", "replace").splitlines() for each in (old, new))
    if b"\0" in old + new or max(len(before), len(after)) > MAX_CHANGED_LINES:
        return [f"@@ {len(old):,} bytes became {len(new):,}"]
    return list(difflib.unified_diff(before, after, lineterm=""))[2:]
