"""A study: the folder that keeps the trials of one training or one evaluation.

study.json           the format number, and what is tried on what (`Experiment`)
trials/N.json        one finished trial (`Trial`), renamed into place; N.webm is its video
code/HASH.pyrua      each version of the controller, frozen
"""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, TypeVar

import msgspec
from attrs import evolve, field, frozen

from pyrua.errors import PyruaError
from pyrua.evaluator.record.audit import Intervention
from pyrua.evaluator.settings import Settings
from pyrua.workspace.frozen import SUFFIX, Frozen

FORMAT = 1
T = TypeVar("T")


@frozen
class Trial:
    """One attempt at one scene.

    `reason` is the word of the `judge`. `error` is what stopped the attempt, in `stage`, and fails it
    whatever the judge says. `stages` has the robot's and the wall's seconds in each. `code` is the
    controller's hash, and None where an agent drove. `output` is the end of what the controller printed.
    """

    seed: int | None
    success: bool
    reason: str
    error: str | None = None
    robot_seconds: float | None = None
    wall_seconds: float | None = None
    number: int = 0
    judge: Literal["simulator", "operator"] | None = None
    stage: str | None = None
    stages: dict[str, tuple[float, float]] = field(factory=dict)
    help: tuple[Intervention, ...] = ()
    calls: int = 0
    refusals: int = 0
    model_calls: int = 0
    tokens: int = 0
    code: str | None = None
    output: tuple[str, ...] = ()
    run_dir: str | None = None
    episode: int | None = None
    worker: str | None = None

    @property
    def unassisted(self) -> bool:
        return self.success and not self.help

    def describe(self) -> str:
        text = f"{'success' if self.success else 'FAILURE'}: {self.reason}"
        text += f"; stopped{f' in {self.stage}' if self.stage else ''}: {self.error}" if self.error else ""
        text += f"; helped {len(self.help)} times" if self.help else ""
        timed = self.robot_seconds is not None
        return text + (f" [{self.robot_seconds} s of robot time, {self.wall_seconds} s]" if timed else "")


@frozen
class Experiment:
    """What is tried, and on what. `settings` have no root and no seed; `seconds` limits each trial.

    It is a `controller` with the hash `code`, or the fields of an `agent` and of its `budgets`.
    """

    kind: Literal["training", "evaluation"]
    settings: Settings
    controller: str | None = None
    code: str | None = None
    agent: dict[str, Any] | None = None
    budgets: dict[str, Any] | None = None
    seconds: float | None = None
    format: int = FORMAT


class TrialStore:
    def __init__(self, folder: Path) -> None:
        if not (folder / "study.json").is_file():
            raise ValueError(f"{folder} holds no results of `pyrua eval`, `train` or `trial`")
        if (found := load(folder / "study.json", dict).get("format")) != FORMAT:
            raise PyruaError(f"{folder} has format {found}, and this pyrua reads {FORMAT}")
        self.folder, self.plan = folder.resolve(), load(folder / "study.json", Experiment)
        self.trials = [load(path, Trial) for path in sorted((folder / "trials").glob("[0-9]*.json"))]

    def add(self, trial: Trial, video: bytes | None = None, code: Frozen | None = None) -> Trial:
        """Numbers a trial, and has it on the disk before it returns."""
        trial = evolve(trial, number=self.trials[-1].number + 1 if self.trials else 1)
        if code and not self.code(code.sha256).exists():
            store(self.code(code.sha256), code.content)
        self.video(trial).unlink(missing_ok=True)
        if video:
            store(self.video(trial), video)
        store(self.video(trial).with_suffix(".json"), msgspec.json.format(msgspec.json.encode(trial)))
        self.trials.append(trial)
        return trial

    def video(self, trial: Trial) -> Path:
        return self.folder / "trials" / f"{trial.number:06d}.webm"

    def code(self, sha256: str) -> Path:
        return self.folder / "code" / f"{sha256}{SUFFIX}"


@contextmanager
def writing(folder: Path, plan: Experiment) -> Iterator[TrialStore]:
    """A new study, or the one that is there if its plan is the same. It has one writer at a time."""
    folder.mkdir(parents=True, exist_ok=True)
    lock = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise PyruaError(f"another `pyrua eval`, `train` or `trial` is writing {folder}") from None
        if not (folder / "study.json").exists():
            if any(path.name != ".draft" for path in folder.iterdir()):
                raise PyruaError(f"{folder} is not an empty folder or an earlier run's, and is left as it is")
            store(folder / "study.json", msgspec.json.format(msgspec.json.encode(plan)))
        study = TrialStore(folder)
        before, now = _flat(study.plan), _flat(plan)
        if changes := [f"{key} was {before[key]!r}" for key in now if before[key] != now[key]]:
            raise PyruaError(
                f"{folder} holds another run ({', '.join(changes)}); give a new folder with --out"
            )
        yield study
    finally:
        os.close(lock)


def store(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with (draft := path.with_name(".draft")).open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


def load(path: Path, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(path.read_text("utf-8-sig"), type=kind)
    except (ValueError, RecursionError) as error:
        raise PyruaError(f"{path} cannot be read: {error}") from None


def _flat(plan: Experiment) -> dict[str, Any]:
    fields = msgspec.json.decode(msgspec.json.encode(plan))
    return dict(fields.pop("settings") | fields)
