"""The folder that keeps the trials of one training or one evaluation.

study.json           the format number, and what is tried on what (`Experiment`)
planned.json         the tasks and seeds that were asked for, or their number
trials/N.json        one finished trial (`Trial`), renamed into place; N.webm is its video
code/HASH.pyrua      each version of the controller, frozen
"""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeVar

import msgspec
from attrs import evolve, field, frozen

from pyrua._util.locks import sole_writer
from pyrua._util.paths import home
from pyrua.errors import PyruaError
from pyrua.evaluator.record.audit import Intervention
from pyrua.evaluator.settings import Settings
from pyrua.workspace.frozen import SUFFIX, Frozen

FORMAT = 1
USED_BY = "used-by"  # a file in a run folder, with a line for each store that has a trial in that run
SOFTWARE = "source of pyrua and its plugins"
POLICY = ("controller", "code", "agent", "budgets")
BOOKKEEPING = ("root", "seed", "live", "record_bytes", "video", SOFTWARE)
BY_CONTENT = ("scene", "objects", "meshes", "cell")  # settings that are paths, and have a digest in `inputs`

T = TypeVar("T")


class SceneKey(NamedTuple):
    task: str | None
    seed: int


@frozen
class Trial:
    """One attempt at one scene.

    `reason` is the word of the `judge`. `error` is what stopped the attempt, in `stage`, and fails it
    unless a benchmark had already counted a success. `stages` has the robot's and the wall's seconds in each.
    `code` is the controller's hash, and None where an agent drove. `output` is the end of what it printed.

    `success` is None if a benchmark kept its verdict. `steps` are the control periods used, and
    `first_success_step` is when the task was first done, where the backend checks every step.
    """

    seed: int | None
    success: bool | None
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
    task: str | None = None
    instruction: str | None = None
    steps: int | None = None
    first_success_step: int | None = None
    ended: str | None = None
    simulator: str | None = None
    replayable: bool = True

    @property
    def suite(self) -> str:
        return (self.task or "").rpartition("/")[0]

    @property
    def unassisted(self) -> bool:
        return bool(self.success) and not self.help

    def describe(self) -> str:
        text = f"{'success' if self.success else 'FAILURE'}: {self.reason}"
        if self.success is None:
            text = f"no verdict: {self.ended}"
        text += f"; stopped{f' in {self.stage}' if self.stage else ''}: {self.error}" if self.error else ""
        text += f"; helped {len(self.help)} times" if self.help else ""
        timed = self.robot_seconds is not None
        return text + (f" [{self.robot_seconds} s of robot time, {self.wall_seconds} s]" if timed else "")


@frozen
class Experiment:
    """What is tried, and on what. `settings` have no root and no seed; `seconds` limits each trial.

    It is a `controller` with the hash `code`, or the fields of an `agent` and of its `budgets`.
    `inputs` has the SHA-256 of all else that it uses. `step_limits` are the published ones, by task.
    """

    kind: Literal["training", "evaluation"]
    settings: Settings
    controller: str | None = None
    code: str | None = None
    agent: dict[str, Any] | None = None
    budgets: dict[str, Any] | None = None
    seconds: float | None = None
    format: int = FORMAT
    inputs: dict[str, str] = field(factory=dict)
    step_limits: dict[str, dict[str, int]] = field(factory=dict)
    models_sensors: bool = True

    def limits_of(self, protocol: str) -> list[int]:
        """The step limits that a published protocol sets for these tasks."""
        return sorted({limits[protocol] for limits in self.step_limits.values() if protocol in limits})

    def differences(self, earlier: "Experiment", ignored: Sequence[str] = ()) -> list[str]:
        """In words, each thing that was otherwise in an earlier experiment."""
        before = earlier._identity()
        now = self._identity()
        changes = []
        for key in {**now, **before}:
            if key in ignored or before.get(key) == now.get(key):
                continue
            if key not in self.inputs and key not in earlier.inputs:
                changes.append(f"{key} was {before.get(key)!r}")
            elif key in before:
                changes.append(f"the {key} has changed" if key in now else f"it had a {key}")
            else:
                changes.append(f"it has no record of the {key}")
        return changes

    def _identity(self) -> dict[str, Any]:
        fields = msgspec.json.decode(msgspec.json.encode(self))
        settings = {key: value for key, value in fields.pop("settings").items() if key not in BY_CONTENT}
        options = {f"option {name}": value for name, value in settings.pop("options").items()}
        del fields["step_limits"], fields["models_sensors"]
        inputs = fields.pop("inputs")
        return dict(settings | options | fields | inputs)


