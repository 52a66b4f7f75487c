"""One HTML page on an experiment: its figures, each trial with its video, and changes to the code."""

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
MAX_DETAILED = 1000  # trials of a store that are shown one by one
MAX_CHANGED_LINES = 3000  # of one file

_TEMPLATES = templates_in(Path(__file__).parent / "templates")


@frozen
class Change:
    path: str
    lines: list[str]


@frozen
class Section:
    """`videos` (base64) and `changes` are by trial number. `stages` are those of the last version."""

    store: TrialStore
    summary: statistics.Summary
    stages: tuple[statistics.StageTimes, ...]
    comparison: statistics.Comparison | None
    trials: list[Trial]
    videos: dict[int, str]
    changes: dict[int, list[Change]]
    conditions: dict[str, str]
    never_ran: str | None


def stores_in(folder: Path) -> list[TrialStore]:
    """A store and, for a training, the evaluations that ended it, the last first."""
    later = sorted(
        folder.glob("evaluation-*/study.json"), key=lambda path: (len(str(path)), path), reverse=True
    )
    return [*(TrialStore(path.parent) for path in later), TrialStore(folder)]


def film_missing(stores: list[TrialStore], most: int, on_film: Callable[[int, int], None]) -> None:
    """Replays simulated trials that have no video, failures first, and keeps the videos in their store."""
    lacking = [
        (store.video(trial), Path(trial.run_dir), trial.episode, bool(trial.success))
        for store in stores
        for trial in store.trials
        if trial.judge == "simulator" and trial.replayable and trial.run_dir and trial.episode
        if not store.video(trial).exists() and Path(trial.run_dir).is_dir()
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


def write_report(stores: list[TrialStore], path: Path, against: TrialStore | None = None) -> list[Section]:
    """`against` is compared with the first store."""
    room = MAX_VIDEO_BYTES
    sections = list[Section]()
    for store in stores:
        comparison = None
        videos = {}
        if against and not sections:
            statistics.check_comparable(store.experiment, ((t.task, t.seed) for t in store.trials), against)
            comparison = statistics.compare(store.trials, against)
        shown = sorted(store.trials, key=lambda trial: bool(trial.success))[:MAX_DETAILED]
        for trial in shown:
            if (video := store.video(trial)).exists() and video.stat().st_size <= room:
                videos[trial.number] = base64.b64encode(video.read_bytes()).decode()
                room -= video.stat().st_size
        shown.sort(key=lambda trial: trial.number)
        if store.experiment.kind == "evaluation":
            shown.sort(key=lambda trial: (statistics.natural_order(trial.task), trial.seed or 0))
        summary = statistics.summarise(store.trials, store.experiment.step_limits)
        stages = statistics.summarise([t for t in store.trials if t.code == store.trials[-1].code]).stages
        changes = dict(_changes(store))
        missing = statistics.never_ran(store)
        sections.append(
            Section(store, summary, stages, comparison, shown, videos, changes, conditions(store), missing)
        )
    path.parent.mkdir(parents=True, exist_ok=True)
    page = _TEMPLATES.get_template("report.html.jinja").stream(sections=sections, listed=statistics.listed)
    page.dump(str(path), "utf-8")
    return sections


def conditions(store: TrialStore) -> dict[str, str]:
    """Every condition of a run that bears on its results, in words."""
    experiment = store.experiment
    settings = experiment.settings
    judges = {trial.judge for trial in store.trials}
    simulators = sorted({trial.simulator for trial in store.trials if trial.simulator})
    simulated = "simulator" in judges
    clock = "free: it runs on while the policy thinks" if settings.free_clock else "lock-step"
    rows = {
        "Backend": settings.backend + (", in simulation" if simulated else ""),
        "Simulator": ", ".join(simulators) or settings.engine,
        "Judge": "the operator" if "operator" in judges else None,
        "Sensors": settings.sensors
        if (simulated and experiment.models_sensors) or settings.sensors == "rgb"
        else None,
        "Injected fault": settings.fault,
        "Clock": clock if simulated else None,
        "Link delay": f"{settings.link_delay:g} s" if settings.link_delay else None,
        "Step budget": f"{settings.max_steps:,}" if settings.max_steps else None,
        "Episode's time budget": f"{settings.max_seconds:g} s" if settings.max_seconds else None,
        "Time limit": f"{experiment.seconds:g} s of wall time" if experiment.seconds else None,
        "Dry run": "nothing moved" if settings.dry_run else None,
        "Confirmation": "the operator approved each move" if settings.confirm else None,
        "Instruction given": settings.instruction,
        "Scene file": settings.scene,
        "Objects": settings.objects,
        "Cell file": settings.cell,
        "Meshes": settings.meshes,
    }
    rows |= {f"Option {name}": str(value) for name, value in settings.options.items()}
    rows |= {f"Agent's {name}": str(value) for name, value in (experiment.agent or {}).items() if value}
    budgets = {name: value for name, value in (experiment.budgets or {}).items() if name != "seconds"}
    rows |= {f"Budget of {name}": f"{value:,}" for name, value in budgets.items() if value}
    return {name: text for name, text in rows.items() if text}


def _changes(store: TrialStore) -> Iterator[tuple[int, list[Change]]]:
    """For the first version the controller itself; for a later one, all that differs from the one before."""
    before: Frozen | None = None
    for trial in store.trials:
        if trial.code and (before is None or trial.code != before.sha256):
            now = read_frozen(store.code(trial.code))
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
