"""Where a workspace's training stands, and what its agents have spent. It is kept outside the workspace."""

import os
import re
from contextlib import suppress
from pathlib import Path

import msgspec
from attrs import define, field, frozen

from pyrua._util.folder import Folder
from pyrua._util.paths import home
from pyrua.episodes.store import Experiment, load, write_atomically
from pyrua.errors import PyruaError, ToolError
from pyrua.evaluator.settings import Settings, state_dir

FORMAT = 1
MARK = ".pyrua/training"  # a random name, so that a new workspace at an old path starts afresh


@frozen
class TrainingUsage:
    calls: int = 0
    tokens: int = 0
    seconds: float = 0.0


@define
class Progress:
    """`frozen` has the hash of each frozen version. While `repairing`, a further one is being written.

    `runs` names the run folders in which agents trained, each with the agents' folders it had before.
    `limits` are the budgets in force.
    """

    frozen: list[str] = field(factory=list)
    repairing: bool = True
    runs: dict[str, list[str]] = field(factory=dict)
    limits: dict[str, float | None] = field(factory=dict)
    format: int = FORMAT

    @classmethod
    def of(cls, folder: Path) -> "Progress":
        return load(folder / "progress.json", cls) if (folder / "progress.json").exists() else cls()

    def save(self, folder: Path) -> None:
        write_atomically(folder / "progress.json", msgspec.json.encode(self))

    def usage(self) -> TrainingUsage:
        plays = (
            path
            for run, old in self.runs.items()
            for path in Path(run).glob("agent-*")
            if path.name not in old
        )
        return usage_of(list(plays))


def usage_of(plays: list[Path]) -> TrainingUsage:
    """The sum over agents' folders, each of which is brought up to date after every model call."""
    results = [load(path / "result.json", dict) for path in plays if (path / "result.json").exists()]
    return TrainingUsage(
        sum(result["calls"] for result in results),
        sum(result["input_tokens"] + result["output_tokens"] for result in results),
        sum(result["seconds"] for result in results),
    )


def agent_budgets(root: Path, run: Path) -> list[tuple[str, float, float | None]]:
    """For the dashboard: each budget's name, what the workspace's agent has used of it, and its limit."""
    rows: list[tuple[str, float, float | None]] = []
    results = sorted(run.glob("agent-*/result.json"), key=lambda path: path.stat().st_mtime)[-1:]
    usage = usage_of([path.parent for path in results])
    limits = load(results[0], dict)["budgets"] if results else {}
    with suppress(PyruaError):
        folder = latest_training(root)
        progress = Progress.of(folder)
        if str(run) in progress.runs:
            usage = progress.usage()
            limits = progress.limits
            rows.append(("Trials", len(list(folder.glob("trials/*.json"))), limits.get("trials")))
    if usage.calls:
        rows += [
            ("Model calls", usage.calls, limits.get("calls")),
            ("Tokens", usage.tokens, limits.get("tokens")),
            ("Agent seconds", usage.seconds, limits.get("seconds")),
        ]
    return rows


def training_plan(settings: Settings) -> Experiment:
    """The conditions that identify a training. Other conditions start a new one."""
    kept = ("robot", "variant", "backend", "task", "sensors")
    return Experiment("training", Settings("", **{name: getattr(settings, name) for name in kept}))


def training_folder(root: Path, settings: Settings) -> Path:
    if _mark(root) is None:
        with Folder(root) as folder:
            folder.write(MARK, os.urandom(4).hex().encode())
    name = re.sub(r"[^\w.-]", "_", f"{settings.backend}-{settings.task or 'default'}-{settings.sensors}")
    return _trainings_dir(root) / name


def latest_training(root: Path) -> Path:
    if not (folders := [path.parent for path in _trainings_dir(root).glob("*/study.json")]):
        raise PyruaError(f"{root} has had no trial; run `pyrua train` or `pyrua trial` there")
    return max(folders, key=lambda folder: max(path.stat().st_mtime for path in folder.iterdir()))


def _trainings_dir(root: Path) -> Path:
    return home() / "training" / f"{state_dir(root).name}-{_mark(root)}"


def _mark(root: Path) -> str | None:
    with suppress(OSError, ToolError), Folder(root) as folder:
        if re.fullmatch(rb"[0-9a-f]{8}", mark := folder.read(MARK, 8)):
            return mark.decode()
    return None