@frozen
class EvaluationPlan:
    scenes: list[SceneKey] | int


class TrialStore:
    def __init__(self, folder: Path) -> None:
        if not (folder / "study.json").is_file():
            raise ValueError(f"{folder} holds no results of `pyrua eval`, `train` or `trial`")
        if (found := load(folder / "study.json", dict).get("format")) != FORMAT:
            raise PyruaError(f"{folder} has format {found}, and this pyrua reads {FORMAT}")
        self.folder = folder.resolve()
        self.experiment = load(folder / "study.json", Experiment)
        stored = (load(path, Trial) for path in sorted((folder / "trials").glob("[0-9]*.json")))
        self.trials = [evolve(trial, task=trial.task or self.experiment.settings.task) for trial in stored]

    @property
    def planned(self) -> list[SceneKey] | int:
        path = self.folder / "planned.json"
        planned: list[SceneKey] | int = load(path, EvaluationPlan).scenes if path.exists() else []
        return planned

    @property
    def never_ran(self) -> list[SceneKey] | int:
        """The scenes that were asked for and have no trial or, where seeds were not chosen, their number."""
        if isinstance(planned := self.planned, int):
            return max(planned - len(self.trials), 0)
        done = {(trial.task, trial.seed) for trial in self.trials}
        return [scene for scene in planned if scene not in done]

    def plan(self, scenes: Sequence[SceneKey] | int) -> None:
        """Adds to what has been asked for."""
        before = self.planned
        if isinstance(scenes, int):
            planned: list[SceneKey] | int = max(scenes, before if isinstance(before, int) else 0)
        else:
            planned = list(dict.fromkeys([*(before if isinstance(before, list) else ()), *scenes]))
        write_atomically(self.folder / "planned.json", msgspec.json.encode(EvaluationPlan(planned)))

    def add(self, trial: Trial, video: bytes | None = None, code: Frozen | None = None) -> Trial:
        """Numbers a trial, and has it on the disk before it returns."""
        # A benchmark's version may cover its task files, and so differ between suites.
        earlier = next((each for each in self.trials if each.judge and each.suite == trial.suite), None)
        if (
            self.experiment.kind == "evaluation"
            and earlier
            and trial.judge
            and earlier.simulator != trial.simulator
        ):
            raise PyruaError(
                f"{self.folder} holds another run (the simulator was {earlier.simulator}, and is now "
                f"{trial.simulator}); give a new folder with --out"
            )
        trial = evolve(trial, number=self.trials[-1].number + 1 if self.trials else 1)
        if code and not self.code(code.sha256).exists():
            write_atomically(self.code(code.sha256), code.content)
        self.video(trial).unlink(missing_ok=True)
        if video:
            write_atomically(self.video(trial), video)
        write_atomically(
            self.video(trial).with_suffix(".json"), msgspec.json.format(msgspec.json.encode(trial))
        )
        if trial.run_dir and all(each.run_dir != trial.run_dir for each in self.trials):
            with suppress(OSError), Path(trial.run_dir, USED_BY).open("ab") as file:
                file.write(os.fsencode(self.folder) + b"\n")
        self.trials.append(trial)
        return trial

    def video(self, trial: Trial) -> Path:
        return self.folder / "trials" / f"{trial.number:06d}.webm"

    def code(self, sha256: str) -> Path:
        return self.folder / "code" / f"{sha256}{SUFFIX}"


def new_folder(robot: str) -> Path:
    return home() / "evaluations" / f"{time.strftime('%Y%m%d-%H%M%S')}-{robot}-{os.urandom(3).hex()}"


@contextmanager
def writing(folder: Path | None, experiment: Experiment) -> Iterator[TrialStore]:
    """A new store, or the one that is there if its experiment is the same. It has one writer at a time."""
    folder = folder or new_folder(experiment.settings.robot)
    with sole_writer(folder, f"another `pyrua eval`, `train` or `trial` is writing {folder}"):
        if not (folder / "study.json").exists():
            if any(path.name != ".draft" for path in folder.iterdir()):
                raise PyruaError(f"{folder} is not an empty folder or an earlier run's, and is left as it is")
            write_atomically(folder / "study.json", msgspec.json.format(msgspec.json.encode(experiment)))
        results = TrialStore(folder)
        if changes := experiment.differences(results.experiment):
            raise PyruaError(
                f"{folder} holds another run ({', '.join(changes)}); give a new folder with --out"
            )
        yield results


def write_atomically(path: Path, content: bytes) -> None:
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
